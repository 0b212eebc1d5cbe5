package factor_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

// Small graphs are narrow, so every gap must be closed.
func TestMAPAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	for _, recipe := range []fieldtest.Recipe{{}, {Ties: true}, {Forbidden: 0.15, Evidence: 0.15}, {Scale: 1e200}} {
		for trial := range 200 {
			g := fieldtest.RandomGraph(random, recipe)
			if trial%4 == 0 {
				g = fieldtest.GraphOf(fieldtest.Random(random, recipe))
			}
			want := fieldtest.EnumerateGraph(g)
			found, err := factor.MAP(t.Context(), g, inference.MAPSettings{})
			if want.Best == nil {
				if !errors.Is(err, inference.ErrImpossible) {
					t.Fatalf("error %v for the impossible %+v", err, g)
				}
				continue
			}
			slack := 1e-9 * (1 + math.Abs(want.Optimum))
			if err != nil || !found.Optimal || !found.Converged || !(math.Abs(g.Score(found.States)-want.Optimum) <= slack) ||
				!(math.Abs(found.Score-want.Optimum) <= slack) || !(math.Abs(found.UpperBound-want.Optimum) <= slack) {
				t.Fatalf("got %+v with error %v, want %+v for %+v", found, err, want, g)
			}
		}
	}
}

func TestDualBoundsTheOptimum(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 2))
	for _, recipe := range []fieldtest.Recipe{{}, {Forbidden: 0.12, Evidence: 0.1}, {Forest: true, Forbidden: 0.1}} {
		for range 150 {
			g := fieldtest.RandomGraph(random, recipe)
			want := fieldtest.EnumerateGraph(g)
			if want.Best == nil {
				continue
			}
			n, err := clique.Of(g.States, g.Factors).Reduce(t.Context(), g.Evidence)
			if err != nil {
				t.Fatal(err)
			}
			bound := math.Inf(1)
			for _, next := range factor.Bounds(t.Context(), n, 40) {
				if !(next >= want.Optimum-1e-9 && next <= bound+1e-9) {
					t.Fatalf("the bound went from %g to %g, and the optimum is %g for %+v", bound, next, want.Optimum, g)
				}
				bound = next
			}
			if recipe.Forest && bound > want.Optimum+1e-3 {
				t.Fatalf("the bound is %g on a forest whose optimum is %g: %+v", bound, want.Optimum, g)
			}
		}
	}
}

// planted hides a labelling that is possible and scores well, in a graph too large to enumerate.
func planted(random *rand.Rand, variables, factors int, forbidden float64) (factor.Graph, []int32) {
	g := fieldtest.RandomGraph(random, fieldtest.Recipe{Nodes: variables, Edges: factors, Forbidden: forbidden})
	hidden := make([]int32, variables)
	for variable, states := range g.States {
		hidden[variable] = int32(random.IntN(states))
	}
	for _, f := range g.Factors {
		f.Scores[clique.Entry(g.States, f.Scope, hidden)] = 1 + random.NormFloat64()
	}
	return g, hidden
}

func TestMAPFindsAPlantedLabelling(t *testing.T) {
	g, hidden := planted(rand.New(rand.NewPCG(8, 3)), 50, 200, 0.1)
	found, err := factor.MAP(t.Context(), g, inference.MAPSettings{})
	if err != nil || found.Score < g.Score(hidden) || found.Score != g.Score(found.States) || found.UpperBound < found.Score {
		t.Errorf("got %+v with error %v; the planted labelling scores %g", found, err, g.Score(hidden))
	}
}
