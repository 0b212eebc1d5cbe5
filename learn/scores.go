package learn

import (
	"context"
	"math"

	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/scores"
	"github.com/ballast-ml/ballast/model/template"
)

// With manyLabels or more, learned scores often win.
const manyLabels = 300

// tuneBoth tunes the linear model, and returns a search over learned scores unless those were
// not tried. The linear model is cheaper, so it goes first. With many labels it is only
// sketched, and fitted further if that shows that it can win.
func (s *search) tuneBoth(ctx context.Context) (learned *search, err error) {
	if err := s.checkMemory(s.chosen); err != nil || !s.tuned {
		return nil, err
	}
	s.progress.begin("tuning", 0.3, 60)
	s.near = s.nearLabels()
	fresh := *s
	hasty := s.allowsScores() && s.hasFeatures() && len(s.sample.train) >= manyLabels
	s.hasty = hasty
	s.begin(ctx, nil)
	s.hasty = false
	if s.err == nil && s.suitsScores() {
		learned, err = s.beginScores(ctx)
		if err != nil {
			return nil, err
		}
	}
	if s.err != nil || (learned != nil && !s.mayOvertake(learned)) {
		return learned, s.err
	}
	s.progress.begin("tuning", 0.8, 120)
	if hasty {
		sketch := s.best
		fresh.skipped, fresh.spent = s.skipped, s.spent/len(s.trials)
		fresh.budget = fresh.spent // until the first trial sets it
		*s = fresh
		s.begin(ctx, sketch)
	}
	if s.err == nil && (learned == nil || s.mayOvertake(learned)) {
		s.refine(ctx)
	}
	return learned, s.err
}

// mayOvertake reports whether further tuning could close the gap to learned scores.
// With many labels, it finds little that they have not.
func (s *search) mayOvertake(learned *search) bool {
	const byStage2 = 0.01 // about what that stage adds to a sketch, where a linear model suits the data
	hope := 0.5 / math.Sqrt(float64(len(s.sample.train)))
	if s.best.sketched {
		hope += byStage2
	}
	return s.validation.selectionScore()+hope > learned.validation.selectionScore()
}

// allowsScores is what can be known of suitsScores before any fit.
func (s *search) allowsScores() bool {
	const fewestLabels, mostClasses = 100, 64 // a leaf has a score for each class, and a node as many features
	o := s.options
	if o.Linear || o.Kappa > 0 || o.Penalty == Theorem6 {
		return false
	}
	return len(s.sample.train) >= fewestLabels && len(s.base.Classes) <= mostClasses
}

func (s *search) suitsScores() bool {
	switch {
	case !s.allowsScores() || s.validation.selectionScore() > 1-nearPerfect:
		return false
	case !s.hasRoom(s.scoresMemory()):
		s.skipped++
		return false
	}
	return true
}

// beginScores learns the scores, and tries them with the coupling and without: more would gain nothing.
func (s *search) beginScores(ctx context.Context) (*search, error) {
	s.cache = cache{}
	if s.near != nil {
		s.near.cache, s.near.layouts = cache{}, &layouts{}
	}
	s.progress.begin("learning scores", 0.5, 20)
	t, err := s.withScores(ctx, s.validation.logLoss)
	if err != nil {
		return nil, err
	}
	learned := &search{trainer: t, tuned: true}
	learned.chosen = model.Trial{
		Scores: true, Strength: defaultStrength, Modulus: s.chosen.Modulus, Discount: s.chosen.Discount, Diagonal: s.chosen.Diagonal,
	}
	if s.options.Folds > 1 {
		learned.chosen.Folds = s.chosen.Folds
	}
	learned.tryFrom(ctx, atScores(t.base), func(*model.Trial) {})
	learned.tuneCoupling(ctx)
	t.cache.free, t.cache.clamped = nil, nil
	return learned, learned.err
}

// withScores returns a trainer whose only features are scores learned from this one's labels.
func (t *trainer) withScores(ctx context.Context, baselineLoss float64) (*trainer, error) {
	learned, err := scores.Fit(ctx, t.sample.graph, t.base.Recipe, baselineLoss, t.options.Seed, t.team)
	if err != nil {
		return nil, err
	}
	return t.over(learned), nil
}

// over returns a trainer whose only features are some learned scores.
func (t *trainer) over(learned *scores.Scores) *trainer {
	scored := *t
	scored.base.Recipe = feature.Recipe{Scores: learned, Inductive: t.base.Recipe.Inductive}
	scored.components = componentsOf(scored.base, t.sample.graph, t.team)
	scored.cache = cache{}
	return &scored
}

// atScores returns fresh weights under which a node's potential is about its learners' mean score.
func atScores(form template.Template) *checkpoint {
	w := &checkpoint{template: form, omega: make([]float64, form.Size())}
	classes, features := len(form.Classes), form.Recipe.Size()
	weights := form.Weights(w.omega).Features[0]
	for feature := range features {
		weights[feature*classes+feature%classes] = 2 * float64(classes) / float64(features)
	}
	return w
}
