package shards

import (
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// listOrder says which nodes make the pilot, and where the runs of a tally end.
type listOrder struct {
	TestShare, PilotShare float64
	Mistakes              []sample.Rank
	Shards                []int // those that have nodes
}

// row is a node, as the leader certifies it.
type row struct {
	ID, Label  string
	Split      data.Split
	Predicted  int32
	Confidence float64
	Degree     float64
}

// rows are the listed nodes, and those of the pilot; see [sample.Unlisted].
type rows struct{ Listed, Pilot []row }

func (s *step) list() error {
	b, p, arcs, err := s.prediction()
	if err != nil {
		return err
	}
	g, listed, degrees := p.Graph, b.Listed(), arcs.Degrees(p.Graph.Nodes())
	for node, id := range g.IDs {
		r := row{ID: id, Predicted: p.Predicted[node], Confidence: p.Confidence(node), Degree: degrees[node]}
		share := s.List.PilotShare
		if label := g.Labels[node]; label != data.Unlabelled {
			r.Label = g.Classes[label]
		}
		if g.Splits != nil {
			r.Split = g.Splits[node]
		}
		if r.Label != "" && p.Splits[node] == data.Test {
			share = s.List.TestShare
		}
		if listed[node] {
			s.report.Rows.Listed = append(s.report.Rows.Listed, r)
		}
		if uniform(0, "pilot", id) < share {
			s.report.Rows.Pilot = append(s.report.Rows.Pilot, r)
		}
	}
	s.report.Tally = sample.NewTally(frommodel.Prediction(p), listed, nil)
	return nil
}

// tally counts the runs, and sends each shard a stretch of them to sum, so that the leader gets each run once.
func (s *step) tally() error {
	b, p, _, err := s.prediction()
	if err != nil {
		return err
	}
	runs, peers := sample.NewTally(frommodel.Prediction(p), b.Listed(), s.List.Mistakes).Runs, len(s.List.Shards)
	for at, peer := range s.List.Shards {
		stretch := sample.Tally{Runs: runs[len(runs)*at/peers : len(runs)*(at+1)/peers]}
		if err := s.mail.Put(strconv.Itoa(peer), s.mail.Address, stretch); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) sum() error {
	for _, peer := range s.List.Shards {
		var stretch sample.Tally
		if err := s.mail.Get(strconv.Itoa(peer), &stretch); err != nil {
			return err
		}
		s.report.Tally.Add(stretch)
	}
	var state sharded.State
	if err := s.mail.Recall(&state); err != nil {
		return err
	}
	return s.mail.Keep(state)
}
