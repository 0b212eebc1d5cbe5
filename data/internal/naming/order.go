package naming

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Compare is the canonical order of names: by length, and then by bytes.
func Compare(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// Largest returns the n items of the greatest size; among equals, by name.
func Largest[T any](items []T, n int, describe func(T) (name string, size int)) []T {
	type entry struct {
		item T
		name string
		size int
	}
	entries := make([]entry, len(items))
	for i, item := range items {
		name, size := describe(item)
		entries[i] = entry{item, name, size}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.size-a.size, Compare(a.name, b.name)) })
	kept := make([]T, min(n, len(entries)))
	for i := range kept {
		kept[i] = entries[i].item
	}
	return kept
}

// Key reduces a column name to what tells it apart: "Node ID" and "node_id" are one.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
