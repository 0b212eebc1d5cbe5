package feature

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/model/internal/coarse"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// quantiles are those of a column at the normal scores -3, -2.75, ..., 3. Through
// them only the order of the values matters. Without any, a value is its own score.
type quantiles []float64

const quantileCount, lowestScore, scoreStep = 25, -3, 0.25

// normalise replaces values by their normal scores, unless the two are nearly in
// line already. It returns the quantiles if it did.
func (r rules) normalise(values []float64) quantiles {
	const enough, inLine = 20_000, 0.95 // values, and a correlation
	var sample []float64
	for at := 0; at < len(values); at += 1 + len(values)/enough {
		sample = append(sample, values[at])
	}
	slices.Sort(sample)
	q := make(quantiles, quantileCount)
	for at := range q {
		q[at] = r.Quantile(sample, distuv.UnitNormal.CDF(lowestScore+scoreStep*float64(at)))
	}
	slices.Sort(q) // rounding may have swapped neighbours
	scores, scaled := seq.Map(values, q.score), slices.Clone(values)
	coarse.ToUnit(scaled)
	if !(stat.Correlation(scores, scaled, nil) < inLine) { // NaN for a constant
		return nil
	}
	copy(values, scores)
	return q
}

// score interpolates between the quantiles. A value that equals several gets the
// middle of their scores.
func (q quantiles) score(value float64) float64 {
	if len(q) == 0 {
		return value
	}
	below := sort.SearchFloat64s(q, value)
	upTo := below
	for upTo < len(q) && q[upTo] == value {
		upTo++
	}
	var place float64
	switch {
	case upTo > below:
		place = float64(below+upTo-1) / 2
	case below == len(q):
		place = quantileCount - 1
	case below > 0:
		low, high := q[below-1]/2, q[below]/2 // halved, so that the gap cannot overflow
		place = float64(below - 1)
		if high > low {
			place += (value/2 - low) / (high - low)
		}
	}
	return lowestScore + scoreStep*place
}

// value is the inverse of score.
func (q quantiles) value(score float64) float64 {
	if len(q) == 0 {
		return score
	}
	place := max(0, min(quantileCount-1, (score-lowestScore)/scoreStep))
	below := min(int(place), quantileCount-2)
	share := place - float64(below)
	return (1-share)*q[below] + share*q[below+1]
}

func (q quantiles) usable() bool {
	return len(q) == 0 || (len(q) == quantileCount && seq.Finite(q...) && slices.IsSorted(q))
}
