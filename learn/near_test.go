package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model/template"
)

func TestWithinCountsStepsInEitherDirection(t *testing.T) {
	g := &data.Graph{IDs: make([]string, 8), Labels: make([]int32, 8), Edges: data.Edges{Source: []int32{0, 1, 2, 3, 4, 5, 6}, Target: []int32{1, 2, 3, 4, 5, 6, 7}}}
	if got := within(g, []int32{3}, 2); !slices.Equal(got, []int32{1, 2, 3, 4, 5}) {
		t.Errorf("the nodes are %v", got)
	}
}

func TestAnExcerptKeepsTheRhoOfTheWhole(t *testing.T) {
	g, random := blocks(t, synth.Options{Size: 400, Seed: 1}), rand.New(rand.NewPCG(1, 0))
	for range g.Edges.Len() {
		g.Edges.Weight = append(g.Edges.Weight, 0.1+random.Float32())
	}
	nodes := within(g, []int32{0, 1}, 2)
	for _, discount := range []float64{0, 1} {
		form := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Modulus: DefaultModulus, Discount: discount}
		rhoOf := func(g *data.Graph) []float64 {
			grounding, err := form.Ground(g, nil)
			if err != nil {
				t.Fatal(err)
			}
			return grounding.Structure.Rho
		}
		var want []float64
		for edge, rho := range rhoOf(g) {
			if slices.Contains(nodes, g.Edges.Source[edge]) && slices.Contains(nodes, g.Edges.Target[edge]) {
				want = append(want, rho)
			}
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
		if got := rhoOf(excerpt(g, nodes)); len(want) == g.Edges.Len() || !slices.EqualFunc(got, want, near) {
			t.Errorf("at the discount %g, rho is %v and not %v", discount, got, want)
		}
	}
}
