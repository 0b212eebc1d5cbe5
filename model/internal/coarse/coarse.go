// Package coarse rounds and trims fitted constants, so that a model discloses no single row's values.
package coarse

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Rule says how coarse the fitted constants are.
type Rule struct {
	FewestRows int // that must have a level, a sparse feature or a number, for it to be kept as it is
}

// Current is the rule of new models.
var Current = Rule{data.FewestRows}

// Rounds reports whether the fitted constants are rounded.
func (r Rule) Rounds() bool { return r.FewestRows > 1 }

// TooFew reports whether so many values have no order statistic that can be kept.
func (r Rule) TooFew(values int) bool { return values < 2*r.FewestRows-1 }

// orderStatistic returns about sorted[at], but from no further out than the third value at either end.
// Unless three rows have that value, it is rounded to the fewest digits that move it past at most one other.
func (r Rule) orderStatistic(sorted []float64, at int) float64 {
	reach := r.FewestRows - 1
	at = max(reach, min(at, len(sorted)-1-reach))
	value := sorted[at]
	for first := at - reach; first <= at; first++ {
		if sorted[first] == sorted[first+reach] {
			return value
		}
	}
	for digits := 1; ; digits++ { // 17 give the value itself
		if rounded := roundTo(value, digits); sorted[at-reach] < rounded && rounded < sorted[at+reach] {
			return rounded
		}
	}
}

// Quantile is the order statistic that has a share of the values at or below it.
func (r Rule) Quantile(sorted []float64, share float64) float64 {
	return r.orderStatistic(sorted, int(math.Ceil(share*float64(len(sorted))))-1)
}

// Limits returns the lowest and the highest order statistic of values in any order.
func (r Rule) Limits(values []float64) (low, high float64) {
	width := 2*r.FewestRows - 1
	least := slices.Sorted(slices.Values(values[:width]))
	greatest := slices.Clone(least)
	for _, value := range values[width:] {
		if value < least[width-1] {
			least[width-1] = value
			slices.Sort(least)
		}
		if value > greatest[0] {
			greatest[0] = value
			slices.Sort(greatest)
		}
	}
	low, high = r.orderStatistic(least, 0), r.orderStatistic(greatest, width-1)
	return min(low, high), max(low, high)
}

// Winsorise moves values within their limits, so that no mean or deviation gives an outlier away.
func (r Rule) Winsorise(values []float64) {
	low, high := r.Limits(values)
	for at, value := range values {
		values[at] = max(low, min(value, high))
	}
}

// RoughMoments are for values that are too few to have limits: one digit of each, and for one or two values nothing.
func RoughMoments(values []float64) (mean, deviation float64) {
	if len(values) < data.FewestRows {
		return 0, 1
	}
	unit := ToUnit(values)
	mean, deviation = stat.PopMeanStdDev(values, nil)
	if deviation < 1e-14 {
		return mean * unit, 1
	}
	return RoundMoments(mean*unit, max(math.SmallestNonzeroFloat64, deviation*unit), 1)
}

// RoundMoments keeps some digits of a deviation, and the mean to the same place. With all their
// digits, the two could be solved for the values of a column that is mostly zero.
func RoundMoments(mean, deviation float64, kept int) (float64, float64) {
	const most = 17
	exponent := func(value float64) float64 { return math.Floor(math.Log10(math.Abs(value))) }
	digits := float64(kept) + exponent(mean) - exponent(deviation)
	if digits < 1 {
		return 0, roundTo(deviation, kept)
	}
	return roundTo(mean, int(min(digits, most))), roundTo(deviation, kept)
}

// roundTo rounds to significant decimal digits, unless that would overflow.
func roundTo(value float64, digits int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	if err != nil {
		return value
	}
	return rounded
}

// Blur rounds the values of an aggregate, in place. One row's amount can be the greatest or the total
// of a whole group, so that many rows share it. Each value keeps two digits of its distance from the
// median, and from two to four digits in all. It moves by at most BlurError.
func Blur(values []float64) {
	const enough = 1001 // values, for the median
	sample := seq.Thin(values, enough)
	slices.Sort(sample)
	for at, value := range values {
		if size := 20 * BlurError(value, sample[len(sample)/2]); size > 1e-100 {
			places := 1 - int(math.Floor(math.Log10(size)))
			values[at] = roundToPlaces(value, places)
		}
	}
}

// BlurError bounds how far [Blur] moves a value.
func BlurError(value, median float64) float64 {
	size := math.Abs(value)
	return max(size/100, min(math.Abs(value-median), size)) / 20
}

// roundToPlaces multiplies and divides only by whole powers of ten, which are exact.
func roundToPlaces(value float64, places int) float64 {
	if places < 0 {
		return math.Round(value/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}

// ToUnit divides values by the largest in size, which it returns. Then no square
// overflows or underflows.
func ToUnit(values []float64) float64 {
	unit := max(math.SmallestNonzeroFloat64, floats.Norm(values, math.Inf(1)))
	for at := range values {
		values[at] /= unit
	}
	return unit
}
