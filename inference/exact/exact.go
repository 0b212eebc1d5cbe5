// Package exact finds the true marginals, partition function and best
// labelling of a pairwise field, by variable elimination.
//
// Time and memory grow exponentially with the width of the elimination order,
// so a field that is too wide is refused, before any table is made, with a
// [TooWideError]. Forbidden states and known nodes cost nothing.
package exact

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
)

const defaultMemory = humanize.GiByte

// Settings limits an elimination. The zero value is the default.
type Settings struct {
	MaxMemory int64 // bytes for the tables; 1 GiB by default
}

// Result describes the distribution proportional to exp(score).
type Result struct {
	Marginals    []float64 // nodes by states
	LogPartition float64   // ln of the sum of exp(score), over labellings that fit the evidence
	Width        int       // the most neighbours that a node had when it was eliminated
}

// TooWideError describes the best elimination order found. It is not a proof
// that no order would fit.
type TooWideError struct {
	Width   int
	Bytes   float64 // the memory that the order needs
	AtLeast bool    // the order was abandoned, so Width and Bytes understate it
	Limit   int64
}

func (e *TooWideError) Error() string {
	qualifier := ""
	if e.AtLeast {
		qualifier = "at least "
	}
	return fmt.Sprintf("the graph is too wide for exact inference: its elimination width is %s%d and needs %s%s of memory, over the limit of %s; use approximate inference",
		qualifier, e.Width, qualifier, readable(e.Bytes), readable(float64(e.Limit)))
}

func readable(bytes float64) string {
	if !(bytes >= 0 && bytes < humanize.EiByte) {
		return fmt.Sprintf("%.1e bytes", bytes)
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

// Marginals returns every node's marginal, in two passes. The error is
// [inference.ErrImpossible] if every labelling is forbidden.
func Marginals(ctx context.Context, field inference.Field, settings Settings) (Result, error) {
	tree, err := eliminate(ctx, field, settings, floats.LogSumExp)
	if err != nil {
		return Result{}, err
	}
	marginals, err := tree.distribute(ctx)
	if err != nil {
		return Result{}, err
	}
	return Result{Marginals: marginals, LogPartition: tree.total(), Width: tree.width}, nil
}

// MAP returns a labelling with the highest score. Among equals, each node in
// the reverse order of elimination takes its lowest state. The error is
// [inference.ErrImpossible] if every labelling is forbidden.
func MAP(ctx context.Context, field inference.Field, settings Settings) (inference.Labelling, error) {
	tree, err := eliminate(ctx, field, settings, floats.Max)
	if err != nil {
		return inference.Labelling{}, err
	}
	states := tree.backtrack()
	score := field.Score(states)
	return inference.Labelling{States: states, Score: score, UpperBound: score, Converged: true, Optimal: true}, nil
}

// eliminate plans an order and, if it fits, removes each node with combine.
func eliminate(ctx context.Context, field inference.Field, settings Settings, combine func([]float64) float64) (*bucketTree, error) {
	if err := cmp.Or(field.Validate(), ctx.Err()); err != nil {
		return nil, err
	}
	domains := make([][]int32, field.Nodes) // each node's allowed states: at least one, in a valid field
	for node := range domains {
		for state := range field.States {
			if !math.IsInf(field.Allowed(node, state), -1) {
				domains[node] = append(domains[node], int32(state))
			}
		}
	}
	limit := cmp.Or(settings.MaxMemory, defaultMemory)
	plan, err := bestPlan(ctx, field.Structure, domains, float64(limit))
	if err != nil {
		return nil, err
	}
	if plan.bytes > float64(limit) {
		return nil, &TooWideError{Width: plan.width, Bytes: min(plan.bytes, math.MaxFloat64), AtLeast: plan.abandoned, Limit: limit}
	}
	tree := newBucketTree(field, domains, plan)
	return tree, tree.collect(ctx, combine)
}
