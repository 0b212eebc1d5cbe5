package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// ErrUnshardable means that a model or a reading needs the whole graph in one process.
var ErrUnshardable = errors.New("cannot be sharded")

// ShardableReading names the first choice in a reading that needs the whole graph.
func ShardableReading(r data.Reading) error {
	switch {
	case len(r.Link) > 0:
		return fmt.Errorf("--link %w, since its groups span the shards; give the relation as edges", ErrUnshardable)
	case r.Time != "":
		return fmt.Errorf("--time %w; train without it", ErrUnshardable)
	case r.Example != "":
		return fmt.Errorf("--graph %w; predict separate graphs in memory, some at a time", ErrUnshardable)
	}
	return nil
}

// Shardable names the first part of a model that needs the whole graph.
func (m *Model) Shardable() error {
	switch t := m.parts.Template; {
	case t.Recipe.Scores != nil && t.Recipe.Scores.passes != nil:
		return fmt.Errorf("the model has learned messages, which %w; use --linear, or train it on Spark", ErrUnshardable)
	case t.Modulus == 0:
		return fmt.Errorf("--entropy bethe %w, since its fixed point depends on the order of the updates; train without it", ErrUnshardable)
	case t.Hops > 2: // each takes an exchange
		return fmt.Errorf("neighbours' features from %d steps away %w", t.Hops, ErrUnshardable)
	}
	return ShardableReading(m.parts.Training.Reading)
}

// Shard is a model applied to one shard of a graph. Its field takes two exchanges with the
// other shards: [Shard.Offer], [Shard.Relay] and [Shard.Field] run in turn, on every shard.
// Its Grounding has only a template, a size and notes.
type Shard struct {
	*Binding
	arcs *shard.Arcs

	// By arc: the template's type or -1, and the discounted weight, which is 0 for -1.
	types   []int32
	weights []float64
	degrees []float64 // by node: the sum of those weights
}

// gathered is what a shard keeps of the first exchange for the second.
type gathered struct {
	Rho     []float64     // by arc
	Linear  product.Dense // the sum so far of Horner's rule
	Learned gatheredScores
}

// nodeScorer makes the node potentials, less the bias, in the three steps of a [Shard].
type nodeScorer interface {
	widths() (first, second int)
	offer() (fill func(arc int, row []float32))
	gather(g *gathered) (take func(arc int, row []float32))
	relay(g *gathered) (fill func(arc int, row []float32))
	complete(g *gathered) (take func(arc int, row []float32), result func() (product.Dense, error))
}

// BindShard applies the model to a shard: a graph of its nodes without edges, and their arcs.
// The options must say SameGraph if, without that, any shard has a Draw or a node that was Used,
// and NewTests if any shard does.
func (m *Model) BindShard(g *data.Graph, arcs *shard.Arcs, options Options) (*Shard, error) {
	part := *g
	part.Omitted = cmp.Or(g.Omitted, &data.Omitted{})
	b, err := m.bindLabels(&part, options)
	if err := cmp.Or(err, m.Shardable()); err != nil {
		return nil, err
	}
	if b.Options.Decoder != Marginal || options.Among != nil {
		return nil, fmt.Errorf("--decoder and --among %w", ErrUnshardable)
	}
	b.findNewTests()
	t := m.parts.Template
	b.Grounding = &Grounding{Template: t, Structure: inference.Structure{Nodes: g.Nodes(), States: len(t.Classes)}}
	s := &Shard{Binding: b, arcs: arcs, types: make([]int32, len(arcs.Node)), weights: make([]float64, len(arcs.Node))}
	known := each(arcs.Types, func(kind data.EdgeType) int32 { return int32(slices.Index(t.EdgeTypes, kind)) })
	for arc, kind := range arcs.Type {
		s.types[arc] = known[kind]
		if known[kind] >= 0 {
			s.weights[arc] = float64(float32(math.Pow(float64(arcs.Weight[arc]), 1-t.Discount)))
		}
	}
	s.degrees = arcs.Sums(g.Nodes(), func(arc int) float64 { return s.weights[arc] })
	return s, nil
}

// UnknownArcs counts the arcs whose type is new to the model, unless they are as few as the rare ones of training.
func (s *Shard) UnknownArcs() (unknown int) {
	for _, kind := range s.types {
		if kind < 0 {
			unknown++
		}
	}
	if unknown < len(s.types) && !s.Model.rareShares().Edges.exceededBy(unknown, len(s.types)) {
		return 0
	}
	return unknown
}

