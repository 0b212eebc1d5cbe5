package inference

import (
	"math"
	"slices"
)

// CountingNumbers returns, for the structure's edges, the Rho of the entropy
//
//	H(mu) = sum_i H(mu_i) - sum_e rho_e I(mu_e),
//	rho_ij = min(1, (1 - modulus) v_ij (1/D_i + 1/D_j)),  D_i = sum_j v_ij,
//
// for edge weights v (nil means 1). Then H is modulus * sum_i H(mu_i) plus a
// concave function, on every graph. The modulus lies in (0, 1]; at 1 the edges
// keep a negligible rho, since a counting number must be positive.
//
// For a sample of a graph, omitted gives each node the weight of its edges outside
// the sample, which counts towards D_i. Otherwise it is nil.
//
// With Times, D_i leaves out the edges to later nodes, and an edge between two times has
//
//	rho_ij = (1 - modulus) v_ij / D_i,  where j is earlier than i.
func (s Structure) CountingNumbers(weight []float32, omitted []float64, modulus float64) []float64 {
	sees := func(node, other int32) bool { return s.Times == nil || s.Times[node] >= s.Times[other] }
	rho := BetheNumbers(len(s.Source))
	degrees := make([]float64, s.Nodes)
	copy(degrees, omitted)
	for edge, i := range s.Source {
		if weight != nil {
			rho[edge] = float64(weight[edge])
		}
		j := s.Target[edge]
		if sees(i, j) {
			degrees[i] += rho[edge]
		}
		if sees(j, i) {
			degrees[j] += rho[edge]
		}
	}
	degree := func(node, other int32) float64 {
		if !sees(node, other) {
			return math.Inf(1)
		}
		return degrees[node]
	}
	for edge, i := range s.Source {
		j := s.Target[edge]
		rho[edge] = CountingNumber(rho[edge], degree(i, j), degree(j, i), modulus)
	}
	return rho
}

// CountingNumber returns one of the [Structure.CountingNumbers], from v_ij, D_i and D_j. It
// serves a shard, which has only one end of some edges.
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
