package inference

import (
	"math"
	"slices"
)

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

// CountingNumbersInOrder is [CountingNumbers] for nodes with times. D_i leaves out the
// edges to later nodes, and only the later end lends to an edge between two times:
//
//	rho_ij = (1 - modulus) v_ij / D_i,  where j is earlier than i.
func CountingNumbersInOrder(times []float64, source, target []int32, weight []float32, modulus float64) []float64 {
	rho, degree := BetheNumbers(len(source)), make([]float64, len(times))
	for edge, i := range source {
		if weight != nil {
			rho[edge] = float64(weight[edge])
		}
		j := target[edge]
		if times[i] >= times[j] {
			degree[i] += rho[edge]
		}
		if times[j] >= times[i] {
			degree[j] += rho[edge]
		}
	}
	lender := func(node, other int32) float64 {
		if times[node] < times[other] {
			return math.Inf(1)
		}
		return degree[node]
	}
	for edge, v := range rho {
		rho[edge] = CountingNumber(v, lender(source[edge], target[edge]), lender(target[edge], source[edge]), modulus)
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
