package certify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// Gate is a report's answer to a limit on the risk.
type Gate struct {
	MaxRisk float64 `json:"max_risk"`
	Met     bool    `json:"met"`
	Kind    Kind    `json:"kind"` // the certificate that was judged; empty if none could be

	// MoreLabels is about how many more test labels (or test graphs) would meet the
	// limit nine times in ten, at the same error rate. It is 0 if no number up to half
	// of the population would, if the limit is met, or if the kind is not Holdout.
	MoreLabels int    `json:"more_labels"`
	Advice     string `json:"advice"` // all of this in words
}

// Gate compares the headline with a limit in (0, 1]. If only one kind was asked
// for, it is the one judged.
func (r *Report) Gate(maxRisk float64) (Gate, error) {
	if !(maxRisk > 0 && maxRisk <= 1) {
		return Gate{}, fmt.Errorf("the limit on the risk is %g, outside (0, 1]: write 5%% as 0.05", maxRisk)
	}
	gate := Gate{MaxRisk: maxRisk}
	c := cmp.Or(r.only(), r.Find(r.Headline))
	if c == nil || !c.Valid {
		gate.Advice = claim.LimitNotMet(maxRisk, r.whyUnjudged())
		return gate, nil
	}
	if c.Linear && r.LearnedScores {
		gate.Advice = claim.LimitNotMet(maxRisk, fmt.Sprintf(
			"the %s bound is about the linear model, and these predictions come from learned scores: give --linear, here and to predict", c.Kind))
		return gate, nil
	}
	gate.Kind = c.Kind
	risk := float64(c.RiskBound)
	if in, isHoldout := c.Inputs.(*HoldoutInputs); isHoldout {
		verdict := sample.Judge(in, risk, maxRisk, c.Delta)
		gate.Met, gate.MoreLabels, gate.Advice = verdict.Met, verdict.MoreLabels, verdict.Advice
		return gate, nil
	}
	gate.Met = risk <= maxRisk
	gate.Advice = claim.AgainstLimit(string(c.Kind), risk, maxRisk) + "."
	return gate, nil
}

// only returns the bound on the error, if there is just one. A decision's is none.
func (r *Report) only() (c *Certificate) {
	for at := range r.Certificates {
		if r.Certificates[at].Kind.Decides() {
			continue
		} else if c != nil {
			return nil
		}
		c = &r.Certificates[at]
	}
	return c
}

// whyUnjudged says why a report has no certificate to judge.
func (r *Report) whyUnjudged() string {
	if c := cmp.Or(r.only(), r.Find(Holdout)); c != nil && !c.Valid {
		return c.Reason()
	}
	if !slices.ContainsFunc(r.Certificates, func(c Certificate) bool { return !c.Kind.Decides() }) {
		return "a decision does not bound the error on all the nodes: ask for the kind holdout too"
	}
	return "there is no headline, and the best of several kinds proves nothing: ask for one kind"
}
