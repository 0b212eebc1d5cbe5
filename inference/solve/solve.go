// Package solve answers questions about a factor graph by a method that the caller
// names, or that it chooses. Each result names its method.
package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
)

// Method is a way of inference.
type Method string

// The methods. For MAP, Convex and Bethe both mean Dual, since it uses no entropy.
const (
	Auto   Method = "auto"   // Exact if that is cheap; else Bethe or Convex, and Dual for MAP
	Exact  Method = "exact"  // variable elimination
	Convex Method = "convex" // belief propagation with the convexified entropy
	Bethe  Method = "bethe"  // belief propagation with the plain Bethe entropy
	Dual   Method = "dual"   // for MAP only: the local polytope's bound, and search
)

const defaultModulus = 0.25

// Options control inference. The zero value is Auto, with each method's defaults.
type Options struct {
	Method    Method
	Modulus   float64 // for Convex; 0.25 by default
	Tolerance float64 // as in inference.Settings, or for MAP inference.MAPSettings
	MaxSweeps int
	Workers   int
	MaxMemory int64 // as in exact.Settings
}

// Marginals returns a graph's marginals and ln Z, and the method that found them.
// Only Exact is sure to be right, even on a forest. Where Auto takes the marginals
// of Convex, ln Z is still that of [Partition].
func Marginals(ctx context.Context, g factor.Graph, o Options) (factor.Result, Method, error) {
	found, method, err := Partition(ctx, g, o)
	if err != nil || !o.auto() || found.Converged || found.Residual <= nearlySettled {
		return found, method, err
	}
	convex, err := o.propagate(ctx, g, Convex)
	if err != nil || convex.Residual < found.Residual {
		convex.LogPartition = found.LogPartition
		return convex, Convex, err
	}
	return found, method, nil
}

// Partition is [Marginals] for a caller who wants ln Z. Auto then keeps Bethe's
// estimate even if it has not converged, since that of Convex is far too large.
func Partition(ctx context.Context, g factor.Graph, o Options) (factor.Result, Method, error) {
	if o.Method == Dual {
		return factor.Result{}, "", errors.New("the dual method finds no marginals")
	}
	plan, err := o.plan(ctx, g)
	if err != nil {
		return factor.Result{}, "", err
	}
	if plan != nil {
		found, err := plan.Marginals(ctx)
		return found, Exact, err
	}
	method := o.Method
	if o.auto() {
		method = Bethe
	}
	found, err := o.propagate(ctx, g, method)
	return found, method, err
}

// propagate runs belief propagation with the entropy of Convex or of Bethe.
func (o Options) propagate(ctx context.Context, g factor.Graph, method Method) (factor.Result, error) {
	settings := inference.Settings{Tolerance: o.Tolerance, MaxSweeps: o.MaxSweeps, Workers: o.Workers}
	if o.auto() && o.MaxSweeps == 0 {
		settings.MaxSweeps = cheapSweeps(g)
	}
	modulus := 0.0
	if method == Convex {
		modulus = cmp.Or(o.Modulus, defaultModulus)
	}
	return factor.Marginals(ctx, g, modulus, settings)
}

// MAP returns the best labelling that it can find, and the method that found it.
func MAP(ctx context.Context, g factor.Graph, o Options) (inference.Labelling, Method, error) {
	plan, err := o.plan(ctx, g)
	if err != nil {
		return inference.Labelling{}, "", err
	}
	if plan != nil {
		found, err := plan.MAP(ctx)
		return found, Exact, err
	}
	found, err := factor.MAP(ctx, g, inference.MAPSettings{Tolerance: o.Tolerance, MaxSweeps: o.MaxSweeps})
	return found, Dual, err
}

// plan returns the elimination to run, or nil if the method is an approximation.
func (o Options) plan(ctx context.Context, g factor.Graph) (*exact.Plan, error) {
	switch o.Method {
	case Convex, Bethe, Dual:
		return nil, nil
	case Exact:
		return exact.NewPlan(ctx, g, exact.Settings{MaxMemory: o.MaxMemory})
	case Auto, "":
		return CheapPlan(ctx, g, o.MaxMemory)
	}
	return nil, fmt.Errorf("no method is called %q", o.Method)
}
