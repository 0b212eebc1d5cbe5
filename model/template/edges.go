package template

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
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
	if edges.Len() == 0 && slices.Max(lookup.TypeFrequencies(g)) >= data.FewestRows {
		return edges, fmt.Errorf("the model knows none of the data's edge types: it has %s, and the data %s",
			seq.Map(t.EdgeTypes, lookup.DescribeType), seq.Map(g.EdgeTypes, lookup.DescribeType))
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
		edges.Weight = seq.Map(edges.Weight, func(weight float32) float32 { return float32(math.Pow(float64(weight), 1-discount)) })
	}
	return edges
}

// structureOf gives a sample of a graph the counting numbers of the whole.
func structureOf(t Template, g *data.Graph, edges data.Edges) inference.Structure {
	s := inference.Structure{Nodes: g.Nodes(), States: len(t.Classes), Source: edges.Source, Target: edges.Target, TableOf: edges.Type}
	if g.Times != nil {
		s = inTimeOrder(t, g.Times, edges)
	}
	if t.Modulus == 0 {
		s.Rho = inference.BetheNumbers(edges.Len())
		return s
	}
	var omitted []float64
	for node := 0; g.Omitted != nil && node < g.Nodes(); node++ {
		omitted = append(omitted, g.Omitted.Degree(node, 1-t.Discount))
	}
	s.Rho = s.CountingNumbers(edges.Weight, omitted, t.Modulus)
	return s
}
