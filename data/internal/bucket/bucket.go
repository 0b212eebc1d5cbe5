// Package bucket groups numbers by their keys.
package bucket

import "iter"

// Buckets is a counting sort of numbers by their keys. A bucket keeps the order
// in which its numbers were given.
type Buckets struct {
	start []int
	items []int32
}

// Sort calls each twice, to list the same items under keys below n.
func Sort(n int, each func(put func(key, item int32))) Buckets {
	start := make([]int, n+2)
	each(func(key, _ int32) { start[key+2]++ })
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	items := make([]int32, start[n+1])
	each(func(key, item int32) {
		items[start[key+1]] = item
		start[key+1]++
	})
	return Buckets{start[:n+1], items}
}

// Len returns the number of keys.
func (b Buckets) Len() int { return len(b.start) - 1 }

// At returns the items of a key.
func (b Buckets) At(key int) []int32 { return b.items[b.start[key]:b.start[key+1]] }

// Runs yields the stretches of items that belong with their first.
func Runs(items []int32, together func(a, b int32) bool) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			for end < len(items) && together(items[start], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
		}
	}
}
