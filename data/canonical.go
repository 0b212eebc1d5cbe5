package data

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Merges counts what [Graph.Canonicalise] folded together or dropped.
type Merges struct {
	SelfLoops      int // edges from a node to itself, which are dropped
	RepeatedEdges  int // edges that repeat or, if undirected, reverse another
	UnequalWeights int // of those, the ones with a lower weight, which is lost
	RepeatedCounts int // sparse entries added to another of the same node and column
}

// Canonicalise puts a Graph that was filled in by hand into canonical form, in
// place. It is the way to make a large graph from arrays; for anything else a
// [Builder] is easier.
//
// Nodes, names and edges may be in any order. InputOrder is set from the order
// of IDs, and EdgeTypes may be nil for plain undirected edges. Self loops are
// dropped. A repeated edge is kept once with its greatest weight, so listing
// both directions does not double the coupling. Repeated sparse entries add up.
func (g *Graph) Canonicalise() (Merges, error) {
	if len(g.EdgeTypes) == 0 {
		g.EdgeTypes = []EdgeType{{}}
	}
	g.InputOrder = nil
	if g.Omitted != nil {
		return Merges{}, errors.New("set the graph's Omitted once it is in canonical form")
	}
	if err := g.checkShapes(); err != nil {
		return Merges{}, err
	}
	var merges Merges
	g.IDs, g.InputOrder = sortNames(g.IDs)
	g.sortNodeData()
	merges.RepeatedCounts = g.Counts.canonicalise(g.InputOrder)
	g.canonicaliseEdges(&merges)
	return merges, g.Validate()
}

// sortNodeData moves the labels, splits, times and dense features to g.InputOrder, and sorts their names.
func (g *Graph) sortNodeData() {
	if g.Labels == nil {
		g.Labels = slices.Repeat([]int32{Unlabelled}, g.Nodes())
	}
	scratch := make([]int32, g.Nodes())
	permute(g.Labels, g.InputOrder, scratch)
	permute(g.ExampleOf, g.InputOrder, scratch)
	permute(g.Splits, g.InputOrder, make([]Split, len(g.Splits)))
	g.Classes = sortLevels(g.Classes, g.Labels)
	g.Examples = sortLevels(g.Examples, g.ExampleOf)
	if len(g.Examples) < 2 {
		g.Examples, g.ExampleOf = nil, nil
	}
	values := make([]float64, g.Nodes())
	permute(g.Times, g.InputOrder, values)
	for _, column := range slices.Concat(g.Numbers, g.Aggregates) {
		permute(column.Values, g.InputOrder, values)
	}
	for i, column := range g.Categories {
		permute(column.Codes, g.InputOrder, scratch)
		g.Categories[i].Levels = sortLevels(column.Levels, column.Codes)
	}
	for _, column := range slices.Concat(g.Links, g.Keys) {
		permute(column.Codes, g.InputOrder, scratch)
	}
	slices.SortFunc(g.Numbers, func(a, b NumberColumn) int { return CompareNames(a.Name, b.Name) })
	slices.SortFunc(g.Aggregates, func(a, b NumberColumn) int { return CompareNames(a.Name, b.Name) })
	slices.SortFunc(g.Categories, func(a, b CategoryColumn) int { return CompareNames(a.Name, b.Name) })
}

// permute moves values[i] to values[place[i]].
func permute[T any](values []T, place []int32, scratch []T) {
	for i, value := range values {
		scratch[place[i]] = value
	}
	copy(values, scratch)
}

// canonicalise moves row i to nodePlace[i], sorts the columns, adds up repeated
// entries and drops zeros. It returns the number of repeats.
func (s *Sparse) canonicalise(nodePlace []int32) (repeats int) {
	if len(s.Names) == 0 {
		*s = Sparse{}
		return 0
	}
	type entry struct {
		column int32
		value  float32
	}
	names, columnPlace := sortNames(s.Names)
	rowOf := make([]int32, len(nodePlace))
	for row, node := range nodePlace {
		rowOf[node] = int32(row)
	}
	sorted := Sparse{names, make([]int, 1, len(rowOf)+1), make([]int32, 0, len(s.Column)), make([]float32, 0, len(s.Value))}
	var entries []entry
	for _, row := range rowOf {
		entries = entries[:0]
		for at := s.Start[row]; at < s.Start[row+1]; at++ {
			entries = append(entries, entry{columnPlace[s.Column[at]], s.Value[at]})
		}
		// Sorting by value too fixes the order of the sum.
		slices.SortFunc(entries, func(a, b entry) int {
			if a.column != b.column {
				return int(a.column - b.column)
			}
			return cmp.Compare(a.value, b.value)
		})
		for i, e := range entries {
			if i+1 < len(entries) && entries[i+1].column == e.column {
				entries[i+1].value += e.value
				repeats++
			} else if e.value != 0 {
				sorted.Column, sorted.Value = append(sorted.Column, e.column), append(sorted.Value, e.value)
			}
		}
		sorted.Start = append(sorted.Start, len(sorted.Column))
	}
	*s = sorted
	return repeats
}

// CompareNames is the canonical order of ids, classes and columns: by length,
// then by bytes, which puts whole numbers in their natural order.
func CompareNames(a, b string) int { return naming.Compare(a, b) }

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
	var kept []string
	for _, code := range codes {
		if code >= 0 && !used[code] {
			used[code] = true
			kept = append(kept, names[code])
		}
	}
	slices.SortFunc(kept, CompareNames)
	kept = slices.Compact(kept)
	place := make([]int32, len(names))
	for i, name := range names {
		at, _ := slices.BinarySearchFunc(kept, name, CompareNames)
		place[i] = int32(at)
	}
	naming.Renumber(codes, place)
	return kept
}
