// Package bound holds the bare formulas behind Ballast's certificates.
//
// Numbered results are those of London, Huang, Taskar and Getoor, "PAC-Bayesian
// Collective Stability" (AISTATS 2014). A function checks that its arguments are
// in range, but not that a theorem's premises hold: package certify does that.
// Logarithms are natural, and no result is cut off at 1.
package bound

import (
	"cmp"
	"fmt"
	"math"
)

// Sample describes the training data of a generalisation bound.
type Sample struct {
	Graphs     int     // m independent examples
	Nodes      int     // n in each
	Dependence float64 // the infinity norm of their dependency matrix
	Delta      float64 // the chance that the bound fails
}

func (s Sample) size() float64 { return float64(s.Graphs) * float64(s.Nodes) }

// rate is 2 ||Theta|| / sqrt(2 mn).
func (s Sample) rate() float64 { return 2 * s.Dependence / math.Sqrt(2*s.size()) }

func (s Sample) check() error {
	return cmp.Or(atLeast(1, "the number of graphs", s.Graphs), atLeast(1, "the number of nodes", s.Nodes),
		atLeast(1, "the dependence", s.Dependence), checkDelta(s.Delta))
}

// up lifts a result above the rounding errors of its computation.
func up(value float64) float64 { return value * (1 + 1e-12) }

func atLeast[Value int | float64](least Value, name string, value Value) error {
	if !(value >= least) || math.IsInf(float64(value), 1) {
		return fmt.Errorf("%s is %v, but must be finite and at least %v", name, value, least)
	}
	return nil
}

func positive(name string, value float64) error {
	if !(value > 0) || math.IsInf(value, 1) {
		return fmt.Errorf("%s is %g, but must be finite and positive", name, value)
	}
	return nil
}

func probability(name string, value float64) error {
	if !(value >= 0 && value <= 1) {
		return fmt.Errorf("%s is %g, outside [0, 1]", name, value)
	}
	return nil
}

func checkDelta(delta float64) error {
	if !(delta > 0 && delta < 1) {
		return fmt.Errorf("delta is %g, outside (0, 1)", delta)
	}
	return nil
}

// RoundUp returns the least multiple of 10^-places that is not below the value.
// An upper bound that is shown with fewer digits must be rounded this way.
func RoundUp(value float64, places int) float64 {
	steps := math.Pow(10, float64(places))
	multiple := math.Round(value * steps)
	if multiple/steps < value {
		multiple++
	}
	return multiple / steps
}
