package learn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/scores"
)

// No trial starts once tuning has cost fitsToTune times the first. A first trial
// that finds nothing to learn ends at once, so it counts as at least leastFit.
const fitsToTune, leastFit = 6, 25

// Tuning also ends when nothing is left to gain: when the selection score is within
// nearPerfect of 1, or since the last worthwhile gain, mostFlatTrials trials have
// each moved the score by less than a worthwhile gain.
const nearPerfect, worthwhile, mostFlatTrials = 0.01, 0.004, 3

// search changes one choice at a time, refits from the best weights so far, and
// keeps the change if the validation labels support it.
type search struct {
	*trainer
	tuned bool
	near  *trainer // on which trials are fitted, or nil; see [trainer.nearLabels]

	chosen        model.Trial
	best          *checkpoint // after stage 2; nil before the first trial
	validation    validation  // of those weights
	penaltyShare  float64     // of the best weights' objective
	trials        []model.Trial
	coupling      *model.Coupling // nil until it is measured
	calibrated    *calibration    // of an earlier fit, which is to be kept; or nil
	spent, budget int             // in inferences
	flatTrials    int             // trials that hardly moved the selection score, since the last worthwhile gain
	skipped       int             // settings, for want of memory
	err           error
}

// newSearch starts at the defaults. Without validation labels, it holds out some
// of the training labels.
func newSearch(t *trainer) *search {
	o := t.options
	s := &search{trainer: t, chosen: model.Trial{Strength: defaultStrength}}
	if !o.Bethe {
		s.chosen.Modulus = cmp.Or(o.Modulus, DefaultModulus)
	}
	if o.NeighbourFeatures {
		s.chosen.Hops = 1
	}
	s.chosen.Folds = o.Folds
	if o.Folds == 0 && t.base.Recipe.Size() == 0 {
		s.chosen.Folds = defaultFolds
	}
	s.chosen.Folds = min(s.chosen.Folds, len(t.sample.train))
	if s.chosen.Folds == 1 {
		s.chosen.Folds = 0
	}
	s.chosen.Diagonal = t.sample.suitsDiagonal()
	s.validation = validation{temperature: 1, evidence: s.chosen.Folds > 0}
	if !o.NoTune && len(t.sample.validation) == 0 {
		held := *t
		held.sample = t.sample.withValidation(o.Seed)
		s.trainer = &held
	}
	s.tuned = !o.NoTune && len(s.sample.validation) > 0
	return s
}

// begin makes the first trial, and those that settle how to read the edges.
func (s *search) begin(ctx context.Context, from *checkpoint) {
	s.tryFrom(ctx, from, func(*model.Trial) {})
	for _, discount := range discounts(s.base.Weighted)[1:] {
		s.try(ctx, func(t *model.Trial) { t.Discount = discount })
	}
}

// refine tries the other choices.
func (s *search) refine(ctx context.Context) {
	for _, c := range s.space {
		if c.tune != nil && !s.over() {
			c.tune(s, ctx)
		}
	}
}

func (s *search) hasFeatures() bool { return s.base.Recipe.Size() > 0 }
func (s *search) hasEdges() bool    { return s.sample.graph.Edges.Len() > 0 }

// tuneComponents strengthens the penalty too, since principal components reach
// the same potentials with smaller weights.
func (s *search) tuneComponents(ctx context.Context) {
	if len(s.base.Recipe.Counts) > 0 && !s.fitsMemory(model.Trial{Components: true}) {
		s.skipped++
		return
	}
	components, err := s.components(s.chosen.Discount)
	s.err = err
	if len(components) > 0 {
		s.try(ctx, func(t *model.Trial) {
			t.Components = true
			t.Strength *= stronger
		})
	}
}

func (s *search) tuneHops(ctx context.Context) {
	for s.hasFeatures() && s.hasEdges() && float64(s.chosen.Hops) < slices.Max(hops) {
		if !s.try(ctx, func(t *model.Trial) { t.Hops++ }) {
			return
		}
	}
}

func (s *search) tuneKnots(ctx context.Context) {
	if s.base.Recipe.Size() > s.base.Recipe.WithoutKnots().Size() {
		s.try(ctx, func(t *model.Trial) { t.Knots = true })
	}
}

// tunePotts is for labels that are too few for a whole table. Without features it
// starts afresh: once attracting, and once repelling.
func (s *search) tunePotts(ctx context.Context) {
	const labelsPerWeight = 50
	classes := len(s.base.Classes)
	switch {
	case !s.hasEdges():
	case s.hasFeatures() && len(s.sample.train) > labelsPerWeight*classes*classes*len(s.base.EdgeTypes):
	case s.hasFeatures():
		s.try(ctx, func(t *model.Trial) { t.Potts = true })
	default:
		for _, c := range []float64{startingCoupling, -startingCoupling} {
			s.tryFrom(ctx, coupled(s.base, c), func(t *model.Trial) {
				t.Potts = true
				t.Strength = defaultStrength
			})
			if s.chosen.Diagonal { // among many classes, to differ says almost nothing
				return
			}
		}
	}
}

