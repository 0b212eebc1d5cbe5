package data

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func build(nodes []Node, edges []Edge) (*Graph, error) {
	var b Builder
	for _, edge := range edges {
		b.AddEdge(edge)
	}
	for _, node := range nodes {
		b.AddNode(node)
	}
	return b.Build()
}

func mustBuild(t *testing.T, nodes []Node, edges []Edge) *Graph {
	t.Helper()
	g, err := build(nodes, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// randomParts has loops, repeats, gaps and every kind of feature.
func randomParts(random *rand.Rand) (nodes []Node, edges []Edge) {
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	for _, id := range random.Perm(15) {
		nodes = append(nodes, Node{
			ID: fmt.Sprint(id), Label: pick("", "p", "q"), Split: Split(random.IntN(4)),
			Numbers:    map[string]float64{pick("age", "size"): random.NormFloat64()},
			Categories: map[string]string{"region": pick("", "north", "south")},
			Counts:     map[string]float64{pick("u", "v"): 1, pick("w", "x"): float64(random.IntN(3))},
		})
	}
	for range 80 {
		kind := pick("knows", "pays")
		edges = append(edges, Edge{fmt.Sprint(random.IntN(15)), fmt.Sprint(random.IntN(15)), kind, kind == "pays", float64(1 + random.IntN(3))})
	}
	return nodes, edges
}

func TestEdgesMatchAMap(t *testing.T) {
	key := func(e Edge) [3]string {
		if !e.Directed && e.Source > e.Target {
			e.Source, e.Target = e.Target, e.Source
		}
		return [3]string{e.Source, e.Target, e.Type}
	}
	for seed := range uint64(50) {
		nodes, edges := randomParts(rand.New(rand.NewPCG(seed, 0)))
		g, got, want := mustBuild(t, nodes, edges), map[[3]string]float64{}, map[[3]string]float64{}
		for _, e := range edges {
			if e.Source != e.Target {
				want[key(e)] = max(want[key(e)], e.Weight)
			}
		}
		for e, source := range g.Edges.Source {
			kind := g.EdgeTypes[g.Edges.Type[e]]
			got[key(Edge{g.IDs[source], g.IDs[g.Edges.Target[e]], kind.Name, kind.Directed, 0})] += float64(g.Edges.Weight[e])
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d: the edges are %v, want %v", seed, got, want)
		}
	}
}

// nodeAt reads a node back, without its missing values and zero counts.
func nodeAt(g *Graph, i int) Node {
	node := Node{ID: g.IDs[i], Split: g.Splits[i], Numbers: map[string]float64{}, Categories: map[string]string{}, Counts: map[string]float64{}}
	if g.Labels[i] != Unlabelled {
		node.Label = g.Classes[g.Labels[i]]
	}
	for _, c := range g.Numbers {
		if !math.IsNaN(c.Values[i]) {
			node.Numbers[c.Name] = c.Values[i]
		}
	}
	for _, c := range g.Categories {
		if c.Codes[i] >= 0 {
			node.Categories[c.Name] = c.Levels[c.Codes[i]]
		}
	}
	for at := g.Counts.Start[i]; at < g.Counts.Start[i+1]; at++ {
		node.Counts[g.Counts.Names[g.Counts.Column[at]]] = float64(g.Counts.Value[at])
	}
	return node
}

func TestNodesKeepTheirValues(t *testing.T) {
	for seed := range uint64(50) {
		nodes, edges := randomParts(rand.New(rand.NewPCG(seed, 0)))
		g := mustBuild(t, nodes, edges)
		for row, want := range nodes {
			maps.DeleteFunc(want.Categories, func(_, level string) bool { return level == "" })
			maps.DeleteFunc(want.Counts, func(_ string, value float64) bool { return value == 0 })
			node, found := g.Find(want.ID)
			if got := nodeAt(g, node); !found || node != int(g.InputOrder[row]) || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: row %d became %v, want %v", seed, row, got, want)
			}
		}
	}
}

func TestHashFollowsContentAndNotOrder(t *testing.T) {
	parts := func() ([]Node, []Edge) {
		nodes, edges := randomParts(rand.New(rand.NewPCG(1, 0)))
		return append(nodes, Node{ID: "z"}), append(edges, Edge{Source: "z", Target: "0", Type: "knows"})
	}
	nodes, edges := parts()
	original := mustBuild(t, nodes, edges).Hash()
	slices.Reverse(nodes)
	slices.Reverse(edges)
	if mustBuild(t, nodes, edges).Hash() != original {
		t.Error("the order changed the hash")
	}
	for name, change := range map[string]func(*Node, *Edge){
		"id":       func(n *Node, e *Edge) { n.ID, e.Source = "y", "y" },
		"label":    func(n *Node, _ *Edge) { n.Label = "p" },
		"split":    func(n *Node, _ *Edge) { n.Split = Test },
		"number":   func(n *Node, _ *Edge) { n.Numbers = map[string]float64{"age": 0} },
		"category": func(n *Node, _ *Edge) { n.Categories = map[string]string{"region": "north"} },
		"count":    func(n *Node, _ *Edge) { n.Counts = map[string]float64{"u": 1} },
		"end":      func(_ *Node, e *Edge) { e.Target = "1" },
		"weight":   func(_ *Node, e *Edge) { e.Weight = 2 },
		"type":     func(_ *Node, e *Edge) { e.Type, e.Directed = "pays", true },
	} {
		nodes, edges := parts()
		change(&nodes[len(nodes)-1], &edges[len(edges)-1])
		if mustBuild(t, nodes, edges).Hash() == original {
			t.Errorf("the %s does not change the hash", name)
		}
	}
}

func TestBuilderNamesMistakes(t *testing.T) {
	two := []Node{{ID: "a"}, {ID: "b"}}
	for _, c := range []struct {
		nodes []Node
		edges []Edge
		want  string
	}{
		{nil, nil, "no nodes"},
		{[]Node{{}}, nil, "no id"},
		{[]Node{{ID: "a"}, {ID: "a"}}, nil, `"a" is repeated`},
		{[]Node{{ID: "a", Numbers: map[string]float64{"x": math.Inf(1)}}}, nil, "infinite"},
		{[]Node{{ID: "a", Counts: map[string]float64{"x": math.NaN()}}}, nil, "finite"},
		{[]Node{{ID: "a", Numbers: map[string]float64{"x": 1}, Categories: map[string]string{"x": "p"}}}, nil, "both a number and a category"},
		{two, []Edge{{Source: "a", Target: "z"}}, `"z", which was never added`},
		{two, []Edge{{Source: "a", Target: "b", Weight: -1}}, "must be positive"},
		{two, []Edge{{Source: "a", Target: "b"}, {Source: "a", Target: "b", Directed: true}}, "both directed and undirected"},
		{[]Node{{ID: "a", Example: "g"}, {ID: "b", Example: "h"}}, []Edge{{Source: "a", Target: "b"}}, "separate graphs"},
	} {
		if _, err := build(c.nodes, c.edges); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
	}
}

func TestValidateFindsDamage(t *testing.T) {
	for want, damage := range map[string]func(*Graph){
		"Labels has length": func(g *Graph) { g.Labels = nil },
		"Labels[0]":         func(g *Graph) { g.Labels[0] = 9 },
		"Splits":            func(g *Graph) { g.Splits = g.Splits[1:] },
		"Edges.Target":      func(g *Graph) { g.Edges.Target[0] = 99 },
		"Edges.Weight":      func(g *Graph) { g.Edges.Weight = g.Edges.Weight[1:] },
		"Counts.Start":      func(g *Graph) { g.Counts.Start[1] = 999 },
		"column age":        func(g *Graph) { g.Numbers[0].Values = nil },
		"canonical order":   func(g *Graph) { slices.Reverse(g.IDs) },
		"self loop":         func(g *Graph) { g.Edges.Target[0] = g.Edges.Source[0] },
	} {
		nodes, edges := randomParts(rand.New(rand.NewPCG(1, 0)))
		g := mustBuild(t, nodes, edges)
		damage(g)
		if err := g.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestSummaryOfAStar(t *testing.T) {
	g := mustBuild(t,
		[]Node{{ID: "hub", Label: "p", Split: Train}, {ID: "a", Label: "p", Split: Test}, {ID: "b", Label: "q"}, {ID: "c"}, {ID: "alone"}},
		[]Edge{{Source: "hub", Target: "a"}, {Source: "hub", Target: "b"}, {Source: "c", Target: "hub"}})
	want := Summary{
		Nodes: 5, Labelled: 3, Edges: 3, Graphs: 1, Aggregates: []string{}, EdgeTypes: []EdgeType{{}}, Classes: []string{"p", "q"},
		Split:     SplitCounts{Train: 1, Test: 1, None: 1},
		Balance:   []ClassBalance{{"p", SplitCounts{Train: 1, Test: 1}}, {"q", SplitCounts{None: 1}}},
		MaxDegree: 3, MeanDegree: 1.2, MedianDegree: 1, Isolated: 1, Homophily: new(0.5),
	}
	if got := g.Summary(); !reflect.DeepEqual(got, want) || g.MaxDegree() != 3 {
		t.Errorf("the summary is %+v, want %+v", got, want)
	}
}
