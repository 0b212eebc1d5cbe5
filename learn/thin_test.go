package learn

import (
	"math"
	"testing"

	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
)

func TestThinningKeepsEachEdgesExpectedRho(t *testing.T) {
	const draws = 4000
	whole := inference.Structure{
		Nodes: 5, States: 2, Source: []int32{0, 0, 0, 0}, Target: []int32{1, 2, 3, 4},
		TableOf: []int32{0, 1, 2, 3}, Rho: []float64{0.01, 0.06, leastRho, 0.7},
	}
	means := make([]float64, len(whole.Rho))
	for seed := range uint64(draws) {
		thin := thinned(whole, seed)
		for at, edge := range thin.TableOf {
			if thin.Target[at] != whole.Target[edge] {
				t.Fatalf("the edge %d has another's table", edge)
			}
			means[edge] += thin.Rho[at] / draws
		}
	}
	for edge, mean := range means {
		if math.Abs(mean-whole.Rho[edge]) > 0.004 {
			t.Errorf("a rho of %g has the mean %g", whole.Rho[edge], mean)
		}
	}
}

// A tight memory limit leaves no room for the thinned graph.
func TestThinningEndsAtTheSameObjective(t *testing.T) {
	g := blocks(t, synth.Options{Size: 800, Degree: 60, Signal: 0.5, Homophily: 0.5, Seed: 1})
	options := Options{NoTune: true, Lambda: 1e-3}
	with := train(t, g, options).Training()
	options.SpareMemory = 1
	without := train(t, g, options).Training()
	if with.Curve[0].Objective == without.Curve[0].Objective && with.Objective == without.Objective {
		t.Error("the graph was not thinned")
	}
	if with.Objective > 1.01*without.Objective {
		t.Errorf("the objective is %g with thinning, and %g without", with.Objective, without.Objective)
	}
}
