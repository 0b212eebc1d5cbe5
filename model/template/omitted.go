package template

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// sampleStructure is structureOf, but gives a sample the counting numbers of its whole graph.
func sampleStructure(t Template, g *data.Graph, edges data.Edges) inference.Structure {
	if g.Times != nil {
		return timedStructure(t, g.Times, edges)
	}
	s := structureOf(t, g.Nodes(), edges)
	if g.Omitted == nil || t.Modulus == 0 {
		return s
	}
	degrees := make([]float64, g.Nodes())
	for node := range degrees {
		degrees[node] = g.Omitted.Degree(node, 1-t.Discount)
	}
	for edge := range s.Rho {
		s.Rho[edge] = 1
		if edges.Weight != nil {
			s.Rho[edge] = float64(edges.Weight[edge])
		}
		degrees[s.Source[edge]] += s.Rho[edge]
		degrees[s.Target[edge]] += s.Rho[edge]
	}
	for edge, weight := range s.Rho {
		s.Rho[edge] = inference.CountingNumber(weight, degrees[s.Source[edge]], degrees[s.Target[edge]], t.Modulus)
	}
	return s
}
