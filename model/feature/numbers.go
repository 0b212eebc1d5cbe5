package feature

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/coarse"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

const (
	// clip is how many standard deviations from the mean a number can count for.
	clip = 4

	// fewNumbers is the most numeric columns that get spline knots and keep their
	// full scale. More are scaled down to the same total variance, so that one
	// strength of penalty suits both.
	fewNumbers = 16
)

// Number is a dense feature. A missing value counts as the mean.
type Number struct {
	Name      string  `json:"name"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`

	// Knots are those of a linear spline, in standard deviations. Each adds
	// the feature max(0, z - knot).
	Knots []float64 `json:"bends,omitempty"`

	// Flagged adds a feature that is 1 where the value is missing.
	Flagged bool `json:"flagged,omitempty"`

	// Quantiles, if there are any, first replace the value by its normal score, of
	// which Mean and Deviation then are. That tames outliers and heavy tails.
	Quantiles []float64 `json:"quantiles,omitempty"`
}

func (n Number) clone() Number {
	n.Knots, n.Quantiles = slices.Clone(n.Knots), slices.Clone(n.Quantiles)
	return n
}

func (n Number) straight() Number {
	n.Knots = nil
	return n
}

func (n Number) size() int {
	if n.Flagged {
		return 2 + len(n.Knots)
	}
	return 1 + len(n.Knots)
}

// features appends the number's features for a value.
func (n Number) features(dst []float64, value, scale float64) []float64 {
	z, missing := 0.0, 1.0
	if !math.IsNaN(value) {
		value = quantiles(n.Quantiles).score(value)
		z = (value/2 - n.Mean/2) / n.Deviation * 2 // halved, so that it cannot overflow
		missing = 0
	}
	z = max(-clip, min(clip, z))
	dst = append(dst, scale*z)
	for _, knot := range n.Knots {
		dst = append(dst, scale*max(0, z-knot))
	}
	if n.Flagged {
		dst = append(dst, scale*missing)
	}
	return dst
}

// atVertices returns a function of the number's features at a blank, at both
// ends and at each knot. A convex function is greatest at one of these.
func (n Number) atVertices(scale float64, function func(features []float64) float64) []float64 {
	n.Quantiles = nil // the vertices are normal scores already
	vertices := []float64{math.NaN(), math.Inf(-1), math.Inf(1)}
	for _, knot := range n.Knots {
		vertices = append(vertices, n.Mean+knot*n.Deviation)
	}
	return seq.Map(vertices, func(value float64) float64 { return function(n.features(nil, value, scale)) })
}

// numberBlock is the standardised numbers, each with its spline and its flag.
type numberBlock struct {
	columns []Number
	scale   float64
}

func (r rules) fitNumbers(columns []data.NumberColumn) (b numberBlock) {
	for _, column := range columns {
		b.columns = append(b.columns, r.fitNumber(column, len(columns) <= fewNumbers))
	}
	if len(columns) > 0 {
		b.scale = min(1, math.Sqrt(fewNumbers/float64(len(columns))))
	}
	return b
}

func (r rules) fitNumber(column data.NumberColumn, spline bool) Number {
	present := slices.DeleteFunc(slices.Clone(column.Values), math.IsNaN)
	number := Number{Name: column.Name, Deviation: 1, Flagged: len(present) < len(column.Values)}
	if len(present) == 0 {
		return number
	}
	varies := slices.Min(present) < slices.Max(present)
	if r.TooFew(len(present)) {
		number.Mean, number.Deviation = coarse.RoughMoments(present)
		return number
	}
	r.Winsorise(present)
	if slices.Min(present) == slices.Max(present) {
		number.Mean = present[0]
		if varies { // too few rows differ to give a deviation; a tiny one clips them all, which makes a flag
			number.Deviation = max(1e-12, 1e-6*math.Abs(number.Mean))
		}
		return number
	}
	if r.normalScores {
		number.Quantiles = r.normalise(present)
	}
	unit := coarse.ToUnit(present)
	var mean, variance float64
	for _, value := range present {
		mean += value
	}
	mean /= float64(len(present))
	for _, value := range present {
		variance += (value - mean) * (value - mean)
	}
	deviation := math.Sqrt(variance / float64(len(present)))
	number.Mean = mean * unit
	if deviation*unit > 0 && deviation > 1e-14 {
		number.Deviation = deviation * unit
		if r.Rounds() {
			number.Mean, number.Deviation = coarse.RoundMoments(number.Mean, number.Deviation, 3)
		}
		if spline {
			number.Knots = r.fitKnots(present, mean, deviation)
		}
	}
	return number
}

