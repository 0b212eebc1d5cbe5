package factor

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/anderson"
)

// schedule is how an iteration goes about its sweeps.
type schedule struct {
	plainPatience, andersonPatience int  // in sweeps, before each method gives way to the next
	alternate                       bool // every other sweep goes backward, so that news crosses a chain at once
}

// A concave objective converges steadily but slowly, which extrapolation cures. The
// plain Bethe entropy converges fast or oscillates, and then needs the double loop.
var (
	convexSchedule = schedule{plainPatience: 3, andersonPatience: 1000}
	betheSchedule  = schedule{plainPatience: 30, andersonPatience: 30, alternate: true}
)

// run is a propagation on its way to a tolerance.
type run struct {
	inference.Status
	*propagation
	schedule
	ctx       context.Context
	tolerance float64
	maxSweeps int
}

// converge tries ever slower and surer methods, as package inference does: the
// damped update, Anderson's extrapolation, and the double loop.
func (p *propagation) converge(ctx context.Context, s schedule, tolerance float64, maxSweeps int) inference.Status {
	const damping = 0.3 // tau_i = damping * sum_f rho_f (1 - rho_f) (|f| - 1), which has no proof
	r := &run{propagation: p, schedule: s, ctx: ctx, tolerance: tolerance, maxSweeps: maxSweeps}
	for variable, ports := range p.Ports {
		for _, port := range ports {
			rho := p.rho[port.Factor]
			p.tau[variable] += damping * rho * (1 - rho) * float64(len(p.Factors[port.Factor].Scope)-1)
		}
	}
	r.iterate(r.plainPatience, func(int) {})
	r.accelerate()
	r.doubleLoop()
	return r.Status
}

func (r *run) over() bool { return r.Converged || r.Sweeps >= r.maxSweeps || r.ctx.Err() != nil }

// iterate sweeps until the run is over, or until patience sweeps pass in which the
// residual falls by less than a tenth. It calls before ahead of each sweep.
func (r *run) iterate(patience int, before func(sweep int)) {
	mark, idle := math.Inf(1), 0
	for sweep := 0; !r.over() && idle < patience; sweep++ {
		before(sweep)
		r.Residual = r.sweep()
		r.Sweeps++
		r.Converged = r.Residual <= r.tolerance
		idle++
		if r.Residual < 0.9*mark {
			mark, idle = r.Residual, 0
		}
	}
}

// sweep updates every variable.
func (r *run) sweep() (residual float64) {
	order := slices.All(r.States)
	if r.alternate && r.Sweeps%2 == 1 {
		order = slices.Backward(r.States)
	}
	for variable := range order {
		if r.ctx.Err() != nil {
			break
		}
		residual = max(residual, r.update(variable))
	}
	return residual
}

// accelerate iterates with Anderson's extrapolation, unless its dozen copies of the state would be too large.
func (r *run) accelerate() {
	const largest, period = 1 << 24, 8
	var history anderson.History
	r.iterate(r.andersonPatience, func(sweep int) {
		if sweep%period == 0 && len(r.values) <= largest {
			history.Extrapolate(r.values)
		}
	})
}

// doubleLoop is the method of Heskes, Albers and Kappen. With tau_i = max(0, sum_f rho_f - 1)
// and fixed anchors, sweeps are coordinate ascent on a concave lower bound of the
// objective. Each outer step makes the bound tight at the current beliefs.
func (r *run) doubleLoop() {
	const innerSweeps = 2
	if r.over() {
		return
	}
	r.anchors = make([][]float64, len(r.beliefs))
	for variable, ports := range r.Ports {
		total := 0.0
		for _, port := range ports {
			total += r.rho[port.Factor]
		}
		r.tau[variable] = max(0, total-1)
	}
	r.iterate(r.maxSweeps, func(sweep int) {
		if sweep%innerSweeps != 0 {
			return
		}
		for variable, belief := range r.beliefs {
			r.anchors[variable] = append(r.anchors[variable][:0], belief...)
		}
	})
}
