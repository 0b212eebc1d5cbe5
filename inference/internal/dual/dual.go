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

// Problem is a valid field whose finite potentials can be added without overflow.
type Problem struct {
	States         int
	Costs          []float64 // nodes by states, negated potentials; overwritten
	Source, Target []int32
	Degrees        []int32 // by node; overwritten
	TableOf        []int32 // nil if all edges use table 0
	Rho            []float64
	Tables         []float64 // potentials, not negated

	Tolerance float64 // the gap for each node that is good enough
	MaxSweeps int
}

// Solution is a labelling that scores at most Gap below the optimum.
type Solution struct {
	Labels    []int32
	Gap       float64
	Sweeps    int  // the most that any component took
	Converged bool // no component ran out of sweeps
	Optimal   bool // Gap is only rounding
}

// Solve removes the nodes that are easy, then solves each remaining component.
func Solve(ctx context.Context, problem Problem) (Solution, error) {
	reduced, err := reduce(problem.graph(), problem.Degrees)
	if err != nil {
		return Solution{}, err
	}
	whole := Solution{Labels: reduced.labels, Converged: true, Optimal: true}
	for members, component := range reduced.components() {
		part, err := problem.solveComponent(ctx, component)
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

func (p Problem) graph() *graph {
	g := newGraph(newTables(p.States, p.Tables), p.Costs, p.Degrees)
	for edge, source := range p.Source {
		table := int32(0)
		if p.TableOf != nil {
			table = 2 * p.TableOf[edge]
		}
		g.join(source, p.Target[edge], table, p.Rho[edge])
	}
	return g
}

func (p Problem) solveComponent(ctx context.Context, g *graph) (Solution, error) {
	if g.attractive() {
		labels, err := minimumCut(ctx, g)
		return Solution{Labels: labels, Converged: true, Optimal: true}, err
	}
	return ascend(ctx, g, p.Tolerance*float64(g.nodes), p.MaxSweeps)
}
