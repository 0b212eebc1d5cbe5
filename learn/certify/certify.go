// Package certify bounds, with proof, how often a model is wrong.
//
// [Certify] gives a [Report] of certificates, each with its claim and premises,
// and of the model's collective stability. [DrawAudit] and [CertifyAudit] replace
// the usual assumption, that the test labels are a uniform sample, by a sample
// that is one. [Decide] says which predictions may be accepted, or flagged, at a
// rate that was fixed beforehand. The bare formulas are in package bound.
package certify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/model"
)

// ErrNoTestNodes means that Holdout was asked for by name, and no labelled node
// is in the test split.
var ErrNoTestNodes = errors.New("the holdout certificate needs labelled test nodes, and the data has none: mark some as test, or label an audit sample")

// Certify computes the certificates that the options ask for, and the stability.
// A kind that does not apply is in the report too: not valid, and saying why.
//
// Holdout is about exactly the classes in p, whatever their decoder, evidence or
// convergence. The other kinds are about [model.Model.Linear], without evidence.
func Certify(ctx context.Context, p *model.Prediction, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	test := testSample(p)
	if len(test.nodes) == 0 && slices.Contains(options.Kinds, Holdout) && !p.OtherRows && !p.Model.Training().Refit {
		return nil, ErrNoTestNodes
	}
	return certify(ctx, p, test, options)
}

// MeasureStability gives only the stability of a [Report].
func MeasureStability(ctx context.Context, b *model.Binding) (Stability, error) {
	p, err := b.Predict(ctx)
	if err != nil {
		return Stability{}, err
	}
	s := newCertifier(p, sample{}, Options{})
	err = s.findStability(ctx)
	return s.stability, err
}

func certify(ctx context.Context, p *model.Prediction, test sample, options Options) (*Report, error) {
	s := newCertifier(p, test, options)
	if err := s.findStability(ctx); err != nil {
		return nil, err
	}
	report := s.newReport(s.stability)
	dataHash := p.Graph.Hash()
	for _, d := range kinds {
		if !s.wants(d) {
			continue
		}
		c, err := s.certify(ctx, d)
		if err != nil {
			return nil, fmt.Errorf("the %s certificate: %w", d.kind, err)
		}
		report.Certificates = append(report.Certificates, s.stamp(c, d, dataHash))
	}
	s.chooseHeadline(report)
	return report, nil
}

func (s *certifier) chooseHeadline(report *Report) {
	if c := report.Find(Holdout); c != nil && c.Valid {
		report.Headline = Holdout
		report.Warning = s.refutation(c)
	}
}

// newReport returns a report with no certificate yet.
func (s *certifier) newReport(stability Stability) *Report {
	return &Report{Stability: stability, Decisions: &s.decisions, Cautions: s.test.cautions, LearnedScores: s.template.Recipe.Scores != nil}
}

func (s *certifier) stamp(c Certificate, d definition, dataHash string) Certificate {
	c.Kind, c.Delta = d.kind, s.options.Delta
	c.ModelHash, c.DataHash = s.Model.Hash(), dataHash
	c.Linear = s.Model.Carried() || !d.heldOut && s.template.Recipe.Scores != nil
	if c.Linear {
		c.Claim += " This is about the linear model that --linear applies, not the learned scores."
	}
	return c
}

func (s *certifier) wants(d definition) bool {
	switch {
	case d.rate != nil:
		return d.rate(s.options) > 0
	case d.kind == Holdout && s.test.audited():
		return true
	case len(s.options.Kinds) > 0:
		return slices.Contains(s.options.Kinds, d.kind)
	}
	return d.byDefault != nil && d.byDefault(s)
}

func (s *certifier) certify(ctx context.Context, d definition) (Certificate, error) {
	if !d.heldOut && s.Options.Among != nil {
		return refusal(check("the population is the whole graph", false, "this kind of bound is about the whole graph, and cannot be narrowed with --among")), nil
	}
	if d.oneField && s.Grounding.Structure.SpansTimes() {
		return refusal(check("the marginals are those of one field", false,
			"with --time inference goes in time order, and the proof of %s is for the marginals of one convex problem", d.kind)), nil
	}
	if !d.heldOut && s.template.Recipe.Scores != nil {
		return s.certifyLinear(ctx, d)
	}
	if premise := s.labelFree(); !d.heldOut && premise.Status == Violated {
		return refusal(premise), nil
	}
	return d.certify(s, ctx)
}
