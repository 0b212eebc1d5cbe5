package bound

import (
	"cmp"
	"fmt"
	"math"
	"sort"
)

// Unseen bounds the number of errors outside a uniform sample, drawn without
// replacement. It returns E - errors, for the largest E with
// P[Hypergeometric(population, E, sample) <= errors] > delta.
func Unseen(population, sample, errors int, delta float64) (int, error) {
	if err := cmp.Or(checkCounts(sample, errors, delta), atLeast(sample, "the population", population)); err != nil {
		return 0, err
	}
	return sort.Search(population-sample, func(u int) bool { return suffices(population, sample, errors, u, delta) }), nil
}

// suffices reports whether [Unseen] is at most u.
func suffices(population, sample, errors, u int, delta float64) bool {
	return u >= population-sample || !hypergeometric(population, errors+u+1, sample).mayExceed(errors, delta)
}

// Gain bounds from below how many fewer errors a new predictor makes than an old one,
// outside a uniform sample of the nodes on which they disagree. In the sample the new
// one has so many wins, and the old one so many losses. With D nodes it is
//
//	D - m - Unseen(D, m, m - wins, delta / 2) - Unseen(D, m, losses, delta / 2)
func Gain(disagreements, sample, wins, losses int, delta float64) (int, error) {
	wrong, err := Unseen(disagreements, sample, sample-wins, delta/2)
	right, rightErr := Unseen(disagreements, sample, losses, delta/2)
	return disagreements - sample - wrong - right, cmp.Or(checkCounts(sample, wins+losses, delta), err, rightErr)
}

// LikelyErrors returns the least count that the errors in a sample stay within, with
// at least a given chance, if the population has them at a given rate. A population
// of 0 stands for an infinite one.
func LikelyErrors(population, sample int, rate, chance float64) (int, error) {
	if err := cmp.Or(checkCounts(sample, 0, chance), probability("the rate", rate)); err != nil {
		return 0, err
	}
	if rate == 1 {
		return sample, nil
	}
	errors := binomial(sample, rate)
	if population >= max(1, sample) {
		errors = hypergeometric(population, min(population, int(math.Ceil(rate*float64(population)))), sample)
	}
	return sort.Search(sample, func(count int) bool { return errors.mayExceed(count, chance) }), nil
}

// ClopperPearson is the limit of [Holdout] in an infinite population: the p with
// P[Binomial(sample, p) <= errors] = delta, or 1 if every trial is an error.
func ClopperPearson(sample, errors int, delta float64) (float64, error) {
	if err := checkCounts(sample, errors, delta); err != nil {
		return 0, err
	}
	return largest(0, func(p float64) bool { return binomial(sample, p).mayExceed(errors, delta) }), nil
}

func checkCounts(sample, errors int, delta float64) error {
	if errors < 0 || errors > sample {
		return fmt.Errorf("a sample of %d cannot have %d errors", sample, errors)
	}
	return checkDelta(delta)
}

// largest bisects for the end of the range from low towards 1 in which a
// condition holds, and errs above it.
func largest(low float64, holds func(p float64) bool) float64 {
	high := 1.0
	for high-low > 1e-14*high && high > 1e-300 {
		if middle := (low + high) / 2; holds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return min(1, up(high))
}

// law is a distribution of counts with one peak. Summing it by ratios, outward
// from the peak, avoids the digits that differences of log-factorials lose.
type law struct {
	least, peak, most int
	ratio             func(count float64) float64 // P[count + 1] / P[count]
}

func hypergeometric(population, marked, sample int) law {
	all, bad, drawn := float64(population), float64(marked), float64(sample)
	return law{
		least: max(0, sample+marked-population), peak: int((drawn + 1) * (bad + 1) / (all + 2)), most: min(sample, marked),
		ratio: func(x float64) float64 { return (bad - x) * (drawn - x) / ((x + 1) * (all - bad - drawn + x + 1)) },
	}
}

func binomial(trials int, p float64) law {
	drawn, odds := float64(trials), p/(1-p)
	return law{peak: int((drawn + 1) * p), most: trials, ratio: func(x float64) float64 { return odds * (drawn - x) / (x + 1) }}
}

// mayExceed reports whether P[count <= limit] > delta, and says yes when
// rounding leaves it in doubt.
func (l law) mayExceed(limit int, delta float64) bool {
	const doubt = 1e-10
	tail, total := l.weigh(limit, max(delta*1e-20, 1e-320))
	return tail > delta*(1-doubt)*total
}

// tail returns P[count <= limit], or 0 if that is below about 1e-100.
func (l law) tail(limit int) float64 {
	tail, total := l.weigh(limit, 1e-110)
	return tail / total
}

// weigh sums the weights of the counts up to a limit, and of all counts. The peak
// has the weight 1, and the lower tail is cut off at a negligible one.
func (l law) weigh(limit int, negligible float64) (tail, total float64) {
	add := func(count int, weight float64) {
		total += weight
		if count <= limit {
			tail += weight
		}
	}
	peak := max(l.least, min(l.most, l.peak))
	add(peak, 1)
	for count, weight := peak-1, 1.0; count >= l.least && weight > negligible; count-- {
		weight /= l.ratio(float64(count))
		add(count, weight)
	}
	for count, weight := peak, 1.0; count < l.most && weight > 1e-20; count++ {
		weight *= l.ratio(float64(count))
		add(count+1, weight)
	}
	return tail, total
}
