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
	mostWork     = 3e9
	workPerPort  = 1e6 // so that a small network takes less
	entryWork    = 10  // of an entry of elimination
	planningWork = 500 // of planning an elimination and making its tables, for each port or variable
	exactBytes   = 1 << 27

	firstSweeps = 32 // of annealing
	blockBits   = 8  // log2 of the largest table of a block move
)

// searcher keeps the best labelling so far.
type searcher struct {
	*clique.Network
	ctx     context.Context
	random  *rand.Rand
	domains clique.Domains // every state
	size    float64        // ports and variables
	work    float64        // done so far
	best    []int32
}

// Improve returns a labelling that is at least as good as the start, which may be
// forbidden, and whether it is proved to be the best. It stops at a score that is
// enough. The preferences rank each variable's states, should it need a possible labelling.
func Improve(ctx context.Context, n *clique.Network, start []int32, preferences [][]float64, enough float64) (labels []int32, proved bool, err error) {
	s := newSearcher(ctx, n, start)
	budget := min(mostWork, workPerPort*s.size)
	whole := n.Whole()
	plan, err := eliminate.Best(ctx, whole, s.domains, exactBytes)
	if err != nil {
		return nil, false, err
	}
	if plan.Bytes <= exactBytes && entryWork*plan.Work <= budget {
		labels, err = plan.Maximise(ctx, whole)
		return labels, true, err
	}
	labels, err = s.run(preferences, enough, budget)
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
	return s
}

// run restarts until the budget is spent. Each restart anneals for longer than the last,
// makes block moves for as much work, and gives the best labelling its better parts.
func (s *searcher) run(preferences [][]float64, enough, budget float64) ([]int32, error) {
	if math.IsInf(s.Score(s.best), -1) {
		labels, err := backtrack(s.ctx, s.Model, preferences)
		if err == nil {
			s.best = labels
		} else if !errors.Is(err, dual.ErrUndecided) {
			return nil, err
		}
	}
	soft := soften(s.Network)
	a := newAnnealer(soft, s.best, s.random)
	whole, softWhole := s.Whole(), soft.Whole()
	for sweeps := float64(firstSweeps); s.work < budget && s.Score(s.best) < enough && s.ctx.Err() == nil; sweeps *= 1.25 {
		spent := a.anneal(s.ctx, int(sweeps), budget/4)
		s.work += spent
		trial := slices.Clone(a.labels)
		s.climb(softWhole, trial, spent)
		s.fuse(s.best, trial)
		s.climb(whole, s.best, spent/2)
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if math.IsInf(s.Score(s.best), -1) {
		return nil, dual.ErrUndecided
	}
	return s.best, nil
}

// climb makes block moves: each holds a random cutset, and gives all other variables
// their best states, by elimination. It ends at a move that changes nothing, or when the work is done.
func (s *searcher) climb(m clique.Model, labels []int32, work float64) {
	for end := s.work + work; s.work < end; {
		plan := eliminate.Conditioned(m, s.domains, labels, blockBits, s.random)
		s.work += planningWork*s.size + entryWork*plan.Work
		moved, err := plan.Maximise(s.ctx, m)
		if err != nil || slices.Equal(moved, labels) { // the cutset's labels are forbidden, or the search is cancelled
			return
		}
		copy(labels, moved)
	}
}
