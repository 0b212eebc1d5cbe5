package certify

import (
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/theory"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Report is what can be proved of a prediction. It can be embedded in a larger
// JSON object.
type Report struct {
	// Headline is Holdout if that is valid, and otherwise empty. It is fixed by
	// rule, since the least of several bounds would need delta shared out.
	Headline     Kind          `json:"headline"`
	Certificates []Certificate `json:"certificates"`
	Stability    Stability     `json:"stability"`

	// LearnedScores is true if the predictions come from learned scores.
	LearnedScores bool `json:"learned_scores,omitempty"`

	// Warning says so if labels outside every split show that the holdout bound
	// is false. Those labels change nothing else in the report.
	Warning string `json:"-"`

	// Decisions are those of the certificates that the options gave a rate.
	Decisions *Decisions `json:"-"`

	// Cautions are about an audit's labels.
	Cautions []string `json:"-"`
}

// Find returns the certificate of a kind, or nil. So r.Find(r.Headline) is the
// headline, if there is one.
func (r *Report) Find(kind Kind) *Certificate {
	for at := range r.Certificates {
		if r.Certificates[at].Kind == kind {
			return &r.Certificates[at]
		}
	}
	return nil
}

// Certificate says: with probability at least 1 - Delta, an error rate is at
// most RiskBound, provided that the premises hold.
type Certificate struct {
	Kind Kind `json:"kind"`

	// RiskBound is rounded up, and not cut off at 1. It is undefined if it
	// cannot be computed, and proves nothing unless the certificate is Valid.
	RiskBound eval.Number `json:"risk_bound"`

	// AsPublished is a theorem's value as the paper prints it, which rests on a
	// premise that fails. It is 0 for the other kinds.
	AsPublished eval.Number `json:"as_published,omitzero"`

	Delta   float64 `json:"delta"`
	Valid   bool    `json:"valid"`   // no premise is violated
	Vacuous bool    `json:"vacuous"` // RiskBound is 1 or more, or undefined

	// Claim says in a sentence or two what is certified or, if the certificate is
	// not valid, why nothing is. Assumption says what the user must vouch
	// for; it is empty if the certificate is not valid.
	Claim      string    `json:"claim"`
	Assumption string    `json:"assumption,omitempty"`
	Premises   []Premise `json:"premises"`

	// Condition is the clause with which the claim opens, such as "If the test nodes
	// were picked at random". It is empty if the claim has none.
	Condition string `json:"condition,omitempty"`

	// Inputs are enough to recompute the bound, and nil if it is undefined. According to the kind they
	// are a *HoldoutInputs, *DecisionInputs, *PACBayesInputs, *OneGraphInputs or *TheoremInputs.
	Inputs any `json:"inputs"`

	Baseline *Baseline    `json:"baseline,omitempty"`  // Holdout only
	PerClass []ClassBound `json:"per_class,omitempty"` // Holdout only, with a split by node
	Terms    *Terms       `json:"terms,omitempty"`     // the theorems only

	// Linear is true if it is about the linear model that a file carries beside its
	// learned scores. The two have one hash.
	Linear bool `json:"linear,omitempty"`

	ModelHash string `json:"model_hash"`
	DataHash  string `json:"data_hash"`
}

// Reason returns the detail of the first violated premise: why nothing is certified.
// It is empty if the certificate is valid.
func (c *Certificate) Reason() string { return claim.Reason(c.Premises) }

func certificateOf(s claim.Statement) Certificate {
	return Certificate{
		RiskBound: s.RiskBound, Valid: s.Valid, Vacuous: s.Vacuous, Premises: s.Premises, Inputs: s.Inputs,
		Claim: s.Text, Condition: s.Condition, Assumption: s.Assumption("This"),
	}
}

// Premise is a condition of a certificate, with its status.
type Premise = claim.Premise

// The statuses of a premise.
const (
	Checked  = claim.Checked
	Assumed  = claim.Assumed
	Violated = claim.Violated
)

// The parts of a report.
type (
	// Decisions say for each node whether it is accepted or flagged, and give its set of classes.
	Decisions = sample.Decisions

	// Baseline is the test error of always guessing the commonest class in training.
	Baseline = sample.Baseline

	// ClassBound holds lower bounds on one class's precision and recall.
	ClassBound = sample.ClassBound

	// Terms are the parts of a theorem's bound, as proved and as published.
	Terms = theory.Terms

	// Stability bounds how far one node's features can move all the marginals.
	Stability = theory.Stability
)

// The inputs of each kind of certificate: the numbers that its bound was computed from.
type (
	HoldoutInputs  = sample.HoldoutInputs
	DecisionInputs = sample.DecisionInputs // of Selective, Sets, Precision and Recall
	PACBayesInputs = theory.PACBayesInputs
	OneGraphInputs = theory.OneGraphInputs
	TheoremInputs  = theory.TheoremInputs // of Theorem5 and Theorem6
)
