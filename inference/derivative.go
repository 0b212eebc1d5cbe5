package inference

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// Gradient is the derivative of a loss with respect to [Potentials].
type Gradient struct {
	Node   []float64
	Tables []float64

	// Diagonal says that only the diagonals of Tables are wanted. If the tables are
	// constant elsewhere, that takes time linear in the states.
	Diagonal bool
}

// Differentiate writes to dst the gradient of a loss of the node marginals,
// given direction = dLoss/dmu. The Jacobian of the marginals is symmetric, so
// this is the change in all marginals as the node potentials move along the
// direction: one linearised run. Its residual is relative to the largest change
// that the direction would cause without edges. dst.Node may be direction.
// It panics unless the last Solve succeeded, with no cancellation since.
func (s *Solver) Differentiate(ctx context.Context, dst Gradient, direction []float64, settings Settings) (Status, error) {
	if err := errors.Join(settings.check(), s.checkSize(dst.Node), s.checkSize(direction)); err != nil {
		return Status{}, err
	}
	if s.ordered != nil {
		return s.differentiateInOrder(ctx, dst, direction, nil, settings)
	}
	if len(dst.Tables) != len(s.field.Tables) {
		return Status{}, fmt.Errorf("room for %d table entries, not %d", len(dst.Tables), len(s.field.Tables))
	}
	e := s.record(ctx)
	if err := ctx.Err(); err != nil {
		s.solved, s.start = nil, nil // a part of a sweep leaves no solution
		return Status{}, err
	}
	if settings.Cold {
		e.resetLinear()
	}
	scale := e.loadDirection(direction)
	clear(dst.Tables)
	if scale == 0 {
		clear(dst.Node)
		return Status{Converged: true}, nil
	}
	r := newRun(ctx, linearPass, scale, settings)
	if e == s.double {
		r.linearDouble(s.double)
	} else {
		r.iterate(e)
	}
	e.tableSums(dst.Tables, linearPass, dst.Diagonal)
	e.changes(dst.Node)
	if !finite(r.Residual + dot(dst.Tables, dst.Tables)) {
		e.resetLinear()
		return r.status(), ErrDiverged
	}
	return r.status(), ctx.Err()
}

// DifferentiateConditioned is like [Solver.Differentiate], for a loss of the
// potentials of [Solver.Conditioned].
func (s *Solver) DifferentiateConditioned(ctx context.Context, dst Gradient, direction []float64, settings Settings) (Status, error) {
	if err := errors.Join(settings.check(), s.checkSize(dst.Node), s.checkSize(direction)); err != nil {
		return Status{}, err
	}
	return s.differentiateInOrder(ctx, dst, nil, direction, settings)
}

func (s *Solver) differentiateInOrder(ctx context.Context, dst Gradient, byMarginal, byPotential []float64, settings Settings) (Status, error) {
	switch solved := s.ordered.potentials; {
	case len(dst.Tables) != len(solved.Tables):
		return Status{}, fmt.Errorf("room for %d table entries, not %d", len(dst.Tables), len(solved.Tables))
	case solved.Revealed.States != nil:
		return Status{}, errors.New("marginals with revealed states cannot be differentiated")
	}
	return s.ordered.differentiate(ctx, dst, byMarginal, byPotential, settings)
}

// ErrDiverged means that the linearised run overflowed, as it can where the
// marginals had not converged.
var ErrDiverged = errors.New("the derivative of the marginals diverged")

// largestChange returns max |mu (g - <mu, g>)| for one node.
func largestChange[T float32 | float64](marginal, direction []T) float64 {
	mean, total := meanUnder(marginal, direction)
	largest := 0.0
	for state, value := range direction {
		largest = max(largest, math.Abs(float64(marginal[state])*(float64(value)-mean)))
	}
	return largest / total
}

// recentre gives a change of log-belief the mean 0, which a warm start loses when
// the marginal moves. A hub would take thousands of sweeps to regain it, and
// meanwhile add the error to the tables' gradient once for each of its edges.
func recentre[T float32 | float64](change, marginal []T) {
	mean, _ := meanUnder(marginal, change)
	for state := range change {
		change[state] -= T(mean)
	}
}

// meanUnder returns the mean of values under a marginal, and that marginal's scale.
func meanUnder[T float32 | float64](marginal, values []T) (mean, total float64) {
	for state, value := range values {
		total += float64(marginal[state])
		mean += float64(marginal[state]) * float64(value)
	}
	return mean / total, total
}
