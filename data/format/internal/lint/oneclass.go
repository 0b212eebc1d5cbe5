package lint

// A column that only one class has, such as the date of a chargeback, is usually filled in after
// the label is known. It leaks even if it marks only a part of that class.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Sample is some rows whose classes are known. An edge has the classes of both its ends.
type Sample struct {
	graph *data.Graph
	rows  []int
	ends  [][2]int32 // by row; a node is both of its own
	sizes []float64  // by class, the rows that have it
	noun  string
}

// mostSampled is enough rows for a class of 0.1% to show.
const mostSampled = 50_000

func (s *Sample) add(row int, ends [2]int32) {
	s.rows = append(s.rows, row)
	s.ends = append(s.ends, ends)
	s.count(s.sizes, ends)
}

// count adds a row to each class that it has.
func (s Sample) count(byClass []float64, ends [2]int32) {
	first, second := s.graph.Labels[ends[0]], s.graph.Labels[ends[1]]
	byClass[first]++
	if second != first {
		byClass[second]++
	}
}

func newNodeSample(g *data.Graph, nodes []int) Sample {
	s := Sample{graph: g, sizes: make([]float64, len(g.Classes)), noun: "nodes"}
	for _, node := range nodes[:min(len(nodes), mostSampled)] {
		s.add(node, [2]int32{int32(node), int32(node)})
	}
	return s
}

// NewEdgeSample takes edges that join labelled nodes and are seen by some node, in a graph that is still being read.
func NewEdgeSample(g *data.Graph, isSeen func(edge int) bool) Sample {
	isLabelled := func(node int32) bool { return int(node) < len(g.Labels) && g.Labels[node] != data.Unlabelled }
	var edges []int
	for edge, source := range g.Edges.Source {
		if isLabelled(source) && isLabelled(g.Edges.Target[edge]) && isSeen(edge) {
			edges = append(edges, edge)
		}
	}
	s := Sample{graph: g, sizes: make([]float64, len(g.Classes)), noun: "edges"}
	for at := 0; at < len(edges); at += 1 + len(edges)/mostSampled {
		edge := edges[at]
		s.add(edge, [2]int32{g.Edges.Source[edge], g.Edges.Target[edge]})
	}
	return s
}

// Codes gives the levels of a category as numbers, with NaN for a blank.
func Codes(codes []int32) func(row int) float64 {
	return func(row int) float64 {
		if codes[row] < 0 {
			return math.NaN()
		}
		return float64(codes[row])
	}
}

// WarnOfOneClass warns if only one class has a column.
func (s Sample) WarnOfOneClass(c *table.Column, value func(row int) float64) {
	if class := s.onlyClass(value); class >= 0 {
		c.Table.Job.Warnings = append(c.Table.Job.Warnings, s.warning(fmt.Sprintf("the column %q", c.Name), c.Name, class))
	}
}

// warning words the finding. The column is the one to ignore, or "" if it is a whole table.
func (s Sample) warning(what, column string, class int) input.Warning {
	remedy := "leave it out"
	if column != "" && !slices.Contains(s.graph.Reading.Link, column) {
		remedy = "use --ignore " + shellescape.Quote(column)
	}
	text := fmt.Sprintf("%s marks only %s of the class %s, or nearly, which is a likely leak; if it is not known before the label is, %s", what, s.noun, input.Quote(s.graph.Classes[class]), remedy)
	return input.Warning{Code: "leak", Subject: column, Text: text}
}

// onlyClass returns the one class in which a column is filled in, or is blank, or has another value than its usual one; or -1.
// Of two classes, the rarer also counts if it alone has one of a few values, such as the status "chargeback".
func (s Sample) onlyClass(value func(row int) float64) int {
	const fewValues = 12
	values := make([]float64, len(s.rows))
	usual, lead := 0.0, 0 // Boyer and Moore's majority vote
	var distinct []float64
	for at, row := range s.rows {
		values[at] = value(row)
		switch {
		case math.IsNaN(values[at]):
			continue
		case lead == 0:
			usual, lead = values[at], 1
		case values[at] == usual:
			lead++
		default:
			lead--
		}
		if len(distinct) <= fewValues && !slices.Contains(distinct, values[at]) {
			distinct = append(distinct, values[at])
		}
	}
	class := max(
		s.classOf(func(at int) bool { return !math.IsNaN(values[at]) }, 1),
		s.classOf(func(at int) bool { return math.IsNaN(values[at]) }, 0.5),
		s.classOf(func(at int) bool { return !math.IsNaN(values[at]) && values[at] != usual }, 1),
	)
	if len(distinct) > fewValues || len(s.graph.Classes) != 2 {
		return class
	}
	for _, level := range distinct {
		class = max(class, s.classOf(func(at int) bool { return values[at] == level }, 0.5))
	}
	return class
}

