package sample

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Holdout is a bound on the error from a sample's labels, whatever the dependence between nodes.
type Holdout struct {
	claim.Statement // whose Inputs are a *HoldoutInputs

	Baseline *Baseline
	PerClass []ClassBound // with a split by node

	// Refutation says so if the labels outside the sample show that the bound is false.
	Refutation string
}

// Method is the way in which a holdout certificate is computed.
type Method string

// The methods.
const (
	Hypergeometric Method = "hypergeometric"  // for the nodes outside the sample
	ClopperPearson Method = "clopper-pearson" // when there are none
	ByGraph        Method = "by-graph"        // for a new graph, from whole test graphs
	Running        Method = "running"         // like Hypergeometric, for an audit that may stop at any row
)

// HoldoutInputs count nodes, except that with ByGraph the sample counts graphs.
type HoldoutInputs struct {
	Method     Method  `json:"method"`
	Population int     `json:"population"` // the sample and those it speaks for
	Sample     int     `json:"sample"`
	Errors     int     `json:"errors"`     // wrong nodes in the sample
	ErrorRate  float64 `json:"error_rate"` // with ByGraph, the mean of the graphs' rates

	// Departed counts further nodes, which were in the population when the sample was
	// drawn and have since got a label, or been removed. DepartedErrors are known to be wrong.
	Departed       int `json:"departed,omitempty"`
	DepartedErrors int `json:"departed_errors,omitempty"`

	// The bound does not cover the Appended nodes, which came after the sample was
	// drawn, nor the Copies of other rows.
	Appended int `json:"appended,omitempty"`
	Copies   int `json:"copies,omitempty"`

	Among    string `json:"among,omitempty"`    // the name of the population, unless it is every node
	Outcomes string `json:"outcomes,omitempty"` // with Running: in order, x for an error and o otherwise

	// NewNodesBound is given when very few nodes remain outside the sample. It is
	// the ClopperPearson bound, a statement apart with its own delta.
	NewNodesBound float64 `json:"new_nodes_bound,omitempty"`

	Decoding

	// For an audit, its ticket and the SHA-256 of its ids and labels.
	Ticket     string `json:"ticket,omitempty"`
	LabelsHash string `json:"labels_hash,omitempty"`
}

// Holdout certifies the predictions from the sample of their true labels.
func (s *Certifier) Holdout() (Holdout, error) {
	byGraph, unmixed := s.testGraphs(s.test)
	premises := append(s.freshness(s.test), unmixed...)
	if claim.AnyViolated(premises) {
		return Holdout{Statement: claim.Refusal(premises...)}, nil
	}
	in, baseline := s.holdoutInputs(byGraph)
	risk, err := in.Bound(s.delta)
	if err != nil {
		return Holdout{}, err
	}
	if risk < 0 {
		agree := claim.Check("the later labels agree with the test labels", false,
			"the labels that came later show %s, more than the test labels allow for all the nodes together; %s", words.Count(in.DepartedErrors, "error"), s.remedy(auditWouldSettle))
		return Holdout{Statement: claim.Refusal(append(premises, agree)...)}, nil
	}
	h := Holdout{Statement: s.claimHoldout(risk, in, premises), Baseline: baseline}
	if !h.Valid {
		h.Text += s.knownError()
		return h, nil
	}
	if err := in.allowForFew(risk, s.delta); err != nil {
		return Holdout{}, err
	}
	if in.NewNodesBound > 0 && !s.test.audited() && s.whyUnlikeFurtherNodes() != "" {
		in.NewNodesBound = 0
	}
	h.Text += in.fewRemain() + s.auditNote()
	if in.Method == Hypergeometric {
		h.Refutation = s.refutation(float64(h.RiskBound))
	}
	if in.Method != ByGraph {
		h.PerClass, err = s.perClass(s.Predicted, s.test.checkpoint())
	}
	return h, err
}

// holdoutInputs chooses the method, and counts the errors of the predictions and of the baseline.
func (s *Certifier) holdoutInputs(byGraph bool) (*HoldoutInputs, *Baseline) {
	test := s.test
	in := &HoldoutInputs{
		Method: Hypergeometric, Population: len(test.nodes) + test.outside(), Sample: len(test.nodes), Appended: test.appended, Copies: test.copies,
		Among: s.Among.Name, Decoding: s.Predictor.Decoding, Ticket: test.ticket, LabelsHash: test.labelsHash,
	}
	guess := func(node int32) int32 { return s.Predicted[node] }
	var weights []float64
	switch {
	case byGraph:
		in.Method = ByGraph
		in.Population = 0
		weights, in.Sample = graphs.Weights(s.Graph, test.nodes)
	case test.outside() == 0:
		in.Method = ClopperPearson
	case test.running:
		in.Method = Running
		in.Outcomes = string(test.outcomes(s.Predicted))
	default:
		in.Departed = test.departed()
		in.DepartedErrors, _ = graphs.ErrorRate(test.labelledLater, test.laterLabels, nil, guess)
	}
	in.Errors, in.ErrorRate = graphs.ErrorRate(test.nodes, test.labels, weights, guess)

	commonest := s.Predictor.Commonest()
	baseline := &Baseline{Class: s.Classes[commonest], Predicted: s.Predictor.isOpaque() && !slices.Contains(s.Splits, data.Train)}
	_, baseline.Error = graphs.ErrorRate(test.nodes, test.labels, weights, func(int32) int32 { return int32(commonest) })
	return in, baseline
}

