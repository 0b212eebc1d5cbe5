package exact_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

func checkGraph(t *testing.T, g factor.Graph) {
	t.Helper()
	want := fieldtest.EnumerateGraph(g)
	var found factor.Result
	var best inference.Labelling
	plan, err := exact.NewPlan(t.Context(), g, exact.Settings{})
	bestErr := err
	if err == nil {
		found, err = plan.Marginals(t.Context())
		best, bestErr = plan.MAP(t.Context())
	}
	if want.Best == nil {
		if !errors.Is(err, inference.ErrImpossible) || !errors.Is(bestErr, inference.ErrImpossible) {
			t.Fatalf("errors %v and %v for the impossible %+v", err, bestErr, g)
		}
		return
	}
	if err != nil || bestErr != nil || fieldtest.Distance(slices.Concat(found.Marginals...), want.Marginals) > 1e-9 ||
		!near(found.LogPartition, want.LogPartition) || !near(g.Score(best.States), want.Optimum) || !near(best.Score, want.Optimum) {
		t.Fatalf("got %+v and %+v with errors %v and %v, want %+v for %+v", found, best, err, bestErr, want, g)
	}
}

func TestGraphsAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	for _, recipe := range []fieldtest.Recipe{{}, {Forest: true, Ties: true}, {Forbidden: 0.15, Evidence: 0.2}, {Scale: 1e4, States: 4}} {
		for range 150 {
			checkGraph(t, fieldtest.RandomGraph(random, recipe))
		}
	}
}

// These are wide enough for random orders, and for small factors to share a table.
func TestDenseGraphsAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 2))
	for range 4 {
		checkGraph(t, fieldtest.RandomGraph(random, fieldtest.Recipe{Nodes: 14, States: 2, Edges: 150}))
	}
}

func TestNodesWithTheSameNeighboursShareATable(t *testing.T) {
	const side = 16
	g := factor.Graph{States: slices.Repeat([]int{2}, 2*side)}
	for pair := range int32(side * side) {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{pair / side, side + pair%side}, Scores: make([]float64, 4)})
	}
	if _, err := exact.NewPlan(t.Context(), g, exact.Settings{MaxMemory: 3 * 16 << side}); err != nil {
		t.Error(err)
	}
}