// classOf returns the class of nearly all marked rows, if it has less than a share of all rows; or -1.
// The others must be 50 times rarer than by chance, the class must have a tenth of its nodes marked,
// and by Chernoff's bound the chance of that must be under e^-16. A node with many edges counts once.
func (s Sample) classOf(isMarked func(at int) bool, mostShare float64) int {
	const rarer, leastShare, surprise = 50, 0.1, 16
	labels := s.graph.Labels
	marked := make([]float64, len(s.sizes))
	total := 0.0
	for at, ends := range s.ends {
		if isMarked(at) {
			total++
			s.count(marked, ends)
		}
	}
	if total == 0 {
		return -1
	}
	class := slices.Index(marked, slices.Max(marked))
	found, byChance := marked[class]/total, s.sizes[class]/float64(len(s.ends))
	if byChance >= mostShare || rarer*(1-found) > 1-byChance {
		return -1
	}
	members := map[int32]bool{} // whether each is marked
	for at, ends := range s.ends {
		for _, node := range ends {
			if int(labels[node]) == class {
				members[node] = members[node] || isMarked(at)
			}
		}
	}
	holders := 0.0
	for _, holds := range members {
		if holds {
			holders++
		}
	}
	divergence := stat.KullbackLeibler([]float64{found, 1 - found}, []float64{byChance, 1 - byChance})
	if holders < leastShare*float64(len(members)) || min(holders, total)*divergence < surprise {
		return -1
	}
	return class
}

// findOneClass looks at the nodes' columns, and at what they see of related tables. It passes over the columns of earlier warnings.
func findOneClass(g *data.Graph, nodes []int, earlier []input.Warning) (warnings []input.Warning) {
	s := newNodeSample(g, nodes)
	named := map[string]bool{}
	for _, w := range earlier {
		named[columnOf(g.Reading, w.Subject)] = true
	}
	check := func(feature string, value func(node int) float64) {
		column := columnOf(g.Reading, feature)
		if named[column] {
			return
		}
		what := fmt.Sprintf("the column %q", column)
		if spec, _ := g.Reading.Derived.Find(feature); spec.OfTable() && column == "" {
			what = fmt.Sprintf("the table %q", spec.Key)
		} else if spec.OfTable() {
			what += fmt.Sprintf(" of the table %q", spec.Key)
		}
		if class := s.onlyClass(value); class >= 0 {
			named[column] = true
			warnings = append(warnings, s.warning(what, column, class))
		}
	}
	for _, c := range g.Numbers {
		check(c.Name, func(node int) float64 { return c.Values[node] })
	}
	for _, c := range slices.Concat(g.Categories, g.Links) {
		check(c.Name, Codes(c.Codes))
	}
	for _, c := range g.Aggregates {
		if spec, _ := g.Reading.Derived.Find(c.Name); spec.OfTable() {
			check(c.Name, func(node int) float64 { return c.Values[node] })
		}
	}
	for _, column := range g.Reading.Text {
		check(column, hasWords(g, column))
	}
	return warnings
}

// hasWords gives 1 for a node that has words in a column of text, and otherwise NaN.
func hasWords(g *data.Graph, column string) func(node int) float64 {
	prefix := data.PartOf(column, "")
	isOwn := func(word int32) bool { return strings.HasPrefix(g.Counts.Names[word], prefix) }
	return func(node int) float64 {
		if len(g.Counts.Names) > 0 && slices.ContainsFunc(g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]], isOwn) {
			return 1
		}
		return math.NaN()
	}
}
