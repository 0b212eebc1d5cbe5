// Package graphs counts nodes by the separate graph that holds them, for data that has many.
package graphs

import (
	"fmt"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Of returns which of the separate graphs holds a node.
func Of(g *data.Graph, node int32) int32 {
	if g.ExampleOf == nil {
		return 0
	}
	return g.ExampleOf[node]
}

// Tally counts some nodes by the graph that holds them.
func Tally(g *data.Graph, nodes []int32) []int {
	counts := make([]int, max(1, len(g.Examples)))
	for _, node := range nodes {
		counts[Of(g, node)]++
	}
	return counts
}

// Sizes returns the number of nodes in each graph.
func Sizes(g *data.Graph) []int {
	sizes := make([]int, max(1, len(g.Examples)))
	for node := range int32(g.Nodes()) {
		sizes[Of(g, node)]++
	}
	return sizes
}

// Mixing says how often some nodes, such as the test nodes, share a graph with foreign ones, such as the training nodes.
type Mixing struct {
	Mixed  []string // the graphs that hold both
	pairs  float64  // of one of each in the same graph
	chance float64  // the pairs to expect if the nodes were dealt out at random
}

// MixingOf measures the mixing of some nodes with the foreign ones. Data that is one graph has none.
func MixingOf(g *data.Graph, nodes []int32, foreign func(node int) bool) (m Mixing) {
	if g.ExampleOf == nil {
		return m
	}
	strangers := make([]int, len(g.Examples))
	all := 0
	for node, example := range g.ExampleOf {
		if foreign(node) {
			strangers[example]++
			all++
		}
	}
	sizes := Sizes(g)
	total := float64(g.Nodes())
	for example, own := range Tally(g, nodes) {
		if own > 0 && strangers[example] > 0 {
			m.Mixed = append(m.Mixed, g.Examples[example])
		}
		size := float64(sizes[example])
		m.pairs += float64(own) * float64(strangers[example])
		m.chance += float64(len(nodes)) * float64(all) * size * (size - 1) / max(1, total*(total-1))
	}
	return m
}

// NearlyByGraph reports whether the split is by graph, or much nearer to that than to a
// split by node. A bound by node would then count dependent nodes as a sample.
func (m Mixing) NearlyByGraph() bool { return m.pairs < m.chance/2 }

// Named names the first mixed graph, and counts the rest.
func (m Mixing) Named() string {
	switch len(m.Mixed) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("the graph %q", m.Mixed[0])
	}
	return fmt.Sprintf("the graph %q (like %s)", m.Mixed[0], words.Count(len(m.Mixed)-1, "other"))
}

// Premise is that no graph is mixed. Own and foreign name the two kinds of node.
func (m Mixing) Premise(own, foreign string) claim.Premise {
	return claim.Check("the split keeps each "+own+" graph whole", m.Mixed == nil,
		"the split is nearly by graph, but %s holds both %s nodes and %s nodes (give all of a graph's nodes the same split)", m.Named(), own, foreign)
}

// Weights returns a weight for each node that turns a sum over the nodes into a
// mean of the graphs' means, and the number of those graphs.
func Weights(g *data.Graph, nodes []int32) (weights []float64, graphs int) {
	counts := Tally(g, nodes)
	for _, count := range counts {
		graphs += min(1, count)
	}
	for _, node := range nodes {
		weights = append(weights, 1/float64(graphs)/float64(counts[Of(g, node)]))
	}
	return weights, graphs
}

// FullyLabelled is the premise that the nodes stand for the graphs that hold them.
func FullyLabelled(g *data.Graph, nodes []int32) claim.Premise {
	const name = "each graph's labels are all of its nodes, or a uniform sample"
	sizes := Sizes(g)
	for example, count := range Tally(g, nodes) {
		if count > 0 && count < sizes[example] {
			return claim.Assume(name, "some graphs are only partly labelled")
		}
	}
	return claim.Holds(name)
}

// ErrorRate counts the nodes whose guess is not their label, and gives their rate: the sum
// of their [Weights], or with nil weights their share.
func ErrorRate(nodes, labels []int32, weights []float64, guess func(node int32) int32) (errors int, rate float64) {
	for at, node := range nodes {
		if guess(node) == labels[at] {
			continue
		}
		errors++
		if weights != nil {
			rate += weights[at]
		}
	}
	if weights == nil {
		return errors, float64(errors) / float64(len(nodes))
	}
	return errors, min(1, rate)
}
