package bound

import (
	"cmp"
	"fmt"
	"math"
)

// The least and the greatest usual rate of checks in a [Stream].
const LeastCheck, MostCheck = 0.001, 0.5

// Stream bounds the errors among the unchecked rows of a stream, at all times at once. Each row is
// checked with a probability of at least Check, which is fixed before its coin is tossed.
type Stream struct {
	Check float64 // p, the usual rate of checks
	Delta float64 // the chance that the bound ever fails
}

// Found counts the errors that checks found at one rate.
type Found struct {
	Rate   float64 `json:"rate"`
	Errors int     `json:"errors"`
}

// Validate reports a number that is out of range. The other methods need a stream and counts that pass.
func (s Stream) Validate(found ...Found) error {
	if !(s.Check >= LeastCheck && s.Check <= MostCheck) {
		return fmt.Errorf("the rate of checks is %g, outside [%g, %g]", s.Check, LeastCheck, MostCheck)
	}
	for _, f := range found {
		err := cmp.Or(atLeast(s.Check, "a rate of checks", f.Rate), probability("a rate of checks", f.Rate), atLeast(0, "a count of errors", f.Errors))
		if err != nil {
			return err
		}
	}
	return checkDelta(s.Delta)
}

// Stake is lambda = p / 3.
func (s Stream) Stake() float64 { return s.Check / 3 }

// Charge is the cost c of an error that is found at the rate q. It solves
//
//	(1 - q) exp(lambda) + q exp(-lambda c) = 1.
func (s Stream) Charge(rate float64) float64 {
	stake := s.Stake()
	return -math.Log1p(-(1-rate)*math.Expm1(stake)/rate) / stake
}

// Owed is ln(1 / delta) / lambda plus the charges. By Ville's inequality, the errors among
// the unchecked rows ever exceed it with a chance of at most delta.
func (s Stream) Owed(found ...Found) float64 {
	owed := -math.Log(s.Delta) / s.Stake()
	for _, f := range found {
		owed += float64(f.Errors) * s.Charge(f.Rate)
	}
	return up(owed)
}
