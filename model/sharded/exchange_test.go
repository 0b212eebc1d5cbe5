package sharded

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// On one shard every edge is inner, and arc^1 is the other end of an arc.
func TestTwoRoundsGiveWhatMemoryGives(t *testing.T) {
	const width, folds = 3, 4
	g := graphtest.Motley(t, 1)
	arcs, _, err := shard.NewArcs(g, g, 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	values := &neighbour.Expr{Width: width, Values: product.NewDense(g.Nodes(), width)}
	labels := &neighbour.Expr{Width: width, Labels: &neighbour.Labels{Folds: folds}}
	for node := range g.Nodes() {
		for at := range width {
			values.Values.Row(node)[at] = float32(random.NormFloat64())
		}
		class, fold := int32(-1), int8(-1)
		if node%3 > 0 {
			class, fold = g.Labels[node], int8(random.IntN(folds))
		}
		labels.Labels.Class = append(labels.Labels.Class, class)
		labels.Labels.Fold = append(labels.Labels.Fold, fold)
	}
	exprs := []*neighbour.Expr{neighbour.MultiHop(2, width, func(dst product.Dense, hop int) {
		clear(dst.Values)
		product.AddScaled(dst.Values, float32(1+hop), values.Values.Values)
	})}
	relations := []neighbour.Relation{{}, {Weighted: true}, {Typed: true, Type: "knows"}, {Typed: true, Type: "pays", Direction: neighbour.In}, {Direction: neighbour.Out}}
	for _, r := range relations {
		mean := values.Over(r, neighbour.Mean)
		exprs = append(exprs, mean, mean.Over(r, neighbour.Mean), values.Over(r, neighbour.Least), values.Over(r, neighbour.Greatest),
			labels.Over(r, neighbour.Mean), labels.Over(r, neighbour.OutOfFold))
	}

	x := newExchange(arcs, g.Nodes(), func(r neighbour.Relation, arc int) float64 {
		return r.Weight(arcs.Types[arcs.Type[arc]].Name, arcs.Out[arc], arcs.Weight[arc])
	})
	for _, e := range exprs {
		x.add(e)
	}
	for round := 1; round <= MostHops; round++ {
		size, fill := x.sender(round)
		_, take := x.receiver(round)
		for arc := range arcs.Node {
			row := make([]float32, size)
			fill(arc, row)
			take(arc^1, row)
		}
	}

	memory := neighbour.NewMemory(g, inference.Revealed{}, nil)
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	for _, e := range exprs {
		if !slices.EqualFunc(x.Rows(e).Values, memory.Rows(e).Values, near) || !slices.Equal(x.Degrees(e.Relation), memory.Degrees(e.Relation)) {
			t.Errorf("the %s %s differs, at %d hops", e.Reduce, e.Relation, e.Hops())
		}
	}
}
