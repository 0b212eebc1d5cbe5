package compare

import (
	"context"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// decoder labels the graph after a replacement. Its first call is with the zero
// replacement, which changes nothing.
type decoder interface {
	decode(ctx context.Context, swap marginal.Replacement) (marginal.Output, error)
}

// field returns the random field of some weights, after a replacement.
func (s *study) field(g *model.Grounding, omega []float64, swap marginal.Replacement) inference.Field {
	field := inference.Field{Structure: g.Structure, Potentials: inference.Potentials{Evidence: s.Evidence}}
	g.Replaced(&field.Potentials, omega, swap.Node, swap.Donor)
	return field
}

// marginalDecoder is marginal inference. Its first answer is that of
// [model.Binding.Predict]; later ones start from the one before.
type marginalDecoder struct {
	study     *study
	grounding *model.Grounding
	omega     []float64
	solver    *inference.Solver
}

func (s *study) newMarginal(omega []float64) *marginalDecoder {
	return &marginalDecoder{study: s, grounding: s.Grounding, omega: omega}
}

// newLocal grounds the model again without the edges, which also takes away
// whatever the template draws from the neighbours' features.
func (s *study) newLocal() (*marginalDecoder, error) {
	bare := *s.Graph
	bare.Edges = data.Edges{}
	grounding, err := s.Grounding.Template.Ground(&bare, s.team)
	return &marginalDecoder{study: s, grounding: grounding, omega: s.Model.Omega()}, err
}

func (m *marginalDecoder) decode(ctx context.Context, swap marginal.Replacement) (found marginal.Output, err error) {
	field := m.study.field(m.grounding, m.omega, swap)
	settings := inference.Settings{Tolerance: m.study.Options.Tolerance}
	if m.solver == nil {
		m.solver, err = inference.NewSolver(field.Structure, m.study.team)
	} else {
		settings.MaxSweeps = m.study.budget.sweeps(field)
	}
	if err != nil {
		return marginal.Output{}, err
	}
	return solve(ctx, m.solver, field, settings)
}

func solve(ctx context.Context, solver *inference.Solver, field inference.Field, settings inference.Settings) (marginal.Output, error) {
	marginals := make([]float64, len(field.Node))
	status, err := solver.Solve(ctx, marginals, field.Potentials, settings)
	if err != nil {
		return marginal.Output{}, err
	}
	return marginal.Output{Status: status, Classes: model.Likeliest(marginals, field.States), Marginals: marginals}, nil
}

// mapDecoder is MAP inference.
type mapDecoder struct {
	study *study
	gap   Gap // with nothing replaced
}

func (j *mapDecoder) decode(ctx context.Context, swap marginal.Replacement) (marginal.Output, error) {
	s := j.study
	best, err := inference.MAP(ctx, s.field(s.Grounding, s.Model.Omega(), swap), s.budget.joint)
	if err != nil {
		return marginal.Output{}, err
	}
	if swap == (marginal.Replacement{}) {
		gap := best.UpperBound - best.Score
		j.gap = Gap{Score: best.Score, UpperBound: best.UpperBound, Gap: gap, PerNode: gap / float64(max(1, len(best.States))), Optimal: best.Optimal}
	}
	return marginal.Output{Status: inference.Status{Converged: best.Converged, Sweeps: best.Sweeps}, Classes: best.States}, nil
}
