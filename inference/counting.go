package inference

import "slices"

// CountingNumbers returns the rho of the entropy
//
//	H(mu) = sum_i H(mu_i) - sum_e rho_e I(mu_e),
//	rho_ij = min(1, (1 - modulus) v_ij (1/D_i + 1/D_j)),  D_i = sum_j v_ij,
//
// for edge weights v (nil means 1). Then H is modulus * sum_i H(mu_i) plus a
// concave function, on every graph. The modulus lies in (0, 1]; at 1 the edges
// keep a negligible rho, since a counting number must be positive.
func CountingNumbers(nodes int, source, target []int32, weight []float32, modulus float64) []float64 {
	rho := BetheNumbers(len(source))
	for edge := 0; weight != nil && edge < len(rho); edge++ {
		rho[edge] = float64(weight[edge])
	}
	degree := weightSums(nodes, source, target, rho)
	for edge, v := range rho {
		rho[edge] = CountingNumber(v, degree[source[edge]], degree[target[edge]], modulus)
	}
	return rho
}

// CountingNumber returns one of the [CountingNumbers], from v_ij, D_i and D_j.
func CountingNumber(weight, degree, otherDegree, modulus float64) float64 {
	const negligible = 1e-30
	share := weight/degree + weight/otherDegree
	return max(negligible, min(1, (1-modulus)*share))
}

// BetheNumbers returns rho = 1 for each edge: the plain Bethe entropy, which
// is exact on a forest and not concave on most graphs with cycles.
func BetheNumbers(edges int) []float64 { return slices.Repeat([]float64{1}, edges) }

// weightSums returns the sum of the weights of each node's edges.
func weightSums(nodes int, source, target []int32, weights []float64) []float64 {
	sums := make([]float64, nodes)
	for edge, weight := range weights {
		sums[source[edge]] += weight
		sums[target[edge]] += weight
	}
	return sums
}
