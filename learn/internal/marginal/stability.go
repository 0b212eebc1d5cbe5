package marginal

import (
	"math"

	"github.com/ballast-ml/ballast/inference"
)

// Tolerance is the least residual that single precision reaches.
const Tolerance = 2e-6

// Output is what a decoder makes of a graph.
type Output struct {
	inference.Status
	Classes   []int32
	Marginals []float64 // nil for MAP, whose output is its classes
}

// Stability is the largest change in an output, in the 1-norm, that a replacement
// made: a lower bound on the paper's beta.
type Stability struct {
	Largest      float64 // NaN if nothing was measured
	Node         int     // whose features were replaced
	Replacements int     // after which inference converged
}

// Measure decodes after each replacement, with marginals of a given residual.
// Only outputs that converged are compared.
func Measure(before Output, swaps []Replacement, tolerance float64, decode func(Replacement) (Output, error)) (Stability, error) {
	s := Stability{Largest: math.NaN()}
	if !before.Converged {
		return s, nil
	}
	for _, swap := range swaps {
		after, err := decode(swap)
		if err != nil {
			return s, err
		}
		if !after.Converged {
			continue
		}
		s.Replacements++
		if change := distance(before, after, tolerance); !(change <= s.Largest) {
			s.Largest, s.Node = change, swap.Node
		}
	}
	return s, nil
}

// distance is the 1-norm of a change, less what the two inferences' errors could
// add: over a million nodes that would outweigh the change itself. The slower the
// convergence, the further a marginal may be from its limit.
func distance(before, after Output, tolerance float64) (total float64) {
	if before.Marginals == nil {
		return 2 * float64(Differences(before.Classes, after.Classes))
	}
	noise := tolerance * float64(max(50, (before.Sweeps+after.Sweeps)/2))
	for at, value := range before.Marginals {
		total += max(0, math.Abs(after.Marginals[at]-value)-noise)
	}
	return total
}

// Differences counts the nodes on which two labellings differ.
func Differences(first, second []int32) (count int) {
	for node, class := range first {
		if class != second[node] {
			count++
		}
	}
	return count
}