// fitKnots returns the quintiles that lie strictly inside the values' range.
func (r rules) fitKnots(values []float64, mean, deviation float64) (knots []float64) {
	const enough = 4096
	var sample []float64
	for at := 0; at < len(values); at += 1 + len(values)/enough {
		sample = append(sample, max(-clip, min(clip, (values[at]-mean)/deviation)))
	}
	slices.Sort(sample)
	for _, share := range []float64{0.2, 0.4, 0.6, 0.8} {
		knot := r.Quantile(sample, share)
		if knot > sample[0] && knot < sample[len(sample)-1] {
			knots = append(knots, knot)
		}
	}
	slices.Sort(knots)
	return slices.Compact(knots)
}

// Guarantees charges each column a bit for being a number and one for its flag,
// and its number of knots in unary. The deviation's idle sign bit says whether quantiles follow.
func (b numberBlock) Guarantees() Guarantees {
	a := Guarantees{Name: "numbers", LabelFree: true, Local: true, Complete: true}
	for _, number := range b.columns {
		a.Constants += 2 + len(number.Knots) + len(number.Quantiles)
		a.Bits += 3 + len(number.Knots)
	}
	return a
}

// matches reports whether fitting again gave the same constants.
func (n Number) matches(refit Number) bool {
	return n.Name == refit.Name && n.Flagged == refit.Flagged && near(n.Deviation/refit.Deviation, 1) &&
		near(n.Mean/refit.Deviation, refit.Mean/refit.Deviation) && slices.EqualFunc(n.Knots, refit.Knots, near) && slices.Equal(n.Quantiles, refit.Quantiles)
}

func (b numberBlock) FittedOn(g *data.Graph) bool {
	return underSomeRules(func(r rules) bool {
		_, dense := r.fitCounts(g)
		return b.matches(r.fitNumbers(dense).columns)
	})
}

// matches accepts the fitted knots or none, which is a choice of tuning.
func (b numberBlock) matches(refit []Number) bool {
	return slices.EqualFunc(b.columns, refit, Number.matches) || slices.EqualFunc(b.columns, seq.Map(refit, Number.straight), Number.matches)
}

func (b numberBlock) Size() (size int) {
	for _, number := range b.columns {
		size += number.size()
	}
	return size
}

func (b numberBlock) Names() (names []string) {
	for _, number := range b.columns {
		names = append(names, number.Name)
		for _, knot := range number.Knots {
			names = append(names, fmt.Sprintf("%s above %.3g", number.Name, quantiles(number.Quantiles).value(number.Mean+knot*number.Deviation)))
		}
		if number.Flagged {
			names = append(names, BlankName(number.Name))
		}
	}
	return names
}

func (b numberBlock) Check() error {
	for _, number := range b.columns {
		inside := !slices.ContainsFunc(number.Knots, func(knot float64) bool { return !(math.Abs(knot) <= clip) })
		if !(inside && quantiles(number.Quantiles).usable() && seq.Finite(number.Mean, number.Deviation) && number.Deviation > 0 && b.scale > 0 && b.scale <= 1) {
			return fmt.Errorf("the column %q has no usable mean, deviation or scale", number.Name)
		}
	}
	return nil
}

func (b numberBlock) NormBound() (bound float64) {
	for _, number := range b.columns {
		bound += slices.Max(number.atVertices(b.scale, func(features []float64) float64 { return floats.Norm(features, 1) }))
	}
	return bound
}

func (b numberBlock) Range(direction []float64) (total float64) {
	for _, number := range b.columns {
		scores := number.atVertices(b.scale, func(features []float64) float64 { return floats.Dot(features, direction[:len(features)]) })
		total += slices.Max(scores) - slices.Min(scores)
		direction = direction[number.size():]
	}
	return total
}

func (b numberBlock) Bind(g *data.Graph, _ *parallel.Team) (r Rows, notes []data.Warning, err error) {
	numeric := lookup.ByName(g.Numbers)
	var columns [][]float64
	for _, number := range b.columns {
		values, found := numeric[number.Name]
		if !found {
			return r, nil, missingColumn("numeric", number.Name)
		}
		if !slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) }) {
			notes = append(notes, blankColumn(number.Name))
		}
		columns = append(columns, values)
		r.Entries += g.Nodes() * (1 + len(number.Knots)/2)
	}
	var row []float64
	r.Width = b.Size()
	r.Write = func(x *RowWriter, node int) {
		row = row[:0]
		for at, number := range b.columns {
			row = number.features(row, columns[at][node], b.scale)
		}
		for feature, value := range row {
			x.Set(int32(feature), value)
		}
	}
	return r, notes, nil
}
