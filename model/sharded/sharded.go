// Package sharded computes a template's potentials on one shard of a graph. It runs the same plan
// of columns and the same linear score as a whole graph does, in two exchanges with the other shards.
// A shard's process may exit between exchanges, so each step starts afresh from its mail.
//
// It is a building block; may change.
package sharded

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/scores"
	"github.com/ballast-ml/ballast/model/template"
)

// MostHops is how many steps away a node's potential may read, since each takes an exchange.
const MostHops = 2

// Grounding is a template and its weights, laid over a shard. [Grounding.Offer],
// [Grounding.Relay] and [Grounding.Field] run in turn, on every shard.
type Grounding struct {
	// Types is, by arc, the index of its type in the template, or -1 if the template lacks it.
	Types []int32

	// Notes say what the shard lacks of what the template reads. Each step sets them.
	Notes []data.Warning

	template template.Template
	omega    []float64
	graph    *data.Graph
	arcs     *shard.Arcs
	team     *parallel.Team

	weights []float64 // by arc: discounted, and 0 for a type that the template lacks
	degrees []float64 // by node: the sum of those weights
}

// Ground takes a graph of a shard's nodes without edges, whose Train split is the evidence, and their arcs.
func Ground(t template.Template, omega []float64, g *data.Graph, arcs *shard.Arcs, team *parallel.Team) *Grounding {
	s := &Grounding{template: t, omega: omega, graph: g, arcs: arcs, team: team}
	s.Types, s.weights = make([]int32, len(arcs.Node)), make([]float64, len(arcs.Node))
	known := seq.Map(arcs.Types, func(kind data.EdgeType) int32 { return int32(slices.Index(t.EdgeTypes, kind)) })
	for arc, kind := range arcs.Type {
		s.Types[arc] = known[kind]
		if known[kind] >= 0 {
			s.weights[arc] = float64(float32(math.Pow(float64(arcs.Weight[arc]), 1-t.Discount)))
		}
	}
	s.degrees = arcs.Sums(g.Nodes(), func(arc int) float64 { return s.weights[arc] })
	return s
}

// compile schedules what the node potentials need of the neighbours. After both rounds,
// potentials returns them, less the bias.
func (s *Grounding) compile() (x *exchange, potentials func() product.Dense, err error) {
	if sc := scores.Of(s.template.Recipe); sc != nil {
		return s.compileScores(sc)
	}
	features, notes, err := feature.Matrix(s.graph, s.team, s.template.Recipe.Blocks()...)
	if err != nil {
		return nil, nil, err
	}
	s.Notes = notes
	x = newExchange(s.arcs, s.graph.Nodes(), func(_ neighbour.Relation, arc int) float64 { return s.weights[arc] })
	score := s.linear(features)
	x.add(score)
	return x, func() product.Dense { return x.Rows(score) }, nil
}

func (s *Grounding) compileScores(sc *scores.Scores) (*exchange, func() product.Dense, error) {
	arcs, nodes := s.arcs, s.graph.Nodes()
	x := newExchange(arcs, nodes, func(r neighbour.Relation, arc int) float64 {
		return r.Weight(arcs.Types[arcs.Type[arc]].Name, arcs.Out[arc], arcs.Weight[arc])
	})
	pipeline, notes, err := sc.Compile(feature.TrainingLabels(s.graph), x, s.team)
	if err != nil {
		return nil, nil, err
	}
	s.Notes = notes
	for _, e := range pipeline.Exprs() {
		x.add(e)
	}
	return x, func() product.Dense { return x.Rows(s.linear(feature.Stack(nodes, pipeline.Rows()))) }, nil
}

// linear returns the template's score of some features.
func (s *Grounding) linear(features *product.Sparse) *neighbour.Expr {
	w := s.template.Weights(s.omega)
	weights := product.NewDense(features.Columns, len(w.Bias))
	return neighbour.MultiHop(s.template.Hops, len(w.Bias), func(dst product.Dense, hop int) {
		product.Narrow(weights, w.Features[hop], s.team)
		features.Apply(dst, product.Dense{}, weights, s.team)
	})
}

// Offer sends each node's degree, and the rows that its neighbours reduce.
func (s *Grounding) Offer(mail shard.Mail) error {
	x, _, err := s.compile()
	if err != nil {
		return err
	}
	width, fill := x.sender(1)
	return s.arcs.All().Send(mail, 1+width, func(arc int, row []float32) {
		row[0] = float32(s.degrees[s.arcs.Node[arc]])
		fill(arc, row[1:])
	})
}

// firstRound is what a shard keeps of the first exchange.
type firstRound struct {
	Rho     []float64       // the counting numbers, by arc
	Results []product.Dense // by reduction
}

// Relay receives the offers, and sends on the rows that are reduced two steps away.
func (s *Grounding) Relay(mail shard.Mail) error {
	x, _, err := s.compile()
	if err != nil {
		return err
	}
	rho := make([]float64, len(s.weights))
	width, take := x.receiver(1)
	err = s.arcs.All().Receive(mail, 1+width, func(arc int, row []float32) {
		if s.Types[arc] >= 0 { // both ends round both degrees, and so agree
			degree := float64(float32(s.degrees[s.arcs.Node[arc]]))
			rho[arc] = inference.CountingNumber(s.weights[arc], degree, float64(row[0]), s.template.Modulus)
		}
		take(arc, row[1:])
	})
	if err != nil {
		return err
	}
	width, fill := x.sender(2)
	if err := s.arcs.All().Send(mail, width, fill); err != nil {
		return err
	}
	return mail.Keep(firstRound{rho, x.results})
}

// Field receives what was relayed, and returns the shard's part of the field, without settings or evidence.
func (s *Grounding) Field(mail shard.Mail) (*sharded.Field, error) {
	x, potentials, err := s.compile()
	if err != nil {
		return nil, err
	}
	var kept firstRound
	if err := mail.Recall(&kept); err != nil {
		return nil, err
	}
	copy(x.results, kept.Results)
	width, take := x.receiver(2)
	if err := s.arcs.All().Receive(mail, width, take); err != nil {
		return nil, err
	}
	f := &sharded.Field{States: len(s.template.Classes), TableOf: s.Types, Rho: kept.Rho}
	f.Potentials = inference.Potentials{Node: make([]float64, s.graph.Nodes()*f.States), Tables: s.template.Tables(s.omega)}
	product.Widen(f.Node, potentials(), s.template.Weights(s.omega).Bias, s.team)
	return f, nil
}
