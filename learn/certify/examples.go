package certify

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// exampleOf returns which of the separate graphs holds a node.
func exampleOf(g *data.Graph, node int32) int32 {
	if g.ExampleOf == nil {
		return 0
	}
	return g.ExampleOf[node]
}

// tally counts some nodes by the graph that holds them.
func tally(g *data.Graph, nodes []int32) []int {
	counts := make([]int, max(1, len(g.Examples)))
	for _, node := range nodes {
		counts[exampleOf(g, node)]++
	}
	return counts
}

// graphSizes returns the number of nodes in each graph.
func graphSizes(g *data.Graph) []int {
	sizes := make([]int, max(1, len(g.Examples)))
	for node := range int32(g.Nodes()) {
		sizes[exampleOf(g, node)]++
	}
	return sizes
}

// mixing says how some nodes share many graphs with foreign nodes.
type mixing struct {
	graphs []string // that hold both
	pairs  float64  // of one of each in the same graph
	chance float64  // the pairs to expect if the nodes were dealt out at random
}

func mixingOf(g *data.Graph, nodes []int32, foreign func(node int) bool) (m mixing) {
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
	sizes := graphSizes(g)
	total := float64(g.Nodes())
	for example, own := range tally(g, nodes) {
		if own > 0 && strangers[example] > 0 {
			m.graphs = append(m.graphs, g.Examples[example])
		}
		size := float64(sizes[example])
		m.pairs += float64(own) * float64(strangers[example])
		m.chance += float64(len(nodes)) * float64(all) * size * (size - 1) / max(1, total*(total-1))
	}
	return m
}

// slight reports whether the split is by graph, or much nearer to that than to a
// split by node. A bound by node would then count dependent nodes as a sample.
func (m mixing) slight() bool { return m.pairs < m.chance/2 }

// named gives the first mixed graph, and counts the rest.
func (m mixing) named() string {
	switch len(m.graphs) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("the graph %q", m.graphs[0])
	}
	return fmt.Sprintf("the graph %q (like %s)", m.graphs[0], count(len(m.graphs)-1, "other"))
}

// premise is that no graph is mixed.
func (m mixing) premise(own, foreign string) Premise {
	return check("the split keeps each "+own+" graph whole", m.graphs == nil,
		"the split is nearly by graph, but %s holds both %s nodes and %s nodes (give all of a graph's nodes the same split)", m.named(), own, foreign)
}

// byGraph returns a weight for each node that turns a sum over the nodes into a
// mean of the graphs' means, and the number of those graphs.
func byGraph(g *data.Graph, nodes []int32) (weights []float64, graphs int) {
	counts := tally(g, nodes)
	for _, count := range counts {
		graphs += min(1, count)
	}
	for _, node := range nodes {
		weights = append(weights, 1/float64(graphs)/float64(counts[exampleOf(g, node)]))
	}
	return weights, graphs
}

// wholeGraphs is the premise that the nodes stand for the graphs that hold them.
func (s *certifier) wholeGraphs(nodes []int32) Premise {
	const name = "each graph's labels are all of its nodes, or a uniform sample"
	sizes := graphSizes(s.Graph)
	for example, count := range tally(s.Graph, nodes) {
		if count > 0 && count < sizes[example] {
			return assume(name, "some graphs are only partly labelled")
		}
	}
	return Premise{Name: name, Status: Checked}
}

// examples are the graphs that hold some labelled nodes, as the paper sees them.
type examples struct {
	graphs    int
	nodes     int // in each, or on average if they differ
	maxDegree int
	missing   int  // their nodes that are not among the labelled ones
	alike     bool // they have the same nodes and edges, in the order of their ids
}

func examplesOf(g *data.Graph, labelled []int32) examples {
	if g.ExampleOf == nil {
		return examples{graphs: 1, nodes: g.Nodes(), maxDegree: g.MaxDegree(), missing: g.Nodes() - len(labelled), alike: true}
	}
	counts := tally(g, labelled)
	sizes := graphSizes(g)
	shapes := shapesOf(g)
	e := examples{alike: true}
	first := exampleOf(g, labelled[0])
	total := 0
	for example, count := range counts {
		if count > 0 {
			e.graphs++
			total += sizes[example]
			e.alike = e.alike && sizes[example] == sizes[first] && slices.Equal(shapes[example], shapes[first])
		}
	}
	for node, degree := range g.Edges.Degrees(g.Nodes()) {
		if counts[g.ExampleOf[node]] > 0 {
			e.maxDegree = max(e.maxDegree, int(degree))
		}
	}
	e.nodes = (total + e.graphs - 1) / e.graphs
	e.missing = total - len(labelled)
	return e
}

func (e examples) premises(splits string) []Premise {
	return []Premise{
		check("every node has a "+splits+" label", e.missing == 0, "the proof needs a %s label on every node, and there is none on %s", splits, count(e.missing, "node")),
		check("every example has the same graph", e.alike, "the training graphs differ in their nodes or edges"),
	}
}

// link is an edge between places within one graph.
type link struct {
	source, target, kind int32
	weight               float32
}

// shapesOf returns the edges of each of many graphs.
func shapesOf(g *data.Graph) [][]link {
	place, next := make([]int32, g.Nodes()), make([]int32, len(g.Examples))
	for node, example := range g.ExampleOf {
		place[node] = next[example]
		next[example]++
	}
	shapes := make([][]link, len(g.Examples))
	for edge, source := range g.Edges.Source {
		l := link{source: place[source], target: place[g.Edges.Target[edge]]}
		if g.Edges.Type != nil {
			l.kind = g.Edges.Type[edge]
		}
		if g.Edges.Weight != nil {
			l.weight = g.Edges.Weight[edge]
		}
		shapes[g.ExampleOf[source]] = append(shapes[g.ExampleOf[source]], l)
	}
	return shapes
}
