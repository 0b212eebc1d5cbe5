package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/ballast-ml/ballast/inference"
)

// Why a minimisation stopped.
const (
	stopConverged = "converged"
	stopStalled   = "stalled" // no progress, as happens at the noise of inference
	stopSteps     = "step limit"
)

// limit keeps one weight within [-bound, bound], as bound * tanh(x / bound).
type limit struct {
	at    int
	bound float64
}

// lbfgs is one run of gonum's L-BFGS. It keeps the best point itself, since a
// failed line search leaves the optimiser's result unreliable.
type lbfgs struct {
	function  func(ctx context.Context, gradient, omega []float64) (float64, error)
	limits    []limit
	scales    []float64 // the optimiser sees each weight divided by its scale
	steps     int
	tolerance float64
	onStep    func(value float64, omega []float64)

	x, omega, gradient []float64 // of the last evaluation
	value              float64
	best               []float64
	bestValue          float64
	history            []float64 // the value after each step
	fruitless          int       // evaluations since the best
	stop               string
	err                error
}

// minimise moves omega to the best point that it finds, and returns the value there.
func (o *lbfgs) minimise(ctx context.Context, omega []float64) (float64, error) {
	start := slices.Clone(omega)
	for _, l := range o.limits {
		start[l.at] = 0
		if l.bound > 0 {
			start[l.at] = l.bound * math.Atanh(max(-0.999, min(0.999, omega[l.at]/l.bound)))
		}
	}
	floats.Div(start, o.scales)
	o.omega, o.gradient = slices.Clone(omega), slices.Clone(omega)
	o.best, o.bestValue = omega, math.Inf(1)
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			o.evaluate(ctx, x)
			return o.value
		},
		Grad: func(gradient, x []float64) {
			o.evaluate(ctx, x)
			copy(gradient, o.gradient)
		},
		Status: func() (optimize.Status, error) {
			const patience = 4
			if o.fruitless >= patience || o.err != nil || ctx.Err() != nil {
				return optimize.Failure, nil
			}
			return optimize.NotTerminated, nil
		},
	}
	method := &optimize.LBFGS{Store: 8, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.9}, GradStopThreshold: 1e-9}
	settings := &optimize.Settings{Converger: o, MajorIterations: o.steps + 1, FuncEvaluations: 4*o.steps + 20}
	o.stop = stopStalled
	// An error here is a failed line search, which leaves the best point good.
	if result, _ := optimize.Minimize(problem, start, settings, method); result != nil {
		switch result.Status {
		case optimize.FunctionConvergence, optimize.GradientThreshold:
			o.stop = stopConverged
		case optimize.IterationLimit, optimize.FunctionEvaluationLimit:
			o.stop = stopSteps
		}
	}
	if err := errors.Join(o.err, ctx.Err()); err != nil {
		return 0, err
	}
	if math.IsInf(o.bestValue, 1) {
		return 0, errors.New("the objective cannot be evaluated where training starts")
	}
	return o.bestValue, nil
}

// evaluate serves both Func and Grad at a point with one inference.
func (o *lbfgs) evaluate(ctx context.Context, x []float64) {
	if slices.Equal(x, o.x) {
		return
	}
	o.x = append(o.x[:0], x...)
	floats.MulTo(o.omega, x, o.scales)
	for _, l := range o.limits {
		o.omega[l.at] = l.bound * math.Tanh(o.omega[l.at]/max(l.bound, 1e-300))
	}
	const huge = 1e8
	var err error
	o.fruitless++
	o.value = math.NaN()
	if floats.Dot(o.omega, o.omega) < huge*huge {
		o.value, err = o.function(ctx, o.gradient, o.omega)
	}
	if total := o.value + floats.Dot(o.gradient, o.gradient); err != nil || math.IsNaN(total-total) {
		// A large finite value makes the line search step back; a NaN could make it loop.
		if !errors.Is(err, inference.ErrDiverged) {
			o.err = err
		}
		o.value = min(o.bestValue, huge) + 1
		clear(o.gradient)
		return
	}
	for _, l := range o.limits {
		share := o.omega[l.at] / max(l.bound, 1e-300)
		o.gradient[l.at] *= 1 - share*share
		if l.bound == 0 {
			o.gradient[l.at] = 0
		}
	}
	floats.Mul(o.gradient, o.scales)
	if o.value < o.bestValue {
		o.bestValue = o.value
		o.fruitless = 0
		copy(o.best, o.omega)
	}
}

// Init is part of optimize.Converger.
func (o *lbfgs) Init(int) {}

// Converged stops at a relative change within the tolerance over three steps.
func (o *lbfgs) Converged(location *optimize.Location) optimize.Status {
	const span = 3
	o.history = append(o.history, location.F)
	o.onStep(o.bestValue, o.best)
	if steps := len(o.history); steps > span && o.history[steps-1-span]-location.F <= o.tolerance*math.Abs(location.F) {
		return optimize.FunctionConvergence
	}
	return optimize.NotTerminated
}
