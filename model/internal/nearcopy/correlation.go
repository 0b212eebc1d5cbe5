package nearcopy

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// correlations holds the sums from which two columns' correlation follows, over the rows that have both.
type correlations struct {
	rows, sums, squares, products mat.Dense // entry i, j sums 1, x_i, x_i² and x_i x_j
}

// newCorrelations takes a matrix in which a blank is NaN.
func newCorrelations(x *mat.Dense) *correlations {
	var present, values, squared mat.Dense
	present.Apply(func(_, _ int, value float64) float64 { return orZero(1 + 0*value) }, x)
	values.Apply(func(_, _ int, value float64) float64 { return orZero(value) }, x)
	squared.MulElem(&values, &values)
	c := &correlations{}
	c.rows.Mul(present.T(), &present)
	c.sums.Mul(values.T(), &present)
	c.squares.Mul(squared.T(), &present)
	c.products.Mul(values.T(), &values)
	return c
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

// at returns the correlation of two columns. It is 0 if they share few rows, or if one is constant on those.
func (c *correlations) at(i, j int) float64 {
	const fewestRows, rounding = 30, 1e-9
	n := c.rows.At(i, j)
	variance := func(i, j int) float64 { return n*c.squares.At(i, j) - c.sums.At(i, j)*c.sums.At(i, j) }
	if n < fewestRows || variance(i, j) <= rounding*n*c.squares.At(i, j) || variance(j, i) <= rounding*n*c.squares.At(j, i) {
		return 0
	}
	return (n*c.products.At(i, j) - c.sums.At(i, j)*c.sums.At(j, i)) / math.Sqrt(variance(i, j)) / math.Sqrt(variance(j, i))
}
