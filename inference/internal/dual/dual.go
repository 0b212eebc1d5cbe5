// Package dual finds a best labelling of a pairwise field, and bounds how far
// it can be from the optimum by the dual of the local polytope's linear
// programme.
//
// It works in costs, which are potentials negated, because Go compiles a
// floating-point min to fewer instructions than a max.
package dual

import (
	"context"
	"errors"
)

var (
	// ErrImpossible means that every labelling is forbidden.
	ErrImpossible = errors.New("no labelling has a probability above zero")
	// ErrUndecided means that the search for a possible labelling gave up.
	ErrUndecided = errors.New("found no labelling with a probability above zero, though one may exist; exact inference can tell")
)

// Solution is a labelling that scores at most Gap below the optimum.
type Solution struct {
	Labels    []int32
	Gap       float64
	Sweeps    int  // the most that any component took
	Converged bool // no component ran out of sweeps
	Optimal   bool // Gap is only rounding
}

// Solve removes the nodes that are easy, then solves each remaining component, to
// a gap of tolerance for each of its nodes. It overwrites the graph's costs, whose
// finite values must add up without overflow.
func Solve(ctx context.Context, g *Graph, tolerance float64, maxSweeps int) (Solution, error) {
	reduced, err := reduce(g)
	if err != nil {
		return Solution{}, err
	}
	whole := Solution{Labels: reduced.labels, Converged: true, Optimal: true}
	for members, component := range reduced.components {
		var part Solution
		if component.attractive() {
			part, err = minimumCut(ctx, component)
		} else {
			part, err = ascend(ctx, component, tolerance*float64(component.nodes), maxSweeps)
		}
		if err != nil {
			return Solution{}, err
		}
		for index, node := range members {
			whole.Labels[node] = part.Labels[index]
		}
		whole.Gap += part.Gap
		whole.Sweeps = max(whole.Sweeps, part.Sweeps)
		whole.Converged = whole.Converged && part.Converged
		whole.Optimal = whole.Optimal && part.Optimal
	}
	reduced.labelLeaves()
	return whole, nil
}
