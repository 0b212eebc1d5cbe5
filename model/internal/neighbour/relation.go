package neighbour

import (
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Relation picks or weighs a node's neighbours. The zero value takes them all alike.
type Relation struct {
	Typed     bool      // only the edges of one type
	Type      string    // the name of that type, which may be empty
	Direction Direction // of those edges
	Weighted  bool      // every edge, by its weight
}

// Direction picks the edges that enter a node, or those that leave it.
type Direction string

// The directions.
const (
	Both Direction = ""
	In   Direction = "in"
	Out  Direction = "out"
)

// Weight returns what one end of an edge counts for in a mean, or 0 if the relation leaves it out.
func (r Relation) Weight(edgeType string, out bool, weight float32) float64 {
	switch {
	case r.Weighted:
		return float64(weight)
	case r.Typed && edgeType != r.Type, r.Direction == In && out, r.Direction == Out && !out:
		return 0
	}
	return 1
}

// String describes the relation, for the name of a column.
func (r Relation) String() string {
	if r.Weighted {
		return "among neighbours by weight"
	}
	phrase := "among neighbours"
	if r.Direction != Both {
		phrase = "among " + string(r.Direction) + "-neighbours"
	}
	if r.Type != "" {
		phrase += " by " + strconv.Quote(r.Type)
	}
	return phrase
}

// matrix returns P, which averages over the relation.
func (r Relation) matrix(g *data.Graph) *product.Sparse {
	if r.Weighted {
		return MeanMatrix(g, g.Edges, Both)
	}
	if !r.Typed {
		return MeanMatrix(g, data.Edges{Source: g.Edges.Source, Target: g.Edges.Target}, r.Direction)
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
	return MeanMatrix(g, edges, r.Direction)
}

// MeanMatrix returns P over some of a graph's edges, in a direction or in both.
// With times, no later node is a neighbour.
func MeanMatrix(g *data.Graph, edges data.Edges, direction Direction) *product.Sparse {
	eachArc := func(visit func(node, other int32, weight float64)) {
		for edge, source := range edges.Source {
			target, weight := edges.Target[edge], 1.0
			if edges.Weight != nil {
				weight = float64(edges.Weight[edge])
			}
			if direction != In && (g.Times == nil || g.Times[target] <= g.Times[source]) {
				visit(source, target, weight)
			}
			if direction != Out && (g.Times == nil || g.Times[source] <= g.Times[target]) {
				visit(target, source, weight)
			}
		}
	}
	return arcMatrix(g.Nodes(), eachArc, func(own, _ float64) float64 { return 1 / own })
}

// Adjacency returns the matrix with v_ij * entry(D_i, D_j) for each edge, in both
// directions, where D sums a node's weights v. A weighted loop at each node
// counts as an edge.
func Adjacency(nodes int, edges data.Edges, loop float64, entry func(own, other float64) float64) *product.Sparse {
	meanWeight := 1.0
	if len(edges.Weight) > 0 {
		meanWeight = 0
		for _, weight := range edges.Weight {
			meanWeight += float64(weight) / float64(len(edges.Weight))
		}
	}
	eachEdge := func(visit func(from, to int32, weight float64)) {
		for edge, source := range edges.Source {
			weight := 1.0
			if edges.Weight != nil {
				weight = float64(edges.Weight[edge]) / meanWeight
			}
			visit(source, edges.Target[edge], weight)
			visit(edges.Target[edge], source, weight)
		}
		for node := int32(0); loop > 0 && int(node) < nodes; node++ {
			visit(node, node, loop)
		}
	}
	return arcMatrix(nodes, eachEdge, entry)
}

// arcMatrix is like Adjacency, for arcs that each go one way.
func arcMatrix(nodes int, eachArc func(visit func(from, to int32, weight float64)), entry func(own, other float64) float64) *product.Sparse {
	m := &product.Sparse{Columns: nodes, Start: make([]int, nodes+1)}
	degree := make([]float64, nodes)
	eachArc(func(from, _ int32, weight float64) {
		m.Start[from+1]++
		degree[from] += weight
	})
	for node := range nodes {
		m.Start[node+1] += m.Start[node]
	}
	m.Column, m.Value = make([]int32, m.Start[nodes]), make([]float32, m.Start[nodes])
	next := slices.Clone(m.Start)
	eachArc(func(from, to int32, weight float64) {
		m.Column[next[from]] = to
		m.Value[next[from]] = float32(weight * entry(degree[from], degree[to]))
		next[from]++
	})
	return m
}
