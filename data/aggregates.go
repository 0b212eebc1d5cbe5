package data

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/aggregate"
)

// AggregateEdges adds to Aggregates what each node's edges say: their number,
// their repeats, and the sum, mean, least and greatest of their weights and of
// the columns, which have a value for each edge. It does so by direction and
// type, and adds nothing for a simple graph of one undirected, unweighted type.
// With Times, a node does not see its edges to later nodes.
//
// Call it before [Graph.Link] and [Graph.Canonicalise], which merges the repeats.
func (g *Graph) AggregateEdges(columns ...NumberColumn) error {
	var numbers []aggregate.Column
	for _, column := range columns {
		if err := checkLength("edge column "+column.Name, len(column.Values), g.Edges.Len()); err != nil {
			return err
		}
		numbers = append(numbers, aggregate.NumberOf(aggregate.Numbers(column)))
	}
	return g.AggregateEdgeColumns(numbers)
}

// AggregateEdgeColumns is [Graph.AggregateEdges] for columns of any kind. Each must have a row for every edge.
func (g *Graph) AggregateEdgeColumns(columns []aggregate.Column) error {
	if len(g.EdgeTypes) == 0 {
		g.EdgeTypes = []EdgeType{{}}
	}
	if err := g.checkShapes(); err != nil {
		return err
	}
	g.aggregateEdges(columns)
	return nil
}

func (g *Graph) aggregateEdges(columns []aggregate.Column) {
	edges := aggregate.Edges{
		Source: g.Edges.Source, Target: g.Edges.Target, Type: g.Edges.Type, Weight: g.Edges.Weight,
		WeightHeading: cmp.Or(g.Reading.EdgeWeight, "weight"), FewestOfType: FewestRows, Columns: columns,
	}
	for _, kind := range g.EdgeTypes {
		edges.Types = append(edges.Types, aggregate.EdgeType(kind))
	}
	maker := g.newMaker()
	maker.AddEdges(edges)
	g.addAggregates(maker)
}

func (g *Graph) newMaker() *aggregate.Maker {
	return &aggregate.Maker{Plan: &g.Reading.Derived, Nodes: g.Nodes(), Times: g.Times}
}

func (g *Graph) addAggregates(maker *aggregate.Maker) {
	for _, column := range maker.Made {
		g.Aggregates = append(g.Aggregates, NumberColumn(column))
	}
}

// ExtraAggregates returns the aggregates that say more than the edges do: all
// but those that [Graph.AggregateEdges] would make again from the merged edges.
func (g *Graph) ExtraAggregates() []NumberColumn {
	if len(g.Aggregates) == 0 {
		return nil
	}
	again := *g
	again.Aggregates = nil
	again.Reading.Derived.Fixed = true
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
