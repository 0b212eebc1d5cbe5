package learn

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/scores"
)

// Linear returns [model.Model.Linear]. If that is nil, it tunes and fits the linear model now, with the
// options and the labels that made m. The graph must have those labels, or the error is [model.ErrNoLinear].
// Of the options it reads those that say which graph this is, the workers and the spare memory.
func Linear(ctx context.Context, m *model.Model, g *data.Graph, applying model.Options) (*model.Model, error) {
	if linear := m.Linear(); linear != nil {
		return linear, nil
	}
	g, err := m.TrainingGraph(g, applying)
	if err != nil {
		return nil, err
	}
	options := OptionsOf(m)
	options.Linear = true
	options.Workers, options.SpareMemory = applying.Workers, applying.SpareMemory
	if err := options.Validate(); err != nil {
		return nil, err
	}
	t, err := newTrainer(visibleLabels(g), options.withDefaults())
	if errors.Is(err, ErrNoLabels) || errors.Is(err, ErrOneClass) {
		return nil, model.ErrNoLinear
	} else if err != nil {
		return nil, err
	}
	parts, err := t.train(ctx)
	if err != nil {
		return nil, err
	}
	if *t.cramped { // another command has other room, and would fit another model
		return nil, errors.New("the memory limit leaves no room to tune the linear model; raise --max-memory, or make one with train --linear")
	}
	return m.Beside(parts)
}

// OptionsOf returns the options that made a model, as far as its record tells. What
// tuning chose is left to tuning. Its first trial shows what was given.
func OptionsOf(m *model.Model) Options {
	record := m.Training()
	o := Options{
		Loss: record.Loss, Penalty: record.Penalty, Gamma: record.Gamma,
		Balanced: record.Balanced, Radius: record.Radius, Seed: record.Seed, NoTune: len(record.Trials) == 0,
	}
	o.Linear = !slices.ContainsFunc(record.Trials, func(t model.Trial) bool { return t.Scores })
	first := record.Chosen
	if !o.NoTune {
		first = record.Trials[0]
	}
	o.Bethe, o.NeighbourFeatures, o.Folds = first.Modulus == 0, first.Hops > 0, first.Folds
	if first.Modulus != DefaultModulus {
		o.Modulus = first.Modulus
	}
	if o.Folds == 0 && !hasColumns(m) { // where folds are the default
		o.Folds = 1
	}
	if o.Radius > 0 {
		o.Kappa = m.Kappa()
	}
	// A lambda that training derives from the weights has all of a float's digits.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(record.Lambda, 'g', 9, 64), 64)
	if rounded == record.Lambda {
		o.Lambda = record.Lambda
	}
	return o
}

// hasColumns reports whether the linear model of the same data has any features.
func hasColumns(m *model.Model) bool {
	recipe := m.Template().Recipe
	if learned := scores.Of(recipe); learned != nil {
		reading := m.Training().Reading
		return len(learned.Inputs().Columns())+len(reading.Link)+len(reading.Tables) > 0
	}
	return recipe.Size() > 0
}
