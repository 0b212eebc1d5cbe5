package inference

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/dual"
)

const (
	mapTolerance  = 0.003
	mapSmallField = 1000 // nodes
	mapSweeps     = 1000
	mapLargestSum = 1e300
)

// MAPSettings says when [MAP] stops. The zero value is the default.
type MAPSettings struct {
	// Tolerance is the gap between the bound and the score that is good enough,
	// for each node that needs message passing. The default is 0.003, or no gap
	// for a field of up to 1,000 nodes. A negative value always asks for no gap.
	Tolerance float64
	MaxSweeps int // 1,000 by default
}

func (s MAPSettings) tolerance(nodes int) float64 {
	if s.Tolerance == 0 && nodes > mapSmallField {
		return mapTolerance
	}
	return max(0, s.Tolerance)
}

// Labelling is a state for each node, with proof of how good it is:
// Score <= the best possible score <= UpperBound, up to rounding.
type Labelling struct {
	States     []int32
	Score      float64
	UpperBound float64
	Sweeps     int  // 0 if no message passing was needed
	Converged  bool // the gap met the tolerance, or the bound stopped falling
	Optimal    bool // the bound equals the score, up to rounding
}

// MAP looks for the labelling with the highest score. The result is optimal on
// a forest, and with two states if every table favours agreement; elsewhere a
// gap may remain, because the bound is that of the local polytope.
//
// It removes leaves and nodes whose best state wins whatever their neighbours
// do. Each remaining component is solved by a minimum cut where that is exact,
// and otherwise by sequential tree-reweighted message passing, decoding and
// local search. Where a wide gap remains, [Improve] finds better labellings.
//
// Ties go to the lower state: no node can change alone to a lower state and
// keep the score. The result depends only on the field and the settings.
//
// With Times, each time gets its best labelling given the states before it. The
// bound and the proof of optimality are then of those steps, and not of the whole.
//
// The error is [ErrImpossible] if every labelling is shown to be forbidden.
// With forbidden pairs, finding any possible labelling is NP-hard; if a bounded
// search neither finds one nor shows that there is none, the error says so.
func MAP(ctx context.Context, field Field, settings MAPSettings) (Labelling, error) {
	if err := field.Validate(); err != nil {
		return Labelling{}, err
	}
	if math.IsNaN(settings.Tolerance) || settings.MaxSweeps < 0 {
		return Labelling{}, fmt.Errorf("MAP cannot stop at a tolerance of %g or after %d sweeps", settings.Tolerance, settings.MaxSweeps)
	}
	if largestFinite(field.Node)*float64(field.Nodes)+largestFinite(field.Tables)*float64(len(field.Rho)) > mapLargestSum {
		return Labelling{}, errors.New("the potentials are too large to add up; scale them down, and use -Inf to forbid a state")
	}
	if err := ctx.Err(); err != nil {
		return Labelling{}, err
	}
	if field.Times != nil {
		return LabelInOrder(field, func(timeSlice Field) (Labelling, error) { return MAP(ctx, timeSlice, settings) })
	}
	solution, err := dual.Solve(ctx, costGraph(field), settings.tolerance(field.Nodes), cmp.Or(settings.MaxSweeps, mapSweeps))
	if err != nil {
		return Labelling{}, err
	}
	score := field.Score(solution.Labels)
	return Labelling{
		States: solution.Labels, Score: score, UpperBound: score + solution.Gap,
		Sweeps: solution.Sweeps, Converged: solution.Converged, Optimal: solution.Optimal,
	}, nil
}

// costGraph returns a field with its potentials negated and its evidence applied.
func costGraph(f Field) *dual.Graph {
	costs := floats.ScaleTo(make([]float64, len(f.Node)), -1, f.Node)
	for node, known := range f.Evidence {
		for state := 0; known != Free && state < f.States; state++ {
			costs[node*f.States+state] = -f.allowed(node, state)
		}
	}
	g := dual.NewGraph(dual.NewTables(f.States, f.Tables), costs, f.degrees())
	for edge, rho := range f.Rho {
		g.Join(f.Source[edge], f.Target[edge], int32(2*f.tableOf(edge)), rho)
	}
	return g
}

// largestFinite returns the largest size of a finite potential.
func largestFinite(potentials []float64) float64 {
	largest := 0.0
	for _, potential := range potentials {
		if size := math.Abs(potential); size > largest && size <= math.MaxFloat64 {
			largest = size
		}
	}
	return largest
}
