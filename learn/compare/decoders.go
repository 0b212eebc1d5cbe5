package compare

import (
	"context"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// decoder is one way to label the graph.
type decoder struct {
	name      string
	grounding *model.Grounding
	omega     []float64
	solver    *inference.Solver // of marginal inference, once it has run
	output    marginal.Output   // for the graph as it is
}

// decoders returns them in the order of a [Comparison]. Local is grounded again
// without the edges, which also takes away the neighbours' features.
func (s *study) decoders() ([]*decoder, error) {
	bare := *s.Graph
	bare.Edges = data.Edges{}
	edgeless, err := s.Grounding.Template.Ground(&bare, s.team)
	omega := s.Model.Omega()
	return []*decoder{
		{name: Marginal, grounding: s.Grounding, omega: omega},
		{name: MAP, grounding: s.Grounding, omega: omega},
		{name: Gibbs, grounding: s.Grounding, omega: s.Model.DrawOmega(s.Options.Sigma, s.Options.Seed)},
		{name: Local, grounding: edgeless, omega: omega},
	}, err
}

// decode labels the graph after a replacement. A decoder's first output is that
// of [model.Binding.Predict]; later marginals start from the ones before.
func (s *study) decode(ctx context.Context, d *decoder, swap marginal.Replacement) (out marginal.Output, err error) {
	field := inference.Field{Structure: d.grounding.Structure, Potentials: inference.Potentials{Evidence: s.Evidence}}
	d.grounding.Replaced(&field.Potentials, d.omega, swap.Node, swap.Donor)
	settings := inference.Settings{Tolerance: s.Options.Tolerance}
	switch {
	case d.name == MAP:
		best, err := inference.MAP(ctx, field, s.budget.joint)
		if swap == (marginal.Replacement{}) {
			gap := best.UpperBound - best.Score
			s.gap = Gap{Score: best.Score, UpperBound: best.UpperBound, Gap: gap, PerNode: gap / float64(field.Nodes), Optimal: best.Optimal}
		}
		return marginal.Output{Status: inference.Status{Converged: best.Converged, Sweeps: best.Sweeps}, Classes: best.States}, err
	case d.solver == nil:
		d.solver, err = inference.NewSolver(field.Structure, s.team)
		if err != nil {
			return out, err
		}
	default:
		settings.MaxSweeps = s.budget.sweeps(field)
	}
	return solve(ctx, d.solver, field, settings)
}

func solve(ctx context.Context, solver *inference.Solver, field inference.Field, settings inference.Settings) (marginal.Output, error) {
	marginals := make([]float64, len(field.Node))
	status, err := solver.Solve(ctx, marginals, field.Potentials, settings)
	return marginal.Output{Status: status, Classes: model.Likeliest(marginals, field.States), Marginals: marginals}, err
}
