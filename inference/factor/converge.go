package factor

import (
	"context"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/converge"
)

// schedule is how an iteration goes about its sweeps.
type schedule struct {
	ladder    converge.Ladder
	alternate bool // every other sweep goes backward, so that a change crosses a chain at once
}

// A concave objective converges steadily but slowly, which extrapolation cures. The
// plain Bethe entropy converges fast or oscillates, and then needs the double loop.
var (
	convexSchedule = schedule{ladder: converge.Ladder{PlainPatience: 3, AndersonPatience: 1000, AndersonPeriod: 8, InnerSweeps: 2}}
	betheSchedule  = schedule{ladder: converge.Ladder{PlainPatience: 30, AndersonPatience: 30, AndersonPeriod: 8, InnerSweeps: 2}, alternate: true}
)

// converge sweeps until the residual is within the tolerance.
func (p *propagation) converge(ctx context.Context, s schedule, tolerance float64, maxSweeps int) inference.Status {
	const damping = 0.3 // tau_i = damping * sum_f rho_f (1 - rho_f) (|f| - 1), which has no proof
	for variable, ports := range p.Ports {
		for _, port := range ports {
			rho := p.rho[port.Factor]
			p.tau[variable] += damping * rho * (1 - rho) * float64(len(p.Factors[port.Factor].Scope)-1)
		}
	}
	r := converge.NewRun(ctx, maxSweeps)
	sweep := func() (float64, bool) {
		residual := p.sweep(ctx, s.alternate && r.Sweeps%2 == 1)
		return residual, residual <= tolerance
	}
	r.Solve(s.ladder, sweep, p.values, converge.DoubleLoop{Begin: p.beginDoubleLoop, Anchor: p.anchorBeliefs})
	return inference.Status(r.Status)
}

// sweep updates every variable.
func (p *propagation) sweep(ctx context.Context, backward bool) (residual float64) {
	order := slices.All(p.States)
	if backward {
		order = slices.Backward(p.States)
	}
	for variable := range order {
		if ctx.Err() != nil {
			break
		}
		residual = max(residual, p.update(variable))
	}
	return residual
}

func (p *propagation) beginDoubleLoop() {
	p.anchors = make([][]float64, len(p.beliefs))
	for variable, ports := range p.Ports {
		total := 0.0
		for _, port := range ports {
			total += p.rho[port.Factor]
		}
		p.tau[variable] = max(0, total-1)
	}
}

func (p *propagation) anchorBeliefs() {
	for variable, belief := range p.beliefs {
		p.anchors[variable] = append(p.anchors[variable][:0], belief...)
	}
}
