package inference

import (
	"context"
	"math"

	"github.com/ballast-ml/ballast/inference/internal/converge"
)

// Method is one of the ways in which double precision iterates: a ladder with no patience for those below it.
type Method = converge.Ladder

// The methods of doubleLadder.
var (
	Plain      = Method{PlainPatience: math.MaxInt}
	Anderson   = Method{AndersonPatience: math.MaxInt, AndersonPeriod: doubleLadder.AndersonPeriod}
	DoubleLoop = Method{InnerSweeps: doubleLadder.InnerSweeps}
)

// SolveBy is Solve from a cold start, by one method.
func (s *Solver) SolveBy(ctx context.Context, method Method, dst []float64, potentials Potentials, settings Settings) Status {
	s.field, s.recorded = Field{s.layout.Structure, potentials}, false
	s.double = newDouble(s.layout, s.team)
	s.double.load(s.field)
	s.double.reset()
	r := newRun(ctx, forwardPass, 1, settings)
	r.solveDouble(s.double, method)
	s.solved = s.double
	s.double.marginals(dst)
	return r.status()
}

// UsedDouble reports whether the solver has needed double precision.
func (s *Solver) UsedDouble() bool { return s.double != nil }

var BoundCoupling = boundCoupling

// UsedDoubleLoop reports whether the last solution needed the double loop.
func (s *Solver) UsedDoubleLoop() bool { return s.solved == s.double && s.double.anchor != nil }
