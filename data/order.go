package data

import (
	"cmp"
	"iter"
	"slices"
)

// InInputOrder yields the nodes that pass a test, in the order in which they were read.
func (g *Graph) InInputOrder(wanted func(node int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for node := range g.Nodes() {
			if g.InputOrder != nil {
				node = int(g.InputOrder[node])
			}
			if wanted(node) && !yield(node) {
				return
			}
		}
	}
}

// TopUnlabelled returns at most count of the unlabelled nodes that pass a test, the highest score first.
// Equals stay in the order of their ids. A node that Reading.UnlabelledAs gave a class counts as unlabelled.
func (g *Graph) TopUnlabelled(count int, wanted func(node int) bool, score func(node int) float64) (nodes []int) {
	for node, label := range g.Labels {
		if wanted(node) && (label == Unlabelled || g.Classes[label] == g.Reading.UnlabelledAs) {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(a, b)) })
	return nodes[:max(0, min(count, len(nodes)))]
}
