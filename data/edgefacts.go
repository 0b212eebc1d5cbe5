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
	countedTypes     = 8 // the commonest types, which get a count of their own
	summariesByTypes = 6 // of a column, for one type and direction; each is four aggregates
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
	isWanted := func(part string) bool {
		return slices.ContainsFunc(g.Reading.Derived, func(name string) bool { return strings.Contains(name, part) })
	}
	if f.wanted != nil && !isWanted(PartOf("edges", "")) {
		return
	}
	weight := edgeColumn{g.Reading.NameOfWeight(), func(edge int32) float64 { return float64(g.Edges.weightOf(int(edge))) }}
	if isWanted(weight.name) || slices.ContainsFunc(g.Edges.Weight, func(w float32) bool { return w != 1 }) {
		f.columns = append(f.columns, weight)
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
	before := len(f.Aggregates)
	summaries := []edgeSummary{f.newSummary(string(way)+"edges", allTypes, isFixed || hasRepeats, f.columns)}
	detailed := summariesByTypes / max(1, len(f.columns))
	if way != undirected {
		detailed /= 2
	}
	for rank, name := range f.typeNames(way, fits) {
		kind := int32(slices.IndexFunc(f.EdgeTypes, func(t EdgeType) bool { return t.Name == name }))
		subject := fmt.Sprintf("%s%q edges", way, name)
		if isFixed || rank < detailed {
			summaries = append(summaries, f.newSummary(subject, kind, isFixed || hasRepeats, f.columns))
		} else {
			summaries = append(summaries, f.newSummary(subject, kind, false, nil))
		}
	}
	if len(f.Aggregates) > before {
		f.fill(summaries, f.byNode(way))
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
		if fits(kind) && counts[i] >= FewestRows {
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

// allTypes stands for the type of a summary of every edge.
const allTypes = -2

// edgeSummary is the aggregates of the edges of one type and direction.
type edgeSummary struct {
	kind           int32 // an index into EdgeTypes, -1 for a type that the graph lacks, or allTypes
	count, repeats aggregate
	columns        []columnSummary
}

type columnSummary struct{ total, mean, least, greatest aggregate }

func (f edgeFacts) newSummary(subject string, kind int32, withRepeats bool, columns []edgeColumn) edgeSummary {
	s := edgeSummary{kind: kind, count: f.column(subject, "count", 0)}
	if withRepeats {
		s.repeats = f.column(subject, "repeats", 0)
	}
	for _, column := range columns {
		fact := func(name string, initial float64) aggregate { return f.column(subject, name+" "+column.name, initial) }
		s.columns = append(s.columns, columnSummary{fact("total", 0), fact("mean", math.NaN()), fact("least", math.NaN()), fact("greatest", math.NaN())})
	}
	return s
}

// seenEdge is one of a node's edges, with its value in the column at hand.
type seenEdge struct {
	value      float64
	edge, kind int32
	listing    listing
}

// fill computes the summaries. It fetches a node's edges once for all of them,
// as they lie scattered in memory.
func (f edgeFacts) fill(summaries []edgeSummary, edges buckets) {
	var seen []seenEdge
	for node := range int32(edges.len()) {
		seen = seen[:0]
		for _, edge := range edges.at(int(node)) {
			seen = append(seen, seenEdge{0, edge, f.Edges.typeOf(int(edge)), f.kinds[edge]})
		}
		for _, s := range summaries {
			var counts [repeated + 1]float64
			for _, e := range seen {
				if s.kind == allTypes || s.kind == e.kind {
					counts[e.listing]++
				}
			}
			s.count.set(node, counts[distinct])
			s.repeats.set(node, counts[repeated])
		}
		for i, column := range f.columns {
			for j, e := range seen {
				seen[j].value = column.at(e.edge)
			}
			slices.SortFunc(seen, func(a, b seenEdge) int { return cmp.Compare(a.value, b.value) }) // which fixes the order of the sums
			for _, s := range summaries {
				if i < len(s.columns) {
					s.columns[i].fill(node, s.kind, seen)
				}
			}
		}
	}
}

// fill summarises the values of one type among a node's edges, which are sorted by value.
func (s columnSummary) fill(node, kind int32, seen []seenEdge) {
	var n, total float64
	for _, e := range seen {
		if kind != allTypes && kind != e.kind || math.IsNaN(e.value) {
			continue
		}
		if n == 0 {
			s.least.set(node, e.value)
		}
		s.greatest.set(node, e.value)
		n++
		total += e.value
	}
	s.total.set(node, total)
	s.mean.set(node, total/n)
}
