package factor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/clique"
)

const (
	defaultTolerance = 2e-6
	defaultSweeps    = 5000
)

// Result holds the marginals of a graph.
type Result struct {
	inference.Status
	Marginals    [][]float64 // for each variable
	LogPartition float64     // ln Z; from belief propagation, an estimate and not a bound
}

// Marginals maximises the expected score plus an entropy over the local polytope, by
// belief propagation. With a modulus in (0, 1] the entropy is concave, and the
// marginals are unique. With a modulus of 0 it is the plain Bethe entropy, which has
// no such guarantee but is usually nearer the truth.
//
// Failing to converge is not an error: see the result's Status. With larger factors
// than pairs, only the Tolerance and MaxSweeps of the settings apply.
//
// The error is [inference.ErrImpossible] if every labelling is shown to be forbidden. If a
// bounded search neither finds a possible labelling nor shows that, the error says so.
func Marginals(ctx context.Context, g Graph, modulus float64, settings inference.Settings) (Result, error) {
	found, err := beliefs(ctx, g, modulus, settings)
	if err != nil {
		return Result{}, err
	}
	if err := g.checkPossible(ctx, found.Marginals); err != nil {
		return Result{}, err
	}
	return found, nil
}

// beliefs runs belief propagation, on the pairwise kernels if it can.
func beliefs(ctx context.Context, g Graph, modulus float64, settings inference.Settings) (Result, error) {
	field, err := g.Field(modulus)
	if errors.Is(err, ErrNotPairwise) {
		return propagate(ctx, g, modulus, settings)
	} else if err != nil {
		return Result{}, err
	}
	found, err := inference.Marginals(ctx, field, settings)
	if err != nil {
		return Result{}, err
	}
	result := Result{Status: found.Status, LogPartition: found.LogPartition, Marginals: make([][]float64, len(g.States))}
	for variable, states := range g.States {
		result.Marginals[variable] = found.Marginals[variable*field.States:][:states:states]
	}
	return result, nil
}

// propagate is beliefs for any valid graph.
func propagate(ctx context.Context, g Graph, modulus float64, settings inference.Settings) (Result, error) {
	if !(settings.Tolerance >= 0) || settings.MaxSweeps < 0 {
		return Result{}, fmt.Errorf("the tolerance (%g) and the limit on sweeps (%d) cannot be negative", settings.Tolerance, settings.MaxSweeps)
	}
	n, err := clique.Of(g.States, g.Factors).Reduce(ctx, g.Evidence)
	if err != nil {
		return Result{}, err
	}
	p := newPropagation(n, countingNumbers(n, modulus))
	s := convexSchedule
	if modulus == 0 {
		s = betheSchedule
	}
	status := p.converge(ctx, s, cmp.Or(settings.Tolerance, defaultTolerance), cmp.Or(settings.MaxSweeps, defaultSweeps))
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	result := Result{Status: status, LogPartition: p.logPartition(), Marginals: make([][]float64, len(g.States))}
	for variable, belief := range p.beliefs {
		softmax(belief, belief)
		result.Marginals[variable] = make([]float64, g.States[variable])
		for index, state := range n.Domains[variable] {
			result.Marginals[variable][state] = belief[index]
		}
	}
	return result, nil
}
