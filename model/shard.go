package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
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
	const exchanges = 2
	switch t := m.parts.Template; {
	case t.Recipe.Scores != nil && t.Recipe.Scores.passes != nil:
		return fmt.Errorf("the model has learned messages, which %w; use --linear, or train it on Spark", ErrUnshardable)
	case t.Modulus == 0:
		return fmt.Errorf("--entropy bethe %w, since its fixed point depends on the order of the updates; train without it", ErrUnshardable)
	case t.Hops > exchanges:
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

// Gathered is what a shard keeps of the first exchange for the second.
type Gathered struct {
	Rho     []float64     // by arc
	Linear  product.Dense // the sum so far of Horner's rule
	Learned gatheredScores
}

// nodeScorer makes the node potentials, less the bias, in the three steps of a [Shard].
type nodeScorer interface {
	widths() (first, second int)
	offer() (fill func(arc int, row []float32))
	gather(g *Gathered) (take func(arc int, row []float32))
	relay(g *Gathered) (fill func(arc int, row []float32))
	complete(g *Gathered) (take func(arc int, row []float32), result func() (product.Dense, error))
}

// BindShard applies the model to a shard's nodes and arcs. Unlike [Model.Bind], it takes
// the graph for the one that the model was trained on, unless the options say NewGraph.
func (m *Model) BindShard(g *data.Graph, arcs *shard.Arcs, options Options) (*Shard, error) {
	options, err := m.fill(options)
	if err := errors.Join(err, m.Shardable()); err != nil {
		return nil, err
	}
	if options.Decoder != Marginal || options.Among != nil {
		return nil, fmt.Errorf("--decoder and --among %w", ErrUnshardable)
	}
	t := m.parts.Template
	b := &Binding{Model: m, Graph: g, Options: options, Labels: t.Labels(g), team: parallel.NewTeam(options.Workers)}
	b.Grounding = &Grounding{Template: t, Structure: inference.Structure{Nodes: g.Nodes(), States: len(t.Classes)}}
	b.assignSplits()
	missedDraw := g.Splits == nil && m.used.drawn != nil && !options.NewGraph && b.Draw == nil
	if missedDraw { // no node that training saw is in this shard
		b.Draw = b.newDraw(m.used.drawn, each(g.IDs, hashID))
		for node, split := range b.Splits {
			b.Splits[node], b.Later[node] = data.NoSplit, split == data.Test
		}
	}
	b.Evidence = slices.Repeat([]int32{inference.Free}, g.Nodes())
	for node, label := range b.Labels {
		if label >= 0 && options.Evidence.admits(b.Splits[node]) {
			b.Evidence[node] = label
		}
	}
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

// UnknownArcs counts the arcs whose type is new to the model.
func (s *Shard) UnknownArcs() (unknown int) {
	for _, kind := range s.types {
		if kind < 0 {
			unknown++
		}
	}
	return unknown
}

// Traced counts the nodes of which the model can tell whether training saw their ids,
// and those of them that it did not. Over all shards, their ratio is [Draw.NewShare].
func (s *Shard) Traced() (traced, fresh int) {
	drawn := s.Model.used.drawn
	for node := 0; s.Draw != nil && node < s.Graph.Nodes(); node++ {
		hash := hashID(s.Graph.IDs[node])
		if s.Used[node] == data.NoSplit && drawn.mayHold(hash) {
			traced++
			if !drawn.lowest.has(hash) {
				fresh++
			}
		}
	}
	return traced, fresh
}

func (s *Shard) scorer() (nodeScorer, error) {
	if s.Grounding.Template.Recipe.Scores != nil {
		return newShardScores(s)
	}
	x, notes, err := featureMatrix(s.Graph, s.team, s.Grounding.Template.Recipe.Blocks()...)
	s.Grounding.Notes = notes
	return linearShard{s, x}, err
}

// Offer sends each node's degree, and what its neighbours aggregate.
func (s *Shard) Offer(mail shard.Mail) error {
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
func (s *Shard) Relay(mail shard.Mail) (*Gathered, error) {
	scorer, err := s.scorer()
	if err != nil {
		return nil, err
	}
	first, second := scorer.widths()
	g := &Gathered{Rho: make([]float64, len(s.weights))}
	take := scorer.gather(g)
	err = s.arcs.All().Receive(mail, 1+first, func(arc int, row []float32) {
		if s.types[arc] >= 0 { // both ends round both degrees, and so agree
			g.Rho[arc] = countingNumber(s.weights[arc], float64(float32(s.degrees[s.arcs.Node[arc]])), float64(row[0]), s.Grounding.Template.Modulus)
		}
		take(arc, row[1:])
	})
	if err != nil {
		return nil, err
	}
	return g, s.arcs.All().Send(mail, second, scorer.relay(g))
}

// Field receives what was relayed, and returns the shard's part of the model's field.
func (s *Shard) Field(mail shard.Mail, g *Gathered) (*sharded.Field, error) {
	scorer, err := s.scorer()
	if err != nil {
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
	calibrate(p.Probabilities, classes, s.Model.parts.Temperature)
	return p
}

// times returns X U, for the weights U of one hop.
func (s *Shard) times(x *product.Sparse, hop int) product.Dense {
	t := s.Grounding.Template
	weights, scores := product.NewDense(x.Columns, len(t.Classes)), product.NewDense(s.Graph.Nodes(), len(t.Classes))
	(&Grounding{team: s.team}).narrow(weights, t.Weights(s.Model.parts.Omega).Features[hop])
	x.Apply(scores, product.Dense{}, weights, s.team)
	return scores
}

// linearShard computes X U_0 + P (X U_1 + P X U_2), with an exchange for each P.
type linearShard struct {
	*Shard
	x *product.Sparse
}

func (l linearShard) widths() (first, second int) {
	t := l.Grounding.Template
	return min(1, t.Hops) * len(t.Classes), t.Hops / 2 * len(t.Classes)
}

func (l linearShard) sending(rows product.Dense) func(int, []float32) {
	return func(arc int, row []float32) { copy(row, rows.Row(int(l.arcs.Node[arc]))) }
}

func (l linearShard) averaging(dst product.Dense) func(int, []float32) {
	return func(arc int, row []float32) {
		node := int(l.arcs.Node[arc])
		if l.types[arc] >= 0 {
			addScaled(dst.Row(node)[:len(row)], float32(l.weights[arc]/l.degrees[node]), row)
		}
	}
}

func (l linearShard) offer() func(int, []float32) {
	return l.sending(l.times(l.x, l.Grounding.Template.Hops))
}

func (l linearShard) gather(g *Gathered) func(int, []float32) {
	g.Linear = l.times(l.x, max(0, l.Grounding.Template.Hops-1))
	return l.averaging(g.Linear)
}

func (l linearShard) relay(g *Gathered) func(int, []float32) { return l.sending(g.Linear) }

func (l linearShard) complete(g *Gathered) (func(int, []float32), func() (product.Dense, error)) {
	scores := g.Linear
	if l.Grounding.Template.Hops == 2 {
		scores = l.times(l.x, 0)
	}
	return l.averaging(scores), func() (product.Dense, error) { return scores, nil }
}
