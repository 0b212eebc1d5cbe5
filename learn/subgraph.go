package learn

import "github.com/ballast-ml/ballast/data"

// connectedComponents returns, for each node, the least node connected to it.
func connectedComponents(g *data.Graph) []int32 {
	parent := make([]int32, g.Nodes())
	for node := range parent {
		parent[node] = int32(node)
	}
	root := func(node int32) int32 {
		for parent[node] != node {
			parent[node] = parent[parent[node]]
			node = parent[node]
		}
		return node
	}
	for edge, source := range g.Edges.Source {
		a, b := root(source), root(g.Edges.Target[edge])
		parent[max(a, b)] = min(a, b)
	}
	for node := range parent {
		parent[node] = root(int32(node))
	}
	return parent
}

// hasCycle reports whether a graph has more edges than a forest can.
func hasCycle(g *data.Graph) bool {
	trees := 0
	for node, root := range connectedComponents(g) {
		if int(root) == node {
			trees++
		}
	}
	return g.Edges.Len() > g.Nodes()-trees
}

// subgraph returns the graph on some nodes, listed in ascending order.
func subgraph(g *data.Graph, nodes []int32) *data.Graph {
	sub := &data.Graph{
		IDs: pick(g.IDs, nodes), Classes: g.Classes, Labels: pick(g.Labels, nodes), Splits: pick(g.Splits, nodes),
		Examples: g.Examples, ExampleOf: pick(g.ExampleOf, nodes), EdgeTypes: g.EdgeTypes, Times: pick(g.Times, nodes), Reading: g.Reading,
	}
	place := make([]int32, g.Nodes()) // from 1
	for at, node := range nodes {
		place[node] = int32(at) + 1
	}
	var edges []int32
	for edge, source := range g.Edges.Source {
		if place[source] > 0 && place[g.Edges.Target[edge]] > 0 {
			edges = append(edges, int32(edge))
			sub.Edges.Source = append(sub.Edges.Source, place[source]-1)
			sub.Edges.Target = append(sub.Edges.Target, place[g.Edges.Target[edge]]-1)
		}
	}
	sub.Edges.Type, sub.Edges.Weight = pick(g.Edges.Type, edges), pick(g.Edges.Weight, edges)
	for _, column := range g.Numbers {
		sub.Numbers = append(sub.Numbers, data.NumberColumn{Name: column.Name, Values: pick(column.Values, nodes)})
	}
	for _, column := range g.Aggregates {
		sub.Aggregates = append(sub.Aggregates, data.NumberColumn{Name: column.Name, Values: pick(column.Values, nodes)})
	}
	sub.Categories, sub.Links, sub.Keys = pickCategories(g.Categories, nodes), pickCategories(g.Links, nodes), pickCategories(g.Keys, nodes)
	if o := g.Omitted; o != nil {
		sub.Omitted = &data.Omitted{Edges: pick(o.Edges, nodes), Weights: pick(o.Weights, nodes), Unscored: pick(o.Unscored, nodes)}
	}
	if counts := g.Counts; len(counts.Start) > 0 {
		sub.Counts = data.Sparse{Names: counts.Names, Start: []int{0}}
		for _, node := range nodes {
			from, to := counts.Start[node], counts.Start[node+1]
			sub.Counts.Column = append(sub.Counts.Column, counts.Column[from:to]...)
			sub.Counts.Value = append(sub.Counts.Value, counts.Value[from:to]...)
			sub.Counts.Start = append(sub.Counts.Start, len(sub.Counts.Value))
		}
	}
	return sub
}

func pickCategories(columns []data.CategoryColumn, nodes []int32) (picked []data.CategoryColumn) {
	for _, column := range columns {
		column.Codes = pick(column.Codes, nodes)
		picked = append(picked, column)
	}
	return picked
}

// pick returns the values at some places; nil stays nil.
func pick[T any](values []T, places []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for at, place := range places {
		picked[at] = values[place]
	}
	return picked
}
