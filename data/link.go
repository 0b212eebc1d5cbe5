package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

const (
	linkedRows = 3 // before each row of a group, to which it is joined

	// The bounds on the aggregates of a group, where Reading.Derived does not name them.
	groupNumbers    = 6
	groupCategories = 4
)

// Link relates the nodes that share a value in one of the columns, and in the same
// graph, by edges whose type is the column's name. It joins each node to the three latest
// of its group that are earlier, and to the three before it among those of its own time,
// in the order of [HashID]. It adds to Aggregates what the group's earlier nodes say of
// each or, without Times, what its other nodes say.
//
// The copies of an oversampled class are in no group, or its size would give the
// class away. They get the aggregates of the node that stands for them.
//
// Call it before [Graph.Canonicalise].
func (g *Graph) Link(columns ...CategoryColumn) error {
	if len(columns) == 0 {
		return nil
	}
	if len(g.EdgeTypes) == 0 {
		g.EdgeTypes = []EdgeType{{}}
	}
	if err := cmp.Or(g.checkShapes(), checkCategories(columns, g.Nodes())); err != nil {
		return err
	}
	if g.Edges.Len() == 0 {
		g.EdgeTypes, g.Edges = nil, Edges{}
	}
	for _, column := range columns {
		g.Links = append(g.Links, CategoryColumn{column.Name, column.Levels, slices.Clone(column.Codes)})
	}
	originals, _ := g.oversampled()
	order := slices.DeleteFunc(g.chronology(), func(node int32) bool { return originals != nil && originals[node] != node })
	earlier := len(g.Aggregates)
	a := newAggregator(g)
	numbers := a.numbersToSummarise(order)
	for i, column := range columns {
		if slices.ContainsFunc(g.EdgeTypes, func(kind EdgeType) bool { return kind.Name == column.Name }) {
			return fmt.Errorf("%q is both a type of edge and a column to link by; rename one", column.Name)
		}
		groups := grouping{a, column.Name, g.groupsOf(column, order)}
		groups.addEdges()
		groups.addSizes()
		for _, number := range numbers {
			groups.addNumber(number)
		}
		for _, category := range a.categoriesToCompare(slices.Concat(columns[:i], columns[i+1:])) {
			groups.addCategory(category)
		}
	}
	for _, column := range g.Aggregates[earlier:] {
		for node, original := range originals {
			column.Values[node] = column.Values[original]
		}
	}
	return nil
}

// chronology returns the nodes by graph, then by time, then by the hash of the id.
func (g *Graph) chronology() []int32 {
	order, hashes := allNodes(g.Nodes()), make([]uint64, g.Nodes())
	for node, id := range g.IDs {
		hashes[node] = HashID(id)
	}
	slices.SortFunc(order, func(a, b int32) int {
		switch {
		case g.ExampleOf != nil && g.ExampleOf[a] != g.ExampleOf[b]:
			return CompareNames(g.Examples[g.ExampleOf[a]], g.Examples[g.ExampleOf[b]])
		case g.Times != nil && g.Times[a] != g.Times[b]:
			return cmp.Compare(g.Times[a], g.Times[b])
		}
		return cmp.Compare(hashes[a], hashes[b])
	})
	return order
}

// groupsOf returns the nodes of each value and graph, in the given order.
func (g *Graph) groupsOf(column CategoryColumn, order []int32) (groups [][]int32) {
	byValue := newBuckets(len(column.Levels), func(put func(level, node int32)) {
		for _, node := range order {
			if level := column.Codes[node]; level >= 0 {
				put(level, node)
			}
		}
	})
	for level := range byValue.len() {
		groups = slices.AppendSeq(groups, runs(byValue.at(level), func(a, b int32) bool {
			return g.ExampleOf == nil || g.ExampleOf[a] == g.ExampleOf[b]
		}))
	}
	return groups
}

func (s grouping) addEdges() {
	edges := &s.Edges
	edges.Type = naming.Pad(edges.Type, edges.Len(), 0)
	join := func(node int32, before []int32) {
		for _, other := range before[max(0, len(before)-linkedRows):] {
			edges.Source, edges.Target = append(edges.Source, other), append(edges.Target, node)
		}
	}
	for _, group := range s.groups {
		passed := 0
		for moment := range s.moments(group) {
			for i, node := range moment {
				join(node, group[:passed])
				join(node, moment[:i])
			}
			passed += len(moment)
		}
	}
	edges.Type = naming.Pad(edges.Type, edges.Len(), int32(len(s.EdgeTypes)))
	if edges.Weight != nil {
		edges.Weight = naming.Pad(edges.Weight, edges.Len(), 1)
	}
	s.EdgeTypes = append(s.EdgeTypes, EdgeType{s.name, s.Reading.Directed})
}

// numbersToSummarise leaves out the parts of dates. Of a wide table it keeps the
// columns with the most distinct values, as amounts have and flags have not.
func (a aggregator) numbersToSummarise(order []int32) []NumberColumn {
	numbers := slices.DeleteFunc(slices.Clone(a.Numbers), func(column NumberColumn) bool { return a.Reading.DateOf(column.Name) != "" })
	if a.wanted != nil || len(numbers) <= groupNumbers {
		return numbers
	}
	const sample = 10_000
	return largest(numbers, groupNumbers, func(column NumberColumn) (string, int) {
		seen := map[float64]bool{}
		for i := 0; i < len(order); i += 1 + len(order)/sample {
			if value := column.Values[order[i]]; !math.IsNaN(value) {
				seen[value] = true
			}
		}
		return column.Name, len(seen)
	})
}

// categoriesToCompare returns the other links and the categories; of many, those
// with the most levels.
func (a aggregator) categoriesToCompare(links []CategoryColumn) []CategoryColumn {
	columns := slices.Concat(links, a.Categories)
	if a.wanted != nil {
		return columns
	}
	return largest(columns, groupCategories, func(column CategoryColumn) (string, int) { return column.Name, len(column.Levels) })
}
