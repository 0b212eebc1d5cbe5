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
)

// HoldoutInputs count nodes, except that with ByGraph the sample counts graphs.
type HoldoutInputs struct {
	Method     Method  `json:"method"`
	Population int     `json:"population"` // the sample and those it speaks for
	Sample     int     `json:"sample"`
	Errors     int     `json:"errors"`     // wrong nodes in the sample
	ErrorRate  float64 `json:"error_rate"` // with ByGraph, the mean of the graphs' rates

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
	in := &HoldoutInputs{Method: Hypergeometric, Population: len(test.nodes) + len(test.others), Sample: len(test.nodes), Ticket: test.ticket, LabelsHash: test.labelsHash}
	in.record(s.Binding)
	var weights []float64
	if whole {
		in.Method = ByGraph
		in.Population = 0
		weights, in.Sample = byGraph(s.Graph, test.nodes)
	} else if len(test.others) == 0 {
		in.Method = ClopperPearson
	}
	in.Errors, in.ErrorRate = test.errors(weights, func(node int32) int32 { return predicted[node] })
	risk, err := in.bound(s.options.Delta)
	if err != nil {
		return Certificate{}, err
	}
	sampling, quantity, assumption := s.sampling(in, test)
	if doubt := s.untraced(); doubt != "" {
		assumption += " It also assumes that the model never saw these labels, which could not be checked: " + doubt + "."
	}
	c := s.issue(risk, in, append(premises, sampling...), quantity, assumption)
	if c.Valid {
		if err := in.allowForFew(risk, s.options.Delta); err != nil {
			return Certificate{}, err
		}
		c.Claim += in.fewRemain()
	}

	commonest := s.training.Commonest()
	c.Baseline = &Baseline{Class: s.template.Classes[commonest]}
	_, c.Baseline.Error = test.errors(weights, func(int32) int32 { return int32(commonest) })
	if c.Valid && in.Method != ByGraph {
		c.PerClass, err = s.perClass(predicted, test)
	}
	return c, err
}

// record keeps the options that decide the predictions.
func (in *HoldoutInputs) record(b *model.Binding) {
	o := b.Options
	in.Decoder, in.Evidence = o.Decoder, o.Evidence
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

// allowForFew adds the bound for new nodes if so few nodes remain that theirs
// says little of the model. It can be 0 just because they are unlikely to hold an error.
func (in *HoldoutInputs) allowForFew(risk, delta float64) error {
	const few = 30
	if in.Method != Hypergeometric {
		return nil
	}
	infinite, err := bound.ClopperPearson(in.Sample, in.Errors, delta)
	if others := in.Population - in.Sample; others < few || (others < in.Sample && risk < infinite) {
		in.NewNodesBound = infinite
	}
	return err
}

// fewRemain is the sentence, if any, that follows from allowForFew.
func (in *HoldoutInputs) fewRemain() string {
	if in.NewNodesBound == 0 {
		return ""
	}
	return fmt.Sprintf(" That speaks for only %s, and says little about the model: for new nodes from the same population as the sample, the bound is %s.",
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
	if float64(wrong)/float64(len(test.others)) <= float64(c.RiskBound) {
		return ""
	}
	return fmt.Sprintf("the data's own labels refute the holdout bound of %s: the predictions are wrong on at least %s of the %s that it speaks for; "+
		"the test nodes are not a uniform sample, or this is the %s chance that the bound fails",
		percentUp(float64(c.RiskBound)), humanize.Comma(int64(wrong)), count(len(test.others), "node"), percent(s.options.Delta))
}

func (in *HoldoutInputs) bound(delta float64) (float64, error) {
	switch in.Method {
	case ClopperPearson:
		return bound.ClopperPearson(in.Sample, in.Errors, delta)
	case ByGraph:
		return bound.InverseKL(in.ErrorRate, -math.Log(delta)/float64(in.Sample))
	}
	return bound.Holdout(in.Population, in.Sample, in.Errors, delta)
}

// sampling says how the sample must have been drawn, and what it then speaks for.
func (s *certifier) sampling(in *HoldoutInputs, test sample) (premises []Premise, quantity, assumption string) {
	const breaks = "a split by time or by class, or labels that someone chose to collect, would break it"
	once := assume("the predictions were fixed before the test labels were seen", "keeping the best of several models or samples would break it")
	what := "error" + in.ofDecoder()
	switch {
	case test.audited():
		return []Premise{
				{Name: "the audited nodes are a uniform sample", Status: Checked}, once,
				assume("the audit's labels are true", test.unknownClasses()),
			}, "the " + what + " on the other " + count(len(test.others), "unlabelled node"),
			"This assumes that the audit's labels are true, and that no other draw was tried and set aside."
	case in.Method == ByGraph:
		return []Premise{s.uniform("the test graphs are independent draws from one source", breaks), s.wholeGraphs(test.nodes), s.unseenByRecipe(), once},
			"the expected " + what + " on a new graph from the same source",
			"This assumes that the test graphs and the new one are independent draws from one source; " + breaks + "."
	case in.Method == ClopperPearson:
		return []Premise{s.uniform("the test nodes are a uniform sample", breaks), once},
			"the " + what + " on a much larger population from which these test nodes were drawn at random, and predicted with its whole graph present (not on a bigger graph, nor a later one),",
			"This assumes that the test nodes are a uniform random sample of that population; " + breaks + "."
	}
	return []Premise{s.uniform("the test nodes are a uniform sample", breaks), once},
		"the " + what + " on the " + count(len(test.others), "node") + " whose labels were not used",
		"This assumes that the test nodes are a uniform random sample of all the nodes that did not help to make the model; " + breaks + "."
}
