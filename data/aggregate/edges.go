package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/bucket"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// The bounds on the aggregates of edges, while the plan is open.
const (
	countedTypes     = 8 // the commonest types, which get a count of their own
	summariesByTypes = 6 // of a column, for one type and direction; each is four aggregates
)

// Edges are a graph's edges as they were listed, with their repeats.
type Edges struct {
	Source, Target []int32
	Type           []int32   // an index into Types; nil if there is one type
	Weight         []float32 // nil if all are 1
	Columns        []Column

	Types         []EdgeType
	WeightHeading string
	FewestOfType  int // edges, for a type to get aggregates that name it
}

// EdgeType is one kind of edge.
type EdgeType struct {
	Name     string
	Directed bool
}

func (e Edges) typeOf(edge int) int32 {
	if e.Type == nil {
		return 0
	}
	return e.Type[edge]
}

func (e Edges) weightOf(edge int32) float64 {
	if e.Weight == nil {
		return 1
	}
	return float64(e.Weight[edge])
}

// edgeMaker makes the aggregates of the edges.
type edgeMaker struct {
	*Maker
	Edges
	columns []Column  // with the weights
	kinds   []listing // for each edge
}

// AddEdges summarises each node's edges, by direction and type. An open plan
// gets nothing from a simple graph of one undirected, unweighted type.
func (m *Maker) AddEdges(edges Edges) {
	if m.Plan.Fixed && !m.Plan.Has(Spec.OfEdges) {
		return
	}
	f := edgeMaker{Maker: m, Edges: edges}
	if m.Plan.Has(func(s Spec) bool { return s.Weight }) || slices.ContainsFunc(edges.Weight, func(w float32) bool { return w != 1 }) {
		f.columns = append(f.columns, Column{spec: Spec{Column: edges.WeightHeading, Weight: true}, at: edges.weightOf})
	}
	f.columns = append(f.columns, edges.Columns...)
	f.kinds = edges.listings(m.Nodes, f.columns)
	hasRepeats := slices.Contains(f.kinds, repeated)
	isPlain := len(f.columns) == 0 && !hasRepeats && len(edges.Types) == 1 && !edges.Types[0].Directed
	if !m.Plan.Fixed && (isPlain || len(edges.Source) == 0) {
		return
	}
	for _, direction := range []Over{Undirected, Outgoing, Incoming} {
		f.addDirection(direction, hasRepeats)
	}
}

// addDirection adds the aggregates of all the edges of a direction, and then of each type's.
func (f edgeMaker) addDirection(direction Over, hasRepeats bool) {
	isFixed := f.Plan.Fixed
	fits := func(kind EdgeType) bool { return kind.Directed == (direction != Undirected) }
	if !isFixed && !slices.ContainsFunc(f.Types, fits) {
		return
	}
	before := len(f.Made)
	summaries := []edgeSummary{f.newSummary(Spec{Over: direction}, allTypes, isFixed || hasRepeats, f.columns)}
	detailed := summariesByTypes / max(1, len(f.columns))
	if direction != Undirected {
		detailed /= 2
	}
	for rank, name := range f.typeNames(direction, fits) {
		kind := int32(slices.IndexFunc(f.Types, func(t EdgeType) bool { return t.Name == name }))
		ofType := Spec{Over: direction, Key: name, OneType: true}
		if isFixed || rank < detailed {
			summaries = append(summaries, f.newSummary(ofType, kind, isFixed || hasRepeats, f.columns))
		} else {
			summaries = append(summaries, f.newSummary(ofType, kind, false, nil))
		}
	}
	if len(f.Made) > before {
		f.fill(summaries, f.byNode(direction))
	}
}

// typeNames returns the types that get aggregates of their own: those of a
// fixed plan, even if this graph has none of them, or else the commonest.
func (f edgeMaker) typeNames(direction Over, fits func(EdgeType) bool) (names []string) {
	for _, s := range f.Plan.Specs {
		if s.Over == direction && s.OneType && !slices.Contains(names, s.Key) {
			names = append(names, s.Key)
		}
	}
	if f.Plan.Fixed || len(f.Types) == 1 {
		return names
	}
	sizes := map[string]int{}
	counts := make([]int, len(f.Types))
	for edge, kind := range f.kinds {
		if kind != dropped {
			counts[f.typeOf(edge)]++
		}
	}
	for i, kind := range f.Types {
		if fits(kind) && counts[i] >= f.FewestOfType {
			names = append(names, kind.Name)
			sizes[kind.Name] = counts[i]
		}
	}
	return naming.Largest(names, countedTypes, func(name string) (string, int) { return name, sizes[name] })
}

// byNode lists for each node the edges of a direction that it may see.
func (f edgeMaker) byNode(direction Over) bucket.Buckets {
	sees := func(node, other int32) bool { return f.Times == nil || f.Times[other] <= f.Times[node] }
	return bucket.Sort(f.Nodes, func(put func(node, edge int32)) {
		for edge, source := range f.Source {
			if f.kinds[edge] == dropped || f.Types[f.typeOf(edge)].Directed == (direction == Undirected) {
				continue
			}
			target := f.Target[edge]
			if direction != Incoming && sees(source, target) {
				put(source, int32(edge))
			}
			if direction != Outgoing && sees(target, source) {
				put(target, int32(edge))
			}
		}
	})
}

// allTypes stands for the type of a summary of every edge.
const allTypes = -2

// edgeSummary is the aggregates of the edges of one type and direction.
type edgeSummary struct {
	kind           int32 // an index into Types, -1 for a type that the graph lacks, or allTypes
	count, repeats output
	columns        []columnSummary
}

type columnSummary struct{ total, mean, least, greatest, distinct output }

// newSummary takes a Spec that says only which edges are meant.
func (f edgeMaker) newSummary(edges Spec, kind int32, withRepeats bool, columns []Column) edgeSummary {
	add := func(op Op, column Column, initial float64) output {
		return f.column(column.describe(edges, op), initial)
	}
	s := edgeSummary{kind: kind, count: add(Count, Column{}, 0)}
	if withRepeats {
		s.repeats = add(Repeats, Column{}, 0)
	}
	for _, c := range columns {
		var summary columnSummary
		if c.isCode {
			summary.distinct = add(Distinct, c, 0)
		} else {
			summary.total, summary.mean = add(Total, c, 0), add(Mean, c, math.NaN())
		}
		if !c.isCode && c.spec.Level == "" {
			summary.least, summary.greatest = add(Least, c, math.NaN()), add(Greatest, c, math.NaN())
		}
		s.columns = append(s.columns, summary)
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
func (f edgeMaker) fill(summaries []edgeSummary, edges bucket.Buckets) {
	var seen []seenEdge
	for node := range int32(edges.Len()) {
		seen = seen[:0]
		for _, edge := range edges.At(int(node)) {
			seen = append(seen, seenEdge{0, edge, f.typeOf(int(edge)), f.kinds[edge]})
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
	var n, total, different, last float64
	for _, e := range seen {
		if kind != allTypes && kind != e.kind || math.IsNaN(e.value) {
			continue
		}
		if n == 0 {
			s.least.set(node, e.value)
		}
		if n == 0 || e.value != last {
			different++
		}
		last = e.value
		s.greatest.set(node, e.value)
		n++
		total += e.value
	}
	s.distinct.set(node, different)
	s.total.set(node, total)
	s.mean.set(node, total/n)
}
