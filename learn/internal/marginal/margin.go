// Package marginal measures marginals, alike for training, certificates and
// comparisons: a node's margin, and the collective stability of them all.
package marginal

// Rival returns the likeliest class other than the given one; among equals, the first.
func Rival(marginal []float64, class int) int {
	best := -1
	for other, value := range marginal {
		if other != class && (best < 0 || value > marginal[best]) {
			best = other
		}
	}
	return best
}

// Margin returns mu(label) less the marginal of its rival. A class that the
// model lacks has a negative label, and the worst margin.
func Margin(marginal []float64, label int32) float64 {
	if label < 0 {
		return -1
	}
	return marginal[label] - marginal[Rival(marginal, int(label))]
}
