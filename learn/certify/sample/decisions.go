package sample

import (
	"fmt"

	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Decisions say what to do with each node. Each list is by node, and is nil unless its
// rate was given and there is a usable sample. A node that is not covered is false in all.
type Decisions struct {
	// Covered is true of the nodes that the certificates speak for: those of the
	// population whose labels were not used.
	Covered []bool

	Accepted []bool // by Selective

	// Sets are nodes by classes: true for each class in a node's set.
	// A set may be empty. Sets is nil if nothing can be certified.
	Sets []bool

	Precise  []bool // flagged as the positive class, by Precision
	Recalled []bool // flagged as the positive class, by Recall

	ranked *ranking // by confidence, for Curve
}

// DecisionInputs are those of the kinds Selective, Sets, Precision and Recall.
type DecisionInputs struct {
	Rate  float64 `json:"rate"`            // as it was asked for
	Class string  `json:"class,omitempty"` // the positive one, for Precision and Recall
	Nodes int     `json:"nodes"`           // that the certificate speaks for
	Among string  `json:"among,omitempty"`

	// The sample, and the population that it was drawn from. For Precision, both
	// count only the nodes that are predicted as the class.
	Population int `json:"population"`
	Sample     int `json:"sample"`
	Departed   int `json:"departed,omitempty"` // nodes of the population that have since got a label, or been removed
	Members    int `json:"members,omitempty"`  // for Recall, the sampled nodes of the class
	Looks      int `json:"looks,omitempty"`    // for a running audit, the sizes that share delta

	// Threshold is the least probability of an accepted or flagged node, or of a class
	// in a set. The sample has Errors wrong nodes from there up, or for Sets and Recall,
	// at most so many misses below it.
	Threshold eval.Number `json:"threshold"`
	Errors    int         `json:"errors"`

	Chosen     int     `json:"chosen"`              // nodes that are accepted or flagged, or have a set of one class
	MostErrors int     `json:"most_errors"`         // among the accepted or flagged nodes, or the sets; 0 for Recall
	MeanSize   float64 `json:"mean_size,omitempty"` // of the sets

	Rarest *RareClass `json:"rarest,omitempty"` // for Selective, if it accepts any node

	// LabelsNeeded is about how large a sample would do, if this one is too small and some would.
	LabelsNeeded int `json:"labels_needed,omitempty"`

	Ticket     string `json:"ticket,omitempty"`
	LabelsHash string `json:"labels_hash,omitempty"`
}

// verdict is what a decision comes to.
type verdict struct {
	risk    float64
	promise string // follows "With 95% confidence, "
	aside   string // sentences that follow the promise, and prove nothing

	// In place of a promise there may be one of these.
	reason string // why nothing is certified
	remark string // describes a decision that is safe but of no use, such as flagging every node
}

// decide checks the premises of a decision, and words its verdict. The rule sets the decisions and completes the inputs.
func (s *Certifier) decide(in *DecisionInputs, rule func(sample, *DecisionInputs) (verdict, error)) (claim.Statement, error) {
	premises, assumes := s.decisionPremises()
	if claim.AnyViolated(premises) {
		return claim.Refusal(premises...), nil
	}
	test := s.test.checkpoint()
	s.decisions.Covered = s.marked(test.others)
	in.Nodes, in.Population, in.Sample, in.Departed = test.outside(), test.drawnFrom(), len(test.nodes), test.departed()
	in.Looks, in.Ticket, in.LabelsHash = test.looks, test.ticket, test.labelsHash
	in.Among = s.Among.Name
	in.Threshold = claim.Undefined
	v, err := rule(test, in)
	if err != nil {
		return claim.Statement{}, err
	}
	c := s.conclude(v, premises, assumes)
	c.Inputs = in
	return c, nil
}

func (s *Certifier) conclude(v verdict, premises []claim.Premise, assumes string) claim.Statement {
	c := claim.Statement{Valid: true, Premises: premises, Assumes: assumes, RiskBound: eval.Number(v.risk)}
	switch {
	case v.reason != "":
		return claim.Refusal(append(premises, claim.Check("the labels are enough", false, "%s", v.reason))...)
	case v.remark != "":
		c.Text, c.Vacuous, c.RiskBound = v.remark, true, claim.Undefined
		return c
	}
	c.Condition = s.condition("nodes")
	c.Text = claim.Promise(c.Condition, s.delta, v.promise) + v.aside + s.scopeNote() + s.auditNote()
	return c
}

// Decisions returns the decisions that have been certified so far.
func (s *Certifier) Decisions() *Decisions { return &s.decisions }

// WhyUndecidable says why no decision can rest on the sample. It is empty if one can.
func (s *Certifier) WhyUndecidable() string {
	premises, _ := s.decisionPremises()
	return claim.Reason(premises)
}

// decisionPremises are those of Holdout, for a sample of nodes that leaves some to decide.
func (s *Certifier) decisionPremises() (premises []claim.Premise, assumes string) {
	premises = s.freshness(s.test)
	if len(s.test.nodes) == 0 && !s.Predictor.Refit { // WhyNoTests names the remedy already
		premises[0].Detail += "; " + s.remedy(drawAudit)
	}
	if claim.AnyViolated(premises) {
		return premises, ""
	}
	whole, _ := s.testGraphs(s.test)
	applies := claim.Check("the sample is of nodes, and leaves some to decide", !whole, "the split is by graph, and decisions need a sample of nodes; %s", s.remedy(drawAudit)).
		Unless(s.test.outside() == 0 && s.test.appended+len(s.test.late) == 0, "every node%s already has a label that was used, so none is left to decide", s.among())
	if applies.Status == claim.Violated {
		return append(premises, applies), ""
	}
	sampling, assumes := s.byNode()
	return append(premises, sampling...), assumes
}

// marked returns a list by node that is true of some nodes.
func (s *Certifier) marked(nodes []int32) []bool {
	marks := make([]bool, s.Graph.Nodes())
	for _, node := range nodes {
		marks[node] = true
	}
	return marks
}

func (s *Certifier) probability(node, class int32) float64 {
	return s.ProbabilitiesOf(int(node))[class]
}

// positive returns the class of interest, which the inputs name or else is the rarest in training, and records it.
func (s *Certifier) positive(in *DecisionInputs) (int32, error) {
	class, err := s.PositiveClass(in.Class)
	if err != nil {
		return 0, err
	}
	in.Class = s.Classes[class]
	return int32(class), nil
}

// tooFew says that the sample is too small for a purpose, and what size would do.
func (s *Certifier) tooFew(purpose string, in *DecisionInputs, enough func(size int) bool) string {
	test := s.test
	all := len(test.nodes) + test.outside()
	most := max(len(test.nodes), all*3/4)
	in.LabelsNeeded = leastSample(len(test.nodes), most, func(size int) bool {
		if test.running {
			size = lastCheckpoint(size)
		}
		return size > 0 && enough(size)
	})
	text := fmt.Sprintf("the sample of %s is too small for %s", words.Count(len(test.nodes), test.noun()), purpose)
	if in.LabelsNeeded == 0 {
		return fmt.Sprintf("%s: it would probably take more than %s, which is most of these %s", text, words.Count(most, "label"), words.Count(all, "node"))
	}
	return text + ": it would take about " + words.Count(in.LabelsNeeded, "label") + " picked at random"
}

// sharePercent writes a share, rounded down.
func sharePercent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", float64(1000*int64(part)/int64(whole))/10)
}
