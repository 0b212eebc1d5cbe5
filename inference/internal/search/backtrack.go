package search

import (
	"context"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/dual"
)

const (
	backtrackWork   = 1 << 28 // entries and variables examined
	backtrackPasses = 16      // over all tables besides, so that a large and easy model is not given up
	firstFailures   = 50      // before the first restart
)

// backtracker looks for a labelling that no factor forbids, with arc consistency.
type backtracker struct {
	*clique.Consistency
	preferences [][]float64
	choices     []choice
	blame       []int   // for each variable, how often one of its factors was violated
	blamed      []int32 // those with any blame
	open        int32   // no earlier variable is still to be chosen
}

// choice is a state that was tried, and what to go back to if it fails.
type choice struct {
	variable, state, open int32
	mark                  int
}

// Backtrack returns a labelling that no factor forbids, or [dual.ErrImpossible] if there
// is none, or [dual.ErrUndecided] if it gave up. It tries preferred states first, and
// restarts at growing intervals, so that the variables that caused failures come first.
func Backtrack(ctx context.Context, m clique.Model, preferences [][]float64) ([]int32, error) {
	b := &backtracker{Consistency: clique.NewConsistency(m), preferences: preferences, blame: make([]int, len(m.States))}
	budget := backtrackWork
	for _, f := range m.Factors {
		budget += backtrackPasses * len(f.Scores)
	}
	for failures, limit := 0, firstFailures; b.Work < budget; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		violated := b.Propagate()
		switch {
		case violated != nil && len(b.choices) == 0:
			return nil, dual.ErrImpossible
		case violated != nil:
			failures++
			b.accuse(violated.Scope)
			last := b.backTo(len(b.choices) - 1)
			b.Forbid(last.variable, last.state)
		case failures >= limit && len(b.choices) > 0:
			failures, limit = 0, limit+limit/2
			b.backTo(0)
		case !b.choose():
			labels := make([]int32, len(m.States))
			for variable := range int32(len(labels)) {
				labels[variable] = b.preferred(variable)
			}
			return labels, nil
		}
	}
	return nil, dual.ErrUndecided
}

func (b *backtracker) accuse(scope []int32) {
	for _, variable := range scope {
		if b.blame[variable] == 0 {
			b.blamed = append(b.blamed, variable)
		}
		b.blame[variable]++
	}
}

// backTo undoes a choice and all later ones, and returns it.
func (b *backtracker) backTo(depth int) choice {
	undone := b.choices[depth]
	b.choices, b.open = b.choices[:depth], undone.open
	b.Undo(undone.mark)
	return undone
}

// choose fixes the variable with the most blame for each state that it has left, or else the
// first that is open. It reports whether there was one.
func (b *backtracker) choose() bool {
	for int(b.open) < len(b.States) && (b.Left[b.open] == 1 || !b.Constrained(b.open)) {
		b.open++
	}
	if int(b.open) == len(b.States) {
		return false
	}
	chosen := b.open
	for _, variable := range b.blamed {
		if b.Left[variable] > 1 && b.blame[variable]*b.Left[chosen] > b.blame[chosen]*b.Left[variable] {
			chosen = variable
		}
	}
	b.Work += len(b.blamed)
	state := b.preferred(chosen)
	b.choices = append(b.choices, choice{chosen, state, b.open, b.Mark()})
	b.Fix(chosen, state)
	return true
}

// preferred returns the best of a variable's allowed states.
func (b *backtracker) preferred(variable int32) int32 {
	best := -1
	for state, score := range b.preferences[variable] {
		if b.Allowed[variable][state] && (best < 0 || score > b.preferences[variable][best]) {
			best = state
		}
	}
	return int32(best)
}
