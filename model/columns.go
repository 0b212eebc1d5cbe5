package model

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// mostRawCounts is how many counts the trees read one by one.
const mostRawCounts = 256

// mostSpread is how many own columns get all of their aggregates.
const mostSpread = 64

// column is one of the trees' columns, on one graph.
type column struct {
	name  string
	own   bool // it is of the node itself, not of its neighbours
	value func(node int) float32
}

// surroundings are what the learners read of a graph.
type surroundings struct {
	graph  *data.Graph
	team   *parallel.Team
	x      *product.Sparse // the feature rows of the scores' inputs
	counts *product.Sparse // its counts as they came; nil if they are many
	mean   *product.Sparse // P; over the earlier neighbours alone, if the nodes have times
	known  []int32         // by node: the class of a label that may be read, or -1
	tenth  []int8          // by node: see Scores.tenthOf

	revealed inference.Revealed
}

func (s *surroundings) neighbours(node int) []int32 {
	return s.mean.Column[s.mean.Start[node]:s.mean.Start[node+1]]
}

// average returns P rows.
func (s *surroundings) average(rows product.Dense) product.Dense {
	result := product.NewDense(s.graph.Nodes(), rows.Width)
	s.mean.Apply(result, product.Dense{}, rows, s.team)
	return result
}

// eachColumn passes the trees' columns to visit, some at a time so that few are in
// memory: the node's own, their means one and two steps away, the neighbours' least and
// greatest numbers, and the shares of the classes among the known labels nearby.
func (sc *Scores) eachColumn(s *surroundings, visit func([]column)) {
	spread, names := sc.ownColumns(s)
	visit(columnsOf(spread, names, "", true))
	visit(columnsOf(s.dense(sc.plain, len(sc.plain)), pickNames(sc.inputNames(), sc.plain), "", true))
	if !sc.edges {
		return
	}
	near := s.average(spread)
	visit(s.unlessAlone(columnsOf(near, names, ", among neighbours", false)))
	if spread.Width <= mostSpread {
		visit(s.unlessAlone(columnsOf(s.average(near), names, ", 2 steps away", false)))
	}
	if spread.Width <= mostSpread && len(sc.inputs.Numbers) > 0 {
		visit(s.unlessAlone(columnsOf(s.extremes(spread, -1), names, ", least among neighbours", false)))
		visit(s.unlessAlone(columnsOf(s.extremes(spread, 1), names, ", greatest among neighbours", false)))
	}
	labels := each(sc.classes, func(class string) string { return "share labelled " + class })
	if sc.shares != nil {
		visit(columnsOf(s.nearShares(sc.shares), labels, ", among neighbours", false))
		visit(columnsOf(s.farShares(sc.shares), labels, ", 2 steps away", false))
	}
	for _, r := range sc.relations {
		related := *s
		related.mean = r.mean(s.graph)
		if spread.Width*len(sc.relations) <= 2*mostSpread {
			visit(related.unlessAlone(columnsOf(related.average(spread), names, r.suffix(), false)))
		}
		if sc.shares != nil {
			visit(columnsOf(related.nearShares(sc.shares), labels, r.suffix(), false))
		}
	}
	if sc.passes != nil {
		visit(sc.messageColumns(s, spread))
	}
}

// inputNames gives the principal components one name, since they mean nothing apart.
func (sc *Scores) inputNames() []string {
	names := sc.inputs.Names()
	for at := range sc.inputs.Themes {
		names[len(sc.inputs.Counts)+at] = "the counts together"
	}
	return names
}

func pickNames(names []string, features []int32) []string {
	return each(features, func(feature int32) string { return names[feature] })
}

func columnsOf(rows product.Dense, names []string, suffix string, own bool) []column {
	columns := make([]column, len(names))
	for at, name := range names {
		columns[at] = column{name + suffix, own, func(node int) float32 { return rows.Values[node*rows.Stride+at] }}
	}
	return columns
}

// unlessAlone makes columns blank at the nodes that have no neighbour.
func (s *surroundings) unlessAlone(columns []column) []column {
	for at, c := range columns {
		columns[at].value = func(node int) float32 {
			if len(s.neighbours(node)) == 0 {
				return float32(math.NaN())
			}
			return c.value(node)
		}
	}
	return columns
}

// dense returns rows of a width that start with some features.
func (s *surroundings) dense(features []int32, width int) product.Dense {
	place := slices.Repeat([]int32{-1}, s.x.Columns)
	for at, feature := range features {
		place[feature] = int32(at)
	}
	rows := product.NewDense(s.graph.Nodes(), width)
	fill := func(x *product.Sparse, node int) {
		for at := x.Start[node]; at < x.Start[node+1]; at++ {
			if column := place[x.Column[at]]; column >= 0 {
				rows.Row(node)[column] = x.Value[at]
			}
		}
	}
	s.team.Ranges(s.graph.Nodes(), rowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			fill(s.x, node)
			if s.counts != nil {
				fill(s.counts, node)
			}
		}
	})
	return rows
}

func (sc *Scores) ownWidth() int { return len(sc.spread) + 2 }

// ownColumns returns the features that are spread, ln(1 + degree), and ln(1 + the counts that are not 0).
// Without counts the last has no name, and so is no column of the trees.
func (sc *Scores) ownColumns(s *surroundings) (product.Dense, []string) {
	rows, names := s.dense(sc.spread, sc.ownWidth()), pickNames(sc.inputNames(), sc.spread)
	counts := len(sc.inputs.Counts)
	for node := range s.graph.Nodes() {
		present := 0
		for _, feature := range s.x.Column[s.x.Start[node]:s.x.Start[node+1]] {
			if int(feature) < counts {
				present++
			}
		}
		rows.Row(node)[len(names)] = float32(math.Log1p(float64(len(s.neighbours(node))) + s.graph.Omitted.Degree(node, 0)))
		rows.Row(node)[len(names)+1] = float32(math.Log1p(float64(present)))
	}
	names = append(names, degreeName)
	if counts > 0 {
		names = append(names, "number of different counts")
	}
	return rows, names
}

// extremes returns the greatest of each column over a node's neighbours; or for a
// sign of -1, the least.
func (s *surroundings) extremes(rows product.Dense, sign float32) product.Dense {
	result := product.NewDense(s.graph.Nodes(), rows.Width)
	s.team.Ranges(s.graph.Nodes(), rowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			extreme := result.Row(node)
			for nth, other := range s.neighbours(node) {
				for at, value := range rows.Row(int(other))[:len(extreme)] {
					if nth == 0 || sign*value > sign*extreme[at] {
						extreme[at] = value
					}
				}
			}
		}
	})
	return result
}
