package inference

import "context"

// Method is one of the ways in which double precision iterates.
type Method func(r *run, d *double)

// The methods of run.fallBack, each to be run alone.
var (
	Plain      Method = func(r *run, d *double) { r.iterate(d, r.MaxSweeps, nil) }
	Anderson   Method = func(r *run, d *double) { r.accelerate(d, d.forward.iterate) }
	DoubleLoop Method = (*run).doubleLoop
)

// SolveBy is Solve from a cold start, by one method.
func (s *Solver) SolveBy(ctx context.Context, method Method, dst []float64, potentials Potentials, settings Settings) Status {
	s.field, s.recorded = Field{s.layout.Structure, potentials}, false
	s.double = newDouble(s.layout, s.team)
	s.double.load(s.field)
	s.double.reset()
	r := newRun(ctx, forwardPass, 1, settings)
	method(r, s.double)
	s.solved = s.double
	s.double.marginals(dst)
	return r.Status
}

// UsedDouble reports whether the solver has needed double precision.
func (s *Solver) UsedDouble() bool { return s.double != nil }

var BoundCoupling = boundCoupling

// UsedDoubleLoop reports whether the last solution needed the double loop.
func (s *Solver) UsedDoubleLoop() bool { return s.solved == s.double && s.double.anchor != nil }
