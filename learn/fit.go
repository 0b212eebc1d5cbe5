package learn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// fit trains the weights of one setting, in three stages.
type fit struct {
	*trainer
	checkpoint
	risk   *risk
	limits []limit
	scales []float64

	lambda float64
	value  float64 // of the last stage's objective
	stop   string
}

// stages says when each stage stops. The first two only find a good start for
// the third, so their rules and their inference are looser.
var stages = [...]struct {
	steps    int
	fall     float64 // of the objective, relatively, over three steps
	residual float64 // of inference
}{1: {40, 0.03, 1e-2}, 2: {40, 0.005, 3e-3}, 3: {100, 0.001, 1e-3}}

// Inference in a stage can stop early, since the next one starts from its messages.
const fittingSweeps, stragglers = 100, 0.1

func (f *fit) objective(loss Loss, lambda float64, size penalty) *objective {
	o := &objective{risk: f.risk, loss: loss, gamma: f.options.Gamma, lambda: lambda, penalty: size, slope: make([]float64, len(f.omega))}
	o.floor = lambda * size(o.slope, make([]float64, len(f.omega)))
	return o
}

// minimise moves the weights toward the minimum of a stage's objective.
func (f *fit) minimise(ctx context.Context, stage int, o *objective) error {
	f.risk.require(inference.Settings{Tolerance: stages[stage].residual, MaxSweeps: fittingSweeps, Stragglers: stragglers})
	run := lbfgs{steps: stages[stage].steps, tolerance: stages[stage].fall, limits: f.limits, scales: f.scales, function: o.evaluate}
	run.onStep = func(value float64, omega []float64) {
		if norm := math.Sqrt(floats.Dot(omega, omega)); norm > 0 {
			f.curve = append(f.curve, model.Step{Stage: stage, Objective: value + o.floor, Kappa: f.kappa(norm)})
		}
		f.progress.step()
	}
	value, err := run.minimise(ctx, f.omega)
	f.value = value + o.floor
	f.stop = run.stop
	return err
}

// strength returns C / n.
func (f *fit) strength() float64 { return f.trial.Strength / float64(len(f.sample.train)) }

// stage1 has the log loss in place of the margin loss, which is bounded and so,
// from omega = 0, would give up on rare classes.
func (f *fit) stage1(ctx context.Context) error {
	loss := f.options.Loss
	if loss == Margin {
		loss = Log
	}
	return f.minimise(ctx, 1, f.objective(loss, 2*f.strength(), halfSquare))
}

// stage2 has the real loss, still with the squared norm.
func (f *fit) stage2(ctx context.Context) error {
	return f.minimise(ctx, 2, f.objective(f.options.Loss, f.strength(), halfSquare))
}

// stage3 minimises the objective itself. Unless lambda is given, it is that at
// which the penalty has the same slope along omega as stage 2's had.
func (f *fit) stage3(ctx context.Context) error {
	size := penalty(ratio)
	if f.options.Penalty == Theorem6 {
		size = f.theorem6()
	}
	f.lambda = f.options.Lambda
	if f.lambda == 0 {
		slope := make([]float64, len(f.omega))
		size(slope, f.omega)
		f.lambda = f.strength() * floats.Dot(f.omega, f.omega) / max(floats.Dot(slope, f.omega), 1e-300)
	}
	return f.minimise(ctx, 3, f.objective(f.options.Loss, f.lambda, size))
}

// theorem6 is that theorem's whole last term, at delta = 0.05 and a dependence
// norm of 1. Its weights are B omega, since it takes features of 1-norm at most 1.
func (f *fit) theorem6() penalty {
	sample := bound.Sample{Graphs: f.examples, Nodes: f.nodes, Dependence: 1, Delta: 0.05}
	class := bound.Class{Weights: len(f.omega), MaxDegree: f.degree, Gamma: f.options.Gamma}
	normBound := f.template.Recipe.NormBound()
	return func(gradient, omega []float64) float64 {
		return bound.Theorem6Penalty(gradient, omega, sample, class, normBound)
	}
}

// wouldCollapse reports, after stage 2, whether omega = 0 would do better in
// stage 3. The margin loss is concave near 0, so under too strong a penalty
// stage 2 can end at a saddle point of the objective.
func (f *fit) wouldCollapse() bool {
	if f.options.Loss != Margin {
		return false
	}
	classes := len(f.base.Classes)
	atZero := marginLoss(f.options.Gamma)(make([]float64, classes), make([]float64, classes), 0) // equal marginals
	return f.value+f.stage2Penalty() >= atZero                                                   // stage 3's penalty is twice stage 2's
}

func (f *fit) stage2Penalty() float64 { return f.strength() * floats.Dot(f.omega, f.omega) / 2 }

func (f *fit) kappa(norm float64) float64 {
	if f.options.Kappa > 0 {
		return f.options.Kappa
	}
	return 1 / norm
}
