package factor_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

var tight = inference.Settings{Tolerance: 1e-10}

func marginalsOf(t *testing.T, g factor.Graph, modulus float64, settings inference.Settings) factor.Result {
	t.Helper()
	found, err := factor.Marginals(t.Context(), g, modulus, settings)
	if err != nil {
		t.Fatalf("%v for %+v", err, g)
	}
	return found
}

func TestBetheIsExactOnForests(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	for _, recipe := range []fieldtest.Recipe{{}, {Forbidden: 0.25, Evidence: 0.2}, {Scale: 300}} {
		recipe.Forest = true
		for range 150 {
			g := fieldtest.RandomGraph(random, recipe)
			want := fieldtest.EnumerateGraph(g)
			found, err := factor.Marginals(t.Context(), g, 0, tight)
			if want.Best == nil {
				if !errors.Is(err, inference.ErrImpossible) {
					t.Fatalf("error %v for the impossible %+v", err, g)
				}
				continue
			}
			if err != nil || !found.Converged || fieldtest.Distance(slices.Concat(found.Marginals...), want.Marginals) > 1e-8 ||
				!(math.Abs(found.LogPartition-want.LogPartition) < 1e-7) {
				t.Fatalf("got %+v with error %v, want %+v for %+v", found, err, want, g)
			}
		}
	}
}

func TestPairsGiveTheReferenceMarginals(t *testing.T) {
	for _, c := range fieldtest.Reference(t) {
		found, err := factor.Propagate(t.Context(), fieldtest.GraphOf(c.Field), 0.1, tight)
		if err != nil || !found.Converged || fieldtest.Distance(slices.Concat(found.Marginals...), c.ConvexMarginals) > 1e-6 ||
			!(math.Abs(found.LogPartition-c.ConvexLogPartition) < 1e-6) {
			t.Errorf("%s: got %+v with error %v, want %v and %g", c.Name, found, err, c.ConvexMarginals, c.ConvexLogPartition)
		}
	}
}

// With cycles only some things are sure: the result is a distribution, and it allows
// whatever can occur.
func TestMarginalsWithCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 2))
	for _, recipe := range []fieldtest.Recipe{{}, {Forbidden: 0.12, Evidence: 0.15}, {Scale: 5}} {
		for _, modulus := range []float64{0, 0.25} {
			possible, converged := 0, 0
			for range 60 {
				g := fieldtest.RandomGraph(random, recipe)
				want := fieldtest.EnumerateGraph(g)
				if want.Best == nil {
					continue
				}
				found := marginalsOf(t, g, modulus, inference.Settings{})
				possible++
				if found.Converged {
					converged++
				}
				flat := slices.Concat(found.Marginals...)
				if !(math.Abs(floats.Sum(flat)-float64(len(g.States))) < 1e-4) || !(math.Abs(found.LogPartition) < 1e6) {
					t.Fatalf("got %+v, where the truth is %+v for %+v", found, want, g)
				}
				for at, p := range want.Marginals {
					if modulus > 0 && p > 1e-6 && flat[at] == 0 {
						t.Fatalf("%v rules out a state of %v", flat, want.Marginals)
					}
				}
			}
			if converged < possible*95/100 || possible < 20 {
				t.Errorf("%+v with the modulus %g: %d of %d converged", recipe, modulus, converged, possible)
			}
		}
	}
}

func TestMarginalsAreTheGradientOfLogPartition(t *testing.T) {
	const step = 1e-4
	random := rand.New(rand.NewPCG(7, 3))
	for range 25 {
		g := fieldtest.RandomGraph(random, fieldtest.Recipe{})
		nudge := make([]float64, g.States[0])
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{0}, Scores: nudge})
		at := func(value float64) factor.Result {
			nudge[0] = value
			return marginalsOf(t, g, 0.25, tight)
		}
		slope := (at(step).LogPartition - at(-step).LogPartition) / (2 * step)
		if got := at(0).Marginals[0][0]; !(math.Abs(got-slope) < 1e-5) {
			t.Fatalf("the marginal is %g and the slope %g for %+v", got, slope, g)
		}
	}
}

