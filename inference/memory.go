package inference

import (
	"runtime"
	"unsafe"
)

// allocate returns zeroed floats that start on a cache line.
func allocate(floats int) []float32 {
	const line = 16
	values := make([]float32, floats+line)
	skip := int(-uintptr(unsafe.Pointer(&values[0])) / 4 % line)
	values = values[skip:][:floats:floats]
	preferHugePages(values)
	return values
}

// prefetch reads scattered rows to bring them into the cache. The processor overlaps
// this short loop's cache misses, which it cannot do in the loop that uses the rows.
func prefetch[T float32 | float64](values []T, rows []int32, width int) {
	var total T
	for _, row := range rows {
		if row != unused {
			total += values[int(row)*width] + values[int(row)*width+width-1]
		}
	}
	runtime.KeepAlive(total)
}
