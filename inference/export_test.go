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

// EdgeMarginal returns the joint marginal of an edge, a row for each state of
// its source.
func (s *Solver) EdgeMarginal(edge int) []float64 {
	e := s.record(context.Background())
	states := s.layout.States
	ports := s.layout.portOf()[2*edge:]
	fromTarget, fromSource := make([]float64, states), make([]float64, states)
	e.recorded(int(ports[0]), fromTarget, nil)
	e.recorded(int(ports[1]), fromSource, nil)
	joint := make([]float64, states*states)
	for at, value := range s.field.Table(edge) {
		joint[at] = fromSource[at/states] + value + fromTarget[at%states]
	}
	softmax(joint, joint)
	return joint
}
