package boost

import (
	"math"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/model/internal/treekernel"
)

// mostBins is how many quantile bins a column has, beside that of its blanks.
const mostBins = treekernel.Buckets - 1

// fewestBeyond is how many values lie on each side of a cut, so that no cut marks an outlier.
const fewestBeyond = 3

// Cuts divide a column into bins. A blank is in bin 0, and a number is in bin
// 1 plus the count of the cuts below it. So only the order of the values matters.
type Cuts []float32

// NewCuts returns cuts at the quantiles of some values, and reorders those. A column of
// few distinct values gets a bin for each. A cut lies between two values that differ
// by more than rounding, so that every processor puts them on the same sides.
func NewCuts(values []float32) Cuts {
	const rounding = 1e-5
	values = slices.DeleteFunc(values, func(value float32) bool { return math.IsNaN(float64(value)) })
	sortValues(values)
	gaps := make([]int, 0, len(values)) // the places of values that are well above the one before
	for at := fewestBeyond; at <= len(values)-fewestBeyond; at++ {
		if float64(values[at]-values[at-1]) > rounding*max(0.1, math.Abs(float64(values[at]))) {
			gaps = append(gaps, at)
		}
	}
	if len(gaps) >= mostBins {
		all := gaps
		gaps = nil
		for bin := 1; bin < mostBins; bin++ {
			next, _ := slices.BinarySearch(all, bin*len(values)/mostBins)
			gaps = append(gaps, all[min(next, len(all)-1)])
		}
	}
	cuts := Cuts{}
	for _, at := range slices.Compact(gaps) {
		cuts = append(cuts, between(values[at-1], values[at]))
	}
	return cuts
}

// between returns the midpoint, rounded to the fewest digits that keep it in the middle half
// of the gap. The exact midpoint and one of the values would give the other away.
func between(low, high float32) float32 {
	const exact = 9 // digits of a float32
	middle, quarter := (float64(low)+float64(high))/2, (float64(high)-float64(low))/4
	for digits := 1; digits < exact; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'e', digits-1, 64), 64)
		if math.Abs(rounded-middle) < quarter {
			return float32(rounded)
		}
	}
	return float32(middle)
}

// Bin returns the bin of a value.
func (c Cuts) Bin(value float32) uint8 { return uint8(treekernel.BinOf(value, c)) }

// Binner is [Cuts.Bin] for many values at a time. It is not for concurrent use.
type Binner struct {
	kernels *treekernel.Kernels
	values  [tileRows]float32
	bins    [tileRows]int32
}

// NewBinner returns a Binner.
func NewBinner() *Binner { return &Binner{kernels: treekernel.Choose()} }

// SetColumn sets a column of a table to the bins of some values, from one row to below another.
func (b *Binner) SetColumn(table Table, column int, cuts Cuts, from, to int, value func(row int) float32) {
	for first := from; first < to; first += tileRows {
		count := min(tileRows, to-first)
		for at := range b.values[:count] {
			b.values[at] = value(first + at)
		}
		b.kernels.Bin(b.bins[:], b.values[:], cuts)
		dst := table.Bins[first*table.Columns+column:]
		for at, bin := range b.bins[:count] {
			dst[at*table.Columns] = uint8(bin)
		}
	}
}

// Table holds bins by row, and then by column.
type Table struct {
	Columns int
	Bins    []uint8
}

// Row returns the bins of a row.
func (t Table) Row(row int) []uint8 { return t.Bins[row*t.Columns:][:t.Columns] }
