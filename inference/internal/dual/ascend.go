package dual

import (
	"context"
	"errors"
	"math/bits"
)

const (
	// The first sweeps over-relax, which raises the bound faster on sparse
	// graphs. The rest are plain, so that it converges.
	boostedSweeps = 10
	earlyBoost    = 1.4

	// The bound has stalled when stallSweeps close less than stallShare of the gap.
	stallSweeps = 10
	stallShare  = 0.01

	// The gap is seldom below gapPerGain times the last sweep's gain. Decoding
	// costs more than a sweep, so it waits until that product meets the goal.
	gapPerGain = 8

	rounding = 1e-12 // relative to the sizes of a labelling's terms
)

// ascent raises the lower bound of one component, and keeps the best labelling
// that it decodes on the way.
type ascent struct {
	search
	local       *localSearch
	bounds      []float64 // the best bound after each sweep
	decodings   uint
	best, trial []int32
	cost, noise float64 // of best: its cost, and how much of a gap may be rounding
}

// ascend sweeps until the gap is at most the goal or the bound stalls.
func ascend(ctx context.Context, g *Graph, goal float64, maxSweeps int) (Solution, error) {
	a := ascent{
		search: search{trws: newTRWS(g), pending: newWorklist(g.nodes)},
		local:  &localSearch{Graph: g, pending: newWorklist(g.nodes), given: make([]float64, g.states)},
		bounds: []float64{-infinity}, best: make([]int32, g.nodes), trial: make([]int32, g.nodes), cost: infinity,
	}
	if g.hard && !a.makeConsistent() {
		return Solution{}, ErrImpossible
	}
	boost := earlyBoost
	for sweep := 1; ; sweep++ {
		if sweep > boostedSweeps {
			boost = 1
		}
		a.bounds = append(a.bounds, max(a.bounds[sweep-1], a.sweep(boost)))
		last := sweep == maxSweeps
		if err := ctx.Err(); err != nil {
			return Solution{}, err
		}
		if !last && goal > 0 && gapPerGain*a.gain(1) > goal && sweep%(2*stallSweeps) != 0 {
			continue
		}
		if err := a.improve(last); err != nil {
			return Solution{}, err
		}
		if last && a.cost == infinity {
			return Solution{}, ErrUndecided
		}
		if converged := a.gap() <= max(goal, a.noise) || a.stalled(); converged || last {
			return a.finish(goal, converged), nil
		}
	}
}

// finish runs the iterated local search if the gap is still too wide.
func (a *ascent) finish(goal float64, converged bool) Solution {
	if a.gap() > max(goal, a.noise) {
		copy(a.trial, a.best)
		a.local.escape(a.trial, a.noise)
		a.keep()
	}
	solution := Solution{Labels: a.best, Gap: a.gap(), Sweeps: len(a.bounds) - 1, Optimal: a.gap() <= a.noise}
	solution.Converged = converged || a.gap() <= max(goal, a.noise)
	if !solution.Optimal {
		solution.Gap += a.noise // round outward
	}
	return solution
}

func (a *ascent) gap() float64 { return max(0, a.cost-a.bounds[len(a.bounds)-1]) }

// gain returns how far the bound rose in the latest sweeps.
func (a *ascent) gain(sweeps int) float64 {
	now := len(a.bounds) - 1
	return a.bounds[now] - a.bounds[max(0, now-sweeps)]
}

// stalled judges the plain sweeps only, since a boosted one may gain nothing.
func (a *ascent) stalled() bool {
	return len(a.bounds) > boostedSweeps+stallSweeps && a.cost < infinity && a.gain(stallSweeps) < stallShare*a.gap()
}

// improve labels the nodes in order, each with its state of least conditional cost.
// If that is forbidden, it backtracks for a possible labelling: at decodings
// 1, 2, 4, 8, ... and the last, since backtracking is slow.
func (a *ascent) improve(last bool) error {
	a.decodings++
	for node := range a.nodes {
		a.trial[node] = cheapest(a.conditionalCosts(node, a.trial))
	}
	a.local.icm(a.trial)
	possible := a.keep()
	if possible || !last && bits.OnesCount(a.decodings) > 1 {
		return nil
	}
	switch err := a.find(a.trial); {
	case err == nil:
		a.local.icm(a.trial)
		a.keep()
	case errors.Is(err, ErrImpossible):
		return err
	}
	return nil
}

// keep saves the trial if it is the best so far, and reports whether it is possible.
func (a *ascent) keep() bool {
	cost, size := a.total(a.trial)
	if cost < a.cost {
		a.best, a.trial = a.trial, a.best
		a.cost, a.noise = cost, rounding*size
	}
	return cost < infinity
}
