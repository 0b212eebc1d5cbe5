package learn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// leastStrength is where a fit that keeps collapsing is given up.
const leastStrength = 0.001

// warmUp takes a setting through stages 1 and 2. From earlier weights, stage 1 is
// needed only for new features. If a fresh fit collapses, it is repeated
// with a quarter of the penalty. A sketch counts as a fresh fit whose stage 1 is done.
func (t *trainer) warmUp(ctx context.Context, trial model.Trial, from *checkpoint) (*fit, error) {
	fresh := from.isFresh() || from.sketched
	for {
		f, err := t.newFit(trial, from)
		if err != nil {
			return nil, err
		}
		if t.hasty {
			return f, f.sketch(ctx)
		}
		withStage1 := fresh || f.template.Size() > from.template.Size()
		if from != nil && from.sketched {
			f.curve, f.stage1Accuracy = from.curve, from.stage1Accuracy
			withStage1, from = false, nil
		}
		err = f.approach(ctx, withStage1)
		if err != nil {
			return nil, err
		}
		if !f.collapses() || !fresh || t.options.Lambda > 0 || trial.Strength < leastStrength {
			return f, nil
		}
		trial.Strength *= weaker
	}
}

// sketch runs stage 1 alone, on a thinned graph if that suits. It is enough to tell roughly how good a setting is.
func (f *fit) sketch(ctx context.Context) error {
	f.sketched = true
	if f.suitsThinning() {
		return f.onThinned(func() error { return f.stage1(ctx) })
	}
	return f.stage1(ctx)
}

// approach runs the first stages. On a dense graph they run on a thinned one, whose
// weights are kept unless they collapse, and stage 2 then ends on the whole.
func (f *fit) approach(ctx context.Context, withStage1 bool) error {
	if f.needsNoEdges() {
		return f.on(noEdges, func() error { return f.firstStages(ctx, withStage1) })
	}
	if !f.suitsThinning() {
		return f.firstStages(ctx, withStage1)
	}
	start := slices.Clone(f.omega)
	err := f.onThinned(func() error { return f.firstStages(ctx, withStage1) })
	if err != nil {
		return err
	}
	if !f.collapses() {
		return f.stage2(ctx)
	}
	f.omega, f.curve = start, nil
	return f.firstStages(ctx, withStage1)
}

// firstStages runs stage 2, after stage 1 if asked.
func (f *fit) firstStages(ctx context.Context, withStage1 bool) error {
	if withStage1 {
		if err := f.stage1(ctx); err != nil {
			return err
		}
	}
	return f.stage2(ctx)
}

// collapses reports, after stage 2, whether the fit would end at omega = 0, or has
// given up on many labels that stage 1 had right.
func (f *fit) collapses() bool {
	const leastKept = 0.75
	return f.wouldCollapse() || f.risk.accuracy < leastKept*f.stage1Accuracy
}

// resume returns a fit that is ready for stage 3, from the weights that tuning
// reached if there are any.
func (t *trainer) resume(ctx context.Context, trial model.Trial, from *checkpoint) (*fit, error) {
	if from == nil || from.labels < len(t.sample.train) { // tuning held some out
		return t.warmUp(ctx, trial, from)
	}
	f, err := t.newFit(trial, from)
	if err == nil {
		f.curve = from.curve
	}
	return f, err
}

// complete takes a setting to its final weights. If they collapse to omega = 0,
// it starts again with a quarter of the penalty.
func (t *trainer) complete(ctx context.Context, trial model.Trial, from *checkpoint) (*fit, error) {
	for {
		t.progress.begin("fitting", 1, 40)
		f, err := t.resume(ctx, trial, from)
		if err != nil {
			return nil, err
		}
		before := floats.Norm(f.omega, 2)
		if err := f.stage3(ctx); err != nil {
			return nil, err
		}
		if t.options.Lambda > 0 {
			if err := f.restart(ctx); err != nil {
				return nil, err
			}
		}
		f.round()
		if t.options.Bethe && hasCycle(t.sample.graph) {
			if err := f.weakenCoupling(ctx); err != nil {
				return nil, err
			}
		}
		after := floats.Norm(f.omega, 2)
		switch {
		case t.options.Lambda > 0 && after < before/50:
			return nil, fmt.Errorf("%w: lambda (%g) is too large; try a tenth of it, or leave it to be chosen", ErrCollapsed, f.lambda)
		case after > 0 && (t.options.Lambda > 0 || (before > bound.Quantum && after > before/2)):
			return f, nil
		case f.trial.Strength < leastStrength:
			return nil, fmt.Errorf("%w: neither the features nor the edges tell the training labels apart", ErrCollapsed)
		}
		trial.Strength = weaker * f.trial.Strength
		from = nil
	}
}

// restart repeats stage 3 from twice and from half the kappa that it ended at, and
// keeps the best. The margin loss has plateaus and local minima, where one run can end.
func (f *fit) restart(ctx context.Context) error {
	const worthwhile = 0.002
	best := *f
	for _, factor := range []float64{0.5, 2} {
		f.omega, f.curve = slices.Clone(best.omega), slices.Clone(best.curve)
		floats.Scale(factor, f.omega) // the coordinates bring it back within its bounds
		if err := f.stage3(ctx); err != nil {
			return err
		}
		collapsed := floats.Norm(f.omega, 2) < floats.Norm(best.omega, 2)/50
		if !collapsed && (f.value < (1-worthwhile)*best.value || (f.value <= (1+worthwhile)*best.value && best.stop != model.StopConverged)) {
			best = *f
		}
	}
	*f = best
	return nil
}

// weakenCoupling scales the edges' weights and the bias down, if that lowers the loss. Under the
// plain Bethe entropy a fit often ends just short of a phase transition, beyond
// which every node gets one class, and rounding the weights can cross it.
func (f *fit) weakenCoupling(ctx context.Context) error {
	const tries, factor = 8, 0.9
	best := slices.Clone(f.omega)
	least := math.Inf(1)
	o := f.objective(f.options.Loss, 0, ratio)
	for range tries {
		loss, err := o.value(ctx, f.omega)
		if err == nil && loss < least {
			least = loss
			copy(best, f.omega)
		}
		w := f.template.Weights(f.omega)
		floats.Scale(factor, w.Bias) // which balances the diagonal of A
		for _, edge := range w.Edges {
			floats.Scale(factor, edge.Pairs)
			*edge.Same *= factor
		}
		f.round()
	}
	copy(f.omega, best)
	return ctx.Err()
}
