package model

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// relation is a way to pick or weigh a node's neighbours, beside taking them all alike.
type relation struct {
	Type      string
	Direction string // "in", "out", or "" for both
	Weighted  bool   // every edge, by its weight
}

// relationsOf returns the weights, and the directions of the commonest edge types.
func relationsOf(g *data.Graph) (relations []relation) {
	const most = 6
	if g.Edges.Weight != nil {
		relations = append(relations, relation{Weighted: true})
	}
	edges := map[data.EdgeType]int{}
	for _, kind := range g.Edges.Type {
		edges[g.EdgeTypes[kind]]++
	}
	kinds := g.CommonEdgeTypes()
	slices.SortStableFunc(kinds, func(a, b data.EdgeType) int { return cmp.Compare(edges[b], edges[a]) })
	for _, kind := range kinds {
		switch {
		case kind.Directed:
			relations = append(relations, relation{Type: kind.Name, Direction: "in"}, relation{Type: kind.Name, Direction: "out"})
		case len(kinds) > 1:
			relations = append(relations, relation{Type: kind.Name})
		}
	}
	return relations[:min(most, len(relations))]
}

// suffix ends the name of a column that is a mean over the relation.
func (r relation) suffix() string {
	if r.Weighted {
		return ", among neighbours by weight"
	}
	suffix := ", among neighbours"
	if r.Direction != "" {
		suffix = ", among " + r.Direction + "-neighbours"
	}
	if r.Type != "" {
		suffix += " by " + strconv.Quote(r.Type)
	}
	return suffix
}

// mean returns the matrix that averages over the relation.
func (r relation) mean(g *data.Graph) *product.Sparse {
	if r.Weighted {
		return neighbourMean(g, g.Edges, "")
	}
	var edges data.Edges
	for edge, source := range g.Edges.Source {
		kind := g.EdgeTypes[0]
		if g.Edges.Type != nil {
			kind = g.EdgeTypes[g.Edges.Type[edge]]
		}
		if kind.Name == r.Type {
			edges.Source = append(edges.Source, source)
			edges.Target = append(edges.Target, g.Edges.Target[edge])
		}
	}
	return neighbourMean(g, edges, r.Direction)
}

// neighbourMean returns P over some of a graph's edges, in a direction or in both.
// With times, no later node is a neighbour.
func neighbourMean(g *data.Graph, edges data.Edges, direction string) *product.Sparse {
	eachArc := func(visit func(node, other int32, weight float64)) {
		for edge, source := range edges.Source {
			target, weight := edges.Target[edge], 1.0
			if edges.Weight != nil {
				weight = float64(edges.Weight[edge])
			}
			if direction != "in" && (g.Times == nil || g.Times[target] <= g.Times[source]) {
				visit(source, target, weight)
			}
			if direction != "out" && (g.Times == nil || g.Times[source] <= g.Times[target]) {
				visit(target, source, weight)
			}
		}
	}
	return arcMatrix(g.Nodes(), eachArc, func(own, _ float64) float64 { return 1 / own })
}