// tuneFolds waits until evidence has helped clearly, since training with it costs double.
func (s *search) tuneFolds(ctx context.Context) {
	if s.hasEdges() && s.options.Folds == 0 && s.chosen.Folds == 0 && s.validation.byEvidence >= 2*worthwhile {
		s.try(ctx, func(t *model.Trial) { t.Folds = defaultFolds })
	}
}

// tuneStrength goes up while that helps, and otherwise down; unless the labels
// are so many that the penalty is a negligible share of the objective.
func (s *search) tuneStrength(ctx context.Context) {
	const mostMoves, negligible = 2, 0.02
	if s.options.Lambda > 0 || s.penaltyShare < negligible {
		return
	}
	for _, factor := range []float64{stronger, weaker} {
		moves := 0
		for moves < mostMoves && s.try(ctx, func(t *model.Trial) { t.Strength *= factor }) {
			moves++
		}
		if moves > 0 {
			return
		}
	}
}

// tuneModulus waits for a coupling strong enough for the entropy to matter.
func (s *search) tuneModulus(ctx context.Context) {
	const weak = 1
	if tables := s.best.template.Tables(s.best.omega); slices.Max(tables)-slices.Min(tables) < weak {
		return
	}
	for _, modulus := range moduli[1:] {
		if s.try(ctx, func(t *model.Trial) { t.Modulus = modulus }) {
			return
		}
	}
}

// try reports whether a change to the chosen setting was kept.
func (s *search) try(ctx context.Context, change func(*model.Trial)) bool {
	return s.tryFrom(ctx, s.best, change)
}

// over reports whether no further trial should start.
func (s *search) over() bool {
	return s.err != nil || s.spent > s.budget || s.flatTrials >= mostFlatTrials || s.validation.selectionScore() > 1-nearPerfect
}

func (s *search) tryFrom(ctx context.Context, from *checkpoint, change func(*model.Trial)) bool {
	if s.over() {
		return false
	}
	trial := s.chosen
	change(&trial)
	return s.attempt(ctx, from, trial)
}

// attempt makes a trial, and reports whether it became the chosen setting.
func (s *search) attempt(ctx context.Context, from *checkpoint, trial model.Trial) bool {
	if !s.space.contains(trial) {
		panic("learn: tuning left the search space that the certificates pay for")
	}
	if !s.fitsMemory(trial) {
		s.skipped++
		return false
	}
	f, v, err := s.runTrial(ctx, trial, from)
	if err != nil {
		s.err = err
		return false
	}
	trial = f.trial
	s.trials = append(s.trials, v.record(trial))
	s.spent += f.risk.inferences
	switch gain := v.selectionScore() - s.validation.selectionScore(); {
	case s.best == nil || gain >= worthwhile:
		s.flatTrials = 0
	case gain > -worthwhile:
		s.flatTrials++
	}
	if s.best == nil {
		s.budget = fitsToTune * max(s.spent, leastFit)
	} else if (!s.hasty && f.wouldCollapse() && !from.isFresh()) || !s.prefers(v, s.validation) {
		return false
	}
	best := f.checkpoint // a copy, so that the fit's messages can be freed
	s.chosen = trial
	s.best = &best
	s.validation = v
	s.penaltyShare = f.stage2Penalty() / f.value
	return true
}

// prefers ignores a gain that is a small share of the labels' sampling error.
func (s *search) prefers(v, to validation) bool {
	return v.selectionScore() > to.selectionScore()+0.05/math.Sqrt(float64(len(s.sample.validation)))
}

// runTrial fits a setting as far as stage 2, and validates it with and without
// evidence.
func (s *search) runTrial(ctx context.Context, trial model.Trial, from *checkpoint) (*fit, validation, error) {
	f, err := s.warmUpNear(ctx, trial, from)
	if err != nil {
		return nil, validation{}, err
	}
	if trial.Uncoupled { // only learned scores can still use evidence
		v, err := f.validate(ctx, scores.Of(s.base.Recipe).ReadLabels(), brisk)
		return f, v, err
	}
	with, err := f.validate(ctx, true, brisk)
	if err != nil || !s.hasFeatures() || scores.Of(s.base.Recipe).ReadLabels() {
		return f, with, err
	}
	without, err := f.validate(ctx, false, brisk)
	if s.prefers(with, without) {
		with.byEvidence = with.selectionScore() - without.selectionScore()
		return f, with, err
	}
	return f, without, err
}
