package shards

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// joinExcerpts completes a graph of the excerpts' nodes.
func joinExcerpts(g *data.Graph, excerpts []excerpt) error {
	n := g.Nodes()
	omitted := &data.Omitted{Edges: make([]float64, n), Weights: make([]float64, n), Unscored: make([]bool, n), Uniform: make([]bool, n)}
	nodeAt := make(map[place]int32, n)
	g.Splits, g.Aggregates = make([]data.Split, n), nil
	for _, e := range excerpts {
		for row, sampled := range e.Nodes {
			node, _ := g.Find(sampled.ID)
			nodeAt[sampled.At], g.Splits[node] = int32(node), sampled.Split
			omitted.Edges[node], omitted.Weights[node] = sampled.Edges, sampled.Weights
			omitted.Unscored[node], omitted.Uniform[node] = sampled.Unscored, sampled.Uniform
			for at, column := range e.Aggregates { // which all shards list alike
				if at == len(g.Aggregates) {
					g.Aggregates = append(g.Aggregates, data.NumberColumn{Name: column.Name, Values: make([]float64, n)})
				}
				g.Aggregates[at].Values[node] = column.Values[row]
			}
		}
	}
	var types []data.EdgeType
	var edges data.Edges
	for _, e := range excerpts {
		for _, edge := range e.Edges {
			kind := slices.Index(types, e.Types[edge.Type])
			if kind < 0 {
				kind, types = len(types), append(types, e.Types[edge.Type])
			}
			edges.Source, edges.Target = append(edges.Source, nodeAt[edge.Source]), append(edges.Target, nodeAt[edge.Target])
			edges.Type, edges.Weight = append(edges.Type, int32(kind)), append(edges.Weight, edge.Weight)
		}
	}
	if types != nil {
		g.Edges, g.EdgeTypes = edges, types
	}
	_, err := g.Canonicalise()
	g.Omitted = omitted
	return err
}
