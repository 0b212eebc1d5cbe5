package app

// The steps that several commands take, each with its progress and its warnings.

import (
	"cmp"
	"errors"
	"math"
	"runtime/debug"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/compare"
	"github.com/ballast-ml/ballast/model"
)

func (s *state) bind(m *model.Model, graph *data.Graph, options model.Options) (*model.Binding, error) {
	defer s.Begin("preparing").End()
	options.Seed, options.Workers = s.seed, s.workers
	binding, err := m.Bind(graph, options)
	if err != nil {
		return nil, err
	}
	for _, note := range binding.Warnings() {
		s.Warn("%s", note)
	}
	if binding.OtherRows {
		s.Warn("the numbers or ids of the training rows stand at other rows here, so no node is evidence or a test node by its id; --new-graph says that this is another table")
	}
	return binding, nil
}

// linear returns a model's linear model, which it fits if the file has none.
func (s *state) linear(m *model.Model, graph *data.Graph, options model.Options) (*model.Model, error) {
	if m.Linear() != nil {
		return m.Linear(), nil
	}
	defer s.Begin("fitting the linear model").End()
	options.Workers = s.workers
	return learn.Linear(s.ctx, m, graph, options)
}

// noteLaterLabels says what becomes of labels that the model's own split has no place for.
func (s *state) noteLaterLabels(b *model.Binding) {
	scored, idle := b.LaterLabels()
	if scored > 0 {
		s.Note("none of the test nodes that train drew is here, so the test figures are for %s that arrived later", words.Count(scored, "label"))
	} else if idle > 0 {
		s.Note("left out of the test: %s that arrived after training; train --add-labels learns from such labels", words.Count(idle, "label"))
	}
}

// warnOfLaterTraining says if the weights were fitted to labels that are later than test nodes.
func (s *state) warnOfLaterTraining(b *model.Binding) {
	times, latest, earlier := b.Graph.Times, math.Inf(-1), 0
	if times == nil {
		return
	}
	for _, node := range b.Labelled(data.Train) {
		latest = max(latest, times[node])
	}
	for _, node := range b.Labelled(data.Test) {
		if times[node] < latest {
			earlier++
		}
	}
	if earlier > 0 {
		s.Warn("some training labels are later than %s, so the test figures may flatter a forecast; to test one, mark only the latest rows as test in a split column", words.Count(earlier, "test node"))
	}
}

func (s *state) predict(binding *model.Binding) (*model.Prediction, error) {
	defer s.Begin("predicting").End()
	prediction, err := binding.Predict(s.ctx)
	if err != nil {
		return nil, err
	}
	s.warnUnlessConverged(prediction.Status)
	s.warnUnlessMAPConverged(prediction.MAP)
	debug.FreeOSMemory()
	return prediction, nil
}

// hidingTests predicts again if the labels that are to be scored were evidence for later nodes.
func (s *state) hidingTests(p *model.Prediction) (*model.Prediction, error) {
	if !p.RevealsTests() {
		return p, nil
	}
	options := p.Options
	options.HideTests = true
	return p.Model.Predict(s.ctx, p.Graph, options)
}

// evaluate scores a prediction and warns of what flatters or undermines the
// scores. With no test nodes it returns nil.
func (s *state) evaluate(p predictions, positive string) (e *learn.Evaluation, err error) {
	if p.own != nil {
		e, err = learn.Evaluate(p.own, positive)
	} else {
		e, err = learn.EvaluateProbabilities(p.Predictions, positive)
	}
	if errors.Is(err, learn.ErrNoTestNodes) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, w := range e.Warnings {
		if w.Minor {
			s.Note("%s", w.Text)
		} else {
			s.Warn("%s", w.Text)
		}
	}
	return e, nil
}

// certify certifies from the options' audit if there is one, and otherwise from the test labels.
func (s *state) certify(p predictions, options certify.Options) (report *certify.Report, err error) {
	task := s.Begin("certifying")
	defer task.End()
	options.Seed = s.seed
	options.Progress = func(p learn.Progress) { task.Report(p.Fraction, p.Activity) }
	if p.own != nil {
		report, err = certify.Certify(s.ctx, p.own, options)
	} else {
		report, err = certify.Probabilities(p.Predictions, options)
	}
	if err == nil {
		s.warnOf(report)
	}
	return report, err
}

func (s *state) warnOf(report *certify.Report) {
	if report.Warning != "" {
		s.Warn("%s", report.Warning)
	}
	for _, caution := range report.Cautions {
		s.Warn("%s", caution)
	}
}

// usualError is the error at which train and report say what can be accepted. It is
// fixed beforehand, as a certificate's rate must be.
const usualError = 0.05

// test evaluates one prediction, and gives another the default certificates and a selective one; see hidingTests.
func (s *state) test(p, scored *model.Prediction, options certify.Options) (*learn.Evaluation, *certify.Report, error) {
	evaluation, err := s.evaluate(predictionsOf(scored), options.Positive)
	if err != nil {
		return nil, nil, err
	}
	options.MaxError = cmp.Or(options.MaxError, usualError)
	report, err := s.certify(predictionsOf(p), options)
	return evaluation, report, err
}

func (s *state) compare(binding *model.Binding, delta float64) (*compare.Comparison, error) {
	task := s.Begin("comparing")
	defer task.End()
	return compare.Compare(s.ctx, binding, compare.Options{Delta: delta, Progress: task.Report})
}
