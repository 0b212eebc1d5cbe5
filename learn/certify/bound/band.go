package bound

import (
	"cmp"
	"math"
	"sort"
)

// Band bounds the errors in every prefix of a fixed ranking at once.
type Band struct {
	// Most[e] bounds the unsampled errors of any prefix that has e sampled ones.
	// It is Unseen(e, delta / Divisor), and is given for e up to the allowance.
	Most    []int
	Divisor int
}

// NewBand returns the band for a rate, with the least divisor for which some prefix
// breaks its bound with a chance of at most delta. That chance costs the square of the
// allowance and a table as long as the population, so a long band or a vast population takes
// the union bound. If the sample is too small for the rate, the band is empty.
func NewBand(population, sample int, rate, delta float64) (Band, error) {
	const long, vast = 1000, 20_000_000
	allowance, err := Allowance(population, sample, max(0, Part(rate, population-sample)), delta)
	if err := cmp.Or(probability("the rate", rate), err); err != nil || allowance < 0 {
		return Band{}, err
	}
	with := func(divisor int) Band {
		return Band{unseenUpTo(population, sample, allowance, delta/float64(divisor)), divisor}
	}
	if allowance > long || population > vast {
		return with(allowance + 1), nil
	}
	factorials := logFactorials(population)
	const doubt = 1e-6
	return with(leastFrom(1, allowance+1, func(divisor int) bool {
		return with(divisor).crossing(factorials, sample) <= delta*(1-doubt)
	})), nil
}

// leastFrom returns the least value from low on for which a condition holds, or high.
// It is quick if that is near low.
func leastFrom(low, high int, holds func(int) bool) int {
	for step := 1; low < high; step *= 2 {
		last := min(high, low+step) - 1
		if holds(last) {
			return low + sort.Search(last-low, func(at int) bool { return holds(low + at) })
		}
		low = last + 1
	}
	return high
}

// unseenUpTo returns Unseen for 0 to last errors. Its steps change slowly, so each
// search starts just short of the step before.
func unseenUpTo(population, sample, last int, delta float64) []int {
	most := make([]int, last+1)
	value, step := 0, 0
	for j := range most {
		holds := func(u int) bool { return suffices(population, sample, j, u, delta) }
		low := min(population-sample, value+max(0, step-1))
		if low > value && holds(low-1) {
			low = value
		}
		most[j] = leastFrom(low, population-sample, holds)
		value, step = most[j], most[j]-value
	}
	return most
}

// crossing is the chance that the band fails. With t_j = Most[j] + j + 1, and h the
// hypergeometric probability, it first does so at j with the chance
//
//	f_j = h(N, t_j, m, j) - sum over a < j of f_a h(N - t_a, t_j - t_a, m - a, j - a)
func (b Band) crossing(ln factorials, sample int) (total float64) {
	population := len(ln) - 1
	var first []float64
	for j, most := range b.Most {
		if most >= population-sample {
			break
		}
		t := most + j + 1
		chance := ln.hypergeometric(population, t, sample, j)
		for a, earlier := range first {
			before := b.Most[a] + a + 1
			chance -= earlier * ln.hypergeometric(population-before, t-before, sample-a, j-a)
		}
		first = append(first, chance)
		total += chance
	}
	return total
}

// factorials holds ln(n!) for each n.
type factorials []float64

func logFactorials(last int) factorials {
	ln := make(factorials, last+1)
	for n := range ln {
		ln[n], _ = math.Lgamma(float64(n + 1))
	}
	return ln
}

func (ln factorials) choose(n, k int) float64 {
	if k < 0 || k > n {
		return math.Inf(-1)
	}
	return ln[n] - ln[k] - ln[n-k]
}

func (ln factorials) hypergeometric(population, marked, sample, count int) float64 {
	return math.Exp(ln.choose(marked, count) + ln.choose(population-marked, sample-count) - ln.choose(population, sample))
}

// Outcome is what a sample shows of one node. Its values are letters, so that a
// list of them can be written as a string.
type Outcome byte

// The outcomes.
const (
	Unsampled Outcome = '.'
	Right     Outcome = 'o'
	Wrong     Outcome = 'x'
)

// Prefix is the start of a ranking.
type Prefix struct {
	Length     int
	Unsampled  int
	Errors     int // among its sampled nodes
	MostErrors int // among its unsampled nodes
}

// Prefixes returns the longest prefix with each number of sampled errors in the band.
func (b Band) Prefixes(ranked []Outcome) (all []Prefix) {
	var p Prefix
	for _, most := range b.Most {
		for ; p.Length < len(ranked) && ranked[p.Length] != Wrong; p.Length++ {
			if ranked[p.Length] == Unsampled {
				p.Unsampled++
			}
		}
		p.MostErrors = most
		all = append(all, p)
		if p.Length == len(ranked) {
			break
		}
		p.Length++
		p.Errors++
	}
	return all
}

// Select returns the longest of the [Band.Prefixes] whose unsampled nodes are wrong at no
// more than a rate. It may be empty.
func Select(prefixes []Prefix, rate float64) (longest Prefix) {
	for _, p := range prefixes {
		if p.Unsampled > 0 && p.MostErrors <= Part(rate, p.Unsampled) {
			longest = p
		}
	}
	return longest
}
