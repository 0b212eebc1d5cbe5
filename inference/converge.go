package inference

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast-ml/ballast/inference/internal/converge"
)

// Status says how far an iteration got.
type Status struct {
	Converged bool    `json:"converged"`
	Residual  float64 `json:"residual"` // the largest change that an update would make; see Settings.Damped
	Sweeps    int     `json:"sweeps"`
}

// run is an iteration on its way to a tolerance.
type run struct {
	converge.Run
	Settings
	ctx   context.Context
	pass  pass
	scale float64 // of the residual
}

// maxUndamped is the largest undamped residual that Settings.Damped accepts. A hub
// with a larger one may be on its way to another class, however slowly.
const maxUndamped = 0.05

func (r *run) leastStep() float64 {
	if !r.Damped {
		return 1
	}
	return min(1, r.Tolerance/maxUndamped)
}

func newRun(ctx context.Context, p pass, scale float64, settings Settings) *run {
	settings.Tolerance = cmp.Or(settings.Tolerance, singleTolerance)
	return &run{Run: converge.NewRun(ctx, cmp.Or(settings.MaxSweeps, defaultSweeps)), Settings: settings, ctx: ctx, pass: p, scale: scale}
}

func (r *run) status() Status { return Status(r.Status) }

// sweep makes one sweep of an engine, and judges it by the run's settings.
func (r *run) sweep(e engine) (residual float64, converged bool) {
	residual = e.sweep(r.pass) / r.scale
	if fast, ok := e.(*single); ok && r.Stragglers > 0 && residual < math.Inf(1) {
		return residual, fast.shareAbove(r.Tolerance*r.scale) <= r.Stragglers
	}
	return residual, residual <= r.Tolerance
}

// singlePatience is how many sweeps without progress make plain iteration give up.
const singlePatience = 150

// iterate sweeps plainly, until the run is over or has stalled.
func (r *run) iterate(e engine) {
	e.begin(r.ctx, r.leastStep())
	r.Iterate(func() (float64, bool) { return r.sweep(e) }, singlePatience)
}

// iterateSingle goes on until the run is over, or double precision is needed.
func (r *run) iterateSingle(s *single) {
	const minority = 0.5
	wanted := r.Tolerance
	r.Tolerance = max(wanted, singleTolerance)
	r.iterate(s)
	// Stay in single precision while under half of the nodes are unconverged, unless the tolerance needs double precision.
	for r.Damped && wanted >= singleTolerance && !r.Over() && s.shareAbove(r.Tolerance) < minority {
		r.iterate(s)
	}
	r.Tolerance = wanted
	r.Converged = r.Converged && wanted >= singleTolerance
}

var doubleLadder = converge.Ladder{PlainPatience: 10, AndersonPatience: 300, AndersonPeriod: 4, InnerSweeps: 5}

// solveDouble finds the marginals in double precision.
func (r *run) solveDouble(d *double, ladder converge.Ladder) {
	setDamping := func() {
		for node, total := range weightSums(d.Nodes, d.Source, d.Target, d.Rho) {
			d.tau[d.seatOf[node]] = max(0, total-1)
		}
	}
	anchor := func() { d.anchor = append(d.anchor[:0], d.forward.belief...) }
	d.begin(r.ctx, r.leastStep())
	r.Solve(ladder, func() (float64, bool) { return r.sweep(d) }, d.forward.iterate, converge.DoubleLoop{Begin: setDamping, Anchor: anchor})
}

// linearDouble finds their derivative in double precision. That is linear, and so has no double loop.
func (r *run) linearDouble(d *double) {
	d.begin(r.ctx, r.leastStep())
	r.Accelerate(doubleLadder, func() (float64, bool) { return r.sweep(d) }, d.linear.iterate)
}
