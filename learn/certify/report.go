package certify

import "github.com/ballast-ml/ballast/learn/eval"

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

	// Inputs are enough to recompute the bound. They are nil if it is undefined.
	Inputs Inputs `json:"inputs"`

	Baseline *Baseline    `json:"baseline,omitempty"`  // Holdout only
	PerClass []ClassBound `json:"per_class,omitempty"` // Holdout only, with a split by node
	Terms    *Terms       `json:"terms,omitempty"`     // the theorems only

	// Linear is true if it is about the linear model that a file carries beside its
	// learned scores. The two have one hash.
	Linear bool `json:"linear,omitempty"`

	ModelHash string `json:"model_hash"`
	DataHash  string `json:"data_hash"`
}

// Premise is a condition of a certificate.
type Premise struct {
	Name   string `json:"name"` // a short statement, such as "the test nodes are a uniform sample"
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"` // why it is violated, or what would break it
}

// Status says what is known of a premise.
type Status string

// The statuses.
const (
	Checked  Status = "checked"
	Assumed  Status = "assumed"
	Violated Status = "violated"
)

// Baseline is the test error of always guessing the commonest class in training.
type Baseline struct {
	Class string  `json:"class"`
	Error float64 `json:"error"`
}

// ClassBound holds lower bounds for one class, on the nodes that the holdout
// certificate speaks for. Those of all classes hold together with probability
// 1 - delta; this is a statement apart from the bound on the error.
type ClassBound struct {
	Class     string      `json:"class"`
	Precision eval.Number `json:"precision"` // undefined if no such node is predicted as the class
	Recall    eval.Number `json:"recall"`

	Predicted      int `json:"predicted"`       // nodes of the population that are predicted as the class
	Sampled        int `json:"sampled"`         // those of them in the sample
	FalsePositives int `json:"false_positives"` // in the sample
	FalseNegatives int `json:"false_negatives"` // in the sample, counting any label that the model lacks
}

// Terms are the parts of a theorem's bound, for RiskBound and for AsPublished.
type Terms struct {
	Proved      TheoremTerms `json:"proved"`
	AsPublished TheoremTerms `json:"as_published"`
}

// TheoremTerms make up MarginLoss + Derandomisation + Rate * Stability * Complexity.
type TheoremTerms struct {
	MarginLoss      float64 `json:"margin_loss"`
	Derandomisation float64 `json:"derandomisation"` // 2 / sqrt(mn) + 2 d / (mn); 0 in Theorem 5
	Rate            float64 `json:"rate"`            // 2 dependence / sqrt(2 mn)
	Stability       float64 `json:"stability"`       // 1 + 3 beta / gamma
	Complexity      float64 `json:"complexity"`      // sqrt(KL + ln(2 / delta))
}

// Stability bounds beta: the most that the marginals of all nodes together can
// move, in the 1-norm, when one node's features change. The proved bounds hold
// with or without evidence. A bound whose proof does not apply is undefined.
type Stability struct {
	Theorem4    eval.Number `json:"theorem4"`    // with the modulus that holds, a / n
	DegreeFree  eval.Number `json:"degree_free"` // sqrt(n Oscillation / a)
	Contraction eval.Number `json:"contraction"` // free of n, if the coupling is weak enough

	// Measured is the largest change that was found by really replacing a
	// node's features, under the prediction's own decoder and evidence: a lower
	// bound on beta. MeasuredAt is that node's id.
	Measured     eval.Number `json:"measured"`
	MeasuredAt   string      `json:"measured_at,omitempty"`
	Replacements int         `json:"replacements"`

	// Oscillation bounds max - min of the change in one node's potential.
	Oscillation eval.Number `json:"oscillation"`

	Note string `json:"note,omitempty"` // one sentence on why a value is undefined, or what it is about
}
