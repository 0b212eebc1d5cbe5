// Package converge drives belief propagation to a fixed point, by ever slower and surer
// methods: the damped update, Anderson's extrapolation, and the double loop. It knows
// nothing of the messages, so pairwise fields and factor graphs share it.
package converge

import (
	"context"
	"math"
)

// Status says how far an iteration got.
type Status struct {
	Converged bool
	Residual  float64
	Sweeps    int
}

// Sweep updates every variable once.
type Sweep func() (residual float64, converged bool)

// Run is an iteration on its way to convergence.
type Run struct {
	Status
	ctx       context.Context
	maxSweeps int
}

// NewRun returns a run that may take maxSweeps sweeps, over all its methods.
func NewRun(ctx context.Context, maxSweeps int) Run { return Run{ctx: ctx, maxSweeps: maxSweeps} }

// Over reports whether the run has converged, failed, used up its sweeps or been cancelled.
func (r *Run) Over() bool {
	return r.Converged || r.Sweeps >= r.maxSweeps || math.IsNaN(r.Residual) || r.ctx.Err() != nil
}

// Iterate sweeps until the run is over, or until patience sweeps pass in which
// the residual falls by less than a tenth.
func (r *Run) Iterate(sweep Sweep, patience int) {
	best, idle := math.Inf(1), 0
	for !r.Over() && idle < patience {
		r.Residual, r.Converged = sweep()
		r.Sweeps++
		idle++
		if r.Residual < 0.9*best {
			best, idle = r.Residual, 0
		}
	}
}

// Ladder says how long each method is tried. All its numbers count sweeps.
type Ladder struct {
	PlainPatience, AndersonPatience int
	AndersonPeriod                  int // between extrapolations
	InnerSweeps                     int // of the double loop, between its outer steps
}

// Accelerate iterates plainly and, once that stalls, with Anderson's extrapolation
// of the state that the sweeps change.
func (r *Run) Accelerate(l Ladder, sweep Sweep, state []float64) {
	const largest = 1 << 24 // values in a state, of which extrapolation keeps a dozen copies
	r.Iterate(sweep, l.PlainPatience)
	if len(state) <= largest {
		var history anderson
		sweep = every(l.AndersonPeriod, func() { history.extrapolate(state) }, sweep)
	}
	r.Iterate(sweep, l.AndersonPatience)
}

// DoubleLoop is the method of Heskes, Albers and Kappen, which is slow but proved to converge.
// With tau_i = max(0, sum_f rho_f - 1), and the beliefs on the right of the damping step
// fixed, sweeps are coordinate ascent on a concave lower bound of the objective. Each outer
// step makes the bound tight at the current beliefs.
type DoubleLoop struct {
	Begin  func() // sets tau
	Anchor func() // the outer step, which fixes the beliefs as they are now
}

// Solve climbs the whole ladder, as far as it must.
func (r *Run) Solve(l Ladder, sweep Sweep, state []float64, loop DoubleLoop) {
	r.Accelerate(l, sweep, state)
	if r.Over() {
		return
	}
	loop.Begin()
	r.Iterate(every(l.InnerSweeps, loop.Anchor, sweep), r.maxSweeps)
}

// every returns a sweep that takes a step before its first call, and then once in each period.
func every(period int, step func(), sweep Sweep) Sweep {
	calls := 0
	return func() (float64, bool) {
		if calls%period == 0 {
			step()
		}
		calls++
		return sweep()
	}
}
