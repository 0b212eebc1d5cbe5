// Package theory bounds the error from the training labels, by PAC-Bayes and by the paper's
// theorems, and bounds and measures the collective stability that those rest on.
package theory

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// tolerance is the residual of the marginals that the bounds are computed from.
const tolerance = marginal.Tolerance

var exactly = inference.Settings{Tolerance: tolerance}

// Options are those of package certify that the proofs use, with their defaults filled in.
type Options struct {
	Delta, Dependence float64

	// Named says that the certificates were asked for by name, so even a vacuous one is computed exactly.
	Named bool

	// For PACBayes.
	Sigma    float64
	Draws    int
	Seed     uint64
	Progress func(fraction float64, activity string)
}

// Analysis is a model on a graph, with what its proofs share.
type Analysis struct {
	*model.Binding
	options  Options
	plain    *sample.Predictions // its labels and splits, for the premises about them
	template template.Template
	training model.Training
	blocks   []feature.Block
	omega    []float64
	team     *parallel.Team

	Stability Stability
	linear    *Analysis // of the model that goes with learned scores, once it is needed

	// The marginals without evidence, once they are known; see infer.
	marginals []float64
	settings  inference.Settings
	status    inference.Status
}

// Analyse finds the stability of a prediction. It keeps the marginals, if they are those without evidence.
func Analyse(ctx context.Context, p *model.Prediction, options Options) (*Analysis, error) {
	s := newAnalysis(p.Binding, options)
	noisy := p.Options.Decoder == model.Gibbs || p.Options.Decoder == model.GibbsMAP
	evidence := slices.ContainsFunc(p.Evidence, func(class int32) bool { return class != inference.Free })
	if !noisy && !evidence && p.Revealed.States == nil {
		s.marginals, s.status = p.Marginals, p.Status
		s.settings = p.Model.InferenceSettings(p.Options.Tolerance)
	}
	return s, s.findStability(ctx, p)
}

func newAnalysis(b *model.Binding, options Options) *Analysis {
	return &Analysis{
		Binding: b, options: options, plain: frommodel.Binding(b), team: parallel.NewTeam(b.Options.Workers),
		template: b.Grounding.Template, blocks: b.Grounding.Template.Recipe.Blocks(),
		training: b.Model.Training(), omega: b.Model.Omega(), Stability: NoStability,
	}
}

// Proof is a way to bound the error from the training labels.
type Proof struct {
	prove func(*Analysis, context.Context) (Result, error)

	// oneField is true if the proof rests on the stability of marginal inference, and so does not cover inference in time order.
	oneField bool
}

// Result is what a proof comes to.
type Result struct {
	claim.Statement

	// For the theorems.
	AsPublished eval.Number
	Terms       *Terms
}

func refuse(premises ...claim.Premise) Result { return Result{Statement: claim.Refusal(premises...)} }

// Prove applies a proof, which messages call by a name. Every proof needs features that are
// free of labels, so with learned scores it is about the linear model beside them.
func (s *Analysis) Prove(ctx context.Context, name string, proof Proof) (Result, error) {
	if s.Options.Among != nil {
		return refuse(claim.Check("the population is the whole graph", false, "this kind of bound is about the whole graph, and cannot be narrowed with --among")), nil
	}
	if proof.oneField && s.Grounding.Structure.SpansTimes() {
		return refuse(claim.Check("the marginals are those of one field", false,
			"with --time inference goes in time order, and the proof of %s is for the marginals of one convex problem", name)), nil
	}
	if s.ProvesOfLinear() {
		linear, err := s.linearAnalysis(ctx)
		if err != nil {
			return Result{}, err
		}
		return linear.Prove(ctx, name, proof)
	}
	if s.plain.Predictor.LearnedScores {
		return refuse(claim.Check("the features are free of labels", false,
			"learned scores are made from labels; certify --kind %s fits the linear model, and bounds its error", name)), nil
	}
	if premise := s.labelFree(); premise.Status == claim.Violated {
		return refuse(premise), nil
	}
	return proof.prove(s, ctx)
}

// ProvesOfLinear reports whether the proofs are about a linear model beside the learned scores.
// One that the file lacks is fitted only for a certificate that was asked for by name.
func (s *Analysis) ProvesOfLinear() bool {
	return s.plain.Predictor.LearnedScores && (s.options.Named || s.Model.Linear() != nil)
}

// linearAnalysis returns that of the linear model beside the learned scores. Its stability is only proved, not measured.
func (s *Analysis) linearAnalysis(ctx context.Context) (*Analysis, error) {
	if s.linear != nil {
		return s.linear, nil
	}
	options := s.Options
	options.Evidence = model.EvidenceNone
	m, err := learn.Linear(ctx, s.Model, s.Graph, options)
	if err != nil {
		return nil, err
	}
	binding, err := m.Bind(s.Graph, options)
	if err != nil {
		return nil, err
	}
	linear := newAnalysis(binding, s.options)
	if _, err := linear.proveStability(ctx, &linear.Stability); err != nil {
		return nil, err
	}
	s.linear = linear
	return linear, nil
}

// infer makes sure of the marginals without evidence, at least as well as the settings ask.
func (s *Analysis) infer(ctx context.Context, settings inference.Settings) error {
	tight := cmp.Or(s.settings.Tolerance, tolerance) <= cmp.Or(settings.Tolerance, tolerance)
	if s.marginals != nil && tight && (settings.Damped || !s.settings.Damped) {
		return nil
	}
	field := inference.Field{Structure: s.Grounding.Structure}
	s.Grounding.Fork(s.team).Potentials(&field.Potentials, s.omega)
	settings.Workers = s.Options.Workers
	result, err := inference.Marginals(ctx, field, settings)
	s.marginals, s.settings, s.status = result.Marginals, settings, result.Status
	return err
}

func (s *Analysis) margin(node int32) float64 {
	classes := len(s.template.Classes)
	return marginal.Margin(s.marginals[int(node)*classes:][:classes], s.Labels[node])
}

func (s *Analysis) local() claim.Premise {
	return claim.Check("the model has no neighbour features", s.template.Local(),
		"the model uses its neighbours' features, which the proof does not cover (--no-tune trains without them)")
}

func (s *Analysis) converged() claim.Premise {
	return claim.Check("inference converged", s.status.Converged, "inference stopped at a residual of %.2g", s.status.Residual)
}
