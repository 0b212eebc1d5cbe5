package factor

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/search"
)

// checkPossible looks for a labelling with a probability above zero, trying the states
// with the highest beliefs first. Belief propagation cannot tell that there is none: three
// binary variables that must all differ have the consistent beliefs 1/2.
func (g Graph) checkPossible(ctx context.Context, beliefs [][]float64) error {
	likeliest := make([]int32, len(beliefs))
	for variable, belief := range beliefs {
		likeliest[variable] = int32(floats.MaxIdx(belief))
	}
	if !math.IsInf(g.Score(likeliest), -1) {
		return nil
	}
	n, err := clique.Of(g.States, g.Factors).Reduce(ctx, g.Evidence)
	if err != nil {
		return err
	}
	preferences := make([][]float64, len(beliefs))
	for variable, domain := range n.Domains {
		for _, state := range domain {
			preferences[variable] = append(preferences[variable], beliefs[variable][state])
		}
	}
	_, err = search.Backtrack(ctx, n.Model, preferences)
	return err
}
