package learn

import (
	"context"

	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/template"
)

// tuneCoupling tries the chosen setting with every edge's table at 0, and records what the
// coupling was worth. It comes last, and outside the budget: its inference ends in one sweep.
func (s *search) tuneCoupling(ctx context.Context) {
	if !s.tuned || s.err != nil || !s.hasFeatures() || !s.hasEdges() {
		return
	}
	trial := s.chosen
	trial.Uncoupled = true
	trial.Potts = false
	if s.options.Folds == 0 { // evidence reaches no other node
		trial.Folds = 0
	}
	with, tried := s.validation.score, len(s.trials)
	s.attempt(ctx, s.best, trial)
	if len(s.trials) > tried {
		s.coupling = &model.Coupling{With: with, Without: s.trials[tried].Score}
	}
}

// uncouple sets every edge's table to 0.
func uncouple(w template.Weights) {
	for _, edge := range w.Edges {
		clear(edge.Pairs)
		*edge.Same = 0
	}
}
