package shards

// The sample for training. Each training or validation label gets a random level, so that
// those from level L up are a uniform share 2^(-(L - 1) / 8) of them. A node gets the highest
// level within two hops, and an edge the lower of its ends'. The sample is all from one level
// up: the lowest that fits the memory. Level 0 is thus the whole graph.

import (
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model/provenance"
)

const levels, levelsToHalve = 256, 8

// hubCaps are about the most neighbours that a node brings in, on the first hop and on the second.
var hubCaps = [2]float32{200, 20}

// sampleOrder is what the steps of sampling are told.
type sampleOrder struct {
	Seed         uint64
	UniformShare float64 // of the nodes, which are in any sample and stand for the whole
	Level        int     // to extract from
}

// survey counts what a shard's tables hold.
type survey struct {
	Nodes, Labels int
	Values        int // of features; for text, as estimated from the size of the files
	Classes       []string
	Derived       []aggregate.Spec
	HasSplits     bool
}

// drawn is a part whose labels have their splits and levels.
type drawn struct {
	Part    part
	Levels  []float32 // by node: of its own label, or 0
	Uniform []bool
	Ranks   []float32 // by arc: uniform from 0 to its node's degree, so a cap keeps those below it
}

// sizes count by level.
type sizes struct{ Nodes, Edges, Labels [levels]int }

// sampleLevels holds the final sampling levels, after both hops.
type sampleLevels struct {
	Levels    []float32 // by node
	FarLevels []float32 // by arc
	FarNodes  []int32   // by arc: the other end's number in its own shard
}

// excerpt is a shard's part of the sample.
type excerpt struct {
	Nodes      []sampledNode
	Edges      []sampledEdge
	Types      []data.EdgeType
	Aggregates []data.NumberColumn
}

type sampledNode struct {
	ID                string
	At                place
	Split             data.Split
	Unscored, Uniform bool
	Edges, Weights    float64 // that are omitted
}

type sampledEdge struct {
	Source, Target place
	Type           int32
	Weight         float32
}

type place struct{ Shard, Node int32 }

func (s *step) survey() error {
	const bytesPerWord = 5 // in a compressed file
	t, err := s.read(true)
	if err != nil {
		return err
	}
	g := t.Graph
	values := g.Nodes()*(len(g.Numbers)+len(g.Categories)) + len(g.Counts.Value)
	mayBeText := func(c format.Column) bool { return c.Role == format.RoleIgnored && !c.Excluded }
	if slices.ContainsFunc(t.nodes.Files[0].Columns, mayBeText) {
		values += bytesBelow(t.nodes.Files[0].Path) / bytesPerWord
	}
	s.report.Survey = survey{g.Nodes(), countOther(g.Labels, data.Unlabelled), values, g.Classes, t.edges.Reading.Derived.Specs, g.Splits != nil}
	return nil
}

func bytesBelow(path string) (total int) {
	filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += int(info.Size())
		}
		return nil
	})
	return total
}

// splitOf draws a label's split, 60/20/20, whatever its class.
func splitOf(seed uint64, id string) data.Split {
	return []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test}[int(5*uniform(seed, "split", id))]
}

func levelOf(seed uint64, id string) float32 {
	return float32(min(levels-1, 1+int(-levelsToHalve*math.Log2(uniform(seed, "level", id)))))
}

func (s *step) draw() error {
	const exactInSingle = 1 << 24
	t, err := s.read(false)
	if err != nil {
		return err
	}
	g, seed := t.Graph, s.Sample.Seed
	if g.Nodes() > exactInSingle {
		return fmt.Errorf("a shard has %d nodes, and the limit is %d; use more shards", g.Nodes(), exactInSingle)
	}
	if g.Splits == nil {
		g.Splits = make([]data.Split, g.Nodes())
	}
	d := drawn{Levels: make([]float32, g.Nodes()), Uniform: make([]bool, g.Nodes()), Ranks: make([]float32, len(t.far))}
	for node, id := range g.IDs {
		labelled := g.Labels[node] != data.Unlabelled
		if labelled && !s.HasSplits {
			g.Splits[node] = splitOf(seed, id)
		}
		if labelled && (g.Splits[node] == data.Train || g.Splits[node] == data.Validation) {
			d.Levels[node] = levelOf(seed, id)
		}
		d.Uniform[node] = uniform(seed, "uniform", id) < s.Sample.UniformShare
	}
	degrees := t.Arcs.Degrees(g.Nodes())
	for arc, node := range t.Arcs.Node {
		if degrees[node] > float64(hubCaps[1]) {
			d.Ranks[arc] = float32(degrees[node] * uniform(seed, g.IDs[node], t.edges.IDs[t.far[arc]]))
		}
	}
	s.report.Roster = provenance.NewRoster(g)
	d.Part = part{&data.Graph{IDs: g.IDs, Labels: g.Labels, Splits: g.Splits, Aggregates: g.Aggregates}, t.Arcs}
	if err := s.save("drawn", d); err != nil {
		return err
	}
	return s.sendLevels(d, d.Levels, hubCaps[0])
}

