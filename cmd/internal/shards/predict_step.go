package shards

import (
	"fmt"
	"os"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// facts are what the leader must know of the whole graph.
type facts struct {
	Nodes, Labels, Tests, Evidence int
	Arcs, UnknownArcs              int
	HasSplits, SameGraph, NewTests bool
	SumOfHashes                    uint64 // of the ids
	Hash                           string
}

func (f *facts) add(other facts) {
	f.Nodes += other.Nodes
	f.Labels += other.Labels
	f.Tests += other.Tests
	f.Evidence += other.Evidence
	f.Arcs += other.Arcs
	f.UnknownArcs += other.UnknownArcs
	f.HasSplits = f.HasSplits || other.HasSplits
	f.NewTests = f.NewTests || other.NewTests
	f.SumOfHashes += other.SumOfHashes
	f.SameGraph = f.SameGraph || other.SameGraph
}

func countOther[Value comparable](values []Value, than Value) (count int) {
	for _, value := range values {
		if value != than {
			count++
		}
	}
	return count
}

// field is all that a round needs.
type field struct {
	*sharded.Field
	Arcs *shard.Arcs
}

// prepare reads the shard's tables.
func (s *step) prepare() error {
	t, err := s.read(false)
	if err != nil {
		return err
	}
	hash := t.Graph.Hash() + t.edges.Hash()
	b, err := s.bindPart(t.part)
	if err != nil {
		return err
	}
	s.report.Facts = facts{HasSplits: t.Graph.Splits != nil, SameGraph: b.Draw != nil || countOther(b.Used, data.NoSplit) > 0, Hash: hash}
	s.report.Facts.SumOfHashes = data.SumOfHashes(t.Graph.IDs)
	return s.save("part", t.part)
}

func (s *step) bindPart(p part) (*model.Shard, error) {
	m, err := s.folder.model(s.Linear)
	if err != nil {
		return nil, err
	}
	s.fillSplits(p.Graph)
	return m.BindShard(p.Graph, p.Arcs, s.Options)
}

func (s *step) bind() (b *model.Shard, arcs *shard.Arcs, err error) {
	var p part
	if err := s.load("part", &p); err != nil {
		return nil, nil, err
	}
	b, err = s.bindPart(p)
	return b, p.Arcs, err
}

func (s *step) offer() error {
	b, arcs, err := s.bind()
	if err != nil {
		return err
	}
	if err := b.Offer(s.mail); err != nil {
		return err
	}
	s.report.Warnings = b.Warnings()
	s.report.Facts = facts{
		Nodes: b.Graph.Nodes(), Labels: countOther(b.Labels, data.Unlabelled), Tests: len(b.Labelled(data.Test)), Evidence: countOther(b.Evidence, inference.Free),
		Arcs: len(arcs.Node), UnknownArcs: b.UnknownArcs(), NewTests: b.Options.NewTests,
	}
	return nil
}

func (s *step) relay() error {
	b, _, err := s.bind()
	if err != nil {
		return err
	}
	return b.Relay(s.mail)
}

// start makes the field, and takes the first round.
func (s *step) start() error {
	b, arcs, err := s.bind()
	if err != nil {
		return err
	}
	f := field{Arcs: arcs}
	f.Field, err = b.Field(s.mail)
	if err != nil {
		return err
	}
	arcs.Type, arcs.Weight = nil, nil // the field has what they meant
	if err := s.save("field", f); err != nil {
		return err
	}
	return s.advance(f, sharded.State{})
}

func (s *step) round() error {
	var f field
	var state sharded.State
	if err := s.load("field", &f); err != nil {
		return err
	}
	if err := s.mail.Recall(&state); err != nil {
		return err
	}
	return s.advance(f, state)
}

func (s *step) advance(f field, state sharded.State) (err error) {
	state, s.report.Progress, err = f.Round(s.ctx, f.Arcs, state, s.mail)
	if err != nil {
		return err
	}
	return s.mail.Keep(state)
}

// prediction is that of the last round. The state is kept for the next step.
func (s *step) prediction() (*model.Shard, *model.Prediction, *shard.Arcs, error) {
	var state sharded.State
	b, arcs, err := s.bind()
	if err != nil {
		return nil, nil, nil, err
	}
	if err := s.mail.Recall(&state); err != nil {
		return nil, nil, nil, err
	}
	return b, b.Prediction(sharded.Marginals(state.Beliefs, len(b.Model.Classes()))), arcs, s.mail.Keep(state)
}

func (s *step) write() error {
	_, p, _, err := s.prediction()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.folder.path("predictions"), 0o777); err != nil {
		return err
	}
	var decisions *certify.Decisions
	if s.Accepts {
		decisions = sample.Accept(frommodel.Prediction(p), s.Last)
	}
	return s.writer(s.folder.path("predictions", fmt.Sprintf("part-%05d.parquet", s.shard)), p, decisions)
}
