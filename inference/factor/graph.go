// Package factor finds marginals and most probable labellings of a [Graph], whose
// factors may be over any number of variables, each with its own number of states.
//
// A graph whose factors are all pairwise goes to the kernels of package inference.
// The rest run on one core, in double precision. Package exact has the true answers.
package factor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// MaxEntries is the most numbers (1 GiB) that a graph's tables and states may come to.
const MaxEntries = 1 << 27

// largestSum leaves room to divide scores by the least counting number.
const largestSum = 1e250

// Factor is a table of natural logarithms; -Inf forbids a combination of states.
type Factor struct {
	Scope  []int32   // distinct variables; none for a constant
	Scores []float64 // the last variable of the scope varies fastest
}

// Graph is the distribution proportional to exp(score), where a labelling's score
// is the sum of its entries in the factors.
type Graph struct {
	States   []int // how many each variable has
	Factors  []Factor
	Evidence []int32 // each variable's known state, or inference.Free; nil if none is known
}

// Score returns the score of a labelling: -Inf if it contradicts the evidence.
func (g Graph) Score(labels []int32) (score float64) {
	for variable, known := range g.Evidence {
		if known != inference.Free && known != labels[variable] {
			return math.Inf(-1)
		}
	}
	for _, f := range g.Factors {
		score += f.Scores[clique.Entry(g.States, f.Scope, labels)]
	}
	return score
}

// Validate reports the first size or value that breaks the rules of [Graph] and [Factor].
func (g Graph) Validate() error {
	if g.Evidence != nil && len(g.Evidence) != len(g.States) {
		return fmt.Errorf("evidence for %d variables, not %d", len(g.Evidence), len(g.States))
	}
	numbers, sum := 0.0, 0.0
	for variable, states := range g.States {
		if states < 1 {
			return fmt.Errorf("variable %d cannot have %d states", variable, states)
		}
		if g.Evidence != nil && (g.Evidence[variable] < inference.Free || int(g.Evidence[variable]) >= states) {
			return fmt.Errorf("variable %d has the evidence %d, not a state below %d", variable, g.Evidence[variable], states)
		}
		numbers += float64(states)
	}
	for index, f := range g.Factors {
		if err := f.check(g.States); err != nil {
			return fmt.Errorf("factor %d %w", index, err)
		}
		low, high := clique.FiniteRange(f.Scores)
		sum += max(-low, high)
		numbers += float64(len(f.Scores))
	}
	switch {
	case numbers > MaxEntries:
		return fmt.Errorf("the tables and states come to %.0f numbers, over the limit of %d", numbers, MaxEntries)
	case sum > largestSum:
		return errors.New("the scores are too large to add up; scale them down, and use -Inf to forbid a state")
	}
	return nil
}

func (f Factor) check(states []int) error {
	entries := 1.0
	for _, variable := range f.Scope {
		if variable < 0 || int(variable) >= len(states) {
			return fmt.Errorf("names variable %d, but the variables are 0 to %d", variable, len(states)-1)
		}
		entries *= float64(states[variable])
	}
	sorted := slices.Clone(f.Scope)
	slices.Sort(sorted)
	switch {
	case len(slices.Compact(sorted)) < len(f.Scope):
		return errors.New("names a variable twice")
	case float64(len(f.Scores)) != entries:
		return fmt.Errorf("has %d scores, not %g", len(f.Scores), entries)
	case !(slices.Max(f.Scores) <= math.MaxFloat64):
		return errors.New("has a score that is NaN or +Inf")
	}
	return nil
}