// The marginals of true distributions lie in the local polytope, so along the line between
// two of them the entropy less modulus * sum_i H_i must be concave. Sharp ones test it hardest.
func TestEntropyKeepsItsModulus(t *testing.T) {
	const variables, modulus = 5, 0.25
	random := rand.New(rand.NewPCG(7, 4))
	for range 300 {
		g := fieldtest.RandomGraph(random, fieldtest.Recipe{Nodes: variables, States: 2, Edges: 6})
		n, err := clique.Of(g.States, g.Factors).Reduce(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		rho := factor.CountingNumbers(n, modulus)
		rest := func(joint []float64) (total float64) {
			entropy := func(scope ...int32) float64 {
				mask, marginal := 0, make([]float64, len(joint))
				for _, variable := range scope {
					mask |= 1 << variable
				}
				for code, p := range joint {
					marginal[code&mask] += p
				}
				return stat.Entropy(marginal)
			}
			for variable := range int32(variables) {
				total += (1 - modulus) * entropy(variable)
			}
			for index, f := range n.Factors {
				total += rho[index] * entropy(f.Scope...)
				for _, variable := range f.Scope {
					total -= rho[index] * entropy(variable)
				}
			}
			return total
		}
		for range 20 {
			first, second, middle := make([]float64, 1<<variables), make([]float64, 1<<variables), make([]float64, 1<<variables)
			for _, joint := range [][]float64{first, second} {
				atoms := 1 + random.IntN(2)
				for range atoms {
					code := random.IntN(len(joint))
					joint[code] += 1 / float64(atoms)
					middle[code] += 0.5 / float64(atoms)
				}
			}
			if rest(middle) < (rest(first)+rest(second))/2-1e-12 {
				t.Fatalf("not concave with %v for %+v", rho, n.Factors)
			}
		}
	}
}

func TestFieldKeepsScores(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 5))
	for range 200 {
		g := fieldtest.RandomGraph(random, fieldtest.Recipe{Nodes: 4, Evidence: 0.1})
		g.Factors = slices.DeleteFunc(g.Factors, func(f factor.Factor) bool { return len(f.Scope) > 2 })
		field, err := g.Field(0.3)
		if got, want := fieldtest.Enumerate(field), fieldtest.EnumerateGraph(g); err != nil || !(math.Abs(got.LogPartition-want.LogPartition) < 1e-9) {
			t.Fatalf("got %+v with error %v, want %+v for %+v", got, err, want, g)
		}
	}
}

func TestBadGraphsAreRefused(t *testing.T) {
	triple := func(scope []int32, score float64) factor.Graph {
		return factor.Graph{States: []int{2, 2, 2}, Factors: []factor.Factor{{Scope: scope, Scores: append(make([]float64, 7), score)}}}
	}
	all := []int32{0, 1, 2}
	for name, g := range map[string]factor.Graph{
		"no states":      {States: []int{0}},
		"many states":    {States: []int{math.MaxInt32}},
		"short evidence": {States: []int{2, 2}, Evidence: []int32{0}},
		"wrong evidence": {States: []int{2}, Evidence: []int32{2}},
		"no variable":    triple([]int32{0, 1, 3}, 0),
		"twice":          triple([]int32{0, 1, 0}, 0),
		"size":           triple([]int32{0, 1}, 0),
		"NaN":            triple(all, math.NaN()),
		"infinite":       triple(all, math.Inf(1)),
		"huge":           triple(all, -math.MaxFloat64),
	} {
		_, err := factor.Marginals(t.Context(), g, 0.25, inference.Settings{})
		_, mapErr := factor.MAP(t.Context(), g, inference.MAPSettings{})
		if err == nil || mapErr == nil {
			t.Errorf("%s: errors %v and %v", name, err, mapErr)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := factor.Marginals(cancelled, triple(all, 1), 0, inference.Settings{})
	_, mapErr := factor.MAP(cancelled, triple(all, 1), inference.MAPSettings{})
	if !errors.Is(err, context.Canceled) || !errors.Is(mapErr, context.Canceled) {
		t.Errorf("errors %v and %v after cancelling", err, mapErr)
	}
	if _, err := factor.Marginals(t.Context(), triple(all, 1), 2, inference.Settings{}); err == nil {
		t.Error("no error for a modulus of 2")
	}
	if empty := marginalsOf(t, factor.Graph{Factors: []factor.Factor{{Scores: []float64{3}}}}, 0, tight); empty.LogPartition != 3 {
		t.Errorf("got %+v for a constant alone", empty)
	}
}
