package certify

import (
	"context"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// tolerance is the residual of the marginals that the bounds are computed from.
const tolerance = marginal.Tolerance

// certifier is a model on a graph, with what its certificates share.
type certifier struct {
	*model.Binding
	options  Options
	template model.Template
	training model.Training
	blocks   []model.Block
	omega    []float64
	team     *parallel.Team

	predicted []int32
	test      sample
	stability Stability

	// The marginals without evidence, once they are known; see infer.
	marginals []float64
	status    inference.Status
}

func newCertifier(b *model.Binding, options Options) *certifier {
	return &certifier{
		Binding: b, options: options.withDefaults(), team: parallel.NewTeam(b.Options.Workers),
		template: b.Grounding.Template, blocks: b.Grounding.Template.Recipe.Blocks(),
		training: b.Model.Training(), omega: b.Model.Omega(),
	}
}

// adopt takes the prediction to certify; and its marginals, if they are those
// that infer would find.
func (s *certifier) adopt(p *model.Prediction, test sample) {
	s.predicted, s.test = p.Predicted, test
	noisy := p.Options.Decoder == model.Gibbs || p.Options.Decoder == model.GibbsMAP
	evidence := slices.ContainsFunc(p.Evidence, func(class int32) bool { return class != inference.Free })
	if !noisy && !evidence && p.Options.Tolerance <= tolerance {
		s.marginals, s.status = p.Marginals, p.Status
	}
}

// infer makes sure of the marginals without evidence.
func (s *certifier) infer(ctx context.Context) error {
	if s.marginals != nil {
		return nil
	}
	field := inference.Field{Structure: s.Grounding.Structure}
	s.Grounding.Fork(s.team).Potentials(&field.Potentials, s.omega)
	result, err := inference.Marginals(ctx, field, inference.Settings{Tolerance: tolerance, Workers: s.Options.Workers})
	s.marginals, s.status = result.Marginals, result.Status
	return err
}

func (s *certifier) margin(node int32) float64 {
	classes := len(s.template.Classes)
	return marginal.Margin(s.marginals[int(node)*classes:][:classes], s.Labels[node])
}
