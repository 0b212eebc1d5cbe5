package sharded

import (
	"slices"

	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// exchange is the [neighbour.Evaluator] of a shard. It computes every expression at once, in a round for
// each hop: a node sends its rows along its arcs, and the node at the other end reduces them.
type exchange struct {
	arcs   *shard.Arcs
	nodes  int
	weight func(r neighbour.Relation, arc int) float64 // in a mean; 0 leaves the arc out
	totals map[neighbour.Relation][]float64            // by node: the sum of those weights

	reductions []*neighbour.Expr // each after its input
	results    []product.Dense   // by reduction

	// An out-of-fold mean takes both rounds, and keeps these from the first to the second.
	farFold []int8                            // by arc: the fold of the other end
	byFold  map[*neighbour.Expr]product.Dense // the neighbours' weights, by fold and class
}

func newExchange(arcs *shard.Arcs, nodes int, weight func(neighbour.Relation, int) float64) *exchange {
	return &exchange{arcs: arcs, nodes: nodes, weight: weight, totals: map[neighbour.Relation][]float64{}, byFold: map[*neighbour.Expr]product.Dense{}}
}

// add schedules an expression of at most two hops, and its inputs.
func (x *exchange) add(e *neighbour.Expr) {
	if e.Input == nil || slices.Contains(x.reductions, e) {
		return
	}
	x.add(e.Input)
	x.reductions = append(x.reductions, e)
	x.results = append(x.results, product.Dense{})
}

// Rows returns the value of an expression whose last round has been received.
func (x *exchange) Rows(e *neighbour.Expr) product.Dense {
	if e.Input == nil {
		return e.Local(x.nodes)
	}
	return x.results[slices.Index(x.reductions, e)]
}

// Degrees counts the neighbours of each node.
func (x *exchange) Degrees(r neighbour.Relation) []int32 {
	degrees := make([]int32, x.nodes)
	for arc, node := range x.arcs.Node {
		if x.weight(r, arc) > 0 {
			degrees[node]++
		}
	}
	return degrees
}

// entries returns a function that gives an arc's entry of P.
func (x *exchange) entries(r neighbour.Relation) func(arc int) float32 {
	if x.totals[r] == nil {
		x.totals[r] = x.arcs.Sums(x.nodes, func(arc int) float64 { return x.weight(r, arc) })
	}
	totals := x.totals[r]
	return func(arc int) float32 {
		weight := x.weight(r, arc)
		if weight == 0 {
			return 0
		}
		return float32(weight * (1 / totals[x.arcs.Node[arc]]))
	}
}

// arcFunc writes or reads the row of one arc.
type arcFunc func(arc int, row []float32)

// slot is a run of numbers in the row that each arc carries. An input is sent once, however many reductions read it.
type slot struct {
	sent     *neighbour.Expr
	from, to int
	readers  []int // indices of reductions
}

// layout returns the slots of a round, which is 1 or 2, and their total width.
func (x *exchange) layout(round int) (slots []slot, width int) {
	for reader, e := range x.reductions {
		sent := e.Input
		if e.Reduce == neighbour.OutOfFold && round == 2 {
			sent = e
		} else if 1+sent.Hops() != round {
			continue
		}
		at := slices.IndexFunc(slots, func(s slot) bool { return s.sent == sent })
		if at < 0 {
			size := sent.Width
			if sent.Labels != nil {
				size = 2 // the class and the fold
			}
			at = len(slots)
			slots = append(slots, slot{sent: sent, from: width, to: width + size})
			width += size
		}
		slots[at].readers = append(slots[at].readers, reader)
	}
	return slots, width
}

// sender returns the width of a round's rows, and a function that fills in a row of zeros.
func (x *exchange) sender(round int) (int, arcFunc) {
	slots, width := x.layout(round)
	fills := seq.Map(slots, func(s slot) arcFunc { return x.filler(s.sent) })
	return width, func(arc int, row []float32) {
		for at, s := range slots {
			fills[at](arc, row[s.from:s.to])
		}
	}
}

func (x *exchange) filler(e *neighbour.Expr) arcFunc {
	switch {
	case e.Labels != nil:
		return func(arc int, row []float32) {
			node := x.arcs.Node[arc]
			row[0], row[1] = float32(e.Labels.Class[node]), float32(e.Labels.Fold[node])
		}
	case e.Reduce == neighbour.OutOfFold:
		return x.withoutFarFold(e)
	}
	rows := x.Rows(e)
	return func(arc int, row []float32) { copy(row, rows.Row(int(x.arcs.Node[arc]))) }
}

// withoutFarFold sends a node's row of P L, without the labels of the receiver's fold.
func (x *exchange) withoutFarFold(e *neighbour.Expr) arcFunc {
	byFold, totals := x.byFold[e], x.totals[e.Relation]
	return func(arc int, row []float32) {
		node := int(x.arcs.Node[arc])
		if totals[node] == 0 {
			return
		}
		for fold := range e.Input.Labels.Folds {
			if fold != int(x.farFold[arc]) {
				product.AddScaled(row, float32(1/totals[node]), byFold.Row(node)[fold*e.Width:])
			}
		}
	}
}

// receiver returns the width of a round's rows, and a function that reduces one.
func (x *exchange) receiver(round int) (int, arcFunc) {
	slots, width := x.layout(round)
	takes := seq.Map(slots, func(s slot) []arcFunc {
		return seq.Map(s.readers, func(reader int) arcFunc { return x.reducer(reader, s.sent) })
	})
	return width, func(arc int, row []float32) {
		for at, s := range slots {
			for _, take := range takes[at] {
				take(arc, row[s.from:s.to])
			}
		}
	}
}

// reducer starts the result of a reduction, and returns a function that adds a neighbour's row to it.
func (x *exchange) reducer(reader int, sent *neighbour.Expr) arcFunc {
	e := x.reductions[reader]
	entry := x.entries(e.Relation)
	if e.Reduce == neighbour.OutOfFold && sent.Labels != nil {
		return x.sumByFold(e)
	}
	result := e.Local(x.nodes)
	x.results[reader] = result
	switch {
	case sent.Labels != nil:
		return func(arc int, row []float32) {
			if class := int(row[0]); class >= 0 {
				result.Row(int(x.arcs.Node[arc]))[class] += entry(arc)
			}
		}
	case e.Reduce == neighbour.Least || e.Reduce == neighbour.Greatest:
		return x.extremes(e, result)
	}
	return func(arc int, row []float32) { product.AddScaled(result.Row(int(x.arcs.Node[arc])), entry(arc), row) }
}

func (x *exchange) sumByFold(e *neighbour.Expr) arcFunc {
	byFold := product.NewDense(x.nodes, e.Input.Labels.Folds*e.Width)
	x.byFold[e], x.farFold = byFold, make([]int8, len(x.arcs.Node))
	return func(arc int, row []float32) {
		class, fold := int(row[0]), int(row[1])
		x.farFold[arc] = int8(fold)
		if class >= 0 {
			byFold.Row(int(x.arcs.Node[arc]))[fold*e.Width+class] += float32(x.weight(e.Relation, arc))
		}
	}
}

func (x *exchange) extremes(e *neighbour.Expr, result product.Dense) arcFunc {
	sign := float32(1)
	if e.Reduce == neighbour.Least {
		sign = -1
	}
	seen := make([]bool, x.nodes)
	return func(arc int, row []float32) {
		if x.weight(e.Relation, arc) == 0 {
			return
		}
		node := int(x.arcs.Node[arc])
		extreme := result.Row(node)
		for at, value := range row {
			if !seen[node] || sign*value > sign*extreme[at] {
				extreme[at] = value
			}
		}
		seen[node] = true
	}
}
