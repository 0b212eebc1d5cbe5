// Package certify bounds, with proof, how often a model is wrong.
//
//   - [Certify] gives a [Report] of certificates, each with its claim and premises.
//   - [Decide] says which predictions may be accepted unseen, or flagged, at a rate that was
//     fixed beforehand, and which are left to review.
//   - Both assume that the test labels are a uniform sample. To be rid of that assumption,
//     draw an [Audit], have it labelled, and give it to them in [Options].
//   - [Probabilities] certifies any other classifier, from its probabilities alone. Package fromtable
//     takes those from a file.
//
// The statistics of a sample are in package sample, and the bare formulas in package bound.
package certify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/internal/theory"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// ErrNoSample means that no decision can rest on the labels: there are none to test
// with, or they are no uniform sample of nodes, or no other node is left to decide.
var ErrNoSample = errors.New("no decision can be certified")

// Certify computes the certificates that the options ask for, and the stability.
// A kind that does not apply is in the report too: not valid, and saying why.
//
// Holdout is about exactly the classes in p, whatever their decoder, evidence or
// convergence. The kinds that rest on the training labels are about [learn.Linear], without evidence.
// They fit that model only if they are asked for by name.
func Certify(ctx context.Context, p *model.Prediction, options Options) (*Report, error) {
	s, err := newCertifier(frommodel.Prediction(p), options)
	if err != nil {
		return nil, err
	}
	if err := s.checkTestNodes(); err != nil {
		return nil, err
	}
	s.theory, err = theory.Analyse(ctx, p, s.options.forTheory())
	if err != nil {
		return nil, err
	}
	report, err := s.certify(ctx, s.wants)
	if err != nil {
		return nil, err
	}
	report.Stability = s.theory.Stability
	return report, nil
}

// Decide is [Certify] for only the decisions that the options give a rate, and so is quick.
// If the labels are merely too few, that is no error: the certificate is Vacuous and says so,
// nothing is accepted or flagged for precision, and everything is flagged for recall.
func Decide(p *model.Prediction, options Options) (*Report, error) {
	return DecideProbabilities(frommodel.Prediction(p), options)
}

// DecideProbabilities is [Decide] for the output of any classifier.
func DecideProbabilities(p *sample.Predictions, options Options) (*Report, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	s, err := newCertifier(p, options)
	if err != nil {
		return nil, err
	}
	if reason := s.sample.WhyUndecidable(); reason != "" {
		return nil, fmt.Errorf("%w, because %s", ErrNoSample, reason)
	}
	report, err := s.certify(context.Background(), func(d definition) bool { return d.decides() && s.wants(d) })
	if err != nil {
		return nil, err
	}
	if caution := s.sample.ReuseCaution(); caution != "" {
		report.Cautions = append(report.Cautions, caution)
	}
	return report, nil
}

// Probabilities is [Certify] for the output of any classifier. It gives Holdout and the decisions,
// which need no model. The report's stability is undefined.
func Probabilities(p *sample.Predictions, options Options) (*Report, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	s, err := newCertifier(p, options)
	if err != nil {
		return nil, err
	}
	if err := s.checkTestNodes(); err != nil {
		return nil, err
	}
	for _, d := range kinds {
		if d.proof != nil && s.wants(d) {
			return nil, fmt.Errorf("the %s certificate needs a model, and not only its probabilities", d.kind)
		}
	}
	return s.certify(context.Background(), s.wants)
}

// certifier holds what the certificates of one report share.
type certifier struct {
	options Options
	sample  *sample.Certifier
	theory  *theory.Analysis // nil unless there is a model to analyse
	warning string           // for the report
}

func newCertifier(p *sample.Predictions, options Options) (s *certifier, err error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s = &certifier{options: options.withDefaults()}
	if options.Audit == nil {
		s.sample = sample.FromTests(p, s.options.Delta)
		return s, nil
	}
	s.sample, err = sample.FromAudit(p, options.Audit.Rows, s.options.Delta)
	return s, err
}

// checkTestNodes fails if Holdout was asked for by name and has no labels, unless its refusal can say more.
func (s *certifier) checkTestNodes() error {
	if s.sample.Size() == 0 && s.sample.WhyNoTests == nil && slices.Contains(s.options.Kinds, Holdout) {
		return fmt.Errorf("the holdout certificate needs labelled test nodes, but %w: mark some as test, or label an audit sample", learn.ErrNoTestNodes)
	}
	return nil
}

func (s *certifier) wants(d definition) bool {
	switch {
	case d.decides():
		return d.rate(s.options) > 0
	case d.kind == Holdout && s.options.Audit != nil:
		return true
	case len(s.options.Kinds) > 0:
		return slices.Contains(s.options.Kinds, d.kind)
	}
	return d.byDefault != nil && d.byDefault(s)
}

// certify returns a report of the wanted kinds, without the stability.
func (s *certifier) certify(ctx context.Context, wanted func(definition) bool) (*Report, error) {
	predictor := s.sample.Predictor
	report := &Report{Stability: theory.NoStability, Decisions: s.sample.Decisions(), Cautions: s.sample.Cautions(), LearnedScores: predictor.LearnedScores}
	dataHash := s.sample.DataHash
	if dataHash == "" {
		dataHash = s.sample.Graph.Hash()
	}
	for _, d := range kinds {
		if !wanted(d) {
			continue
		}
		c, err := s.certificate(ctx, d)
		if err != nil {
			return nil, fmt.Errorf("the %s certificate: %w", d.kind, err)
		}
		c.Kind, c.Delta = d.kind, s.options.Delta
		c.ModelHash, c.DataHash = predictor.Hash, dataHash
		c.Linear = predictor.Linear || d.proof != nil && s.theory.ProvesOfLinear()
		if c.Linear {
			c.Claim += " This is about the linear model that --linear applies, not the learned scores."
		}
		report.Certificates = append(report.Certificates, c)
	}
	if c := report.Find(Holdout); c != nil && c.Valid {
		report.Headline, report.Warning = Holdout, s.warning
	}
	return report, nil
}

func (s *certifier) certificate(ctx context.Context, d definition) (Certificate, error) {
	switch {
	case d.decides():
		statement, err := d.decide(s.sample, d.rate(s.options), s.options.Positive)
		return certificateOf(statement), err
	case d.proof != nil:
		result, err := s.theory.Prove(ctx, string(d.kind), *d.proof)
		c := certificateOf(result.Statement)
		c.AsPublished, c.Terms = result.AsPublished, result.Terms
		return c, err
	}
	return d.certify(s)
}

func (s *certifier) holdout() (Certificate, error) {
	h, err := s.sample.Holdout()
	c := certificateOf(h.Statement)
	c.Baseline, c.PerClass = h.Baseline, h.PerClass
	s.warning = h.Refutation
	return c, err
}
