package solve_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
	"github.com/ballast-ml/ballast/inference/solve"
	"github.com/ballast-ml/ballast/inference/uai"
)

func TestAutoIsExactUntilThatDoesNotFit(t *testing.T) {
	g := fieldtest.RandomGraph(rand.New(rand.NewPCG(3, 1)), fieldtest.Recipe{Nodes: 8, Edges: 20})
	want := fieldtest.EnumerateGraph(g)
	found, method, err := solve.Marginals(t.Context(), g, solve.Options{})
	if err != nil || method != solve.Exact || fieldtest.Distance(slices.Concat(found.Marginals...), want.Marginals) > 1e-9 {
		t.Errorf("got %+v by %s with error %v, want %+v", found, method, err, want)
	}
	bethe, _ := factor.Marginals(t.Context(), g, 0, inference.Settings{})
	found, method, err = solve.Marginals(t.Context(), g, solve.Options{MaxMemory: 64})
	if err != nil || method != solve.Bethe || !reflect.DeepEqual(found, bethe) {
		t.Errorf("got %+v by %s with error %v, want %+v", found, method, err, bethe)
	}
	for memory, wanted := range map[int64]solve.Method{0: solve.Exact, 64: solve.Dual} {
		best, method, err := solve.MAP(t.Context(), g, solve.Options{MaxMemory: memory})
		if err != nil || method != wanted || math.Abs(best.Score-want.Optimum) > 1e-9 {
			t.Errorf("got %+v by %s with error %v, want %g by %s", best, method, err, want.Optimum, wanted)
		}
	}
	if _, _, err := solve.Marginals(t.Context(), g, solve.Options{Method: solve.Exact, MaxMemory: 64}); !errors.As(err, new(*exact.TooWideError)) {
		t.Errorf("error %v, want too wide", err)
	}
	for _, method := range []solve.Method{solve.Dual, "guess"} {
		if _, _, err := solve.Marginals(t.Context(), g, solve.Options{Method: method}); err == nil {
			t.Errorf("no error for marginals by %s", method)
		}
	}
}

func TestAutoPrefersMarginalsThatConverged(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 2))
	const side = 12 // of a frustrated grid
	g := factor.Graph{States: slices.Repeat([]int{2}, side*side)}
	for i := range int32(side * side) {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{i}, Scores: []float64{0, random.NormFloat64()}})
		for _, j := range []int32{i - i%side + (i+1)%side, (i + side) % (side * side)} {
			w := 2 * random.NormFloat64()
			g.Factors = append(g.Factors, factor.Factor{Scope: []int32{i, j}, Scores: []float64{w, -w, -w, w}})
		}
	}
	o := solve.Options{MaxMemory: 64, MaxSweeps: 150, Tolerance: 1e-3}
	found, method, err := solve.Partition(t.Context(), g, o)
	if err != nil || method != solve.Bethe || found.Converged {
		t.Errorf("ln Z: got %+v by %s with error %v, want Bethe's, not converged", found.Status, method, err)
	}
	logPartition := found.LogPartition
	found, method, err = solve.Marginals(t.Context(), g, o)
	if found.LogPartition != logPartition {
		t.Errorf("ln Z is %g beside the marginals, and %g alone", found.LogPartition, logPartition)
	}
	if err != nil || method != solve.Convex || !found.Converged {
		t.Errorf("marginals: got %+v by %s with error %v, want the convex ones, converged", found.Status, method, err)
	}
}

// colouring returns a random graph whose factors forbid their variables to be all alike.
func colouring(random *rand.Rand, widest int) factor.Graph {
	const variables = 7
	g := factor.Graph{States: slices.Repeat([]int{2}, variables), Evidence: slices.Repeat([]int32{inference.Free}, variables)}
	g.Evidence[0] = random.Int32N(3) - 1
	for range 3 * widest {
		var f factor.Factor
		for _, variable := range random.Perm(variables)[:2+random.IntN(widest-1)] {
			f.Scope = append(f.Scope, int32(variable))
		}
		f.Scores = make([]float64, 1<<len(f.Scope))
		f.Scores[0] = math.Inf(-1)
		f.Scores[len(f.Scores)-1] = math.Inf(-1)
		g.Factors = append(g.Factors, f)
	}
	return g
}

func TestEveryMethodRefusesJustTheImpossibleModels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	counts := map[bool]int{}
	for trial := range 100 {
		g := colouring(random, 2+trial%2)
		impossible := math.IsInf(fieldtest.EnumerateGraph(g).Optimum, -1)
		counts[impossible]++
		for _, o := range []solve.Options{{}, {MaxMemory: 1}, {Method: solve.Convex}, {Method: solve.Bethe}, {Method: solve.Exact}} {
			o.MaxSweeps = 50
			_, _, ofMarginals := solve.Marginals(t.Context(), g, o)
			_, _, ofPartition := solve.Partition(t.Context(), g, o)
			_, _, ofMAP := solve.MAP(t.Context(), g, o)
			for task, err := range map[string]error{"mar": ofMarginals, "pr": ofPartition, "map": ofMAP} {
				if impossible && !errors.Is(err, inference.ErrImpossible) || !impossible && err != nil {
					t.Errorf("trial %d, %s with %+v: error %v, where impossible is %t", trial, task, o, err, impossible)
				}
			}
		}
	}
	if min(counts[true], counts[false]) < 20 {
		t.Errorf("the trials are one-sided: %v", counts)
	}
}

func TestMAPNearsTheBestPublished(t *testing.T) {
	for name, best := range map[string]float64{"map_Grids_26": 3051.01, "map_ObjectDetection_18": 20751.87} {
		file, err := os.Open("../../../shared/data/uai/" + name + ".uai")
		if err != nil && os.Getenv("BALLAST_TEST_ALL") == "" {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		network, err := uai.ReadNetwork(file)
		if err != nil {
			t.Fatal(err)
		}
		found, _, err := solve.MAP(t.Context(), network.Graph, solve.Options{Method: solve.Dual})
		if err != nil || found.Score < 0.99*best || found.UpperBound < best {
			t.Errorf("%s: [%g, %g] with error %v, where %g is known", name, found.Score, found.UpperBound, err, best)
		}
	}
}
