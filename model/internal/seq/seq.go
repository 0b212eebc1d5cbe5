// Package seq has the operations on slices that the packages under model share.
package seq

import (
	"math"
	"slices"
)

// Map converts every element of a slice; nil stays nil.
func Map[From, To any](values []From, convert func(From) To) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for at, value := range values {
		converted[at] = convert(value)
	}
	return converted
}

// Thin returns at most so many of the values, evenly spaced.
func Thin[T any](values []T, most int) []T {
	kept := make([]T, min(most, len(values)))
	for at := range kept {
		kept[at] = values[at*len(values)/len(kept)]
	}
	return kept
}

// Finite reports whether no value is infinite or NaN.
func Finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return math.IsNaN(value - value) })
}

// Positions returns the place of each name among the known ones, or -1.
func Positions(names, known []string) []int32 {
	place := make(map[string]int32, len(known))
	for at, name := range known {
		place[name] = int32(at) + 1
	}
	found := make([]int32, len(names))
	for at, name := range names {
		found[at] = place[name] - 1
	}
	return found
}

// Frequencies counts each of so many codes. A negative one is a blank.
func Frequencies(codes []int32, names int) []int {
	counts := make([]int, names)
	for _, code := range codes {
		if code >= 0 {
			counts[code]++
		}
	}
	return counts
}
