package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Node describes a node to a [Builder]. Only ID is required.
type Node struct {
	ID      string
	Label   string // empty if the class is unknown
	Split   Split
	Example string // the name of its graph, if there are many

	Numbers    map[string]float64 // dense features; an absent one or NaN is missing
	Categories map[string]string  // text features; an absent or empty one is missing
	Counts     map[string]float64 // sparse features, such as word counts; an absent one is 0
}

// Edge describes an edge to a [Builder], by the ids of its ends.
type Edge struct {
	Source, Target string
	Type           string  // each type gets its own table of weights in a model
	Directed       bool    // the same for all edges of a type
	Weight         float64 // positive; 0 stands for 1
}

// Builder collects nodes and edges, in any order, and makes a [Graph] of them.
// Its zero value is ready to use. Mistakes are reported by Build.
type Builder struct {
	// Reading may be a model's, so that the graph gets the aggregates that the model uses.
	Reading Reading

	graph Graph // in input order; the edges' ends index ids until Build

	ids   naming.Index // every id that a node or an edge has named
	nodes []int32      // for each node added, its code in ids

	classes, examples, types    naming.Index
	numbers, categories, counts naming.Index
	levels                      []naming.Index // for each category column

	err error
}

// AddNode adds a node. It keeps none of the maps, so they can be reused.
func (b *Builder) AddNode(node Node) {
	if node.ID == "" && b.err == nil {
		b.err = fmt.Errorf("node number %d has no id", len(b.nodes)+1)
	}
	g := &b.graph
	label := int32(Unlabelled)
	if node.Label != "" {
		label = b.classes.Code([]byte(node.Label))
	}
	g.Labels = append(g.Labels, label)
	g.Splits = append(g.Splits, node.Split)
	g.ExampleOf = append(g.ExampleOf, b.examples.Code([]byte(node.Example)))
	row := len(b.nodes)
	b.nodes = append(b.nodes, b.ids.Code([]byte(node.ID)))

	for name, value := range node.Numbers {
		at := int(b.numbers.Code([]byte(name)))
		if at == len(g.Numbers) {
			g.Numbers = append(g.Numbers, NumberColumn{Name: name})
		}
		g.Numbers[at].Values = append(naming.Pad(g.Numbers[at].Values, row, math.NaN()), value)
	}
	for name, level := range node.Categories {
		at := int(b.categories.Code([]byte(name)))
		if at == len(g.Categories) {
			g.Categories = append(g.Categories, CategoryColumn{Name: name})
			b.levels = append(b.levels, naming.Index{})
		}
		if level != "" {
			g.Categories[at].Codes = append(naming.Pad(g.Categories[at].Codes, row, -1), b.levels[at].Code([]byte(level)))
		}
	}
	g.Counts.Start = append(g.Counts.Start, len(g.Counts.Column))
	for name, value := range node.Counts {
		g.Counts.Column = append(g.Counts.Column, b.counts.Code([]byte(name)))
		g.Counts.Value = append(g.Counts.Value, float32(value))
	}
}

// AddEdge adds an edge. Its ends may be added before or after it.
func (b *Builder) AddEdge(edge Edge) {
	g := &b.graph
	kind := b.types.Code([]byte(edge.Type))
	if int(kind) == len(g.EdgeTypes) {
		g.EdgeTypes = append(g.EdgeTypes, EdgeType{edge.Type, edge.Directed})
	}
	if g.EdgeTypes[kind].Directed != edge.Directed && b.err == nil {
		b.err = fmt.Errorf("edges of type %q are both directed and undirected; give the two kinds different types", edge.Type)
	}
	g.Edges.Source = append(g.Edges.Source, b.ids.Code([]byte(edge.Source)))
	g.Edges.Target = append(g.Edges.Target, b.ids.Code([]byte(edge.Target)))
	g.Edges.Type = append(g.Edges.Type, kind)
	g.Edges.Weight = append(g.Edges.Weight, float32(cmp.Or(edge.Weight, 1)))
	if edge.Weight != 0 {
		g.Headings.EdgeWeight = "weight"
	}
}

// Build returns the graph, merged and ordered as by [Graph.Canonicalise] and
// with the aggregates of [Graph.AggregateEdges], and empties the Builder. A repeated
// id, an edge to a node that was never added and an infinite feature are errors.
func (b *Builder) Build() (*Graph, error) {
	defer func() { *b = Builder{} }()
	if b.err != nil {
		return nil, b.err
	}
	if len(b.nodes) == 0 {
		return nil, errors.New("the graph has no nodes; call AddNode before Build")
	}
	g := b.graph
	g.Reading = b.Reading
	if !g.Reading.Derived.Fixed {
		g.Reading.Derived.Specs = nil
	}

	// List the ids in input order, and point the edges at them.
	rowOf := slices.Repeat([]int32{-1}, len(b.ids.Names))
	g.IDs = make([]string, len(b.nodes))
	for row, code := range b.nodes {
		if rowOf[code] >= 0 {
			return nil, fmt.Errorf("node id %q is repeated", b.ids.Names[code])
		}
		rowOf[code] = int32(row)
		g.IDs[row] = b.ids.Names[code]
	}
	if code := slices.Index(rowOf, -1); code >= 0 {
		return nil, fmt.Errorf("an edge names the node %q, which was never added", b.ids.Names[code])
	}
	naming.Renumber(g.Edges.Source, rowOf)
	naming.Renumber(g.Edges.Target, rowOf)

	g.Classes, g.Examples = b.classes.Names, b.examples.Names
	if slices.Max(g.Splits) == NoSplit {
		g.Splits = nil
	}
	for i, column := range g.Numbers {
		g.Numbers[i].Values = naming.Pad(column.Values, g.Nodes(), math.NaN())
	}
	for i, column := range g.Categories {
		g.Categories[i].Levels = b.levels[i].Names
		g.Categories[i].Codes = naming.Pad(column.Codes, g.Nodes(), -1)
	}
	g.Counts.Names = b.counts.Names
	g.Counts.Start = append(g.Counts.Start, len(g.Counts.Column))
	if err := g.AggregateEdges(); err != nil {
		return nil, err
	}
	if _, err := g.Canonicalise(); err != nil {
		return nil, err
	}
	return &g, nil
}
