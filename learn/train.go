// Package learn trains a collective classifier: it learns the weights w and the
// convexity kappa together, by minimising the margin loss plus
// lambda ||w|| / kappa.
//
//   - [Train] tunes and fits a model. The zero [Options] are the defaults.
//   - [Refit] fits that model's setting again on every label.
//   - [Evaluate] scores a prediction on the test labels.
package learn

import (
	"cmp"
	"context"
	"errors"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/scores"
)

// ErrCollapsed means that the best weights are zero, so that every marginal is
// uniform and kappa is infinite.
var ErrCollapsed = errors.New("training collapsed to uniform marginals")

// Train learns a model from a graph's Train labels, and tunes and calibrates it
// on the Validation labels; it reads no others. A graph with no splits gets
// those of [data.Graph.RandomSplit]. Equal graphs and options give equal models,
// whatever the number of workers.
func Train(ctx context.Context, g *data.Graph, options Options) (*model.Model, error) {
	if err := cmp.Or(options.Validate(), g.Validate()); err != nil {
		return nil, err
	}
	newModel := model.New
	if g.Splits == nil {
		newModel = model.NewWithTestNodes
		g = g.WithSplits(g.RandomSplit(options.Seed))
		if err := g.CheckCopies(); err != nil {
			return nil, err
		}
	}
	g = visibleLabels(g)
	t, err := newTrainer(g, options.withDefaults())
	if err != nil {
		return nil, err
	}
	parts, err := t.train(ctx)
	if err != nil {
		return nil, err
	}
	t.progress.report(Progress{1, t.progress.activity})
	return newModel(parts, g)
}

// train tunes the linear model and the one with learned scores, and finishes the better.
func (t *trainer) train(ctx context.Context) (model.Parts, error) {
	linear := newSearch(t)
	learned, err := linear.tuneBoth(ctx)
	if err != nil {
		return model.Parts{}, err
	}
	if learned == nil || !linear.best.sketched && !linear.prefers(learned.validation, linear.validation) {
		linear.tuneCoupling(ctx)
		linear.near = nil
		if linear.err != nil {
			return model.Parts{}, linear.err
		}
		parts, err := t.finish(ctx, linear)
		if learned != nil {
			parts.Training.Trials = append(parts.Training.Trials, learned.trials...)
		}
		return parts, err
	}
	t.cache, linear.cache, linear.near = cache{}, cache{}, nil
	scored := learned.trainer
	if len(t.sample.validation) == 0 { // the scores have yet to see the labels that tuning held out
		scored, err = t.withScores(ctx, linear.validation.logLoss)
		if err != nil {
			return model.Parts{}, err
		}
	}
	parts, err := scored.finish(ctx, learned)
	parts.Training.Trials = append(linear.trials, learned.trials...)
	return parts, err
}

// finish completes the setting that a search chose.
func (t *trainer) finish(ctx context.Context, s *search) (model.Parts, error) {
	f, err := t.complete(ctx, s.chosen, s.best)
	if err != nil {
		return model.Parts{}, err
	}
	// Labels that tuning held out have now been trained on, so cannot be scored again.
	v := s.validation
	v.evidence = v.evidence || scores.Of(t.base.Recipe).ReadLabels() // they may have been learned again since tuning
	if len(t.sample.validation) > 0 {
		v, err = f.validate(ctx, v.evidence, thorough)
		if err != nil {
			return model.Parts{}, err
		}
	}
	calibrated, err := s.calibration(ctx, f, v)
	if err != nil {
		return model.Parts{}, err
	}
	record := model.Training{
		Loss: t.options.Loss, Penalty: t.options.Penalty, Lambda: f.lambda, Gamma: t.options.Gamma,
		Radius: t.options.Radius, Balanced: t.options.Balanced, Seed: t.options.Seed,
		ClassCounts: t.sample.classCounts(),
		Chosen:      v.record(f.trial), Trials: s.trials, Metric: t.metric(), Coupling: s.coupling, Structures: 1,
		Curve: f.curve, Reading: t.sample.graph.Reading,
	}
	if t.sample.graph.Times != nil { // a graph that was built in memory names no column
		record.Reading.Time = cmp.Or(record.Reading.Time, "time")
	}
	if s.tuned {
		record.Structures = t.space.structures()
	}
	record.Objective, err = f.finalValue(ctx)
	if err != nil {
		return model.Parts{}, err
	}
	record.MarginLoss, err = f.risk.marginLoss(ctx, f.omega, t.options.Gamma)
	if err != nil {
		return model.Parts{}, err
	}
	record.StopReason = f.stop
	record.Converged = f.stop == model.StopConverged && !f.risk.unsettled
	record.Warnings = f.warnings(record, s.chosen.Strength, calibrated)
	if s.skipped > 0 {
		record.Warnings = append(record.Warnings, "tuning left out "+english.Plural(s.skipped, "setting", "")+" that would not fit the memory limit")
	}
	var tolerance float64
	if !t.options.Bethe { // whose plateaus would pass for convergence
		tolerance, err = f.ownTolerance(ctx, v)
		if err != nil {
			return model.Parts{}, err
		}
	}
	if learned := scores.Of(f.template.Recipe); learned != nil && !t.options.KeepScores {
		f.template.Recipe.Scores = learned.WithoutMemo()
	}
	kappa := f.kappa(floats.Norm(f.omega, 2))
	return model.Parts{
		Template: f.template, Omega: f.omega, Kappa: kappa, Temperature: calibrated.temperature, Offsets: calibrated.offsets,
		Evidence: v.evidence, Tolerance: tolerance, Training: record,
	}, nil
}
