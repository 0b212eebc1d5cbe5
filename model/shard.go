package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	rounds "github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/model/internal/readcheck"
	"github.com/ballast-ml/ballast/model/scores"
	"github.com/ballast-ml/ballast/model/sharded"
	"github.com/ballast-ml/ballast/model/template"
)

// ErrUnshardable means that a model or a reading needs the whole graph in one process.
var ErrUnshardable = errors.New("cannot be sharded")

// ShardableReading names the first choice in a reading that needs the whole graph.
func ShardableReading(r data.Reading) error {
	switch {
	case len(r.Link) > 0:
		return fmt.Errorf("--link %w, since its groups span the shards; give the relation as edges", ErrUnshardable)
	case len(r.Tables) > 0:
		return fmt.Errorf("--table %w; summarise the table into columns of the nodes first", ErrUnshardable)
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
	case scores.Of(t.Recipe).HasMessages():
		return fmt.Errorf("the model has learned messages, which %w; train it with --linear, or on Spark", ErrUnshardable)
	case scores.Of(t.Recipe).ReadRareCodes():
		return fmt.Errorf("the model has shares of rare codes, which %w; train it with --linear, or on Spark", ErrUnshardable)
	case t.Modulus == 0:
		return fmt.Errorf("--entropy bethe %w, since its fixed point depends on the order of the updates; train without it", ErrUnshardable)
	case t.Hops > sharded.MostHops:
		return fmt.Errorf("neighbours' features from %d steps away %w", t.Hops, ErrUnshardable)
	}
	return ShardableReading(m.parts.Training.Reading)
}

// Shard is a model applied to one shard of a graph. Its field takes two exchanges with the
// other shards: [Shard.Offer], [Shard.Relay] and [Shard.Field] run in turn, on every shard.
// Its Grounding has only a template and a size.
type Shard struct {
	*Binding
	arcs      *shard.Arcs
	grounding *sharded.Grounding
}

// BindPart gives the nodes of a part of a graph their labels, splits and evidence. The result has no
// Grounding, and cannot predict. For the options, see [Model.BindShard].
func (m *Model) BindPart(g *data.Graph, options Options) (*Binding, error) {
	part := *g
	part.Omitted = cmp.Or(g.Omitted, &data.Omitted{})
	b, err := m.bindLabels(&part, options)
	if err != nil {
		return nil, err
	}
	b.findNewTests()
	return b, nil
}

// BindShard applies the model to a shard: a graph of its nodes without edges, and their arcs.
// The options must say SameGraph if, without that, any shard has a Draw or a node that was Used,
// and NewTests if any shard does.
func (m *Model) BindShard(g *data.Graph, arcs *shard.Arcs, options Options) (*Shard, error) {
	b, err := m.BindPart(g, options)
	if err != nil {
		return nil, err
	}
	if err := m.Shardable(); err != nil {
		return nil, err
	}
	if b.Options.Decoder != Marginal || options.Among != nil {
		return nil, fmt.Errorf("--decoder and --among %w", ErrUnshardable)
	}
	t := b.templateHere(m.parts.Template)
	b.Grounding = &template.Grounding{Template: t, Structure: inference.Structure{Nodes: g.Nodes(), States: len(t.Classes)}}
	return &Shard{b, arcs, sharded.Ground(t, m.parts.Omega, b.withEvidence(), arcs, b.team)}, nil
}

// UnknownArcs counts the arcs whose type is new to the model, unless they are as few as the rare ones of training.
func (s *Shard) UnknownArcs() (unknown int) {
	for _, kind := range s.grounding.Types {
		if kind < 0 {
			unknown++
		}
	}
	if unknown < len(s.grounding.Types) && !s.Model.profile.ExceedsRareEdges(unknown, len(s.grounding.Types)) {
		return 0
	}
	return unknown
}

// Warnings is [Binding.Warnings] for the shard's nodes. Call it after [Shard.Offer].
func (s *Shard) Warnings() []data.Warning {
	b, g := *s.Binding, *s.Graph
	g.Omitted = &data.Omitted{Edges: s.arcs.Degrees(g.Nodes())}
	b.Graph = &g
	return slices.Concat(s.Model.notes, s.grounding.Notes, b.drift())
}

// Listed marks the nodes that have a label or a role in the model's record. A graph of every
// shard's listed nodes, with the number of the rest, has the Splits and the Draw of the whole.
func (s *Shard) Listed() []bool { return s.Model.record.Listed(s.Graph, s.Used, s.Options.NewGraph) }

// Offer is the first step. It refuses a shard that was not read as the model needs.
func (s *Shard) Offer(mail shard.Mail) error {
	if err := s.Model.checkReading(s.Graph, readcheck.EdgesOfShard(s.arcs)); err != nil {
		return err
	}
	return s.grounding.Offer(mail)
}

// Relay is the second step.
func (s *Shard) Relay(mail shard.Mail) error { return s.grounding.Relay(mail) }

// Field is the last step, and returns the shard's part of the model's field.
func (s *Shard) Field(mail shard.Mail) (*rounds.Field, error) {
	f, err := s.grounding.Field(mail)
	if err != nil {
		return nil, err
	}
	f.Evidence = s.Evidence
	f.Settings = s.Model.InferenceSettings(s.Options.Tolerance)
	f.Settings.Workers = s.Options.Workers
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
