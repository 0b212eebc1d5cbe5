package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// bindEdges numbers the edges' types as the template does, and leaves out the
// edges of a type that it lacks. It refuses to leave out all, unless their types are rare.
func bindEdges(t Template, g *data.Graph) (edges data.Edges, err error) {
	if slices.Equal(t.EdgeTypes, g.EdgeTypes) {
		return g.Edges, nil
	}
	for edge := range g.Edges.Len() {
		kind := g.EdgeTypes[0]
		if g.Edges.Type != nil {
			kind = g.EdgeTypes[g.Edges.Type[edge]]
		}
		known := slices.Index(t.EdgeTypes, kind)
		if known < 0 {
			continue
		}
		edges.Source = append(edges.Source, g.Edges.Source[edge])
		edges.Target = append(edges.Target, g.Edges.Target[edge])
		edges.Type = append(edges.Type, int32(known))
		if g.Edges.Weight != nil {
			edges.Weight = append(edges.Weight, g.Edges.Weight[edge])
		}
	}
	if edges.Len() == 0 && slices.Max(typeFrequencies(g)) >= data.FewestRows {
		return edges, fmt.Errorf("the model knows none of the data's edge types: it has %s, and the data %s",
			each(t.EdgeTypes, describeType), each(g.EdgeTypes, describeType))
	}
	return edges, nil
}

// discounted returns the edges with their weights to the power 1 - discount.
func discounted(edges data.Edges, discount float64) data.Edges {
	switch discount {
	case 0:
	case 1:
		edges.Weight = nil
	default:
		edges.Weight = each(edges.Weight, func(weight float32) float32 { return float32(math.Pow(float64(weight), 1-discount)) })
	}
	return edges
}

func describeType(kind data.EdgeType) string {
	if kind.Directed {
		return fmt.Sprintf("%q (directed)", kind.Name)
	}
	return fmt.Sprintf("%q (undirected)", kind.Name)
}

func structureOf(t Template, nodes int, edges data.Edges) inference.Structure {
	s := inference.Structure{Nodes: nodes, States: len(t.Classes), Source: edges.Source, Target: edges.Target, TableOf: edges.Type}
	if t.Modulus == 0 {
		s.Rho = inference.BetheNumbers(edges.Len())
	} else {
		s.Rho = inference.CountingNumbers(nodes, edges.Source, edges.Target, edges.Weight, t.Modulus)
	}
	return s
}

// adjacency returns the matrix with v_ij * entry(D_i, D_j) for each edge, in both
// directions, where D sums a node's weights v. A weighted loop at each node
// counts as an edge.
func adjacency(nodes int, edges data.Edges, loop float64, entry func(own, other float64) float64) *product.Sparse {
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

// arcMatrix is like adjacency, for arcs that each go one way.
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
