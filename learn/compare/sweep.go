package compare

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// The multiples of the model's kappa that are tried, in order.
var (
	sharper = []float64{1.0 / 2, 1.0 / 4, 1.0 / 8, 1.0 / 16}
	softer  = []float64{2, 4, 16, 64, 256, 1 << 10, 1 << 12, 1 << 14}
)

const (
	sweepTolerance = 1e-4 // enough for classes; divided by the factor as the marginals flatten
	nearUniform    = 0.03 // the excess of the confidence over 1 / classes that ends the sweep
	leastSofter    = 3    // points, however soon that happens
)

// sweep walks away from the model's kappa in both directions, each point
// starting from the one before.
func (s *study) sweep(ctx context.Context, own, joint output) ([]Point, error) {
	solver, err := inference.NewSolver(s.Grounding.Structure, s.team)
	if err != nil {
		return nil, err
	}
	points := []Point{s.point(1, own, joint)}
	visit := func(factor float64) error {
		s.progress(min(0.95, 0.55+0.05*float64(len(points))), "sweeping kappa")
		field := s.Field()
		floats.Scale(1/factor, field.Node)
		floats.Scale(1/factor, field.Tables)
		marginals := make([]float64, len(field.Node))
		status, err := solver.Solve(ctx, marginals, field.Potentials, inference.Settings{
			Tolerance: max(marginal.Tolerance, sweepTolerance/max(1, factor)), MaxSweeps: s.budget.sweeps(field), Cold: factor == softer[0], Damped: true,
		})
		if err == nil {
			points = append(points, s.point(factor, output{status, model.Likeliest(marginals, field.States), marginals}, joint))
		}
		return err
	}
	for _, factor := range sharper {
		if err := visit(factor); err != nil {
			return nil, err
		}
	}
	points = append(points, s.point(0, joint, joint))
	slices.Reverse(points)
	uniform := 1 / float64(s.Grounding.Structure.States)
	for tried, factor := range softer {
		if tried >= leastSofter && points[len(points)-1].Confidence < uniform+nearUniform {
			break
		}
		if err := visit(factor); err != nil {
			return nil, err
		}
	}
	return points, nil
}

func (s *study) point(factor float64, found, joint output) Point {
	p := Point{
		Kappa: factor * s.Model.Kappa(), Factor: factor, Converged: found.Converged, Sweeps: found.Sweeps,
		Confidence: s.confidence(found), DiffersFromMAP: marginal.Differences(found.Classes, joint.Classes),
	}
	p.Accuracy, p.MacroF1 = s.score(found.Classes)
	return p
}

func (s *study) confidence(found output) float64 {
	total, free := 0.0, 0.0
	for node, class := range found.Classes {
		if found.Marginals != nil && s.Evidence[node] == inference.Free {
			total += found.Marginals[node*s.Grounding.Structure.States+int(class)]
			free++
		}
	}
	if free == 0 {
		return 1
	}
	return total / free
}
