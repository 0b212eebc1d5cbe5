package model

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// column is one of the trees' columns, on one graph.
type column struct {
	name  string
	own   bool // it is of the node itself, not of its neighbours
	value func(node int) float32
}

// surroundings are what the learners read of a graph.
type surroundings struct {
	graph *data.Graph
	team  *parallel.Team
	x     *product.Sparse // the feature rows of the scores' inputs
	mean  *product.Sparse // P; over the earlier neighbours alone, if the nodes have times
	known []int32         // by node: the class of a label that may be read, or -1
	tenth []int8          // by node: see Scores.tenthOf
}

// neighbourMean returns P. With times, no later node is a neighbour.
func neighbourMean(g *data.Graph) *product.Sparse {
	p := adjacency(g.Nodes(), g.Edges, 0, func(own, _ float64) float64 { return 1 / own })
	if g.Times == nil {
		return p
	}
	earlier := &product.Sparse{Columns: p.Columns, Start: []int{0}}
	for node := range p.Columns {
		var total float32
		for at := p.Start[node]; at < p.Start[node+1]; at++ {
			if other := p.Column[at]; g.Times[other] <= g.Times[node] {
				earlier.Column = append(earlier.Column, other)
				earlier.Value = append(earlier.Value, p.Value[at])
				total += p.Value[at]
			}
		}
		for at := earlier.Start[node]; at < len(earlier.Value); at++ {
			earlier.Value[at] /= total
		}
		earlier.Start = append(earlier.Start, len(earlier.Value))
	}
	return earlier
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
	const mostSpread = 64 // of the own columns, for all of their aggregates
	features := sc.inputs.Names()
	spread, names := s.dense(sc.spread), pickNames(features, sc.spread)
	spread, names = s.withSizes(spread, names, len(sc.inputs.Counts))
	visit(columnsOf(spread, names, "", true))
	visit(columnsOf(s.dense(sc.plain), pickNames(features, sc.plain), "", true))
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
	if sc.shares != nil {
		near, far := s.labelShares(sc.shares)
		labels := each(sc.classes, func(class string) string { return "share labelled " + class })
		visit(columnsOf(near, labels, ", among neighbours", false))
		visit(columnsOf(far, labels, ", 2 steps away", false))
	}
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

// dense returns some features of every node, with room for two more.
func (s *surroundings) dense(features []int32) product.Dense {
	place := slices.Repeat([]int32{-1}, s.x.Columns)
	for at, feature := range features {
		place[feature] = int32(at)
	}
	rows := product.NewDense(s.graph.Nodes(), len(features)+2)
	rows.Width = len(features)
	s.team.Ranges(s.graph.Nodes(), rowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			for at := s.x.Start[node]; at < s.x.Start[node+1]; at++ {
				if column := place[s.x.Column[at]]; column >= 0 {
					rows.Row(node)[column] = s.x.Value[at]
				}
			}
		}
	})
	return rows
}

// withSizes adds to the rows of dense ln(1 + degree), and ln(1 + the counts that are not 0).
func (s *surroundings) withSizes(rows product.Dense, names []string, counts int) (product.Dense, []string) {
	rows.Width += 2
	for node := range s.graph.Nodes() {
		present := 0
		for _, feature := range s.x.Column[s.x.Start[node]:s.x.Start[node+1]] {
			if int(feature) < counts {
				present++
			}
		}
		rows.Row(node)[len(names)] = float32(math.Log1p(float64(len(s.neighbours(node)))))
		rows.Row(node)[len(names)+1] = float32(math.Log1p(float64(present)))
	}
	names = append(names, "number of edges")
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

// labelShares returns, with one-hot known labels L and the classes' shares p,
//
//	(S + a p) / (sum of S + a)   for S = degree P L, a = 1;  and S = degree P^2 L, a = 1/2.
//
// A path of two steps can return to its start. So a node with a known label gets its
// shares with its whole tenth of the labels hidden.
func (s *surroundings) labelShares(prior []float64) (near, far product.Dense) {
	nodes := s.graph.Nodes()
	near, far = product.NewDense(nodes, len(prior)), product.NewDense(nodes, len(prior))
	labels, first, second := product.NewDense(nodes, len(prior)), product.NewDense(nodes, len(prior)), product.NewDense(nodes, len(prior))
	for hidden := int8(-1); hidden < tenths; hidden++ {
		clear(labels.Values)
		for node, class := range s.known {
			if class >= 0 && s.tenth[node] != hidden {
				labels.Row(node)[class] = 1
			}
		}
		s.mean.Apply(first, product.Dense{}, labels, s.team)
		s.mean.Apply(second, product.Dense{}, first, s.team)
		for node, tenth := range s.tenth {
			if tenth == hidden {
				degree := float64(len(s.neighbours(node)))
				smooth(near.Row(node), first.Row(node), degree, prior, 1)
				smooth(far.Row(node), second.Row(node), degree, prior, 0.5)
			}
		}
	}
	return near, far
}

func smooth(dst, mean []float32, degree float64, prior []float64, weight float64) {
	total := weight
	for _, value := range mean {
		total += degree * float64(value)
	}
	for class, value := range mean {
		dst[class] = float32((degree*float64(value) + weight*prior[class]) / total)
	}
}
