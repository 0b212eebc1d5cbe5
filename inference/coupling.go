package inference

import (
	"cmp"
	"math"
	"slices"
)

// Coupling returns Delta, the largest of W_ab + W_cd - W_ad - W_cb over the
// states of a square table W. A message changes by at most tanh(Delta / 4)
// times the change in what it is made from, in Hilbert's projective metric.
func Coupling(table []float64, states int) float64 {
	return boundCoupling(table, states, math.MaxInt)
}

// boundCoupling returns Delta; or an upper bound, if that takes more than so many
// pairs of rows. A pair's share of Delta is at most the sum of its rows' ranges.
// So the widest rows go first, and usually rule out the rest.
func boundCoupling(table []float64, states, pairs int) (delta float64) {
	type row struct {
		values []float64
		width  float64
	}
	rows := make([]row, states)
	for at := range rows {
		values := table[at*states:][:states]
		rows[at] = row{values, max(slices.Max(values), -math.MaxFloat64) - slices.Min(values)}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(b.width, a.width) })
	for at, narrower := range rows {
		if at > 0 && pairs <= 0 {
			return max(delta, rows[0].width+narrower.width)
		}
		for _, wider := range rows[:at] {
			if wider.width+narrower.width <= delta {
				break
			}
			delta = max(delta, rangeOfDifference(wider.values, narrower.values))
			pairs--
		}
	}
	return delta
}

func rangeOfDifference(first, second []float64) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for at, value := range first {
		// Two forbidden pairs give NaN, which fails every test.
		difference := value - second[at]
		if difference < low {
			low = difference
		}
		if difference > high {
			high = difference
		}
	}
	if high > low {
		return high - low
	}
	return 0
}
