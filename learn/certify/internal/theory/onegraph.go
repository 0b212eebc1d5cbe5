package theory

import (
	"context"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// OneGraph bounds the error on a new draw on the same graph, from the training labels.
var OneGraph = Proof{prove: (*Analysis).oneGraph, oneField: true}

// OneGraphInputs are those of the bound for a new draw on the same graph.
type OneGraphInputs struct {
	Graphs     int         `json:"m"`
	Nodes      int         `json:"n"`
	Beta       float64     `json:"beta"`
	Dependence float64     `json:"dependence"`
	CodeLength float64     `json:"code_length"` // of the model, in nats
	Ramp       [10]float64 `json:"ramp"`        // the ramp loss at margins 0.1, 0.2, ..., 1
	Gamma      float64     `json:"gamma"`       // the margin that gave the bound
}

// oneGraph bounds the error on a new draw of features and labels. It holds for
// all models at once, so the labels may have been used in any way.
func (s *Analysis) oneGraph(ctx context.Context) (Result, error) {
	labelled := append(s.Labelled(data.Train), s.Labelled(data.Validation)...)
	if len(labelled) == 0 {
		return refuse(claim.Check("there are training labels", false, "no labelled node is in the training or the validation split")), nil
	}
	e := examplesOf(s.Graph, labelled)
	weightsLength, offGrid := bound.CodeLength(s.omega, 0, s.training.Structures)
	featuresLength, paid := s.codeLength()
	premises := append(e.premises("training or validation"), s.local(), paid, sample.ObservedLabels(s.plain),
		claim.Check("the weights are multiples of 1/"+words.Exact(1/bound.Quantum), offGrid == nil, "%v", offGrid),
		claim.Check("the contraction bound applies", s.Stability.Contraction.Defined(),
			"the coupling is too strong for the contraction bound on stability (a larger --lambda or --modulus weakens it)"),
		claim.Check("a bound on the dependence norm was given", s.options.Dependence > 0,
			"one graph cannot show how dependent its nodes are: give a known bound with --dependence"),
		claim.Assume("the graph, the columns, the classes and the training options were fixed beforehand",
			"edges that were made from the features or the labels would break it"))
	if claim.AnyViolated(premises) {
		return refuse(premises...), nil
	}
	if err := s.infer(ctx, exactly); err != nil {
		return Result{}, err
	}
	in := &OneGraphInputs{
		Graphs: e.graphs, Nodes: e.nodes, Beta: float64(s.Stability.Contraction), Dependence: s.options.Dependence,
		CodeLength: weightsLength + featuresLength, Ramp: s.rampLosses(labelled),
	}
	drawn := bound.Sample{Graphs: in.Graphs, Nodes: in.Nodes, Dependence: in.Dependence, Delta: s.options.Delta}
	risk, gamma, err := bound.OneGraph(drawn, in.Beta, in.CodeLength, in.Ramp)
	if err != nil {
		return Result{}, err
	}
	in.Gamma = gamma
	return s.onNewDraw(risk, in, append(premises, oneSource(), s.dependence(), s.converged())), nil
}

// rampLosses returns the mean of clip(1 - margin / gamma, 0, 1) for each gamma.
func (s *Analysis) rampLosses(nodes []int32) (ramp [10]float64) {
	for _, node := range nodes {
		margin := s.margin(node)
		for at := range ramp {
			ramp[at] += max(0, min(1, 1-margin*float64(len(ramp))/float64(at+1)))
		}
	}
	for at := range ramp {
		ramp[at] /= float64(len(nodes))
	}
	return ramp
}
