package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/internal/bucket"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const (
	linkedRows = 3 // before each row of a group, to which it is joined

	// The bounds on the aggregates of a group, while Reading.Derived is open.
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
	maker := g.newMaker()
	numbers := g.numbersToSummarise(order)
	for i, column := range columns {
		if slices.ContainsFunc(g.EdgeTypes, func(kind EdgeType) bool { return kind.Name == column.Name }) {
			return fmt.Errorf("%q is both a type of edge and a column to link by; rename one", column.Name)
		}
		groups := g.groupsOf(column, order)
		g.joinGroups(column.Name, groups)
		maker.AddGroups(column.Name, groups, numbers, g.categoriesToCompare(slices.Concat(columns[:i], columns[i+1:])))
	}
	for _, column := range maker.Made {
		for node, original := range originals {
			column.Values[node] = column.Values[original]
		}
	}
	g.addAggregates(maker)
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
	byValue := bucket.Sort(len(column.Levels), func(put func(level, node int32)) {
		for _, node := range order {
			if level := column.Codes[node]; level >= 0 {
				put(level, node)
			}
		}
	})
	for level := range byValue.Len() {
		groups = slices.AppendSeq(groups, bucket.Runs(byValue.At(level), func(a, b int32) bool {
			return g.ExampleOf == nil || g.ExampleOf[a] == g.ExampleOf[b]
		}))
	}
	return groups
}

// joinGroups adds the edges of a link.
func (g *Graph) joinGroups(link string, groups [][]int32) {
	edges := &g.Edges
	edges.Type = naming.Pad(edges.Type, edges.Len(), 0)
	join := func(node int32, before []int32) {
		for _, other := range before[max(0, len(before)-linkedRows):] {
			edges.Source, edges.Target = append(edges.Source, other), append(edges.Target, node)
		}
	}
	for _, group := range groups {
		passed := 0
		for slice := range aggregate.TimeSlices(group, g.Times) {
			for i, node := range slice {
				join(node, group[:passed])
				join(node, slice[:i])
			}
			passed += len(slice)
		}
	}
	edges.Type = naming.Pad(edges.Type, edges.Len(), int32(len(g.EdgeTypes)))
	if edges.Weight != nil {
		edges.Weight = naming.Pad(edges.Weight, edges.Len(), 1)
	}
	g.EdgeTypes = append(g.EdgeTypes, EdgeType{link, g.Reading.Directed})
}

// numbersToSummarise leaves out the parts of dates. Of a wide table it keeps the
// columns with the most distinct values, as amounts have and flags have not.
func (g *Graph) numbersToSummarise(order []int32) (numbers []aggregate.Numbers) {
	for _, column := range g.Numbers {
		if g.Reading.DateOf(column.Name) == "" {
			numbers = append(numbers, aggregate.Numbers(column))
		}
	}
	if g.Reading.Derived.Fixed || len(numbers) <= groupNumbers {
		return numbers
	}
	const sample = 10_000
	return naming.Largest(numbers, groupNumbers, func(column aggregate.Numbers) (string, int) {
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
func (g *Graph) categoriesToCompare(links []CategoryColumn) (columns []aggregate.Category) {
	for _, column := range slices.Concat(links, g.Categories) {
		columns = append(columns, aggregate.Category{Name: column.Name, Levels: len(column.Levels), Codes: column.Codes})
	}
	if g.Reading.Derived.Fixed {
		return columns
	}
	return naming.Largest(columns, groupCategories, func(column aggregate.Category) (string, int) { return column.Name, column.Levels })
}
