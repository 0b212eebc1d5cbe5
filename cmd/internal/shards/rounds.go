package shards

import "slices"

// DefaultRounds is the cap on the rounds of inference.
const DefaultRounds = 300

// Stop says why the rounds ended.
type Stop string

// The reasons.
const (
	Settled Stop = "settled" // hardly any class changes
	Stalled Stop = "stalled" // as many change as long before
	Capped  Stop = "cap"
)

// whyStop takes the share of the classes that were changing in each round, and returns "" to go on.
// One quiet round proves little, since a change may need some to cross the shards.
func whyStop(changed []float64, most int) Stop {
	const quiet, negligible, patience = 3, 1e-4, 50
	rounds := len(changed)
	recent := 0.0
	for _, share := range changed[max(0, rounds-quiet):] {
		recent += share / quiet
	}
	switch {
	case recent <= negligible:
		return Settled
	case rounds > patience && slices.Min(changed[rounds-patience:]) >= slices.Min(changed[:rounds-patience]) && recent > 10*negligible:
		return Stalled
	case rounds >= most:
		return Capped
	}
	return ""
}