// fewNodes are too few for a bound on them to say much of the model.
const fewNodes = 30

// allowForFew adds the bound for new nodes if so few nodes remain that theirs
// says little of the model. It can be 0 just because they are unlikely to hold an error.
func (in *HoldoutInputs) allowForFew(risk, delta float64) error {
	if in.Method != Hypergeometric {
		return nil
	}
	infinite, err := bound.ClopperPearson(in.Sample, in.Errors, delta)
	if others := in.Population - in.Sample; others < fewNodes || (others < in.Sample && risk < infinite) {
		in.NewNodesBound = infinite
	}
	return err
}

// fewRemain is the sentence, if any, that follows from allowForFew.
func (in *HoldoutInputs) fewRemain() string {
	if in.NewNodesBound == 0 {
		return ""
	}
	return fmt.Sprintf(" That speaks for only %s, and says little about the model: for further nodes of the same kind, the bound is %s.",
		words.Count(in.Population-in.Sample, "node"), words.PercentUp(in.NewNodesBound))
}

// refutation says so if the labels that the other nodes happen to have show more
// errors than the bound allows. No premise need have failed: a uniform sample
// does this too, with a chance of up to delta.
func (s *Certifier) refutation(risk float64) string {
	predicted, test := s.Predicted, s.test
	wrong := 0
	for _, node := range test.others {
		if label := s.Labels[node]; label != data.Unlabelled && label != predicted[node] {
			wrong++
		}
	}
	if float64(wrong)/float64(test.outside()) <= risk {
		return ""
	}
	return fmt.Sprintf("the data's own labels refute the holdout bound of %s: the predictions are wrong on at least %s of the %s that it speaks for; "+
		"the test nodes are not a uniform sample, or this is the %s chance that the bound fails",
		words.PercentUp(risk), words.Whole(wrong), words.Count(test.outside(), "node"), words.Rate(s.delta))
}

// Bound computes the bound from the inputs. It is negative if the departed nodes alone hold more errors than the sample allows.
func (in *HoldoutInputs) Bound(delta float64) (float64, error) {
	switch in.Method {
	case ClopperPearson:
		return bound.ClopperPearson(in.Sample, in.Errors, delta)
	case ByGraph:
		return bound.InverseKL(in.ErrorRate, -math.Log(delta)/float64(in.Sample))
	case Running:
		unseen, err := bound.Running(in.Population, []bound.Outcome(in.Outcomes), delta)
		return shareUp(unseen, in.Population-in.Sample), err
	}
	unseen, err := bound.Unseen(in.Population+in.Departed, in.Sample, in.Errors, delta)
	return min(1, shareUp(unseen-in.DepartedErrors, in.Population-in.Sample)), err
}

// claimHoldout says how the sample must have been drawn, and what it then speaks for.
func (s *Certifier) claimHoldout(risk float64, in *HoldoutInputs, premises []claim.Premise) claim.Statement {
	b := claim.Bound{Risk: risk, Delta: s.delta, Inputs: in}
	what := "error"
	if flags := s.Predictor.DecoderFlags; flags != "" {
		what += " of " + flags
	}
	if in.Method == ByGraph {
		uniform := s.uniform("the test graphs are independent draws from one source", whatBreaksUniformity, s.unevenGraphs())
		b.Premises = append(premises, uniform, graphs.FullyLabelled(s.Graph, s.test.nodes), s.unseenByPreprocessing(), fixedFirst)
		b.Quantity = "the expected " + what + s.among() + " on a new graph from the same source"
		b.Assumes = "the test graphs and the new one are independent draws from one source; " + whatBreaksUniformity + "." + s.untracedNote()
		b.Condition = s.condition("graphs")
		return b.Statement()
	}
	sampling, assumes := s.byNode()
	b.Premises = append(premises, sampling...)
	b.Quantity = "the " + what + " on " + s.spokenFor()
	b.Assumes = assumes
	b.Condition = s.condition("nodes")
	note := s.scopeNote()
	if in.Method == ClopperPearson {
		b.Quantity = "the " + what + " on further nodes of the same kind" + s.among()
		note = " Those in the data all have labels already, so this is about others like them. It does not cover later data, or a graph that has grown." + note
	}
	c := b.Statement()
	if c.Valid {
		c.Text += note
	}
	return c
}
