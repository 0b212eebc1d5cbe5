package certify

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// Holdout bounds the error from test labels, whatever the dependence between nodes.
const Holdout Kind = "holdout"

var holdoutKind = definition{
	kind: Holdout, title: "Holdout", certify: (*certifier).holdout, byDefault: always, heldOut: true,
	inputs: func() Inputs { return &HoldoutInputs{} },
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

	// The options that made the predictions. Sigma and Seed are set only for the
	// decoders that use them.
	Decoder   model.Decoder  `json:"decoder"`
	Sigma     float64        `json:"sigma,omitempty"`
	Seed      *uint64        `json:"seed,omitempty"`
	Evidence  model.Evidence `json:"evidence"`
	Tolerance float64        `json:"tolerance"`

	// For an audit, its ticket and the SHA-256 of its ids and labels.
	Ticket     string `json:"ticket,omitempty"`
	LabelsHash string `json:"labels_hash,omitempty"`
}

func (*HoldoutInputs) inputs() {}

// holdout certifies predictions from a sample of their true labels.
func (s *certifier) holdout(context.Context) (Certificate, error) {
	predicted, test := s.prediction.Predicted, s.test
	whole, unmixed := s.testGraphs(test)
	premises := append(s.freshness(test), unmixed...)
	if firstViolated(premises) != nil {
		return refusal(premises...), nil
	}
	in := &HoldoutInputs{Method: Hypergeometric, Population: len(test.nodes) + test.outside(), Sample: len(test.nodes), Ticket: test.ticket, LabelsHash: test.labelsHash}
	in.Appended, in.Copies = test.appended, test.copies
	in.record(s.Binding)
	guess := func(node int32) int32 { return predicted[node] }
	var weights []float64
	switch {
	case whole:
		in.Method = ByGraph
		in.Population = 0
		weights, in.Sample = byGraph(s.Graph, test.nodes)
	case test.outside() == 0:
		in.Method = ClopperPearson
	case test.running:
		in.Method = Running
		in.Outcomes = string(test.outcomes(predicted))
	default:
		in.Departed = test.departed()
		in.DepartedErrors, _ = sample{nodes: test.known, labels: test.knownLabels}.errors(nil, guess)
	}
	in.Errors, in.ErrorRate = test.errors(weights, guess)
	risk, err := in.bound(s.options.Delta)
	if err != nil {
		return Certificate{}, err
	}
	if risk < 0 {
		return refusal(append(premises, check("the later labels agree with the test labels", false,
			"the labels that came later show %s, more than the test labels allow for all the nodes together; %s", count(in.DepartedErrors, "error"), auditSettles))...), nil
	}
	c := s.claimHoldout(risk, in, premises)
	if c.Valid {
		if err := in.allowForFew(risk, s.options.Delta); err != nil {
			return Certificate{}, err
		}
		if in.NewNodesBound > 0 && !test.audited() && s.unlikeFurther() != "" {
			in.NewNodesBound = 0
		}
		c.Claim += in.fewRemain()
	} else {
		c.Claim += s.knownError()
	}
	if c.Valid && !test.audited() {
		c.Claim += auditIsKey
	}

	commonest := s.training.Commonest()
	c.Baseline = &Baseline{Class: s.template.Classes[commonest]}
	_, c.Baseline.Error = test.errors(weights, func(int32) int32 { return int32(commonest) })
	if c.Valid && in.Method != ByGraph {
		c.PerClass, err = s.perClass(predicted, test.checkpoint())
	}
	return c, err
}

// record keeps the options that decide the predictions.
func (in *HoldoutInputs) record(b *model.Binding) {
	o := b.Options
	in.Decoder, in.Evidence = o.Decoder, o.Evidence
	if o.Among != nil {
		in.Among = o.Among.Name
	}
	in.Tolerance = cmp.Or(b.Model.InferenceSettings(o.Tolerance).Tolerance, tolerance)
	switch o.Decoder {
	case model.Gibbs, model.GibbsMAP:
		in.Sigma, in.Seed = o.Sigma, &o.Seed
	case model.Perturb:
		in.Seed = &o.Seed
	}
}

// ofDecoder names any decoder but the default.
func (in *HoldoutInputs) ofDecoder() string {
	if in.Decoder == model.Marginal {
		return ""
	}
	flags := " of --decoder " + string(in.Decoder)
	if in.Sigma > 0 {
		flags += " --sigma " + number(in.Sigma)
	}
	if in.Seed != nil {
		flags += fmt.Sprintf(" --seed %d", *in.Seed)
	}
	return flags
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
		count(in.Population-in.Sample, "node"), percentUp(in.NewNodesBound))
}

// refutation says so if the labels that the other nodes happen to have show more
// errors than the bound allows. No premise need have failed: a uniform sample
// does this too, with a chance of up to delta.
func (s *certifier) refutation(c *Certificate) string {
	predicted, test := s.prediction.Predicted, s.test
	if c.Inputs.(*HoldoutInputs).Method != Hypergeometric {
		return ""
	}
	wrong := 0
	for _, node := range test.others {
		if label := s.Labels[node]; label != data.Unlabelled && label != predicted[node] {
			wrong++
		}
	}
	if float64(wrong)/float64(test.outside()) <= float64(c.RiskBound) {
		return ""
	}
	return fmt.Sprintf("the data's own labels refute the holdout bound of %s: the predictions are wrong on at least %s of the %s that it speaks for; "+
		"the test nodes are not a uniform sample, or this is the %s chance that the bound fails",
		percentUp(float64(c.RiskBound)), humanize.Comma(int64(wrong)), count(test.outside(), "node"), percent(s.options.Delta))
}

// bound is negative if the departed nodes alone hold more errors than the sample allows.
func (in *HoldoutInputs) bound(delta float64) (float64, error) {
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
func (s *certifier) claimHoldout(risk float64, in *HoldoutInputs, premises []Premise) Certificate {
	what := "error" + in.ofDecoder()
	if in.Method == ByGraph {
		uniform := s.uniform("the test graphs are independent draws from one source", breaks, s.unevenGraphs())
		premises = append(premises, uniform, s.wholeGraphs(s.test.nodes), s.unseenByRecipe(), fixedFirst)
		return s.issue(risk, in, premises, "the expected "+what+among(s.Binding)+" on a new graph from the same source",
			"This assumes that the test graphs and the new one are independent draws from one source; "+breaks+"."+s.untracedNote()).
			given(s.ifRandom("graphs"))
	}
	sampling, assumption := s.byNode()
	nodes := s.spokenFor()
	if in.Method == ClopperPearson {
		nodes = "further nodes of the same kind" + among(s.Binding)
	}
	c := s.issue(risk, in, append(premises, sampling...), "the "+what+" on "+nodes, assumption)
	switch {
	case !c.Valid:
		return c
	case s.test.audited():
		c.Claim += s.appendedNote()
		return c
	case in.Method == ClopperPearson:
		c.Claim += " Those in the data all have labels already, so this is about others like them. It does not cover later data, or a graph that has grown."
	}
	c.Claim += s.chosenNote()
	return c.given(s.ifRandom("nodes"))
}
