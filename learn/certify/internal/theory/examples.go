package theory

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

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
	counts := graphs.Tally(g, labelled)
	sizes := graphs.Sizes(g)
	shapes := shapesOf(g)
	e := examples{alike: true}
	first := graphs.Of(g, labelled[0])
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

func (e examples) premises(splits string) []claim.Premise {
	return []claim.Premise{
		claim.Check("every node has a "+splits+" label", e.missing == 0, "the proof needs a %s label on every node, and there is none on %s", splits, words.Count(e.missing, "node")),
		claim.Check("every example has the same graph", e.alike, "the training graphs differ in their nodes or edges"),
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
