package learn

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// lbfgs is one run of gonum's L-BFGS, in preconditioned coordinates.
type lbfgs struct {
	function    func(ctx context.Context, gradient, omega []float64) (float64, error)
	coordinates *coordinates
	steps       int
	span        int     // it stops once so many steps together
	fall        float64 // lower the value by no more than this share
	firstFall   float64 // the share that the first step aims for
	noise       float64 // of a value, as a share of it
	onStep      func(value float64, omega []float64)

	omega, gradient []float64 // of the last evaluation
	values          []float64 // at the start, and after each step
}

// minimise moves omega downhill, and says why it stopped.
func (o *lbfgs) minimise(ctx context.Context, omega []float64) (stop model.StopReason, err error) {
	size := len(o.coordinates.free)
	o.omega, o.gradient = make([]float64, len(omega)), make([]float64, len(omega))
	at := &optimize.Location{X: make([]float64, size), Gradient: make([]float64, size)}
	if err := o.evaluate(ctx, at); err != nil {
		return "", err
	}
	if math.IsInf(at.F, 1) {
		return "", errors.New("the objective cannot be evaluated where training starts")
	}
	o.accept(omega, at.F)
	const flat = 1e-9
	if floats.Norm(at.Gradient, math.Inf(1)) < flat {
		return model.StopConverged, nil
	}
	method := optimize.LinesearchMethod{
		NextDirectioner: &cautious{LBFGS: optimize.LBFGS{Store: storedSteps(size)}, firstFall: o.firstFall},
		Linesearcher:    &noisySearch{noise: o.noise},
	}
	promise := floats.Dot(at.Gradient, at.Gradient) / 2 // of the gradient at omega
	operation, failure := method.Init(at)
	for ; failure == nil; operation, failure = method.Iterate(at) {
		if operation != optimize.MajorIteration {
			if err := o.evaluate(ctx, at); err != nil {
				return "", err
			}
			continue
		}
		o.accept(omega, at.F)
		promise = floats.Dot(at.Gradient, at.Gradient) / 2
		switch {
		case o.converged(at):
			return model.StopConverged, nil
		case len(o.values) > o.steps:
			return model.StopStepLimit, nil
		}
	}
	const rounding = 1e-7 // of a value in single precision; no line search can see a smaller fall
	if promise <= rounding*o.values[len(o.values)-1] {
		return model.StopConverged, nil
	}
	return model.StopStalled, nil
}

// converged reports whether the last steps gained little, and the gradient
// promises little more. Alone, the first also holds in a zigzag down a valley.
func (o *lbfgs) converged(at *optimize.Location) bool {
	little := o.fall * at.F
	earlier := len(o.values) - 1 - o.span
	return earlier >= 0 && o.values[earlier]-at.F <= little && floats.Dot(at.Gradient, at.Gradient)/2 <= little
}

// storedSteps is the memory of L-BFGS. More saves evaluations, but each step
// kept is two copies of the weights.
func storedSteps(size int) int {
	const fewest, most, room = 5, 20, 1 << 17
	return max(fewest, min(most, room/size))
}

func (o *lbfgs) accept(omega []float64, value float64) {
	copy(omega, o.omega)
	o.values = append(o.values, value)
	o.onStep(value, omega)
}

// evaluate fills in a location's value and gradient. Where they cannot be had,
// the value is infinite, which makes the line search step back.
func (o *lbfgs) evaluate(ctx context.Context, at *optimize.Location) (err error) {
	const huge = 1e8
	o.coordinates.weights(o.omega, at.X)
	at.F = math.NaN()
	if floats.Dot(o.omega, o.omega) < huge*huge {
		at.F, err = o.function(ctx, o.gradient, o.omega)
	}
	if total := at.F + floats.Dot(o.gradient, o.gradient); err != nil || math.IsNaN(total-total) {
		at.F = math.Inf(1)
		clear(o.gradient)
	}
	o.coordinates.backward(at.Gradient, o.gradient)
	if err != nil && !errors.Is(err, inference.ErrDiverged) {
		return err
	}
	return ctx.Err()
}
