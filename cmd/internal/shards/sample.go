package shards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model/provenance"
)

// Sample is a part of a graph to train on.
type Sample struct {
	Graph  *data.Graph
	Roster provenance.Roster
	Drawn  bool // the split was drawn, since the data has none
	Sizes  SampleSizes
}

// SampleSizes compare a sample with its graph. The labels are those of training and validation.
type SampleSizes struct {
	Nodes     int `json:"nodes"`
	Edges     int `json:"edges"`
	Labels    int `json:"labels"`
	AllNodes  int `json:"all_nodes"`
	AllEdges  int `json:"all_edges"`
	AllLabels int `json:"all_labels"`
}

// sampler leads a job that draws a sample. Its exported fields are its memory.
type sampler struct {
	Memory             memory
	Room               int64 // bytes for the sample
	NodeCost, EdgeCost int64
	Sample             Sample
	Excerpts           []excerpt

	lead *leader
}

// Draw takes the leader's next turn. With Done comes a sample on which training needs at most so many bytes.
func (j Job) Draw(ctx context.Context, seed uint64, bytes int64) (answer Answer, sample *Sample, err error) {
	s := &sampler{}
	s.lead, err = j.begin(ctx, s)
	if err != nil {
		return answer, nil, err
	}
	m := &s.Memory
	switch m.Order.Stage {
	case "":
		m.Order.Sample.Seed, s.Room = seed, bytes
		answer, err = s.lead.open(m, surveying)
	case surveying:
		answer, err = s.afterSurvey()
	case drawing:
		answer, err = s.afterDraw()
	case hopping:
		answer, err = s.lead.command(m, reaching)
	case reaching:
		answer, err = s.lead.command(m, sizing)
	case sizing:
		answer, err = s.afterSizes()
	case extracting:
		answer, err = s.afterExcerpts()
	default:
		return Answer{Next: Done}, &s.Sample, s.assemble()
	}
	if err != nil {
		return answer, nil, err
	}
	return answer, nil, s.lead.Mail.Keep(s)
}

func (s *sampler) afterSurvey() (Answer, error) {
	const (
		uniformNodes = 5000
		labelCost    = 100 // bytes: in the roster, and in the model's file
		forTuning    = 2   // times the memory of one plain fit
	)
	order := &s.Memory.Order
	var all survey
	err := s.lead.collectReports(&s.Memory, func(_ int, r *report) {
		all.Nodes += r.Survey.Nodes
		all.Labels += r.Survey.Labels
		all.Values += r.Survey.Values
		all.Classes = slices.Compact(slices.Sorted(slices.Values(append(all.Classes, r.Survey.Classes...))))
		order.HasSplits = order.HasSplits || r.Survey.HasSplits
		if len(r.Survey.Derived) > len(order.Reading.Derived.Specs) { // the shard that finds most to aggregate chooses for all
			order.Reading.Derived.Specs = r.Survey.Derived
		}
	})
	if err := cmp.Or(err, checkLabels(all.Labels)); err != nil {
		return Answer{}, err
	}
	if all.Labels == 0 {
		return Answer{}, errors.New("no node has a label; name the column of the classes with --label")
	}
	costOf := func(g data.Graph) int64 {
		g.Classes = all.Classes
		return forTuning * (format.TrainingMemory(&g) - format.TrainingMemory(&data.Graph{Classes: all.Classes}))
	}
	s.NodeCost = costOf(data.Graph{IDs: []string{""}, Counts: data.Sparse{Value: make([]float32, 1+all.Values/all.Nodes+len(order.Reading.Derived.Specs))}})
	s.EdgeCost = costOf(data.Graph{Edges: data.Edges{Source: []int32{0}}})
	s.Room -= labelCost * int64(all.Labels)
	s.Sample.Drawn = !order.HasSplits
	order.Sample.UniformShare = float64(min(uniformNodes, s.Room/s.NodeCost/20)) / float64(all.Nodes)
	return s.lead.command(&s.Memory, drawing)
}

func (s *sampler) afterDraw() (Answer, error) {
	if err := s.lead.collectReports(&s.Memory, func(_ int, r *report) { s.Sample.Roster.Add(r.Roster) }); err != nil {
		return Answer{}, err
	}
	return s.lead.command(&s.Memory, hopping)
}

// afterSizes chooses the lowest level that fits.
func (s *sampler) afterSizes() (Answer, error) {
	const fewLabels = 2000
	var all sizes
	err := s.lead.collectReports(&s.Memory, func(_ int, r *report) {
		for level := range levels {
			all.Nodes[level] += r.Sizes.Nodes[level]
			all.Edges[level] += r.Sizes.Edges[level]
			all.Labels[level] += r.Sizes.Labels[level]
		}
	})
	if err != nil {
		return Answer{}, err
	}
	z := &s.Sample.Sizes
	for level := levels - 1; level >= 0; level-- {
		z.AllNodes += all.Nodes[level]
		z.AllEdges += all.Edges[level]
		z.AllLabels += all.Labels[level]
		if s.NodeCost*int64(z.AllNodes)+s.EdgeCost*int64(z.AllEdges) <= s.Room {
			s.Memory.Order.Sample.Level = level
			z.Nodes, z.Edges, z.Labels = z.AllNodes, z.AllEdges, z.AllLabels
		}
	}
	if z.Labels == 0 && z.AllLabels > 0 {
		return Answer{}, fmt.Errorf("not one label's neighbourhood fits in the %s that are left for the sample; raise --max-memory", humanize.IBytes(uint64(max(0, s.Room))))
	}
	if z.Labels < min(fewLabels, z.AllLabels) {
		s.lead.Console.Warn("only %s fit in memory with their neighbourhoods, so the model may be poor; raise --max-memory", words.Count(z.Labels, "label"))
	}
	s.lead.Console.Note("training on %s of %s, with %s of %s and %s of %s", words.Whole(z.Labels), words.Count(z.AllLabels, "label"),
		words.Whole(z.Nodes), words.Count(z.AllNodes, "node"), words.Whole(z.Edges), words.Count(z.AllEdges, "edge"))
	return s.lead.command(&s.Memory, extracting)
}

func (s *sampler) afterExcerpts() (Answer, error) {
	if err := s.lead.collectReports(&s.Memory, func(_ int, r *report) { s.Excerpts = append(s.Excerpts, r.Excerpt) }); err != nil {
		return Answer{}, err
	}
	return s.lead.fetch(&s.Memory, s.ids())
}

func (s *sampler) ids() (ids []string) {
	for _, e := range s.Excerpts {
		for _, node := range e.Nodes {
			ids = append(ids, node.ID)
		}
	}
	slices.SortFunc(ids, data.CompareNames)
	return ids
}

// assemble reads the fetched nodes as train would, and gives them their edges, splits and aggregates.
func (s *sampler) assemble() error {
	reading, f := s.Memory.Order.Reading, s.lead.folder
	ofEdges := reading.Derived.Specs
	reading.Derived = aggregate.Plan{}
	g, report, err := f.readNodes(s.lead.ctx, f.path("fetched"), format.Options{Reading: reading})
	if err != nil {
		return err
	}
	for _, note := range report.Notes {
		s.lead.Console.Note("%s", note)
	}
	for _, warning := range report.Warnings {
		s.lead.Console.Warn("%s", warning)
	}
	if err := checkFetched(g, s.ids()); err != nil {
		return err
	}
	g.Reading.Derived = aggregate.Plan{Specs: slices.Concat(g.Reading.Derived.Specs, ofEdges)}.Fix()
	s.Sample.Graph, err = g, joinExcerpts(g, s.Excerpts)
	s.Excerpts = nil
	return err
}
