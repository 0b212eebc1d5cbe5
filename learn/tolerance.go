package learn

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
)

// How inference is run to compare settings, and for a figure that is reported.
var (
	brisk    = inference.Settings{Tolerance: 3e-3, MaxSweeps: 300, Stragglers: 0.02, Damped: true}
	thorough = inference.Settings{Tolerance: 5e-4, MaxSweeps: 1000, Damped: true}
)

// topTwo returns the largest entry of a marginal, and the next.
func topTwo(marginal []float64) (first, second float64) {
	for _, value := range marginal {
		if value > first {
			first, second = value, first
		} else if value > second {
			second = value
		}
	}
	return first, second
}

// sharpness scales the tolerances of training, given some nodes' marginals. When
// those are nearly uniform, as with many classes, the usual ones are met at once.
func sharpness(marginals []float64, classes int, nodes []int32) float64 {
	const least, sharpLead, mostNodes = 0.01, 0.3, 1000
	var leads, count float64
	for at := 0; at < len(nodes); at += 1 + len(nodes)/mostNodes {
		first, second := topTwo(marginals[int(nodes[at])*classes:][:classes])
		leads += first - second
		count++
	}
	return max(least, min(1, leads/max(1, count)/sharpLead))
}

// ownTolerance returns the residual at which a model's predictions stop, given its
// marginals. It is the largest of 1e-3, 1e-4 and 1e-5 that is at most a tenth of the
// lead of 99% of the nodes, and a hundredth of the largest runner-up. Exact ties do
// not count, since no sweep would break them.
func ownTolerance(marginals []float64, classes int) float64 {
	const loosest, tightest, tie = 1e-3, 1e-5, 1e-7
	leads := []float64{1}
	runnerUp := 0.0
	for marginal := range slices.Chunk(marginals, classes) {
		first, second := topTwo(marginal)
		runnerUp = max(runnerUp, second)
		if first-second > tie {
			leads = append(leads, first-second)
		}
	}
	slices.Sort(leads)
	needed := max(tightest, min(loosest, leads[len(leads)/100]/10, runnerUp/100))
	return math.Pow10(int(math.Floor(math.Log10(needed) + tie)))
}
