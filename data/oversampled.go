package data

import (
	"fmt"
	"slices"
)

// oversampled returns the result of [Graph.Copies] if the rows of some class are copied far more
// often than those of the largest class, and that class; or else nil. To have copies then gives
// a row's class away. Copies of whole graphs do not, since no edge joins them.
func (g *Graph) oversampled() (originals []int32, class string) {
	const fewestRows, leastShare, leastRatio = 10, 0.25, 1.25
	if g.ExampleOf != nil || g.Labels == nil || len(g.Classes) < 2 {
		return nil, ""
	}
	if originals = g.Copies(); originals == nil {
		return nil, ""
	}
	sizes := make([]int, g.Nodes())
	for node, original := range originals {
		if g.Labels[node] != Unlabelled {
			sizes[original]++
		}
	}
	rows, repeated, nodes := make([]float64, len(g.Classes)), make([]float64, len(g.Classes)), make([]float64, len(g.Classes))
	for node, size := range sizes {
		if label := g.Labels[node]; size > 0 {
			rows[label]++
			repeated[label] += float64(min(size-1, 1))
			nodes[label] += float64(size)
		}
	}
	largest := slices.Index(rows, slices.Max(rows))
	for at, class := range g.Classes {
		if repeated[at] >= max(fewestRows, leastShare*rows[at]) && nodes[at]/rows[at] >= leastRatio*nodes[largest]/rows[largest] {
			return originals, class
		}
	}
	return nil, ""
}

// CheckCopies refuses a split whose test would be flattered although it sets the copies aside:
// if a class was oversampled together with its edges, the edges show which nodes have it.
func (g *Graph) CheckCopies() error {
	isCopy := func(node int32) bool { return g.Splits != nil && g.Splits[node] == Copy }
	for edge, source := range g.Edges.Source {
		if isCopy(source) == isCopy(g.Edges.Target[edge]) {
			continue
		}
		if originals, class := g.oversampled(); originals != nil {
			return fmt.Errorf("the nodes of the class %q are copied far more often than others, and the edges of the copies give the class away; "+
				"remove the copies, and use --class-weight balanced", class)
		}
		break
	}
	return nil
}
