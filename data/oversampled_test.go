package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// oversampledTable has 1,000 rows, of which every tenth is of a rare class and stands four times.
func oversampledTable(t *testing.T) *Graph {
	row := func(random *rand.Rand, i int) Node {
		node := measured(random, i)
		node.Label = fmt.Sprint(i%10 == 0)
		return node
	}
	return repeatedRows(t, 1000, row, func(i int) int { return 4 - 3*min(i%10, 1) })
}

func TestOversampledCopiesAreInNoGroup(t *testing.T) {
	g := oversampledTable(t)
	pairs := CategoryColumn{Name: "pair"}
	for pair := range 500 {
		pairs.Levels = append(pairs.Levels, fmt.Sprint(pair))
	}
	for _, id := range g.IDs {
		var row int32
		fmt.Sscan(rowOf(id), &row)
		pairs.Codes = append(pairs.Codes, row/2)
	}
	if err := g.Link(pairs); err != nil {
		t.Fatal(err)
	}
	if others := g.Aggregates[0]; slices.Min(others.Values) != 1 || slices.Max(others.Values) != 1 || g.Edges.Len() != 500 {
		t.Errorf("%s is up to %v, with %d edges", others.Name, slices.Max(others.Values), g.Edges.Len())
	}
	if err := g.WithSplits(g.RandomSplit(0)).CheckCopies(); err != nil {
		t.Error(err)
	}
}

func TestEdgesDoNotShowWhichNodesWereOversampled(t *testing.T) {
	for _, copiesHaveEdges := range []bool{false, true} {
		g := oversampledTable(t)
		hub, _ := g.Find("1-0")
		for node, id := range g.IDs {
			if node != int(hub) && (copiesHaveEdges || strings.HasSuffix(id, "-0")) {
				g.Edges.Source, g.Edges.Target = append(g.Edges.Source, int32(hub)), append(g.Edges.Target, int32(node))
			}
		}
		g = g.WithSplits(g.RandomSplit(0))
		if err := g.CheckCopies(); (err != nil) != copiesHaveEdges {
			t.Errorf("copies have edges: %v; got %v", copiesHaveEdges, err)
		}
		for node, degree := range g.Degrees() {
			if degree == 0 && g.Splits[node] != Copy {
				t.Fatalf("%s has no edge, and stands for a node that has", g.IDs[node])
			}
		}
	}
}
