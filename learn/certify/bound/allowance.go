package bound

// The formulas for decisions rest on one lemma. In any fixed list of N nodes, of which
// m are sampled uniformly, more than u unsampled ones precede the (j+1)th sampled one
// with a chance of at most P[Hypergeometric(N, j + u + 1, m) <= j].

import (
	"cmp"
	"math"
	"sort"
)

// Part returns floor(rate * whole), for the decimal that the rate was written as.
func Part(rate float64, whole int) int { return int(math.Floor(rate * float64(whole) * (1 + 1e-13))) }

// Allowance returns the most errors that a sample may show, if the rest of the population
// is to hold at most so many: the largest j < sample with Unseen(j) <= most, or -1.
func Allowance(population, sample, most int, delta float64) (int, error) {
	if err := cmp.Or(checkCounts(sample, 0, delta), atLeast(sample, "the population", population), atLeast(0, "the limit", most)); err != nil {
		return 0, err
	}
	return sort.Search(sample, func(j int) bool { return !suffices(population, sample, j, most, delta) }) - 1, nil
}

// Membership describes a sample that holds some members of a class.
type Membership struct {
	Population, Sample, Members int

	// Gone is the number of members outside the sample that the recall is not about,
	// though every miss may lie among the rest.
	Gone int
}

// Range bounds the members outside the sample. It fails with a chance of delta / 10.
func (c Membership) Range(delta float64) (low, high int, err error) {
	others, err := Unseen(c.Population, c.Sample, c.Sample-c.Members, delta/20)
	high, highErr := Unseen(c.Population, c.Sample, c.Members, delta/20)
	return c.Population - c.Sample - others, high, cmp.Or(checkDelta(delta), err, highErr)
}

// Allowance returns how many of the p sampled members may score below a threshold, if
// at most a given share of the other members is to do so. It is -1, or the largest j < p with
//
//	P[Hypergeometric(p + v, j + floor(rate (v - Gone)) + 1, p) <= j] <= 0.9 delta
//
// for every v > Gone in the range.
func (c Membership) Allowance(rate, delta float64) (int, error) {
	low, high, err := c.Range(delta)
	if err := cmp.Or(err, probability("the rate", rate), atLeast(0, "the number gone", c.Gone)); err != nil {
		return 0, err
	}
	if c.Population == c.Sample {
		return -1, nil
	}
	p := c.Members
	j := p - 1
	for v := max(low, c.Gone+1); v <= high && j >= 0; v++ {
		most := Part(rate, v-c.Gone)
		if v < high && Part(rate, v+1-c.Gone) == most { // the next v is harder
			continue
		}
		if !suffices(p+v, p, j, most, 0.9*delta) {
			j = sort.Search(j, func(j int) bool { return !suffices(p+v, p, j, most, 0.9*delta) }) - 1
		}
	}
	return j, nil
}
