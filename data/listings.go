package data

import (
	"cmp"
	"slices"
)

// listing says what a row of an edge list adds to the rows before it.
type listing uint8

const (
	dropped  listing = iota // a self loop, or an undirected edge listed again from its other end
	distinct                // the first of its ends and type
	repeated
)

// listings classifies edges that are not yet merged. An undirected edge b-a is
// dropped for each a-b that has the same type and the same value in every column.
func (g *Graph) listings(columns []edgeColumn) []listing {
	e := g.Edges
	isReversed := func(edge int32) bool {
		return e.Source[edge] > e.Target[edge] && !g.EdgeTypes[e.typeOf(int(edge))].Directed
	}
	ends := func(edge int32) (from, to int32) {
		if isReversed(edge) {
			return e.Target[edge], e.Source[edge]
		}
		return e.Source[edge], e.Target[edge]
	}
	compareEnds := func(a, b int32) int {
		_, first := ends(a)
		_, second := ends(b)
		return int(cmp.Or(first-second, e.typeOf(int(a))-e.typeOf(int(b))))
	}
	compareRows := func(a, b int32) int {
		order := compareEnds(a, b)
		for i := 0; order == 0 && i < len(columns); i++ {
			order = cmp.Compare(columns[i].at(a), columns[i].at(b))
		}
		return order
	}
	bySource := newBuckets(g.Nodes(), func(put func(node, edge int32)) {
		for edge := range int32(e.Len()) {
			if from, to := ends(edge); from != to {
				put(from, edge)
			}
		}
	})
	kinds := make([]listing, e.Len())
	for node := range bySource.len() {
		edges := bySource.at(node)
		slices.SortFunc(edges, compareRows)
		for start, end := 0, 0; start < len(edges); start = end {
			reversed := 0
			for ; end < len(edges) && compareRows(edges[start], edges[end]) == 0; end++ {
				if isReversed(edges[end]) {
					reversed++
				}
			}
			for _, edge := range edges[start : start+max(reversed, end-start-reversed)] {
				kinds[edge] = repeated
			}
			if start == 0 || compareEnds(edges[start-1], edges[start]) != 0 {
				kinds[edges[start]] = distinct
			}
		}
	}
	return kinds
}
