package product

import (
	"math"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// RowsPerTask sizes the parallel loops over rows.
const RowsPerTask = 1024

// Narrow copies rows to single precision, dropping what would be subnormal.
func Narrow(dst Dense, rows []float64, team *parallel.Team) {
	const negligible = 1e-25
	team.Ranges(len(rows)/dst.Width, RowsPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			row := dst.Row(at)
			for class, value := range rows[at*len(row):][:len(row)] {
				if math.Abs(value) < negligible {
					value = 0
				}
				row[class] = float32(value)
			}
		}
	})
}

// Widen copies rows to double precision, adding the offset to each.
func Widen(dst []float64, rows Dense, offset []float64, team *parallel.Team) {
	team.Ranges(len(dst)/rows.Width, RowsPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			row, wide := rows.Row(at)[:len(offset)], dst[at*len(offset):][:len(offset)]
			for class, shift := range offset {
				wide[class] = float64(row[class]) + shift
			}
		}
	})
}

// AddScaled adds factor * values to dst. Values may be the longer.
func AddScaled(dst []float32, factor float32, values []float32) {
	for at := range dst {
		dst[at] += factor * values[at]
	}
}
