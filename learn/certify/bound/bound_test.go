package bound

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/inference"
)

// The values come from the proof's steps in 50-digit arithmetic. A weight may move
// by epsilon = gamma² / (9 n (D + 2)); the posterior's precision s solves
// 2 d exp(-s epsilon² / 2) = 1 / sqrt(mn); and Theorem 2 is applied with
// KL = d ln(s) / 2 + ||omega||² / 2, Lambda = 3 / gamma, beta = 2 sqrt((j + 1) (D + 1)),
// eta = 2 d / (mn) and delta / (j (j + 1)).
func TestTheorem6Repaired(t *testing.T) {
	sample, class := Sample{Graphs: 2, Nodes: 50, Dependence: 1.5, Delta: 0.05}, Class{Weights: 3, MaxDegree: 2, Gamma: 0.5}
	for _, c := range []struct{ largest, length, want float64 }{{2.3, 3, 57.70958899345313}, {0, 0, 37.95545347374645}, {2, 2, 48.18339263709636}} {
		got := must(Theorem6Repaired(sample, class, c.largest, c.length)).Gap()
		if published := must(Theorem6(sample, class, c.largest, c.length)).Gap(); !above(got, c.want, 1e-9) || got <= published {
			t.Errorf("%+v: got %.16g, and %g as published", c, got, published)
		}
	}
}

func choose(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }

// For every small population, in whole numbers: the bound fails in at most a
// twentieth of the samples, and would fail in more if it were one lower.
func TestUnseenIsExact(t *testing.T) {
	for population := 1; population <= 32; population++ {
		for sample := 0; sample <= population; sample++ {
			likely := func(wrong, errors int) bool { // P[at most that many errors] > 1 / 20
				ways := new(big.Int)
				for e := 0; e <= errors; e++ {
					ways.Add(ways, new(big.Int).Mul(choose(wrong, e), choose(population-wrong, sample-e)))
				}
				return ways.Mul(ways, big.NewInt(20)).Cmp(choose(population, sample)) >= 0 // a tie counts against the model
			}
			for errors := 0; errors <= sample; errors++ {
				wrong := errors + must(Unseen(population, sample, errors, 0.05))
				if !likely(wrong, errors) || wrong < population && likely(wrong+1, errors) {
					t.Fatalf("%d errors in %d of %d: at most %d in all", errors, sample, population, wrong)
				}
			}
		}
	}
}

func TestClopperPearsonIsABetaQuantile(t *testing.T) {
	for _, sample := range []int{1, 7, 300, 50_000} {
		for _, errors := range []int{0, sample / 10, sample / 2, sample - 1} {
			want := distuv.Beta{Alpha: float64(errors + 1), Beta: float64(sample - errors)}.Quantile(0.99)
			if got := must(ClopperPearson(sample, errors, 0.01)); math.Abs(got-want) > 1e-8 {
				t.Errorf("%d of %d: got %g, want %g", errors, sample, got, want)
			}
		}
	}
}

// Maurer proves E exp(m kl) <= 2 sqrt(m) from m = 8 on. The sum has a closed form,
// which shows it for the smaller samples too.
func TestMaurerHoldsForSmallSamples(t *testing.T) {
	for sample := 1; sample <= 12; sample++ {
		m, moment := float64(sample), 0.0
		for k := range sample + 1 {
			q := float64(k) / m
			moment += float64(choose(sample, k).Int64()) * math.Pow(q, m*q) * math.Pow(1-q, m-m*q)
		}
		// With no loss, klinv(0, c) = 1 - exp(-c).
		least := 1 - math.Exp(-(1.5+math.Log(moment/0.1))/m)
		if got := must(Maurer(sample, 0, 1.5, 0.1)); got < least || got > least+0.05 {
			t.Errorf("a sample of %d: got %g, and the exact moment gives %g", sample, got, least)
		}
	}
}

