// Package data holds a graph to be labelled: its nodes, edges, features,
// labels and splits, in flat arrays.
//
// Make a [Graph] with a [Builder], or read one with package format. Nodes,
// classes, columns and edges are kept in a canonical order (names by length,
// then by bytes), so no result depends on the order of the input.
package data

// Unlabelled stands in Graph.Labels for a node whose class is unknown.
const Unlabelled = -1

// Graph is one graph, or several that share no edge. Nodes are numbered from 0
// in the canonical order of their ids. Treat it as read-only.
type Graph struct {
	IDs        []string
	InputOrder []int32 // the node of each input row
	Numbered   bool    // the ids are only the places of the rows in a lone table

	Classes []string // every label in the data, whatever its split
	Labels  []int32  // for each node, an index into Classes or Unlabelled
	Splits  []Split  // for each node; nil if the data has no split

	Examples  []string // the names of the separate graphs; nil if there is one
	ExampleOf []int32  // for each node, an index into Examples; nil if there is one

	Edges     Edges
	EdgeTypes []EdgeType // at least one, even with no edges

	Numbers    []NumberColumn
	Categories []CategoryColumn
	Counts     Sparse

	Links []CategoryColumn // the columns that [Graph.Link] related the nodes by; they are no features
	Keys  []CategoryColumn // those that the nodes share with related tables, if they have no other role

	// Aggregates describe each node by other rows: those of its groups, of its edges and of
	// related tables. [Graph.Link], [Graph.AggregateEdges] and the readers make them, without labels.
	Aggregates []NumberColumn

	Times []float64 // when each node arose, a date in seconds since 1970; nil if that is not known

	Omitted *Omitted // nil unless this is a part of a graph that is held in shards

	Reading  Reading  // how the files were interpreted; that of the Builder, if built in memory
	Headings Headings // the columns that were used
	Units    Units
}

// Units say which numbers are lengths of time, as far as the files show it.
type Units struct {
	Time      float64  // the seconds in one unit of the nodes' times; 0 if that is not known
	Durations []string // the columns, of any table, whose numbers are seconds
}

// Edges lists distinct edges without self loops, sorted by source, target and
// type. An undirected edge appears once, with Source < Target.
type Edges struct {
	Source, Target []int32
	Type           []int32   // an index into Graph.EdgeTypes; nil if there is one type
	Weight         []float32 // positive; nil if every weight is 1
}

// EdgeType is a kind of edge. The only type of an untyped graph has no name.
type EdgeType struct {
	Name     string `json:"name"`
	Directed bool   `json:"directed"`
}

// NumberColumn is a dense feature with a value for each node; NaN is missing.
type NumberColumn struct {
	Name   string
	Values []float64
}

// CategoryColumn is a text feature.
type CategoryColumn struct {
	Name   string
	Levels []string
	Codes  []int32 // for each node, an index into Levels; -1 is missing
}

// Sparse holds sparse features, such as word counts, by rows: node i's nonzero
// entries are Start[i] to Start[i+1], with Column ascending. Its zero value
// has no features.
type Sparse struct {
	Names  []string
	Start  []int
	Column []int32 // an index into Names
	Value  []float32
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return len(g.IDs) }

// Len returns the number of edges.
func (e Edges) Len() int { return len(e.Source) }
