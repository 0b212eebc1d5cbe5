// Package search improves a labelling where the relaxation of MAP is loose. Its
// random numbers are seeded and its work is counted, so it always gives the same result.
package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/dual"
	"github.com/ballast-ml/ballast/inference/internal/eliminate"
)

// Work is counted in steps of about a nanosecond.
const (
	mostWork     = 2e9
	workPerPort  = 1e6  // so that a small network takes less
	entryWork    = 10   // of an entry of elimination
	planningWork = 1000 // of planning an elimination and making its tables, for each port or variable
)

const (
	exactBytes  = 1 << 27 // for eliminating the whole network
	blockBits   = 7       // log2 of the largest table of a block move
	firstSweeps = 64      // of annealing
	growth      = 1.1     // of the sweeps, from one round to the next
)

// heats are the temperatures, in leads, from which the rounds anneal in turn. The high
// ones forget the best labelling, and the low ones shake only its weak parts.
var heats = []float64{1, 0.3, 3, 1, 0.1}

// searcher keeps the best labelling so far.
type searcher struct {
	*clique.Network
	ctx     context.Context
	random  *rand.Rand
	domains clique.Domains // every state
	size    float64        // ports and variables
	budget  float64
	work    float64 // done so far
	best    []int32
}

// Improve returns a labelling that is at least as good as the start, which may be
// forbidden, and whether it is proved to be the best. It stops at a score that is
// enough. The preferences rank each variable's states, should it need a possible labelling.
func Improve(ctx context.Context, n *clique.Network, start []int32, preferences [][]float64, enough float64) (labels []int32, proved bool, err error) {
	s := newSearcher(ctx, n, start)
	if s.canPlan() {
		whole := n.Whole()
		plan, err := eliminate.Best(ctx, whole, s.domains, exactBytes)
		if err != nil {
			return nil, false, err
		}
		if plan.Bytes <= exactBytes && entryWork*plan.Work <= s.budget {
			labels, err = plan.Maximise(ctx, whole)
			return labels, true, err
		}
	}
	labels, err = s.run(preferences, enough)
	return labels, false, err
}

func newSearcher(ctx context.Context, n *clique.Network, start []int32) *searcher {
	s := &searcher{Network: n, ctx: ctx, random: rand.New(rand.NewPCG(1, 2)), best: slices.Clone(start)}
	var states []int32
	for variable, own := range n.States {
		for len(states) < own {
			states = append(states, int32(len(states)))
		}
		s.domains = append(s.domains, states[:own])
		s.size += float64(1 + len(n.Ports[variable]))
	}
	s.budget = min(mostWork, workPerPort*s.size)
	return s
}

// canPlan reports whether the budget has room for the few eliminations of a round.
// A network too large for that is only annealed.
func (s *searcher) canPlan() bool { return 4*planningWork*s.size <= s.budget }

// run makes rounds until the budget is spent. Each anneals a copy of the best labelling, gives
// the best the copy's better parts, and polishes both by a block move.
func (s *searcher) run(preferences [][]float64, enough float64) ([]int32, error) {
	if math.IsInf(s.Score(s.best), -1) {
		labels, err := Backtrack(s.ctx, s.Model, preferences)
		if err == nil {
			s.best = labels
		} else if !errors.Is(err, dual.ErrUndecided) {
			return nil, err
		}
	}
	soft := soften(s.Network)
	a := newAnnealer(soft, s.best)
	whole, softWhole := s.Whole(), soft.Whole()
	sweeps := float64(firstSweeps)
	for round := 0; s.work < s.budget && s.Score(s.best) < enough && s.ctx.Err() == nil; round++ {
		s.work += a.anneal(s.ctx, s.best, heats[round%len(heats)], int(sweeps), s.budget/2)
		sweeps *= growth
		trial := a.labels
		s.move(softWhole, s.domains, trial)
		both := either(s.best, trial)
		s.fuse(s.best, trial)
		s.move(whole, both, s.best)
		s.move(whole, s.domains, s.best)
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if math.IsInf(s.Score(s.best), -1) {
		return nil, dual.ErrUndecided
	}
	return s.best, nil
}

// move holds a random cutset, and gives all other variables their best states among some domains, by
// elimination. The labels must lie in the domains, so that they can only improve.
func (s *searcher) move(m clique.Model, domains clique.Domains, labels []int32) {
	if !s.canPlan() {
		return
	}
	plan := eliminate.Conditioned(m, domains, labels, blockBits, s.random)
	s.work += planningWork*s.size + entryWork*plan.Work
	moved, err := plan.Maximise(s.ctx, m)
	if err == nil { // else the cutset's labels are forbidden, or the search is cancelled
		copy(labels, moved)
	}
}

// either returns the domains that hold two labellings.
func either(first, second []int32) clique.Domains {
	domains := make(clique.Domains, len(first))
	for variable, state := range first {
		domains[variable] = slices.Compact([]int32{min(state, second[variable]), max(state, second[variable])})
	}
	return domains
}
