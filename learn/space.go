package learn

import (
	"context"
	"slices"

	"github.com/ballast-ml/ballast/model"
)

// The steps and limits of tuning.
const (
	defaultStrength  = 0.2
	stronger, weaker = 2, 0.25 // the factors between strengths
	defaultFolds     = 2
)

var (
	hops   = []float64{0, 1, 2}
	moduli = []float64{DefaultModulus, 0.1, 0.5}
	yesNo  = []float64{0, 1}
)

// effect is what a choice changes, beside the values of the weights. Each
// includes those before it.
type effect int

const (
	onWeights    effect = iota // nothing else
	onPrediction               // how the same model is run
	onFeatures                 // the feature rows or their templates
	onEntropy                  // the counting numbers, and so the solvers
)

// choice is a dimension of the search space.
type choice struct {
	effect effect
	of     func(model.Trial) float64

	// values are all that it may take, on any labels; the certificates pay for their
	// number. A choice that acts on the weights alone needs none, since the
	// certificates pay for the weights however they were found.
	values []float64

	tune func(*search, context.Context) // nil if search.refine makes no fit for it
}

// space is every choice that makes up a setting, in the order of tuning.
type space []choice

// discounts are the values of [template.Template.Discount].
func discounts(weighted bool) []float64 {
	if !weighted {
		return []float64{0}
	}
	return []float64{0, 1, 0.75}
}

func newSpace(o Options, weighted bool) space {
	modulus := choice{onEntropy, func(t model.Trial) float64 { return t.Modulus }, moduli, (*search).tuneModulus}
	if o.Bethe || o.Modulus != 0 {
		modulus.values, modulus.tune = []float64{o.Modulus}, nil
	}
	return space{
		{onPrediction, func(t model.Trial) float64 { return bit(t.Evidence) }, yesNo, nil},
		{onEntropy, func(t model.Trial) float64 { return t.Discount }, discounts(weighted), nil},
		{onFeatures, func(t model.Trial) float64 { return bit(t.Components) }, yesNo, (*search).tuneComponents},
		{onFeatures, func(t model.Trial) float64 { return float64(t.Hops) }, hops, (*search).tuneHops},
		{onFeatures, func(t model.Trial) float64 { return bit(t.Knots) }, yesNo, (*search).tuneKnots},
		{onWeights, func(t model.Trial) float64 { return bit(t.Diagonal) }, nil, nil},
		{onWeights, func(t model.Trial) float64 { return bit(t.Potts) }, nil, (*search).tunePotts},
		{onWeights, func(t model.Trial) float64 { return float64(t.Folds) }, nil, (*search).tuneFolds},
		{onWeights, func(t model.Trial) float64 { return t.Strength }, nil, (*search).tuneStrength},
		modulus,
		{onWeights, func(t model.Trial) float64 { return bit(t.Uncoupled) }, nil, nil},
	}
}

// structures counts the forms of predictor that tuning could end with.
func (s space) structures() int {
	count := 1
	for _, c := range s {
		if c.effect > onWeights {
			count *= len(c.values)
		}
	}
	return count
}

// contains reports whether a setting is among those that structures counts.
func (s space) contains(trial model.Trial) bool {
	return !slices.ContainsFunc(s, func(c choice) bool { return c.effect > onWeights && !slices.Contains(c.values, c.of(trial)) })
}

// change returns the deepest effect of going from one setting to another.
func (s space) change(from, to model.Trial) (deepest effect) {
	for _, c := range s {
		if c.of(from) != c.of(to) {
			deepest = max(deepest, c.effect)
		}
	}
	return deepest
}

func bit(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
