package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/internal/show"
	"github.com/ballast-ml/ballast/model/scores"
)

// What the data says in the column of a term.

// category returns the column of categories with a name, or nil.
func (s subjects) category(name string) *data.CategoryColumn {
	at := slices.IndexFunc(s.graph.Categories, func(c data.CategoryColumn) bool { return c.Name == name })
	if at < 0 {
		return nil
	}
	return &s.graph.Categories[at]
}

// count returns the place of a sparse feature, or -1.
func (s subjects) count(name string) int {
	if at, found := slices.BinarySearchFunc(s.graph.Counts.Names, name, data.CompareNames); found {
		return at
	}
	return -1
}

func levelName(c *data.CategoryColumn, code int32) string {
	if code < 0 {
		return show.Blank
	}
	return c.Levels[code]
}

// median words the median of a numeric column over some nodes. A blank is its lowest value.
func (s subjects) median(column string, nodes []int) string {
	sorted := seq.Map(nodes, func(node int) float64 { return s.numbers[column][node] })
	slices.Sort(sorted)
	return show.Value(s.graph, column, sorted[len(sorted)/2], 4)
}

// valueAround returns a node's own value or its neighbours' median, or "" if the subject has neither.
func (s subjects) valueAround(of subject, node int, neighbours []int) string {
	switch {
	case of.origin == scores.OwnColumn:
		return s.valueAt(of.column, node)
	case of.origin == scores.NeighboursColumn && s.numbers[of.column] != nil && neighbours != nil:
		return "typically " + s.median(of.column, neighbours)
	}
	return ""
}

func (s subjects) valueAt(column string, node int) string {
	if values, found := s.numbers[column]; found {
		return show.Value(s.graph, column, values[node], 10)
	}
	if c := s.category(column); c != nil {
		return levelName(c, c.Codes[node])
	}
	if first, second, _ := strings.Cut(column, feature.PairedWith); s.category(first) != nil && s.category(second) != nil {
		return s.valueAt(first, node) + feature.PairedWith + s.valueAt(second, node)
	}
	count, counts := s.count(column), s.graph.Counts
	if count < 0 {
		return ""
	}
	if at := slices.Index(counts.Column[counts.Start[node]:counts.Start[node+1]], int32(count)); at >= 0 {
		return show.Number(float64(counts.Value[counts.Start[node]+at]), 6)
	}
	return "0"
}

// group is a sample of nodes, and their neighbours.
type group struct{ nodes, neighbours []int }

func newGroup(g *data.Graph, nodes []int) group {
	around, found := neighbour.Some(g, nodes), group{nodes: nodes}
	for _, node := range nodes {
		found.neighbours = append(found.neighbours, around[node]...)
	}
	return found
}

// typical compares the members of a class with all nodes. Of a number it returns the two medians, if they
// differ, and of a sparse feature the shares that have it. Of a category it returns the level that stands out.
func (s subjects) typical(of subject, members, everyone group) (value, overall string) {
	some, all := members.nodes, everyone.nodes
	if of.origin == scores.NeighboursColumn {
		some, all = members.neighbours, everyone.neighbours
	}
	switch {
	case len(some) == 0 || len(all) == 0 || of.origin == scores.Neighbourhood:
	case s.numbers[of.column] != nil:
		if value, overall = s.median(of.column, some), s.median(of.column, all); value != overall {
			return value, overall
		}
	case s.category(of.column) != nil:
		return markedLevel(s.category(of.column), some, all), ""
	case s.count(of.column) >= 0:
		return "present in " + s.shareWith(of.column, some), s.shareWith(of.column, all)
	}
	return "", ""
}

// markedLevel returns the level whose share among some nodes is furthest above its share among all.
func markedLevel(c *data.CategoryColumn, some, all []int) string {
	excess := map[int32]int{}
	for _, node := range all {
		excess[c.Codes[node]] -= len(some)
	}
	for _, node := range some {
		excess[c.Codes[node]] += len(all)
	}
	best := slices.MaxFunc(some, func(a, b int) int { return excess[c.Codes[a]] - excess[c.Codes[b]] })
	return levelName(c, c.Codes[best])
}

// shareWith words the share of some nodes that have a sparse feature.
func (s subjects) shareWith(name string, nodes []int) string {
	count, counts, present := int32(s.count(name)), s.graph.Counts, 0
	for _, node := range nodes {
		if slices.Contains(counts.Column[counts.Start[node]:counts.Start[node+1]], count) {
			present++
		}
	}
	return fmt.Sprintf("%.0f%%", 100*float64(present)/float64(len(nodes)))
}
