package certify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/eval"
)

// The paper's own bounds.
const (
	Theorem6 Kind = "theorem6" // for learned w and kappa
	Theorem5 Kind = "theorem5" // for a given kappa and radius
)

var theorem6Kind = definition{
	kind: Theorem6, title: "Theorem 6", byDefault: always, oneField: true,
	certify: func(s *certifier, ctx context.Context) (Certificate, error) { return s.theorem(ctx, Theorem6) },
	inputs:  func() Inputs { return &TheoremInputs{} },
}

var theorem5Kind = definition{
	kind: Theorem5, title: "Theorem 5", oneField: true, byDefault: func(s *certifier) bool { return s.training.Radius > 0 },
	certify: func(s *certifier, ctx context.Context) (Certificate, error) { return s.theorem(ctx, Theorem5) },
	inputs:  func() Inputs { return &TheoremInputs{} },
}

// TheoremInputs are those of Theorems 5 and 6.
type TheoremInputs struct {
	Graphs     int     `json:"m"`
	Nodes      int     `json:"n"` // in each graph
	Weights    int     `json:"d"`
	MaxDegree  int     `json:"max_degree"`
	Gamma      float64 `json:"gamma"`
	Dependence float64 `json:"dependence"`
	MarginLoss float64 `json:"margin_loss"`
	Tolerance  float64 `json:"tolerance"`  // of the marginals that gave it
	Modulus    float64 `json:"modulus"`    // a; the theorem's modulus is a / n
	NormBound  float64 `json:"norm_bound"` // B, which bounds the 1-norm of a node's features

	RatioMax    float64 `json:"ratio_inf"`              // ||B omega||_inf
	RatioLength float64 `json:"ratio_2"`                // ||B omega||_2
	RatioRadius float64 `json:"ratio_radius,omitempty"` // B R / kappa, in Theorem 5
}

func (*TheoremInputs) inputs() {}

// newDraw is what the bounds from dependent data are about.
const newDraw = "the expected error of the marginal decoder, without evidence, on a new draw of features and labels on the training graph"

// theorem evaluates Theorem 5 or 6.
func (s *certifier) theorem(ctx context.Context, kind Kind) (Certificate, error) {
	labelled := s.Labelled(data.Train)
	needs := []Premise{
		check("there are training labels", len(labelled) > 0, "no labelled node is in the training split"),
		check("the entropy is strongly concave", s.template.Modulus > 0, "the plain Bethe entropy has no modulus of concavity"),
	}
	if kind == Theorem5 {
		needs = append(needs, s.withinRadius())
	}
	if firstViolated(needs) != nil {
		return refusal(needs...), nil
	}
	e := examplesOf(s.Graph, labelled)
	gamma := s.training.Gamma
	if float64(e.nodes) < max(2, gamma*gamma) {
		return refusal(check("the graphs are large enough", false, "the theorem needs two nodes or more in each graph")), nil
	}
	scale := s.template.Recipe.NormBound()
	in := &TheoremInputs{
		Graphs: e.graphs, Nodes: e.nodes, Weights: len(s.omega), MaxDegree: e.maxDegree, Gamma: gamma,
		Dependence: cmp.Or(s.options.Dependence, 1), Modulus: s.template.Modulus,
		NormBound: scale, RatioMax: scale * floats.Norm(s.omega, math.Inf(1)), RatioLength: scale * floats.Norm(s.omega, 2),
	}
	if kind == Theorem5 {
		in.RatioRadius = scale * s.training.Radius / s.Model.Kappa()
	}
	proved, published, err := in.terms(s.options.Delta)
	if err != nil {
		return Certificate{}, err
	}
	if !eval.Number(proved.Gap()).Defined() {
		return refusal(check("the bound is finite", false, "the bound is too large to compute")), nil
	}
	// A bound that is vacuous whatever the margin loss needs no exact marginals.
	settings := exactly
	if proved.Gap() >= 1 && len(s.options.Kinds) == 0 {
		settings = s.Model.InferenceSettings(0)
	}
	if err := s.infer(ctx, settings); err != nil {
		return Certificate{}, err
	}
	in.MarginLoss, in.Tolerance = s.marginLoss(labelled, gamma), cmp.Or(s.settings.Tolerance, tolerance)
	premises := slices.Concat(needs, e.premises("training"), []Premise{s.local(), s.converged(), s.observed(), s.fixedForm(), oneSource(), s.dependence()})
	c := s.issue(in.MarginLoss+proved.Gap(), in, premises, newDraw, s.dependenceAssumption())
	c.AsPublished = eval.Number(in.MarginLoss + published.Gap())
	c.Terms = &Terms{Proved: in.withLoss(proved), AsPublished: in.withLoss(published)}
	return c, nil
}

