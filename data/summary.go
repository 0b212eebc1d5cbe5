package data

import (
	"slices"

	"github.com/ballast-ml/ballast/data/aggregate"
)

// Summary describes a graph in a few figures.
type Summary struct {
	Nodes    int `json:"nodes"`
	Labelled int `json:"labelled"`
	Edges    int `json:"edges"`    // distinct, without self loops
	Graphs   int `json:"graphs"`   // 1 unless there are separate graphs
	Features int `json:"features"` // number, category and count columns

	Aggregates []string         `json:"aggregates"` // their names
	Derived    []aggregate.Spec `json:"-"`          // how they are made
	Timed      bool             `json:"timed"`      // the labelled nodes have times that differ

	Times             int `json:"times"`               // different ones; 0 if the nodes have none
	EdgesBetweenTimes int `json:"edges_between_times"` // which only their later ends see

	EdgeTypes []EdgeType `json:"edge_types"`

	Classes []string       `json:"classes"`
	Split   SplitCounts    `json:"split"`   // of the labelled nodes
	Balance []ClassBalance `json:"balance"` // in the order of Classes

	MaxDegree    int     `json:"max_degree"`
	MeanDegree   float64 `json:"mean_degree"`
	MedianDegree int     `json:"median_degree"`
	Isolated     int     `json:"isolated"` // nodes with no edge

	// Homophily is the share of the edges with two labelled ends that stay
	// inside a class, or nil if there are no such edges.
	Homophily *float64 `json:"homophily"`
}

// SplitCounts counts labelled nodes by split.
type SplitCounts struct {
	Train      int `json:"train"`
	Validation int `json:"val"`
	Test       int `json:"test"`
	None       int `json:"none"`
}

// ClassBalance counts the nodes of one class by split.
type ClassBalance struct {
	Class string `json:"class"`
	SplitCounts
}

// Summary returns the graph's sizes, class balance, degrees and homophily.
func (g *Graph) Summary() Summary {
	s := Summary{
		Nodes: g.Nodes(), Edges: g.Edges.Len(), Graphs: max(1, len(g.Examples)),
		Features:   len(g.Numbers) + len(g.Categories) + len(g.Counts.Names),
		Aggregates: namesOf(g.Aggregates), Timed: g.SplitsByTime(),
		Derived: g.Reading.Derived.Only(func(s aggregate.Spec) bool {
			return !s.IsFeature() && slices.Contains(namesOf(g.Aggregates), s.Name)
		}).Specs,
		EdgeTypes: g.EdgeTypes, Classes: append([]string{}, g.Classes...),
		Balance: make([]ClassBalance, len(g.Classes)), Homophily: g.homophily(),
	}
	for class, name := range g.Classes {
		s.Balance[class].Class = name
	}
	for node, label := range g.Labels {
		if label == Unlabelled {
			continue
		}
		split := NoSplit
		if g.Splits != nil {
			split = g.Splits[node]
		}
		s.Labelled++
		s.Split.add(split)
		s.Balance[label].add(split)
	}
	s.Times = len(slices.Compact(slices.Sorted(slices.Values(g.Times))))
	for edge := 0; g.Times != nil && edge < s.Edges; edge++ {
		if g.Times[g.Edges.Source[edge]] != g.Times[g.Edges.Target[edge]] {
			s.EdgesBetweenTimes++
		}
	}
	if s.Nodes > 0 {
		degrees := g.Edges.Degrees(s.Nodes)
		slices.Sort(degrees)
		s.MaxDegree, s.MedianDegree = int(degrees[s.Nodes-1]), int(degrees[s.Nodes/2])
		s.MeanDegree = 2 * float64(s.Edges) / float64(s.Nodes)
		s.Isolated, _ = slices.BinarySearch(degrees, 1)
	}
	return s
}

func (c *SplitCounts) add(split Split) {
	switch split {
	case Train:
		c.Train++
	case Validation:
		c.Validation++
	case Test:
		c.Test++
	default:
		c.None++
	}
}

func (g *Graph) homophily() *float64 {
	var same, labelled float64
	for e, source := range g.Edges.Source {
		if a, b := g.Labels[source], g.Labels[g.Edges.Target[e]]; a != Unlabelled && b != Unlabelled {
			labelled++
			if a == b {
				same++
			}
		}
	}
	if labelled == 0 {
		return nil
	}
	return new(same / labelled)
}
