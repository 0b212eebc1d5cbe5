package feature

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// A path a - b - c, of which a and c are labelled, and a node d alone.
func TestAPlanGivesItsColumnsInItsOrder(t *testing.T) {
	var b data.Builder
	for at, id := range []string{"a", "b", "c", "d"} {
		b.AddNode(data.Node{ID: id, Numbers: map[string]float64{"x": float64(at)}})
	}
	b.AddEdge(data.Edge{Source: "a", Target: "b"})
	b.AddEdge(data.Edge{Source: "b", Target: "c"})
	g := graphtest.Build(t, &b)
	recipe := Recipe{Numbers: []Number{{Name: "x", Deviation: 1}}, NumberScale: 1}
	in, _, err := NewInputs(g, recipe, nil)
	if err != nil {
		t.Fatal(err)
	}
	in.Classes, in.Prior = []string{"no", "yes"}, []float64{0.5, 0.5}
	in.Labels = neighbour.Labels{Class: []int32{0, -1, 1, -1}, Fold: []int8{0, -1, 1, -1}, Folds: 2}
	plan := Plan{Plain: []int32{0}, Groups: []Group{
		{Source: Plain, Hops: 1, Reduce: neighbour.Greatest},
		{Source: Plain, Hops: 2, Reduce: neighbour.Mean},
		{Source: Labels, Hops: 2, Reduce: neighbour.OutOfFold},
		{Source: Plain},
	}}
	var got []string
	plan.Compile(in, neighbour.NewMemory(g, inference.Revealed{}, nil)).Run(func(columns []Column) {
		for _, c := range columns {
			got = append(got, fmt.Sprintf("%s%v", c.Name, seq.Map([]int{0, 1, 2, 3}, c.Value)))
		}
	})
	want := []string{
		"x, greatest among neighbours[1 2 1 NaN]",
		"x, 2 steps away[1 1 1 NaN]",
		"share labelled no, 2 steps away[0.25 0.5 0.75 0.5]",
		"share labelled yes, 2 steps away[0.75 0.5 0.25 0.5]",
		"x[0 1 2 3]",
	}
	if columns, err := plan.Check(recipe, in.Classes, true); err != nil || columns != len(want) || !slices.Equal(got, want) {
		t.Errorf("got %q, counted as %d (%v)", got, columns, err)
	}
}

func TestAPlanThatCannotRunOrWouldLeakALabelIsRefused(t *testing.T) {
	for _, g := range []Group{
		{Source: "other"},
		{Source: Labels},
		{Source: Codes, Hops: 1, Reduce: neighbour.Mean},
		{Source: Labels, Hops: 2, Reduce: neighbour.Mean},
		{Source: Own, Hops: 2, Reduce: neighbour.OutOfFold},
		{Source: Own, Hops: 3, Reduce: neighbour.Mean},
		{Source: Own, Hops: 1},
		{Source: Own, Hops: 1, Reduce: neighbour.Mean, Relation: neighbour.Relation{Direction: "up"}},
	} {
		if _, err := (Plan{Groups: []Group{g}}).Check(Recipe{}, []string{"no", "yes"}, true); err == nil {
			t.Errorf("%+v was accepted", g)
		}
	}
	for _, p := range []Plan{{Plain: []int32{0}}, {Codes: []Code{{Columns: []string{"shop"}}}}, {Groups: []Group{{Source: Labels, Hops: 1, Reduce: neighbour.Mean}}}} {
		if _, err := p.Check(Recipe{}, nil, false); err == nil {
			t.Errorf("%+v was accepted without features or labels", p)
		}
	}
}
