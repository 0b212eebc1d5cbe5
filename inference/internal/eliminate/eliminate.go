// Package eliminate is variable elimination. A [Plan] comes from the scopes
// alone, so its cost is known before any table is made.
package eliminate

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// Marginals returns each variable's marginal and ln Z, for the model of the plan.
func (p Plan) Marginals(ctx context.Context, m clique.Model) (marginals [][]float64, logPartition float64, err error) {
	tree := newBucketTree(m, p)
	if err := tree.collect(ctx, logSumExp); err != nil {
		return nil, 0, err
	}
	marginals, err = tree.distribute(ctx, m.States)
	return marginals, tree.total(), err
}

// Maximise returns a labelling with the highest score, for the model of the plan.
// Among equals, each variable in the reverse order of elimination takes its lowest state.
func (p Plan) Maximise(ctx context.Context, m clique.Model) ([]int32, error) {
	tree := newBucketTree(m, p)
	if err := tree.collect(ctx, floats.Max); err != nil {
		return nil, err
	}
	return tree.backtrack(), nil
}

// logSumExp spares the exponentials of 0 and of -Inf.
func logSumExp(scores []float64) float64 {
	top, rest := floats.MaxIdx(scores), 0.0
	for at, score := range scores {
		if at != top && !math.IsInf(score, -1) {
			rest += math.Exp(score - scores[top])
		}
	}
	return scores[top] + math.Log(1+rest)
}
