package sharded

import "slices"

// DefaultRounds is the cap on the rounds of inference.
const DefaultRounds = 1000

// Stop says why the rounds ended.
type Stop string

// The reasons.
const (
	Settled Stop = "settled" // hardly any class changes
	Stalled Stop = "stalled" // neither the share of changing classes nor the residual falls
	Capped  Stop = "cap"
)

// WhyStop says why the rounds should end, or returns "" to go on. For each round so far it takes
// the share of all nodes that [Progress] counted as changed, and the largest residual of any shard.
// It averages over three rounds, since a change may need several to cross the shards.
func WhyStop(changed, residuals []float64, maxRounds int) Stop {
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
	case rounds >= maxRounds:
		return Capped
	}
	return ""
}

// hasStalled reports whether the last fifty values are all within 1% of an earlier minimum, or above it.
func hasStalled(values []float64) bool {
	earlier := len(values) - 50
	return earlier > 0 && slices.Min(values[earlier:]) >= 0.99*slices.Min(values[:earlier])
}
