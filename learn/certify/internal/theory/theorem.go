package theory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// The paper's own bounds.
var (
	Theorem6 = Proof{prove: (*Analysis).theorem6, oneField: true} // for learned w and kappa
	Theorem5 = Proof{prove: (*Analysis).theorem5, oneField: true} // for a given kappa and radius
)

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

// onNewDraw states a bound from dependent data.
func (s *Analysis) onNewDraw(risk float64, inputs any, premises []claim.Premise) Result {
	b := claim.Bound{
		Quantity: "the expected error of the marginal decoder, without evidence, on a new draw of features and labels on the training graph",
		Risk:     risk, Delta: s.options.Delta, Inputs: inputs, Premises: premises,
		Assumes: "old and new data are independent draws from one distribution, whose dependence norm is at most " + words.Exact(cmp.Or(s.options.Dependence, 1)) + ".",
	}
	return Result{Statement: b.Statement()}
}

func (s *Analysis) theorem5(ctx context.Context) (Result, error) { return s.theorem(ctx, true) }
func (s *Analysis) theorem6(ctx context.Context) (Result, error) { return s.theorem(ctx, false) }

// theorem evaluates Theorem 5 if the radius is given, and otherwise Theorem 6.
func (s *Analysis) theorem(ctx context.Context, givenRadius bool) (Result, error) {
	labelled := s.Labelled(data.Train)
	needs := []claim.Premise{
		claim.Check("there are training labels", len(labelled) > 0, "no labelled node is in the training split"),
		claim.Check("the entropy is strongly concave", s.template.Modulus > 0, "the plain Bethe entropy has no modulus of concavity"),
	}
	if givenRadius {
		needs = append(needs, s.withinRadius())
	}
	if claim.AnyViolated(needs) {
		return refuse(needs...), nil
	}
	e := examplesOf(s.Graph, labelled)
	gamma := s.training.Gamma
	if float64(e.nodes) < max(2, gamma*gamma) {
		return refuse(claim.Check("the graphs are large enough", false, "the theorem needs two nodes or more in each graph")), nil
	}
	scale := s.template.Recipe.NormBound()
	in := &TheoremInputs{
		Graphs: e.graphs, Nodes: e.nodes, Weights: len(s.omega), MaxDegree: e.maxDegree, Gamma: gamma,
		Dependence: cmp.Or(s.options.Dependence, 1), Modulus: s.template.Modulus,
		NormBound: scale, RatioMax: scale * floats.Norm(s.omega, math.Inf(1)), RatioLength: scale * floats.Norm(s.omega, 2),
	}
	if givenRadius {
		in.RatioRadius = scale * s.training.Radius / s.Model.Kappa()
	}
	proved, published, err := in.terms(s.options.Delta)
	if err != nil {
		return Result{}, err
	}
	if !eval.Number(proved.Gap()).Defined() {
		return refuse(claim.Check("the bound is finite", false, "the bound is too large to compute")), nil
	}
	// A bound that is vacuous whatever the margin loss needs no exact marginals.
	settings := exactly
	if proved.Gap() >= 1 && !s.options.Named {
		settings = s.Model.InferenceSettings(0)
	}
	if err := s.infer(ctx, settings); err != nil {
		return Result{}, err
	}
	in.MarginLoss, in.Tolerance = s.marginLoss(labelled, gamma), cmp.Or(s.settings.Tolerance, tolerance)
	premises := slices.Concat(needs, e.premises("training"), []claim.Premise{s.local(), s.converged(), sample.ObservedLabels(s.plain), s.fixedForm(), oneSource(), s.dependence()})
	c := s.onNewDraw(in.MarginLoss+proved.Gap(), in, premises)
	c.AsPublished = eval.Number(in.MarginLoss + published.Gap())
	c.Terms = &Terms{Proved: in.withLoss(proved), AsPublished: in.withLoss(published)}
	return c, nil
}

// terms evaluates the theorem twice. As published, the entropy is 1-strongly
// concave; what holds is a / n, which multiplies the weights by n / a.
func (in *TheoremInputs) terms(delta float64) (proved, published bound.Terms, err error) {
	drawn := bound.Sample{Graphs: in.Graphs, Nodes: in.Nodes, Dependence: in.Dependence, Delta: delta}
	class := bound.Class{Weights: in.Weights, MaxDegree: in.MaxDegree, Gamma: in.Gamma}
	scale := float64(in.Nodes) / in.Modulus
	var provedErr error
	if in.RatioRadius > 0 {
		proved, provedErr = bound.Theorem5(drawn, class, scale*in.RatioRadius)
		published, err = bound.Theorem5(drawn, class, in.RatioRadius)
	} else {
		proved, provedErr = bound.Theorem6Repaired(drawn, class, scale*in.RatioMax, scale*in.RatioLength)
		published, err = bound.Theorem6(drawn, class, in.RatioMax, in.RatioLength)
	}
	return proved, published, cmp.Or(err, provedErr)
}

func (in *TheoremInputs) withLoss(t bound.Terms) TheoremTerms {
	return TheoremTerms{in.MarginLoss, t.Derandomisation, t.Rate, t.Stability, t.Complexity}
}

func (s *Analysis) marginLoss(nodes []int32, gamma float64) float64 {
	short := 0
	for _, node := range nodes {
		if s.margin(node) <= gamma {
			short++
		}
	}
	return float64(short) / float64(len(nodes))
}

// HasRadius reports whether the model was trained within a radius, as Theorem 5 needs.
func (s *Analysis) HasRadius() bool { return s.training.Radius > 0 }

func (s *Analysis) withinRadius() claim.Premise {
	const name = "the weights lie within a given radius"
	largest := floats.Norm(s.omega, math.Inf(1))
	return claim.Check(name, largest <= s.training.Radius/s.Model.Kappa(), "a weight lies outside the radius").
		Unless(s.training.Radius == 0, "the model was trained without --kappa and --radius, so it is not in Theorem 5's class")
}

// fixedForm is the premise that the data chose nothing but the weights.
func (s *Analysis) fixedForm() claim.Premise {
	return claim.Assume("the margin, the preprocessing and the model's form were fixed beforehand", "choosing an option by its result on this data would break it").
		Unless(s.template.Recipe.Size() > 0, "preprocessing was fitted to the data, which the theorem does not pay for").
		Unless(s.training.Structures > 1, "tuning chose the model's form from the data, which the theorem does not pay for")
}

func oneSource() claim.Premise {
	return claim.Assume("old and new data are independent draws from one distribution", "a drift over time would break it")
}

func (s *Analysis) dependence() claim.Premise {
	detail := "it cannot be estimated from one graph"
	if s.options.Dependence == 0 {
		detail = "none was given, and 1, the most favourable value, means independent nodes"
	}
	return claim.Assume("the dependence norm of the data is at most "+words.Exact(cmp.Or(s.options.Dependence, 1)), detail)
}
