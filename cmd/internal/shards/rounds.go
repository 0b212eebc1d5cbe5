package shards

import "slices"

// DefaultRounds is the cap on the rounds of inference.
const DefaultRounds = 1000

// Stop says why the rounds ended.
type Stop string

// The reasons.
const (
	Settled Stop = "settled" // hardly any class changes
	Stalled Stop = "stalled" // neither their share nor the residual falls
	Capped  Stop = "cap"
)

// whyStop takes, for each round, the share of the classes that were changing and the residual. It returns
// "" to go on. One quiet round proves little, since a change may need some to cross the shards.
func whyStop(changed, residuals []float64, most int) Stop {
	const quiet, negligible = 3, 3e-4
	rounds := len(changed)
	recent := 0.0
	for _, share := range changed[max(0, rounds-quiet):] {
		recent += share / quiet
	}
	switch {
	case recent <= negligible:
		return Settled
	case hasStalled(changed) && hasStalled(residuals):
		return Stalled
	case rounds >= most:
		return Capped
	}
	return ""
}

// hasStalled reports whether the last fifty values are all within 1% of an earlier minimum, or above it.
func hasStalled(values []float64) bool {
	earlier := len(values) - 50
	return earlier > 0 && slices.Min(values[earlier:]) >= 0.99*slices.Min(values[:earlier])
}
