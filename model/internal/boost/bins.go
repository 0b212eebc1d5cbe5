package boost

import (
	"math"
	"slices"
)

// mostBins is how many quantile bins a column has, beside that of its blanks.
const mostBins = 32

// Cuts divide a column into bins. A blank is in bin 0, and a number is in bin
// 1 plus the count of the cuts below it. So only the order of the values matters.
type Cuts []float32

// NewCuts returns the quantiles of some values, and reorders those. A column of
// few distinct values gets a bin for each.
func NewCuts(values []float32) Cuts {
	values = slices.DeleteFunc(values, func(value float32) bool { return math.IsNaN(float64(value)) })
	slices.Sort(values)
	distinct := slices.Compact(slices.Clone(values))
	if len(distinct) <= mostBins {
		return distinct[:max(0, len(distinct)-1)]
	}
	cuts := make(Cuts, 0, mostBins-1)
	for bin := 1; bin < mostBins; bin++ {
		cuts = append(cuts, values[bin*len(values)/mostBins])
	}
	return slices.Compact(cuts)
}

// Bin returns the bin of a value.
func (c Cuts) Bin(value float32) uint8 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	below, _ := slices.BinarySearch(c, value)
	return uint8(1 + below)
}

// Table holds bins by row, and then by column.
type Table struct {
	Columns int
	Bins    []uint8
}

// Row returns the bins of a row.
func (t Table) Row(row int) []uint8 { return t.Bins[row*t.Columns:][:t.Columns] }