// terms evaluates the theorem twice. As published, the entropy is 1-strongly
// concave; what holds is a / n, which multiplies the weights by n / a.
func (in *TheoremInputs) terms(delta float64) (proved, published bound.Terms, err error) {
	sample := bound.Sample{Graphs: in.Graphs, Nodes: in.Nodes, Dependence: in.Dependence, Delta: delta}
	class := bound.Class{Weights: in.Weights, MaxDegree: in.MaxDegree, Gamma: in.Gamma}
	scale := float64(in.Nodes) / in.Modulus
	var provedErr error
	if in.RatioRadius > 0 {
		proved, provedErr = bound.Theorem5(sample, class, scale*in.RatioRadius)
		published, err = bound.Theorem5(sample, class, in.RatioRadius)
	} else {
		proved, provedErr = bound.Theorem6Repaired(sample, class, scale*in.RatioMax, scale*in.RatioLength)
		published, err = bound.Theorem6(sample, class, in.RatioMax, in.RatioLength)
	}
	return proved, published, cmp.Or(err, provedErr)
}

func (in *TheoremInputs) withLoss(t bound.Terms) TheoremTerms {
	return TheoremTerms{in.MarginLoss, t.Derandomisation, t.Rate, t.Stability, t.Complexity}
}

func (s *certifier) marginLoss(nodes []int32, gamma float64) float64 {
	short := 0
	for _, node := range nodes {
		if s.margin(node) <= gamma {
			short++
		}
	}
	return float64(short) / float64(len(nodes))
}

func (s *certifier) withinRadius() Premise {
	const name = "the weights lie within a given radius"
	largest := floats.Norm(s.omega, math.Inf(1))
	return check(name, largest <= s.training.Radius/s.Model.Kappa(), "a weight lies outside the radius").
		unless(s.training.Radius == 0, "the model was trained without --kappa and --radius, so it is not in Theorem 5's class")
}

// fixedForm is the premise that the data chose nothing but the weights.
func (s *certifier) fixedForm() Premise {
	return assume("the margin, the preprocessing and the model's form were fixed beforehand", "choosing an option by its result on this data would break it").
		unless(s.template.Recipe.Size() > 0, "preprocessing was fitted to the data, which the theorem does not pay for").
		unless(s.training.Structures > 1, "tuning chose the model's form from the data, which the theorem does not pay for")
}

func oneSource() Premise {
	return assume("old and new data are independent draws from one distribution", "a drift over time would break it")
}

func (s *certifier) dependence() Premise {
	detail := "it cannot be estimated from one graph"
	if s.options.Dependence == 0 {
		detail = "none was given, and 1, the most favourable value, means independent nodes"
	}
	return assume("the dependence norm of the data is at most "+number(cmp.Or(s.options.Dependence, 1)), detail)
}

func (s *certifier) dependenceAssumption() string {
	return "This assumes that old and new data are independent draws from one distribution, whose dependence norm is at most " +
		number(cmp.Or(s.options.Dependence, 1)) + "."
}
