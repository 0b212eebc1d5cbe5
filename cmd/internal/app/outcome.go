package app

import (
	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// outcome is the result of train and of demo.
type outcome struct {
	Kappa      eval.Number `json:"kappa"`
	WeightNorm eval.Number `json:"weight_norm"`
	Lambda     eval.Number `json:"lambda"`
	Gamma      eval.Number `json:"gamma"`
	MarginLoss eval.Number `json:"margin_loss"`
	Objective  eval.Number `json:"objective"`
	StopReason string      `json:"stop_reason"`
	Converged  bool        `json:"converged"`
	Seconds    float64     `json:"seconds"`

	Chosen   model.Trial   `json:"chosen"`
	Trials   []model.Trial `json:"trials"`
	Warnings []string      `json:"warnings"`

	Test *learn.Evaluation `json:"test"`
	*certify.Report

	summary text.Summary
}

// assess tests and certifies a new model exactly as evaluate and certify would.
func (t *trainer) assess(s *state, m *model.Model, graph *data.Graph, seconds float64) (*outcome, error) {
	binding, err := s.bind(m, graph, model.Options{})
	if err != nil {
		return nil, err
	}
	prediction, err := s.predict(binding)
	if err != nil {
		return nil, err
	}
	test, report, err := s.test(prediction, t.positive, t.delta)
	if err != nil {
		return nil, err
	}
	record := m.Training()
	return &outcome{
		Kappa: eval.Number(m.Kappa()), WeightNorm: eval.Number(m.WeightNorm()),
		Lambda: eval.Number(record.Lambda), Gamma: eval.Number(record.Gamma),
		MarginLoss: eval.Number(record.MarginLoss), Objective: eval.Number(record.Objective),
		StopReason: record.StopReason, Converged: record.Converged, Seconds: seconds,
		Chosen: record.Chosen, Trials: orEmpty(record.Trials), Warnings: orEmpty(record.Warnings),
		Test: test, Report: report,
		summary: text.Summary{Prediction: prediction, Seconds: seconds, Test: test, Report: report, Positive: t.positive},
	}, nil
}

// orEmpty makes a list [] in JSON, where nil would be null.
func orEmpty[Item any](list []Item) []Item { return append([]Item{}, list...) }