// sendLevels sends each node's level along the arcs that a cap leaves it.
func (s *step) sendLevels(d drawn, levels []float32, hubCap float32) error {
	return d.Part.Arcs.All().Send(s.mail, 1, func(arc int, row []float32) {
		if d.Ranks[arc] < hubCap {
			row[0] = levels[d.Part.Arcs.Node[arc]]
		}
	})
}

// raise lifts each node's level to the highest that was sent to it.
func (s *step) raise(d drawn, levels []float32) error {
	return d.Part.Arcs.All().Receive(s.mail, 1, func(arc int, row []float32) {
		node := d.Part.Arcs.Node[arc]
		levels[node] = max(levels[node], row[0])
	})
}

func (s *step) hop() error {
	var d drawn
	if err := s.load("drawn", &d); err != nil {
		return err
	}
	if err := s.raise(d, d.Levels); err != nil {
		return err
	}
	if err := s.sendLevels(d, d.Levels, hubCaps[1]); err != nil {
		return err
	}
	return s.mail.Keep(sampleLevels{Levels: d.Levels})
}

func (s *step) recallLevels() (d drawn, r sampleLevels, err error) {
	if err := s.load("drawn", &d); err != nil {
		return d, r, err
	}
	err = s.mail.Recall(&r)
	return d, r, err
}

func (s *step) reach() error {
	d, r, err := s.recallLevels()
	if err != nil {
		return err
	}
	if err := s.raise(d, r.Levels); err != nil {
		return err
	}
	for node, isUniform := range d.Uniform {
		if isUniform {
			r.Levels[node] = levels - 1
		}
	}
	arcs := d.Part.Arcs
	err = arcs.All().Send(s.mail, 2, func(arc int, row []float32) { row[0], row[1] = r.Levels[arcs.Node[arc]], float32(arcs.Node[arc]) })
	if err != nil {
		return err
	}
	return s.mail.Keep(r)
}

func (s *step) size() error {
	d, r, err := s.recallLevels()
	if err != nil {
		return err
	}
	arcs, sizes := d.Part.Arcs, &s.report.Sizes
	r.FarLevels, r.FarNodes = make([]float32, len(arcs.Node)), make([]int32, len(arcs.Node))
	err = arcs.All().Receive(s.mail, 2, func(arc int, row []float32) {
		r.FarLevels[arc], r.FarNodes[arc] = row[0], int32(row[1])
		if arcs.Out[arc] {
			sizes.Edges[int(min(row[0], r.Levels[arcs.Node[arc]]))]++
		}
	})
	for node, level := range r.Levels {
		sizes.Nodes[int(level)]++
		if d.Levels[node] > 0 {
			sizes.Labels[int(d.Levels[node])]++
		}
	}
	if err != nil {
		return err
	}
	return s.mail.Keep(r)
}

func (s *step) extract() error {
	d, r, err := s.recallLevels()
	if err != nil {
		return err
	}
	g, arcs, least := d.Part.Graph, d.Part.Arcs, float32(s.Sample.Level)
	e := &s.report.Excerpt
	e.Types = arcs.Types
	omitted, weights := make([]float64, g.Nodes()), make([]float64, g.Nodes())
	for peer := range s.Shards {
		for arc := arcs.Start[peer]; arc < arcs.Start[peer+1]; arc++ {
			node := arcs.Node[arc]
			if min(r.Levels[node], r.FarLevels[arc]) < least {
				omitted[node]++
				weights[node] += float64(arcs.Weight[arc])
			} else if arcs.Out[arc] {
				e.Edges = append(e.Edges, sampledEdge{place{int32(s.shard), node}, place{int32(peer), r.FarNodes[arc]}, arcs.Type[arc], arcs.Weight[arc]})
			}
		}
	}
	e.Aggregates = make([]data.NumberColumn, len(g.Aggregates))
	for node, level := range r.Levels {
		if level < least {
			continue
		}
		n := sampledNode{ID: g.IDs[node], At: place{int32(s.shard), int32(node)}, Uniform: d.Uniform[node] || least == 0, Edges: omitted[node], Weights: weights[node]}
		switch own := d.Levels[node]; {
		case own >= max(1, least):
			n.Split = g.Splits[node]
		case own > 0 && g.Splits[node] == data.Train:
			n.Split, n.Unscored = data.Train, true
		}
		e.Nodes = append(e.Nodes, n)
		for at, column := range g.Aggregates {
			e.Aggregates[at] = data.NumberColumn{Name: column.Name, Values: append(e.Aggregates[at].Values, column.Values[node])}
		}
	}
	return nil
}
