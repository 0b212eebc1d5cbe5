package factor

import (
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// countingNumbers returns the rho of the entropy
//
//	H(mu) = sum_i H_i - sum_f rho_f (sum_{i in f} H_i - H_f).
//
// A modulus of 0 gives rho = 1. Otherwise a variable in D_i factors lends each of them
// b_i = (1 - modulus) / D_i of its entropy, and rho_f is the largest number up to 1 with
//
//	sum_{i in f} c_if <= rho_f,  c_if = max(0, rho_f - b_i).
//
// Then rho_f H_f - sum_i c_if H_i is a sum of conditional entropies and entropies, and
// each H_i keeps at least the modulus. So H is modulus * sum_i H_i plus a concave
// function. For a pair, rho_f = b_i + b_j, as in [inference.Structure.CountingNumbers].
func countingNumbers(n *clique.Network, modulus float64) []float64 {
	const negligible = 1e-30
	rho := inference.BetheNumbers(len(n.Factors))
	if modulus == 0 {
		return rho
	}
	var lent []float64
	for index, f := range n.Factors {
		lent = lent[:0]
		for _, variable := range f.Scope {
			lent = append(lent, (1-modulus)/float64(len(n.Ports[variable])))
		}
		// The condition is (k - 1) rho <= the sum of the k least b, for every k.
		slices.Sort(lent)
		sum := lent[0]
		for others, b := range lent[1:] {
			sum += b
			rho[index] = min(rho[index], sum/float64(others+1))
		}
		rho[index] = max(rho[index], negligible)
	}
	return rho
}
