package factor

import (
	"context"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

var (
	Propagate       = propagate // which takes pairwise graphs too
	CountingNumbers = countingNumbers
)

// Bounds returns the dual's value after each of so many sweeps.
func Bounds(ctx context.Context, n *clique.Network, sweeps int) (bounds []float64) {
	d := newDescent(n)
	for len(bounds) < sweeps && d.sweep(ctx) == nil {
		bound, _ := d.bound()
		bounds = append(bounds, bound)
	}
	return bounds
}
