package model

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

func TestResultsFollowTheInputAndThePopulation(t *testing.T) {
	g := graphtest.Motley(t, 1)
	among := &Population{Name: "even", Nodes: slices.Repeat([]bool{true, false}, g.Nodes()/2)}
	p := predict(t, randomModel(t, g), g, Options{Among: among})
	var nodes []int32
	for r := range p.Results() {
		nodes = append(nodes, int32(r.Node))
		again, found := p.Lookup(r.ID)
		if !found || !reflect.DeepEqual(again, r) || r.Confidence != p.Confidence(r.Node) || !slices.Equal(r.Probabilities, p.Probabilities[3*r.Node:][:3]) {
			t.Errorf("got %+v, and by its id %+v", r, again)
		}
	}
	if want := slices.DeleteFunc(slices.Clone(g.InputOrder), func(node int32) bool { return node%2 == 1 }); !slices.Equal(nodes, want) {
		t.Errorf("the nodes are %v, not %v", nodes, want)
	}
	if _, found := p.Lookup("nobody"); found {
		t.Error("an unknown id was found")
	}
}

func TestTopRanksTheUnlabelledNodes(t *testing.T) {
	const unlabelled = 10
	g := graphtest.Motley(t, 1)
	m := randomModel(t, g)
	g = g.WithSplits(nil)
	for node := range unlabelled {
		g.Labels[node] = data.Unlabelled
	}
	p := predict(t, m, g, Options{})
	all, err := p.Top("c1", g.Nodes())
	descending := func(a, b Result) int { return cmp.Compare(b.Probabilities[1], a.Probabilities[1]) }
	if err != nil || len(all) != unlabelled || !slices.IsSortedFunc(all, descending) || slices.ContainsFunc(all, func(r Result) bool { return r.Node >= unlabelled }) {
		t.Fatalf("got %+v (%v)", all, err)
	}
	if few, err := p.Top("c1", 3); err != nil || !reflect.DeepEqual(few, all[:3]) {
		t.Errorf("the first three are %+v (%v)", few, err)
	}
	if _, err := p.Top("c9", 3); err == nil {
		t.Error("an unknown class was ranked")
	}
}
