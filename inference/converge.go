package inference

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast-ml/ballast/inference/internal/anderson"
)

// Status says how far an iteration got.
type Status struct {
	Converged bool    `json:"converged"`
	Residual  float64 `json:"residual"` // the largest change that an update would make; see Settings.Damped
	Sweeps    int     `json:"sweeps"`
}

// run is an iteration on its way to a tolerance.
type run struct {
	Status
	Settings
	ctx   context.Context
	pass  pass
	scale float64 // of the residual
}

// mostUndamped is the undamped residual that Settings.Damped still requires. A hub
// with more may be on its way to another class, however slowly.
const mostUndamped = 0.05

func (r *run) leastStep() float64 {
	if !r.Damped {
		return 1
	}
	return min(1, r.Tolerance/mostUndamped)
}

func newRun(ctx context.Context, p pass, scale float64, settings Settings) *run {
	settings.Tolerance = cmp.Or(settings.Tolerance, singleTolerance)
	settings.MaxSweeps = cmp.Or(settings.MaxSweeps, defaultSweeps)
	return &run{Settings: settings, ctx: ctx, pass: p, scale: scale}
}

func (r *run) over() bool {
	return r.Converged || r.Sweeps >= r.MaxSweeps || math.IsNaN(r.Residual) || r.ctx.Err() != nil
}

// iterate sweeps until the run is over, or until patience sweeps pass in which
// the residual falls by less than a tenth. If there is a function before, it is
// called ahead of each sweep with that sweep's number, from 0.
func (r *run) iterate(e engine, patience int, before func(sweep int)) {
	e.begin(r.ctx, r.leastStep())
	mark, idle := math.Inf(1), 0
	for sweep := 0; !r.over() && idle < patience; sweep++ {
		if before != nil {
			before(sweep)
		}
		r.Residual = e.sweep(r.pass) / r.scale
		r.Sweeps++
		r.Converged = r.Residual <= r.Tolerance
		if fast, ok := e.(*single); ok && r.Stragglers > 0 && r.Residual < math.Inf(1) {
			r.Converged = fast.shareAbove(r.Tolerance*r.scale) <= r.Stragglers
		}
		idle++
		if r.Residual < 0.9*mark {
			mark, idle = r.Residual, 0
		}
	}
}

// Patience, in sweeps, before each method gives way to the next.
const (
	singlePatience   = 150
	plainPatience    = 10
	andersonPatience = 300
)

// iterateSingle goes on until the run is over, or double precision is needed.
func (r *run) iterateSingle(s *single) {
	const minority = 0.5
	wanted := r.Tolerance
	r.Tolerance = max(wanted, singleTolerance)
	r.iterate(s, singlePatience, nil)
	// A stall among a few nodes only renews the patience, unless double precision must come anyway.
	for r.Damped && wanted >= singleTolerance && !r.over() && s.shareAbove(r.Tolerance) < minority {
		r.iterate(s, singlePatience, nil)
	}
	r.Tolerance = wanted
	r.Converged = r.Converged && wanted >= singleTolerance
}

// fallBack tries ever slower and surer methods in double precision: the damped
// update, Anderson's extrapolation, and the double loop.
func (r *run) fallBack(d *double) {
	r.iterate(d, plainPatience, nil)
	r.accelerate(d, d.forward.iterate)
	r.doubleLoop(d)
}

// accelerate iterates with Anderson's extrapolation, unless its dozen copies
// of the state would be too large.
func (r *run) accelerate(d *double, iterate []float64) {
	const largest, period = 1 << 24, 4
	var history anderson.History
	r.iterate(d, andersonPatience, func(sweep int) {
		if sweep%period == 0 && len(iterate) <= largest {
			history.Extrapolate(iterate)
		}
	})
}

// doubleLoop is the method of Heskes, Albers and Kappen, which is slow but proved
// to converge. With tau_i = max(0, sum_j rho_ij - 1), and the beliefs on the right
// of the damping step fixed, sweeps are coordinate ascent on a concave lower bound
// of the objective. Each outer step makes the bound tight at the current beliefs.
func (r *run) doubleLoop(d *double) {
	const innerSweeps = 5
	if r.over() {
		return
	}
	for node, total := range weightSums(d.Nodes, d.Source, d.Target, d.Rho) {
		d.tau[d.seatOf[node]] = max(0, total-1)
	}
	r.iterate(d, r.MaxSweeps, func(sweep int) {
		if sweep%innerSweeps == 0 {
			d.anchor = append(d.anchor[:0], d.forward.belief...)
		}
	})
}
