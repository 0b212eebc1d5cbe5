package learn

import (
	"cmp"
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
	risk           *risk
	preconditioner *preconditioner

	lambda float64
	ridge  float64 // the weight of stage 2's penalty
	value  float64 // of the last stage's objective
	stop   model.StopReason
}

// rule says when a run of L-BFGS stops, and how well inference is run in it.
type rule struct {
	stage       int
	steps, span int
	fall        float64 // of the objective, relatively, over the span of steps
	firstFall   float64 // that the first step aims for
	residual    float64 // of inference
}

// tighter is the rule for a run after a stall, which may be the noise of inference.
func (r rule) tighter() rule {
	r.residual /= 5
	return r
}

// The first two stages only find a good start for the third, so their rules
// and their inference are looser.
var (
	rule1 = rule{stage: 1, steps: 40, span: 3, fall: 0.05, firstFall: 0.2, residual: 0.03}
	rule2 = rule{stage: 2, steps: 60, span: 3, fall: 0.005, firstFall: 0.03, residual: 0.01}
	rule3 = rule{stage: 3, steps: 100, span: 6, fall: 0.001, firstFall: 0.002, residual: 0.003}
)

// Inference in a stage can stop early, since the next one starts from its messages.
const fittingSweeps, stragglers = 100, 0.1

func (f *fit) objective(loss Loss, lambda float64, size penalty) *objective {
	o := &objective{risk: f.risk, loss: loss, gamma: f.options.Gamma, lambda: lambda, penalty: size, slope: make([]float64, len(f.omega))}
	o.floor = lambda * size(o.slope, make([]float64, len(f.omega)))
	return o
}

// minimise moves the weights toward the minimum of an objective, and returns the
// share by which that fell.
func (f *fit) minimise(ctx context.Context, r rule, o *objective) (fall float64, err error) {
	f.risk.require(inference.Settings{Tolerance: r.residual, MaxSweeps: fittingSweeps, Stragglers: stragglers, Damped: true})
	run := lbfgs{
		function: o.evaluate, coordinates: newCoordinates(f.preconditioner, f.omega),
		steps: r.steps, span: r.span, fall: r.fall, firstFall: r.firstFall, noise: min(r.residual, rule3.residual),
	}
	run.onStep = func(value float64, omega []float64) {
		f.value = value + o.floor
		if norm := math.Sqrt(floats.Dot(omega, omega)); norm >= bound.Quantum {
			f.curve = append(f.curve, model.Step{Stage: r.stage, Objective: f.value, Kappa: f.kappa(norm)})
		}
		f.progress.step()
	}
	f.stop, err = run.minimise(ctx, f.omega)
	if err != nil {
		return 0, err
	}
	return 1 - run.values[len(run.values)-1]/run.values[0], nil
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
	_, err := f.minimise(ctx, rule1, f.objective(loss, 2*f.strength(), halfSquare))
	f.stage1Accuracy = f.risk.accuracy
	return err
}

// stage2 has the real loss, still with the squared norm. If lambda is given, that
// starts with the slope that stage 3's penalty would have.
func (f *fit) stage2(ctx context.Context) error {
	f.ridge = f.strength()
	if f.options.Lambda > 0 {
		f.ridge = f.options.Lambda / f.lambdaPerRidge()
	}
	o := f.objective(f.options.Loss, f.ridge, halfSquare)
	_, err := f.minimise(ctx, rule2, o)
	if err == nil && f.stop == model.StopStalled {
		_, err = f.minimise(ctx, rule2.tighter(), o)
	}
	return err
}

// stage3 minimises the objective itself. Unless lambda is given, it is that at
// which the penalty has the same slope along omega as stage 2's had. The fit has
// converged once a fresh run of L-BFGS ends by its rule, and gains next to
// nothing.
func (f *fit) stage3(ctx context.Context) error {
	f.lambda = cmp.Or(f.options.Lambda, f.strength()*f.lambdaPerRidge())
	o := f.objective(f.options.Loss, f.lambda, f.size())
	if f.needsNoEdges() {
		return f.on(noEdges, func() error { return f.settle(ctx, o) })
	}
	if f.suitsThinning() {
		err := f.onThinned(func() error {
			_, err := f.minimise(ctx, rule3, o)
			return err
		})
		if err != nil {
			return err
		}
	}
	return f.settle(ctx, o)
}

// settle repeats runs of stage 3 until one gains next to nothing.
func (f *fit) settle(ctx context.Context, o *objective) error {
	const mostRuns, mostStalls, settled = 8, 3, 0.003
	r := rule3
	stalls := 0
	for range mostRuns {
		fall, err := f.minimise(ctx, r, o)
		if err != nil || (f.stop == model.StopConverged && fall < settled) {
			return err
		}
		if f.stop == model.StopStalled {
			stalls++
			r = r.tighter()
		}
		if stalls == mostStalls {
			return nil
		}
	}
	f.stop = model.StopStepLimit
	return nil
}

// finalValue returns the objective of the weights as they are saved, under
// thorough inference. If the optimiser saw a much lower one, it has not converged.
func (f *fit) finalValue(ctx context.Context) (float64, error) {
	const allowed = 0.01
	f.risk.require(thorough)
	value, err := f.objective(f.options.Loss, f.lambda, f.size()).value(ctx, f.omega)
	if value > (1+allowed)*f.value && f.stop == model.StopConverged {
		f.stop = model.StopStalled
	}
	return value, err
}

// size is stage 3's penalty.
func (f *fit) size() penalty {
	if f.options.Penalty == Theorem6 {
		return f.theorem6()
	}
	return ratio
}

// lambdaPerRidge is the ratio of their weights at which the penalties of stages
// 3 and 2 have the same slope along omega.
func (f *fit) lambdaPerRidge() float64 {
	const tiny = 1e-100
	slope := make([]float64, len(f.omega))
	f.size()(slope, f.omega)
	return max(floats.Dot(f.omega, f.omega), tiny) / max(floats.Dot(slope, f.omega), tiny)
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
	return f.value+f.stage2Penalty() >= atZero                                                   // at the same slope, stage 3's penalty is twice stage 2's
}

func (f *fit) stage2Penalty() float64 { return f.ridge * floats.Dot(f.omega, f.omega) / 2 }

func (f *fit) kappa(norm float64) float64 {
	if f.options.Kappa > 0 {
		return f.options.Kappa
	}
	return 1 / norm
}
