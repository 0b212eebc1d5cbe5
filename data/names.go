package data

import (
	"cmp"
	"slices"
	"strings"
)

// CompareNames is the canonical order of ids, classes and columns: by length,
// then by bytes, which puts whole numbers in their natural order.
func CompareNames(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// Find returns the node with the given id.
func (g *Graph) Find(id string) (node int, ok bool) {
	return slices.BinarySearchFunc(g.IDs, id, CompareNames)
}

// sortNames returns the names in canonical order, and the place that each took.
func sortNames(names []string) (sorted []string, place []int32) {
	type entry struct {
		name string
		from int32
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i] = entry{name, int32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int { return CompareNames(a.name, b.name) })
	sorted, place = make([]string, len(names)), make([]int32, len(names))
	for i, e := range entries {
		sorted[i], place[e.from] = e.name, int32(i)
	}
	return sorted, place
}

// sortLevels returns in canonical order the distinct names that the codes use,
// and renumbers the codes to match. Negative codes are left alone.
func sortLevels(names []string, codes []int32) []string {
	used := make([]bool, len(names))
	for _, code := range codes {
		if code >= 0 {
			used[code] = true
		}
	}
	var kept []string
	for i, name := range names {
		if used[i] {
			kept = append(kept, name)
		}
	}
	slices.SortFunc(kept, CompareNames)
	kept = slices.Compact(kept)
	place := make([]int32, len(names))
	for i, name := range names {
		at, _ := slices.BinarySearchFunc(kept, name, CompareNames)
		place[i] = int32(at)
	}
	renumber(codes, place)
	return kept
}

func renumber(codes, place []int32) {
	for i, code := range codes {
		if code >= 0 {
			codes[i] = place[code]
		}
	}
}
