package search

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/dual"
)

// randomNetwork has factors over three of its binary variables, or is nil if that is plainly impossible.
func randomNetwork(t *testing.T, random *rand.Rand, variables, factors int, forbidden float64) *clique.Network {
	m := clique.Model{States: slices.Repeat([]int{2}, variables)}
	for range factors {
		f := clique.Factor{Weight: 1}
		for _, variable := range random.Perm(variables)[:3] {
			f.Scope = append(f.Scope, int32(variable))
		}
		for range 8 {
			score := random.NormFloat64()
			if random.Float64() < forbidden {
				score = math.Inf(-1)
			}
			f.Scores = append(f.Scores, score)
		}
		m.Factors = append(m.Factors, f)
	}
	n, _ := m.Reduce(t.Context(), nil)
	return n
}

func optimum(n *clique.Network) float64 {
	best, labels := math.Inf(-1), make([]int32, len(n.States))
	for code := range 1 << len(labels) {
		for variable, states := range n.States {
			labels[variable] = int32((code >> variable & 1) % states)
		}
		best = max(best, n.Score(labels))
	}
	return best
}

func TestBacktrackingAgainstEnumeration(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(9, 1)), map[bool]int{}
	for range 300 {
		n := randomNetwork(t, random, 10, 30, 0.15)
		if n == nil {
			continue
		}
		possible := !math.IsInf(optimum(n), -1)
		outcomes[possible]++
		labels, err := Backtrack(t.Context(), n.Model, n.Unary)
		if possible && (err != nil || math.IsInf(n.Score(labels), -1)) || !possible && !errors.Is(err, dual.ErrImpossible) {
			t.Fatalf("got %v with error %v, where possible is %t", labels, err, possible)
		}
	}
	if min(outcomes[true], outcomes[false]) < 10 {
		t.Errorf("too few cases: %v", outcomes)
	}
}

func TestSearchWithoutWholeEliminationFindsTheOptimum(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 2))
	for trial := range 30 {
		n := randomNetwork(t, random, 13, 60, 0.04*float64(trial%2))
		if n == nil || math.IsInf(optimum(n), -1) {
			continue
		}
		want := optimum(n)
		labels, err := newSearcher(t.Context(), n, make([]int32, 13)).run(n.Unary, want)
		if err != nil || n.Score(labels) != want {
			t.Errorf("trial %d: got %v with error %v, want the score %g", trial, labels, err, want)
		}
	}
}

func TestSearchIsDeterministic(t *testing.T) {
	n := randomNetwork(t, rand.New(rand.NewPCG(9, 5)), 300, 600, 0.01)
	var results [2][]int32
	for run := range results {
		s := newSearcher(t.Context(), n, make([]int32, 300))
		s.budget = 2e7
		results[run], _ = s.run(n.Unary, math.Inf(1))
	}
	if results[0] == nil || !slices.Equal(results[0], results[1]) {
		t.Errorf("got %v", results)
	}
}

func TestMovesNeverLose(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 3))
	for range 20 {
		n := randomNetwork(t, random, 80, 120, 0)
		first, second := make([]int32, 80), make([]int32, 80)
		for variable := range first {
			first[variable] = int32(random.IntN(2))
			second[variable] = first[variable] ^ int32(random.IntN(6)/5)
		}
		s, floor, both := newSearcher(t.Context(), n, first), max(n.Score(first), n.Score(second)), either(first, second)
		for step, move := range []func(){
			func() { s.fuse(s.best, second) }, func() { s.move(n.Whole(), both, s.best) }, func() { s.move(n.Whole(), s.domains, s.best) },
		} {
			move()
			score := n.Score(s.best)
			if score < floor-1e-9 || step == 2 && score <= floor {
				t.Fatalf("step %d went from %g to %g", step, floor, score)
			}
			floor = score
		}
	}
}

func TestAnnealerKeepsItsScores(t *testing.T) {
	n := soften(randomNetwork(t, rand.New(rand.NewPCG(9, 4)), 30, 60, 0.03))
	a := newAnnealer(n, make([]int32, 30))
	a.anneal(t.Context(), a.labels, 1, 20, math.Inf(1))
	for variable, given := range a.given {
		moved, own := slices.Clone(a.labels), a.labels[variable]
		for state, score := range given {
			moved[variable] = int32(state)
			if want := n.Score(moved) - n.Score(a.labels); math.Abs(score-given[own]-want) > 1e-9 || want > 1e-9 {
				t.Fatalf("state %d of variable %d gains %g, and the annealer says %g", state, variable, want, score-given[own])
			}
		}
	}
}
