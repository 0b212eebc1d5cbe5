// Package neighbour describes sums over a node's neighbours as expressions, apart from how they are computed.
// [Memory] computes them by sparse products, and package sharded by sending rows along the edges.
package neighbour

import (
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Reduce is how a node combines the rows of its neighbours.
type Reduce string

// The reductions. A node without neighbours gets zeros.
const (
	Mean     Reduce = "mean"
	Least    Reduce = "least"
	Greatest Reduce = "greatest"

	// OutOfFold is P² L for [Labels] L. A path of two steps can return to its start,
	// so each node gets the result with the labels of its own fold hidden.
	OutOfFold Reduce = "out-of-fold mean"
)

// Labels are the known labels, which stand for a matrix L of one-hot rows.
type Labels struct {
	Class []int32 // by node; negative if it is not known
	Fold  []int8  // by node; -1 for a node of no fold, whose class must not be known
	Folds int
}

// Expr describes a matrix with a row for each node. It is one of
//
//	Values
//	Labels, which can only be the Input of a Mean or an OutOfFold
//	Term
//	Reduce(Input), over the Relation
//	Term + Mean(Input), over the Relation
type Expr struct {
	Width  int
	Values product.Dense
	Labels *Labels
	Term   func(dst product.Dense) // sets dst, which needs nothing of other nodes

	Input    *Expr
	Reduce   Reduce
	Relation Relation
}

// Evaluator computes expressions on a graph, or on a shard of one.
type Evaluator interface {
	// Rows returns the value of an expression. Other expressions may share it.
	Rows(e *Expr) product.Dense

	// Degrees counts the neighbours of each node.
	Degrees(r Relation) []int32
}

// Over returns the reduction of an expression over each node's neighbours.
func (e *Expr) Over(r Relation, reduce Reduce) *Expr {
	return &Expr{Width: e.Width, Input: e, Reduce: reduce, Relation: r}
}

// Hops returns how many steps away the expression reads.
func (e *Expr) Hops() int {
	switch {
	case e.Input == nil:
		return 0
	case e.Reduce == OutOfFold:
		return 2
	}
	return 1 + e.Input.Hops()
}

// Local returns the part of an expression that needs no neighbour: its Values, its Term or zeros.
func (e *Expr) Local(nodes int) product.Dense {
	if e.Values.Values != nil {
		return e.Values
	}
	rows := product.NewDense(nodes, e.Width)
	if e.Term != nil {
		e.Term(rows)
	}
	return rows
}

// MultiHop returns T_0 + P T_1 + ... + P^hops T_hops by Horner's rule, as
// T_0 + P (T_1 + P (T_2 + ...)). In a linear score, term sets T_hop = X U_hop.
func MultiHop(hops, width int, term func(dst product.Dense, hop int)) *Expr {
	var sum *Expr
	for hop := hops; hop >= 0; hop-- {
		sum = &Expr{Width: width, Term: func(dst product.Dense) { term(dst, hop) }, Input: sum, Reduce: Mean}
	}
	return sum
}

// Into sets dst to the value of a [MultiHop] without allocating, for the loops of training.
// With no hops, it needs neither spare nor the matrix P that mean returns.
func (e *Expr) Into(dst, spare product.Dense, mean func() *product.Sparse, team *parallel.Team) {
	if e.Input == nil {
		e.Term(dst)
		return
	}
	e.Input.Into(spare, dst, mean, team)
	e.Term(dst)
	mean().Apply(dst, dst, spare, team)
}
