package data

import (
	"cmp"
	"math"
	"slices"
)

// aggregator adds aggregates to a graph: those that Reading.Derived names or,
// if that is nil, all that it is offered.
type aggregator struct {
	*Graph
	wanted map[string]bool // nil if the choice is open
}

func newAggregator(g *Graph) aggregator {
	a := aggregator{Graph: g}
	if g.Reading.Derived != nil {
		a.wanted = map[string]bool{}
	}
	for _, name := range g.Reading.Derived {
		a.wanted[name] = true
	}
	return a
}

// column adds an aggregate with one value for every node, and returns it to be
// filled in. It is nil if the aggregate is not wanted.
func (a aggregator) column(subject, fact string, initial float64) aggregate {
	name := PartOf(subject, fact)
	if a.wanted != nil && !a.wanted[name] {
		return nil
	}
	values := slices.Repeat([]float64{initial}, a.Nodes())
	a.Aggregates = append(a.Aggregates, NumberColumn{name, values})
	return values
}

// aggregate holds a value for each node, or is nil and discards them.
type aggregate []float64

func (values aggregate) set(node int32, value float64) {
	const limit = 1e100 // as for a number in a table, so that sums of squares stay finite
	if values != nil {
		values[node] = max(-limit, min(value, limit))
	}
}

func anyWanted(columns ...aggregate) bool {
	return slices.ContainsFunc(columns, func(values aggregate) bool { return values != nil })
}

// ExtraAggregates returns the aggregates that say more than the edges do: all
// but those that [Graph.AggregateEdges] would make again from the merged edges.
func (g *Graph) ExtraAggregates() []NumberColumn {
	if len(g.Aggregates) == 0 {
		return nil
	}
	again := *g
	again.Aggregates, again.Reading.Derived = nil, namesOf(g.Aggregates)
	again.aggregateEdges(nil)
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	return slices.DeleteFunc(slices.Clone(g.Aggregates), func(own NumberColumn) bool {
		return slices.ContainsFunc(again.Aggregates, func(made NumberColumn) bool {
			return made.Name == own.Name && slices.EqualFunc(made.Values, own.Values, same)
		})
	})
}

func namesOf(columns []NumberColumn) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// largest returns the n items of the greatest size; among equals, by name.
func largest[T any](items []T, n int, describe func(T) (name string, size int)) []T {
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
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.size-a.size, CompareNames(a.name, b.name)) })
	kept := make([]T, min(n, len(entries)))
	for i := range kept {
		kept[i] = entries[i].item
	}
	return kept
}

// buckets is a counting sort of numbers by their keys. A bucket keeps the order
// in which its numbers were given.
type buckets struct {
	start []int
	items []int32
}

// newBuckets calls each twice, to list the same items under keys below n.
func newBuckets(n int, each func(put func(key, item int32))) buckets {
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
	return buckets{start[:n+1], items}
}

func (b buckets) len() int { return len(b.start) - 1 }

func (b buckets) at(key int) []int32 { return b.items[b.start[key]:b.start[key+1]] }