// The share of ones along a sticky chain has moments and tails that can be enumerated.
func TestConcentrationOnAMarkovChain(t *testing.T) {
	const nodes, stay = 12, 0.7
	joint := make([]float64, 1<<nodes)
	for path := range joint {
		changes := float64(bits.OnesCount(uint(path^path>>1) & (1<<(nodes-1) - 1)))
		joint[path] = math.Pow(1-stay, changes) * math.Pow(stay, nodes-1-changes) / 2
	}
	norm, limit := must(DependenceNorm(joint, 2)), must(MarkovChain(2*stay-1))
	if want := limit * (1 - math.Pow(2*stay-1, nodes)); math.Abs(norm-want) > 1e-9 {
		t.Fatalf("the dependence norm is %g, want %g", norm, want)
	}
	f := Function{Variables: nodes, Dependence: norm, Beta: 1.0 / nodes, Range: 1}
	for _, size := range []float64{0.1, 0.3, 0.5} {
		var moment, tail float64
		for path, mass := range joint {
			excess := float64(bits.OnesCount(uint(path)))/nodes - 0.5
			moment += mass * math.Exp(10*size*excess)
			if excess >= size {
				tail += mass
			}
		}
		independent := f
		independent.Dependence = 1
		if got := must(Corollary2(f, 10*size)); moment > got || moment <= must(Corollary2(independent, 10*size)) {
			t.Errorf("the moment at %g is %g: the bound, %g, should hold only with the dependence", 10*size, moment, got)
		}
		if uniform, loose := must(Corollary3(f, size)), must(Corollary4(f, size)); tail > uniform || uniform > loose {
			t.Errorf("the tail at %g is %g, and its bounds %g and %g", size, tail, uniform, loose)
		}
	}
}

func TestValuesByHand(t *testing.T) {
	moment, excluded, err := Theorem1(Function{Variables: 100, Dependence: 2, Beta: 0.01, Nu: 1e-5, Range: 1}, 0.02, -2)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string][2]float64{
		"Theorem 1's moment":   {moment, math.Exp(0.5)}, // 100 * 4 * 0.05² * 4 / 8
		"Theorem 1's excluded": {excluded, 0.05},
		"Corollary 1":          {must(Corollary1(2, 8, 4)), 4},
		"degree-free":          {must(DegreeFree(100, 4, 0.25)), 40},
	} {
		if !above(c[0], c[1], 1e-9) {
			t.Errorf("%s: got %g, want %g", name, c[0], c[1])
		}
	}
}

func failure[Value any](_ Value, err error) error { return err }

func TestBadArguments(t *testing.T) {
	s, class, loss, nan := Sample{1, 100, 1, 0.05}, Class{3, 2, 0.5}, Loss{1, 1}, math.NaN()
	pair := inference.Structure{Nodes: 2, States: 2, Source: []int32{0}, Target: []int32{1}, Rho: []float64{1}}
	_, _, ramp := OneGraph(s, 2, 10, [10]float64{3: 1.5})
	_, _, lambda := Theorem1(Function{10, 1, 1, 0.1, 1}, 0, 1)
	for name, err := range map[string]error{
		"delta 0":               failure(Unseen(10, 5, 1, 0)),
		"delta 1":               failure(ClopperPearson(5, 1, 1)),
		"delta NaN":             failure(Maurer(5, 0.1, 1, nan)),
		"too many errors":       failure(Unseen(10, 5, 6, 0.05)),
		"too large a sample":    failure(Unseen(4, 5, 1, 0.05)),
		"a mean above 1":        failure(InverseKL(1.1, 1)),
		"sigma 0":               failure(GaussianKL(3, 1, 0, 1)),
		"dependence below 1":    failure(Theorem5(Sample{1, 100, 0.5, 0.05}, class, 1)),
		"one node":              failure(Theorem6(Sample{1, 1, 1, 0.05}, class, 1, 1)),
		"too wide a margin":     failure(Theorem6Repaired(s, Class{3, 2, 11}, 1, 1)),
		"an infinite norm":      failure(Theorem6(s, class, math.Inf(1), 1)),
		"Theorem 2 with nu":     failure(Theorem2(s, loss, Posterior{Nu: 1e-9})),
		"Randomised with eta":   failure(Randomised(s, loss, Posterior{Eta: 0.1})),
		"Corollary 2 with nu":   failure(Corollary2(Function{10, 1, 1, 0.1, 1}, 1)),
		"Corollary 3 with nu":   failure(Corollary3(Function{10, 1, 1, 0.1, 1}, 1)),
		"Theorem 1, lambda 0":   lambda,
		"a ramp above 1":        ramp,
		"a weight off the grid": failure(CodeLength([]float64{0.1}, 0, 1)),
		"a weight NaN":          failure(CodeLength([]float64{nan}, 0, 1)),
		"rows that differ by 1": failure(MarkovChain(1)),
		"three probabilities":   failure(DependenceNorm([]float64{0.5, 0.25, 0.25}, 2)),
		"no law":                failure(DependenceNorm([]float64{1, 1}, 2)),
		"no modulus":            failure(DegreeFree(10, 1, 0)),
		"a table with NaN":      failure(Contraction(t.Context(), pair, []float64{0, 0, 0, nan})),
		"a short table":         failure(Contraction(t.Context(), pair, []float64{0, 0, 0})),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Contraction(ctx, pair, []float64{1, 0, 0, 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
