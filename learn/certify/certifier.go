package certify

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// tolerance is the residual of the marginals that the bounds are computed from.
const tolerance = marginal.Tolerance

var exactly = inference.Settings{Tolerance: tolerance}

// certifier is a model on a graph, with what its certificates share.
type certifier struct {
	*model.Binding
	options  Options
	template model.Template
	training model.Training
	blocks   []model.Block
	omega    []float64
	team     *parallel.Team

	prediction *model.Prediction
	test       sample
	stability  Stability
	uneven     *string        // the result of unevenNodes, once it is known
	repeated   *model.Repeats // the result of repeats, once it is known
	decisions  Decisions
	pilot      *certifier // of a sample of the nodes with their features, if this one has none
	linear     *certifier // of the model that goes with learned scores, once it is needed

	// The marginals without evidence, once they are known; see infer.
	marginals []float64
	settings  inference.Settings
	status    inference.Status
}

// newCertifier takes the prediction's marginals, if they are those without evidence.
func newCertifier(p *model.Prediction, test sample, options Options) *certifier {
	s := &certifier{
		Binding: p.Binding, prediction: p, test: test, options: options.withDefaults(), team: parallel.NewTeam(p.Options.Workers),
		template: p.Grounding.Template, blocks: p.Grounding.Template.Recipe.Blocks(),
		training: p.Model.Training(), omega: p.Model.Omega(),
	}
	noisy := p.Options.Decoder == model.Gibbs || p.Options.Decoder == model.GibbsMAP
	evidence := slices.ContainsFunc(p.Evidence, func(class int32) bool { return class != inference.Free })
	if !noisy && !evidence && p.Revealed.States == nil {
		s.marginals, s.status = p.Marginals, p.Status
		s.settings = p.Model.InferenceSettings(p.Options.Tolerance)
	}
	return s
}

// infer makes sure of the marginals without evidence, at least as well as the settings ask.
func (s *certifier) infer(ctx context.Context, settings inference.Settings) error {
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

func (s *certifier) margin(node int32) float64 {
	classes := len(s.template.Classes)
	return marginal.Margin(s.marginals[int(node)*classes:][:classes], s.Labels[node])
}
