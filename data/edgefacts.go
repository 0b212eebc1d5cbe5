package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The bounds on the aggregates of edges, where Reading.Derived does not name them.
const (
	countedTypes     = 16 // the commonest types, which get a count of their own
	summariesByTypes = 8  // of a column, for one type and direction; each is four aggregates
)

// AggregateEdges adds to Aggregates what each node's edges say: their number,
// their repeats, and the sum, mean, least and greatest of their weights and of
// the columns, which have a value for each edge. It does so by direction and
// type, and adds nothing for a simple graph of one undirected, unweighted type.
// With Times, a node does not see its edges to later nodes.
//
// Call it before [Graph.Link] and [Graph.Canonicalise], which merges the repeats.
func (g *Graph) AggregateEdges(columns ...NumberColumn) error {
	if len(g.EdgeTypes) == 0 {
		g.EdgeTypes = []EdgeType{{}}
	}
	for _, column := range columns {
		if err := checkLength("edge column "+column.Name, len(column.Values), g.Edges.Len()); err != nil {
			return err
		}
	}
	if err := g.checkShapes(); err != nil {
		return err
	}
	g.aggregateEdges(columns)
	return nil
}

// direction is how an edge meets a node, as it starts the name of an aggregate.
type direction string

const (
	undirected direction = ""
	outgoing   direction = "outgoing "
	incoming   direction = "incoming "
)

// edgeColumn is a number that each edge has; NaN is missing.
type edgeColumn struct {
	name string
	at   func(edge int32) float64
}

// edgeFacts makes the aggregates of the edges as they were listed.
type edgeFacts struct {
	aggregator
	columns []edgeColumn
	kinds   []listing // for each edge
}

func (g *Graph) aggregateEdges(columns []NumberColumn) {
	f := edgeFacts{aggregator: newAggregator(g)}
	if f.wanted != nil && len(f.wanted) == 0 {
		return
	}
	if f.wanted != nil || slices.ContainsFunc(g.Edges.Weight, func(w float32) bool { return w != 1 }) {
		weight := func(edge int32) float64 { return float64(g.Edges.weightOf(int(edge))) }
		f.columns = append(f.columns, edgeColumn{cmp.Or(g.Reading.EdgeWeight, "weight"), weight})
	}
	for _, column := range columns {
		f.columns = append(f.columns, edgeColumn{column.Name, func(edge int32) float64 { return column.Values[edge] }})
	}
	f.kinds = g.listings(f.columns)
	hasRepeats := slices.Contains(f.kinds, repeated)
	isPlain := len(f.columns) == 0 && !hasRepeats && len(g.EdgeTypes) == 1 && !g.EdgeTypes[0].Directed
	if f.wanted == nil && (isPlain || g.Edges.Len() == 0) {
		return
	}
	for _, way := range []direction{undirected, outgoing, incoming} {
		f.addDirection(way, hasRepeats)
	}
}

// addDirection adds the aggregates of all the edges of a direction, and then of each type's.
func (f edgeFacts) addDirection(way direction, hasRepeats bool) {
	isFixed := f.wanted != nil
	fits := func(kind EdgeType) bool { return kind.Directed == (way != undirected) }
	if !isFixed && !slices.ContainsFunc(f.EdgeTypes, fits) {
		return
	}
	edges := f.byNode(way)
	f.summarise(string(way)+"edges", edges, func(int32) bool { return true }, isFixed || hasRepeats, f.columns)

	detailed := summariesByTypes / max(1, len(f.columns))
	if way != undirected {
		detailed /= 2
	}
	for rank, name := range f.typeNames(way, fits) {
		kind := int32(slices.IndexFunc(f.EdgeTypes, func(t EdgeType) bool { return t.Name == name }))
		ofType := func(edge int32) bool { return f.Edges.typeOf(int(edge)) == kind }
		subject := fmt.Sprintf("%s%q edges", way, name)
		if isFixed || rank < detailed {
			f.summarise(subject, edges, ofType, isFixed || hasRepeats, f.columns)
		} else {
			f.summarise(subject, edges, ofType, false, nil)
		}
	}
}

// typeNames returns the types that get aggregates of their own: those that
// Reading.Derived names, even if this graph has none of them, or else the commonest.
func (f edgeFacts) typeNames(way direction, fits func(EdgeType) bool) (names []string) {
	for _, derived := range f.Reading.Derived {
		rest, _ := strings.CutPrefix(derived, string(way))
		quoted, _ := strconv.QuotedPrefix(rest)
		name, err := strconv.Unquote(quoted)
		if err == nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if f.wanted != nil || len(f.EdgeTypes) == 1 {
		return names
	}
	sizes := map[string]int{}
	counts := make([]int, len(f.EdgeTypes))
	for edge, kind := range f.kinds {
		if kind != dropped {
			counts[f.Edges.typeOf(edge)]++
		}
	}
	for i, kind := range f.EdgeTypes {
		if fits(kind) {
			names = append(names, kind.Name)
			sizes[kind.Name] = counts[i]
		}
	}
	return largest(names, countedTypes, func(name string) (string, int) { return name, sizes[name] })
}

// byNode lists for each node the edges of a direction that it may see.
func (f edgeFacts) byNode(way direction) buckets {
	sees := func(node, other int32) bool { return f.Times == nil || f.Times[other] <= f.Times[node] }
	return newBuckets(f.Nodes(), func(put func(node, edge int32)) {
		for edge, source := range f.Edges.Source {
			if f.kinds[edge] == dropped || f.EdgeTypes[f.Edges.typeOf(edge)].Directed == (way == undirected) {
				continue
			}
			target := f.Edges.Target[edge]
			if way != incoming && sees(source, target) {
				put(source, int32(edge))
			}
			if way != outgoing && sees(target, source) {
				put(target, int32(edge))
			}
		}
	})
}

// summarise adds the aggregates of the chosen edges.
func (f edgeFacts) summarise(subject string, edges buckets, chosen func(edge int32) bool, withRepeats bool, columns []edgeColumn) {
	tally := func(fact string, kind listing) {
		counts := f.column(subject, fact, 0)
		for node := range counts {
			for _, edge := range edges.at(node) {
				if chosen(edge) && f.kinds[edge] == kind {
					counts[node]++
				}
			}
		}
	}
	tally("count", distinct)
	if withRepeats {
		tally("repeats", repeated)
	}
	for _, column := range columns {
		f.summariseColumn(subject, edges, chosen, column)
	}
}

func (f edgeFacts) summariseColumn(subject string, edges buckets, chosen func(edge int32) bool, column edgeColumn) {
	sum, mean := f.column(subject, "total "+column.name, 0), f.column(subject, "mean "+column.name, math.NaN())
	least, greatest := f.column(subject, "least "+column.name, math.NaN()), f.column(subject, "greatest "+column.name, math.NaN())
	if !anyWanted(sum, mean, least, greatest) {
		return
	}
	var values []float64
	for node := range int32(edges.len()) {
		values = values[:0]
		for _, edge := range edges.at(int(node)) {
			if chosen(edge) && !math.IsNaN(column.at(edge)) {
				values = append(values, column.at(edge))
			}
		}
		if len(values) == 0 {
			continue
		}
		slices.Sort(values) // which fixes the order of the sum
		total := 0.0
		for _, value := range values {
			total += value
		}
		sum.set(node, total)
		mean.set(node, total/float64(len(values)))
		least.set(node, values[0])
		greatest.set(node, values[len(values)-1])
	}
}
