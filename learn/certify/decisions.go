package certify

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// Decisions say what to do with each node. Each list is by node, and is nil unless its
// rate was given and there is a usable sample. A node that is not covered is false in all.
type Decisions struct {
	// Covered is true of the nodes that the certificates speak for: those of the
	// population whose labels were not used.
	Covered []bool

	Accepted []bool // at Options.MaxError

	// Sets are nodes by classes: true for each class in a node's set, at
	// Options.Coverage. A set may be empty. Sets is nil if nothing can be certified.
	Sets []bool

	Precise  []bool // flagged as the positive class, at Options.MinPrecision
	Recalled []bool // flagged as the positive class, at Options.MinRecall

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

func (*DecisionInputs) inputs() {}

// ErrNoSample means that no decision can rest on the labels: there are none to test
// with, or they are no uniform sample of nodes, or no other node is left to decide.
var ErrNoSample = errors.New("no decision can be certified")

// Decide is [Certify] for only the decisions that the options give a rate, and so is quick.
// If the labels are merely too few, that is no error: the certificate is Vacuous and says so,
// nothing is accepted or flagged for precision, and everything is flagged for recall.
func Decide(p *model.Prediction, options Options) (*Report, error) {
	return decideAll(p, testSample(p), options)
}

// DecideAudit is like [Decide], from a table as in [CertifyAudit].
func DecideAudit(p *model.Prediction, table [][]string, options Options) (*Report, error) {
	audited, err := auditSample(p, table)
	if err != nil {
		return nil, err
	}
	return decideAll(p, audited, options)
}

func decideAll(p *model.Prediction, test sample, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := newCertifier(p, test, options)
	premises, _ := s.decisionPremises()
	if broken := firstViolated(premises); broken != nil {
		return nil, fmt.Errorf("%w, because %s", ErrNoSample, broken.Detail)
	}
	report := s.newReport(noStability)
	if doubt := s.untraced(); doubt != "" && !test.audited() && !p.Options.NewGraph {
		report.Cautions = append(report.Cautions, "the test labels may be ones that the model was trained on, since "+doubt)
	}
	dataHash := p.Graph.Hash()
	for _, d := range kinds {
		if d.rate == nil || !s.wants(d) {
			continue
		}
		c, err := d.certify(s, context.Background())
		if err != nil {
			return nil, err
		}
		report.Certificates = append(report.Certificates, s.stamp(c, d, dataHash))
	}
	return report, nil
}

// verdict is what a decision comes to.
type verdict struct {
	risk    float64
	promise string // follows "With 95% confidence, "
	aside   string // sentences that follow the promise, and prove nothing

	// If there is no promise, either nothing is certified for a reason, or
	// a remark tells of a decision that is safe and of no use.
	reason, remark string
}

// decision defines a kind whose decide function sets the decisions and completes the inputs.
func decision(kind Kind, title, flag string, rate func(Options) float64, decide func(*certifier, sample, *DecisionInputs) (verdict, error)) definition {
	certify := func(s *certifier, _ context.Context) (Certificate, error) {
		premises, assumption := s.decisionPremises()
		if firstViolated(premises) != nil {
			return refusal(premises...), nil
		}
		test := s.test.checkpoint()
		s.decisions.Covered = s.marked(test.others)
		in := &DecisionInputs{
			Rate: rate(s.options), Nodes: test.outside(), Population: test.drawnFrom(), Sample: len(test.nodes), Departed: test.departed(),
			Looks: test.looks, Threshold: undefined, Ticket: test.ticket, LabelsHash: test.labelsHash,
		}
		if s.Options.Among != nil {
			in.Among = s.Options.Among.Name
		}
		v, err := decide(s, test, in)
		if err != nil {
			return Certificate{}, err
		}
		c := s.conclude(v, premises, assumption)
		c.Inputs = in
		return c, nil
	}
	return definition{kind: kind, title: title, flag: flag, rate: rate, certify: certify, heldOut: true, inputs: func() Inputs { return &DecisionInputs{} }}
}

func (s *certifier) conclude(v verdict, premises []Premise, assumption string) Certificate {
	c := Certificate{Valid: true, Premises: premises, Assumption: assumption, RiskBound: eval.Number(v.risk)}
	switch {
	case v.reason != "":
		return refusal(append(premises, check("the labels are enough", false, "%s", v.reason))...)
	case v.remark != "":
		c.Claim, c.Vacuous, c.RiskBound = v.remark, true, undefined
		return c
	}
	c.Claim = "With " + confidence(s.options.Delta) + " confidence, " + v.promise + "." + v.aside
	if s.test.audited() {
		c.Claim += s.appendedNote()
		return c
	}
	c.Claim += s.chosenNote() + auditIsKey
	return c.given(s.ifRandom("nodes"))
}

const drawAudit = "draw an audit with certify --sample N -o FILE, label it, and pass the file to --audit"

// decisionPremises are those of Holdout, for a sample of nodes that leaves some to decide.
func (s *certifier) decisionPremises() (premises []Premise, assumption string) {
	premises = s.freshness(s.test)
	if len(s.test.nodes) == 0 && !s.training.Refit { // ErrRefit names the remedy already
		premises[0].Detail += "; " + drawAudit
	}
	if firstViolated(premises) != nil {
		return premises, ""
	}
	whole, _ := s.testGraphs(s.test)
	applies := check("the sample is of nodes, and leaves some to decide", !whole, "the split is by graph, and decisions need a sample of nodes; "+drawAudit).
		unless(s.test.outside() == 0 && s.test.appended+len(s.test.late) == 0, "every node%s already has a label that was used, so none is left to decide", among(s.Binding))
	if applies.Status == Violated {
		return append(premises, applies), ""
	}
	sampling, assumption := s.byNode()
	return append(premises, sampling...), assumption
}

// marked returns a list by node that is true of some nodes.
func (s *certifier) marked(nodes []int32) []bool {
	marks := make([]bool, s.Graph.Nodes())
	for _, node := range nodes {
		marks[node] = true
	}
	return marks
}

func (s *certifier) probability(node, class int32) float64 {
	return s.prediction.Probabilities[int(node)*len(s.template.Classes)+int(class)]
}

// positive returns the class of interest, and records it.
func (s *certifier) positive(in *DecisionInputs) (int32, error) {
	class, err := learn.PositiveClass(s.Model, s.options.Positive)
	in.Class = s.template.Classes[class]
	return int32(class), err
}

// tooFew says that the sample is too small for a purpose, and what size would do.
func (s *certifier) tooFew(purpose string, in *DecisionInputs, enough func(size int) bool) string {
	test := s.test
	all := len(test.nodes) + test.outside()
	most := max(len(test.nodes), all*3/4)
	in.LabelsNeeded = leastSample(len(test.nodes), most, func(size int) bool {
		if test.running {
			size = lastCheckpoint(size)
		}
		return size > 0 && enough(size)
	})
	text := fmt.Sprintf("the sample of %s is too small for %s", count(len(test.nodes), test.noun()), purpose)
	if in.LabelsNeeded == 0 {
		return fmt.Sprintf("%s: it would probably take more than %s, which is most of these %s", text, count(most, "label"), count(all, "node"))
	}
	return text + ": it would take about " + count(in.LabelsNeeded, "label") + " picked at random"
}

// sharePercent writes a share, rounded down.
func sharePercent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", float64(1000*int64(part)/int64(whole))/10)
}
