// Package exact finds the true marginals, partition function and best
// labelling of a pairwise field or a factor graph, by variable elimination.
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
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/clique"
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
	plan, err := planField(ctx, field, settings)
	if err != nil {
		return Result{}, err
	}
	marginals, logPartition, err := plan.order.Marginals(ctx, plan.model)
	if err != nil {
		return Result{}, err
	}
	return Result{Marginals: slices.Concat(marginals...), LogPartition: logPartition, Width: plan.order.Width}, nil
}

// MAP returns a labelling with the highest score. Among equals, each node in
// the reverse order of elimination takes its lowest state. The error is
// [inference.ErrImpossible] if every labelling is forbidden.
func MAP(ctx context.Context, field inference.Field, settings Settings) (inference.Labelling, error) {
	plan, err := planField(ctx, field, settings)
	if err != nil {
		return inference.Labelling{}, err
	}
	return plan.MAP(ctx)
}

func planField(ctx context.Context, field inference.Field, settings Settings) (*Plan, error) {
	if err := cmp.Or(field.Validate(), ctx.Err()); err != nil {
		return nil, err
	}
	domains := make(clique.Domains, field.Nodes) // at least one state each, in a valid field
	for node := range domains {
		for state := range field.States {
			if !math.IsInf(field.Allowed(node, state), -1) {
				domains[node] = append(domains[node], int32(state))
			}
		}
	}
	model := clique.Pairwise(field.States, field.Node, field.Source, field.Target, field.Rho, field.Table)
	return newPlan(ctx, model, domains, field.Score, settings)
}
