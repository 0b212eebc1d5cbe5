package shard

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// Tables are the rows of a shard: its nodes, and every edge that meets one of them.
type Tables struct {
	Shard, Shards int
	Nodes, Edges  string // paths; Edges is empty if there are none
}

// Part is a shard as it was read.
type Part struct {
	Graph    *data.Graph // its nodes with their aggregates, and no edges
	Arcs     *Arcs
	Far      []string // by arc: the id at the other end
	Warnings []string
}

// Read reads the two tables apart, so that other shards' nodes take no room for features.
// If predicting is false it also settles the graph's Reading, as for training.
func (t Tables) Read(ctx context.Context, reading data.Reading, predicting bool) (*Part, error) {
	isOfEdges := func(name string) bool { return strings.Contains(name, data.PartOf("edges", "")) }
	ofNodes := reading
	ofNodes.Source, ofNodes.Target, ofNodes.EdgeType, ofNodes.EdgeWeight, ofNodes.Directed = "", "", "", "", false
	ofNodes.Derived = slices.DeleteFunc(slices.Clone(reading.Derived), isOfEdges)
	edges, warnings, err := t.readEdges(ctx, data.Reading{
		Directed: reading.Directed, Source: reading.Source, Target: reading.Target, EdgeType: reading.EdgeType, EdgeWeight: reading.EdgeWeight,
		Ignore: reading.Ignore, Decimal: reading.Decimal, Label: reading.Label, Split: reading.Split, AddMissingNodes: true,
		Derived: slices.DeleteFunc(slices.Clone(reading.Derived), func(name string) bool { return !isOfEdges(name) }),
	})
	if err != nil {
		return nil, err
	}
	if !predicting { // an ignored column may be the edges'
		_, report, err := format.Read(ctx, "", format.Options{Reading: ofNodes, Nodes: t.Nodes, Predicting: true})
		if err != nil {
			return nil, err
		}
		ofNodes.Ignore = slices.DeleteFunc(slices.Clone(reading.Ignore), func(name string) bool { return !mayHave(report.Files[0], name) })
	}
	g, report, err := format.Read(ctx, "", format.Options{Reading: ofNodes, Nodes: t.Nodes, Predicting: predicting})
	if err != nil {
		return nil, err
	}
	for _, id := range g.IDs {
		if Of(id, t.Shards) != t.Shard {
			return nil, fmt.Errorf("the node %q is in shard %d, but its id belongs to shard %d; write the ids as whole numbers or as plain text", id, t.Shard, Of(id, t.Shards))
		}
	}
	p := &Part{Graph: g, Warnings: slices.DeleteFunc(report.Warnings, func(warning string) bool { return strings.Contains(warning, "edge") })}
	p.Warnings = append(p.Warnings, warnings...)
	p.Arcs, p.Far, err = newArcs(g, edges, t.Shard, t.Shards)
	if err != nil {
		return nil, err
	}
	g.Aggregates = ownAggregates(g, edges)
	found := g.Reading
	g.Reading = reading
	g.Reading.Counts, g.Reading.Text, g.Reading.Dates, g.Reading.DateOrder = found.Counts, found.Text, found.Dates, found.DateOrder
	g.Reading.Derived = slices.Concat(found.Derived, edges.Reading.Derived)
	return p, nil
}

// mayHave reports whether a table has a column, or too many alike to tell.
func mayHave(table format.File, name string) bool {
	return slices.ContainsFunc(table.Columns, func(c format.Column) bool { return strings.EqualFold(c.Name, name) || strings.Contains(c.Name, " ... ") })
}

func (t Tables) readEdges(ctx context.Context, reading data.Reading) (g *data.Graph, warnings []string, err error) {
	if t.Edges == "" {
		g = &data.Graph{EdgeTypes: []data.EdgeType{{Directed: reading.Directed}}, Reading: reading}
		for _, name := range reading.Derived {
			g.Aggregates = append(g.Aggregates, data.NumberColumn{Name: name})
		}
		return g, nil, nil
	}
	g, report, err := format.Read(ctx, "", format.Options{Reading: reading, Edges: t.Edges, Predicting: true})
	if err != nil {
		return nil, nil, err
	}
	return g, slices.DeleteFunc(report.Warnings, func(warning string) bool { return !strings.Contains(warning, "weight") && !strings.Contains(warning, "column") }), nil
}

// ownAggregates takes the aggregates of a shard's nodes from the graph of their edges.
// A node without edges has counts and totals of 0, and its other aggregates blank.
func ownAggregates(own, edges *data.Graph) (columns []data.NumberColumn) {
	if len(edges.Aggregates) == 0 {
		return nil
	}
	for _, column := range edges.Aggregates {
		_, fact, _ := strings.Cut(column.Name, data.PartOf("edges", ""))
		alone := math.NaN()
		if fact == "count" || fact == "repeats" || strings.HasPrefix(fact, "total ") {
			alone = 0
		}
		columns = append(columns, data.NumberColumn{Name: column.Name, Values: slices.Repeat([]float64{alone}, own.Nodes())})
	}
	for node, id := range own.IDs {
		place, found := edges.Find(id)
		for at := 0; found && at < len(columns); at++ {
			columns[at].Values[node] = edges.Aggregates[at].Values[place]
		}
	}
	return columns
}
