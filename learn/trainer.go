package learn

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"
)

// trainer is what the fits on one sample share.
type trainer struct {
	options    Options
	space      space
	sample     sample
	base       template.Template // with every spline knot, and no other choice made
	components func(discount float64) ([]feature.Component, error)
	team       *parallel.Team
	progress   *progress
	cramped    *bool // whether the limit on memory has ruled anything out
	hasty      bool  // whether trials end after stage 1; see [search.tuneBoth]

	// The size of the training graphs before unlabelled components were left out.
	examples, nodes, degree int

	cache   cache
	layouts *layouts
}

// cache is what one fit leaves for the next: its feature rows, and its solvers,
// whose messages are a warm start.
type cache struct {
	trial         model.Trial
	grounding     *template.Grounding
	spectrum      *spectrum         // of those rows; nil until it is needed
	free, clamped *inference.Solver // without and with the training labels as evidence
}

// newTrainer takes a graph from visibleLabels.
func newTrainer(g *data.Graph, options Options) (*trainer, error) {
	s := newSample(g)
	if err := s.check(); err != nil {
		return nil, err
	}
	s = s.withoutFuture()
	if g.ExampleOf != nil { // separate graphs without a label are left out
		s = s.keeping(g.ExampleOf, g.Nodes())
	}
	t := &trainer{options: options, space: newSpace(options, g.Edges.Weight != nil), team: parallel.NewTeam(options.Workers), progress: &progress{report: options.Progress}}
	t.layouts, t.cramped = &layouts{}, new(bool)

	// The recipe sees every row once, so as not to depend on which of them train.
	distinct := s.withoutCopies()
	t.base = template.Template{Classes: g.Classes, EdgeTypes: g.CommonEdgeTypes(), Weighted: g.Edges.Weight != nil, Recipe: feature.Fit(distinct)}
	t.base.Recipe.Inductive = g.ExampleOf != nil
	t.components = componentsOf(t.base, distinct, t.team)
	t.examples = max(1, len(s.trainingExamples()))
	t.nodes = max(2, s.graph.Nodes()/t.examples)
	t.degree = s.graph.MaxDegree()
	// A component without a label cannot affect a loss. It stays only if removing it saves little.
	t.sample = s.keeping(connectedComponents(s.graph), s.graph.Nodes()*9/10)
	return t, nil
}

// componentsOf finds the principal components when they are first needed. Tuning
// has settled the discount by then.
func componentsOf(base template.Template, g *data.Graph, team *parallel.Team) func(discount float64) ([]feature.Component, error) {
	var found []feature.Component
	return func(discount float64) (_ []feature.Component, err error) {
		if found == nil {
			smoothed := *g
			if discount > 0 {
				smoothed.Edges.Weight = nil
			}
			found, err = base.Recipe.FitComponents(&smoothed, team)
		}
		return found, err
	}
}

// newFit prepares a setting. It starts from the weights of an earlier fit, as
// far as they apply, or afresh if that is nil.
func (t *trainer) newFit(trial model.Trial, from *checkpoint) (*fit, error) {
	form, err := t.templateOf(trial)
	if err != nil {
		return nil, err
	}
	f := &fit{trainer: t, checkpoint: checkpoint{trial: trial, template: form, omega: make([]float64, form.Size()), labels: len(t.sample.train)}}
	if from == nil && form.Recipe.Size() == 0 && t.sample.graph.Edges.Len() > 0 {
		from = coupled(form, startingCoupling)
	}
	if from != nil {
		f.inherit(from)
	} else if !t.options.Balanced {
		f.startAtShares(t.sample.classCounts())
	}
	if trial.Uncoupled {
		uncouple(form.Weights(f.omega))
	}
	if err := t.prepare(trial, form); err != nil {
		return nil, err
	}
	f.risk = t.newRisk(trial.Folds)
	f.risk.diagonal = trial.Diagonal || trial.Potts || trial.Uncoupled
	f.preconditioner = f.newPreconditioner()
	return f, nil
}

// prepare renews the parts of the cache that a setting outdates.
func (t *trainer) prepare(trial model.Trial, form template.Template) (err error) {
	c := &t.cache
	changed := t.space.change(c.trial, trial)
	c.trial = trial
	if c.grounding == nil || changed >= onFeatures {
		c.grounding, c.spectrum = nil, nil // so that the old rows can be freed first
		c.grounding, err = form.Ground(t.sample.graph, t.team)
		if err != nil {
			return err
		}
	}
	switch {
	case c.free == nil || changed >= onEntropy:
		c.free, c.clamped = nil, nil
		c.free, err = t.solver(trial, allEdges)
		if err != nil {
			return err
		}
		c.clamped = c.free.Fork(t.team)
	case trial.Folds > 0:
		c.free = c.free.Fork(t.team) // frees its messages, to make room for the folds'
	}
	return nil
}

func (t *trainer) templateOf(trial model.Trial) (form template.Template, err error) {
	form = t.base
	form.Modulus = trial.Modulus
	form.Hops = trial.Hops
	form.Discount = trial.Discount
	if !trial.Knots {
		form.Recipe = t.base.Recipe.WithoutKnots()
	}
	if trial.Components {
		form.Recipe.Components, err = t.components(trial.Discount)
	}
	return form, err
}

func (t *trainer) newRisk(folds int) *risk {
	s := t.sample
	r := &risk{
		grounding: t.cache.grounding, team: t.team, labels: s.graph.Labels, weights: t.labelWeights(),
		clamped: fold{t.cache.clamped, s.train, s.evidence()},
	}
	if folds < 2 {
		r.folds = []fold{{solver: t.cache.free, scored: s.train}}
		return r
	}
	for _, scored := range s.stratify(folds, t.options.Seed) {
		evidence := slices.Clone(r.clamped.evidence)
		for _, node := range scored {
			evidence[node] = inference.Free
		}
		r.folds = append(r.folds, fold{t.cache.free.Fork(t.team), scored, evidence})
	}
	return r
}

// labelWeights sum to 1 over the training nodes.
func (t *trainer) labelWeights() []float64 {
	s := t.sample
	counts := s.classCounts()
	present := len(slices.DeleteFunc(slices.Clone(counts), func(count int) bool { return count == 0 }))
	weights := make([]float64, s.graph.Nodes())
	for _, node := range s.train {
		weights[node] = 1 / float64(len(s.train))
		if t.options.Balanced {
			weights[node] = 1 / float64(present*counts[s.graph.Labels[node]])
		}
	}
	return weights
}