// Drift is [Binding.Drift] for the shard's nodes, with what the model has to say of their features.
// Call it after [Shard.Offer].
func (s *Shard) Drift() []string {
	b, g := *s.Binding, *s.Graph
	g.Omitted = &data.Omitted{Edges: s.arcs.Degrees(g.Nodes())}
	b.Graph = &g
	return slices.Concat(s.Grounding.Notes, b.Drift())
}

// Listed marks the nodes that have a label or a role in the model's record. A graph of every
// shard's listed nodes, with the number of the rest, has the Splits and the Draw of the whole.
func (s *Shard) Listed() []bool {
	traceable := 1024 // of the lowest hashes; more would only show again that some nodes are new
	r := s.Model.used.roster
	listed := make([]bool, s.Graph.Nodes())
	for node, id := range s.Graph.IDs {
		listed[node] = s.Labels[node] != data.Unlabelled || s.Used[node] != data.NoSplit
		if listed[node] || r == nil || s.Options.NewGraph {
			continue
		}
		hash := data.HashID(id)
		listed[node] = r.test.has(hash) || r.copies.has(hash)
		if r.mayHold(hash) && traceable > 0 {
			listed[node] = true
			traceable--
		}
	}
	return listed
}

func (s *Shard) scorer() (nodeScorer, error) {
	if s.Grounding.Template.Recipe.Scores != nil {
		return newShardScores(s)
	}
	x, notes, err := featureMatrix(s.Graph, s.team, s.Grounding.Template.Recipe.Blocks()...)
	s.Grounding.Notes = notes
	return linearShard{s, x}, err
}

// Offer sends each node's degree, and what its neighbours aggregate. It refuses a shard that was not read as the model needs.
func (s *Shard) Offer(mail shard.Mail) error {
	if err := s.Model.checkShardReading(s.Graph, s.arcs); err != nil {
		return err
	}
	scorer, err := s.scorer()
	if err != nil {
		return err
	}
	width, _ := scorer.widths()
	fill := scorer.offer()
	return s.arcs.All().Send(mail, 1+width, func(arc int, row []float32) {
		row[0] = float32(s.degrees[s.arcs.Node[arc]])
		fill(arc, row[1:])
	})
}

// Relay receives the offers, and sends on what is aggregated two steps away.
func (s *Shard) Relay(mail shard.Mail) error {
	scorer, err := s.scorer()
	if err != nil {
		return err
	}
	first, second := scorer.widths()
	g := &gathered{Rho: make([]float64, len(s.weights))}
	take := scorer.gather(g)
	err = s.arcs.All().Receive(mail, 1+first, func(arc int, row []float32) {
		if s.types[arc] >= 0 { // both ends round both degrees, and so agree
			g.Rho[arc] = inference.CountingNumber(s.weights[arc], float64(float32(s.degrees[s.arcs.Node[arc]])), float64(row[0]), s.Grounding.Template.Modulus)
		}
		take(arc, row[1:])
	})
	if err != nil {
		return err
	}
	return cmp.Or(s.arcs.All().Send(mail, second, scorer.relay(g)), mail.Keep(g))
}

// Field receives what was relayed, and returns the shard's part of the model's field.
func (s *Shard) Field(mail shard.Mail) (*sharded.Field, error) {
	g := &gathered{}
	scorer, err := s.scorer()
	if err := cmp.Or(err, mail.Recall(g)); err != nil {
		return nil, err
	}
	_, width := scorer.widths()
	take, result := scorer.complete(g)
	if err := s.arcs.All().Receive(mail, width, take); err != nil {
		return nil, err
	}
	scores, err := result()
	if err != nil {
		return nil, err
	}
	t, omega := s.Grounding.Template, s.Model.parts.Omega
	f := &sharded.Field{States: len(t.Classes), Settings: s.Model.InferenceSettings(s.Options.Tolerance), TableOf: s.types, Rho: g.Rho}
	f.Settings.Workers = s.Options.Workers
	f.Potentials = inference.Potentials{Node: make([]float64, s.Graph.Nodes()*f.States), Tables: t.Tables(omega), Evidence: s.Evidence}
	(&Grounding{team: s.team}).widen(f.Node, scores, t.Weights(omega).Bias)
	return f, nil
}

// Prediction returns the prediction that the shard's marginals make.
func (s *Shard) Prediction(marginals []float64) *Prediction {
	classes := s.Grounding.Structure.States
	p := &Prediction{Binding: s.Binding, Marginals: marginals, Predicted: Likeliest(marginals, classes), Probabilities: slices.Clone(marginals)}
	for node, class := range s.Evidence {
		if class != inference.Free {
			clear(p.Probabilities[node*classes:][:classes])
			p.Probabilities[node*classes+int(class)] = 1
		}
	}
	s.Model.parts.calibrate(p.Probabilities)
	return p
}
