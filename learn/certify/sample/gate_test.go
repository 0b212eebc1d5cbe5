package sample

import (
	"math/rand/v2"
	"testing"
)

// Samples of the advised size are simulated, at the error rate that the advice assumed.
func TestGateAdvisesASampleThatPassesNineTimesInTen(t *testing.T) {
	const population, trials, limit = 20_000, 300, 0.14
	random := rand.New(rand.NewPCG(1, 2))
	for _, method := range []Method{Hypergeometric, ClopperPearson, ByGraph, Running} {
		first := (&HoldoutInputs{Method: method, Population: population}).resized(200, 20)
		size, passed := 200+first.shortfall(limit, 0.05), 0
		for range trials {
			errors := 0
			for range size {
				if random.Float64() < 0.1 {
					errors++
				}
			}
			if must(first.resized(size, errors).Bound(0.05)) <= limit {
				passed++
			}
		}
		if share := float64(passed) / trials; share < 0.85 || share > 0.96 {
			t.Errorf("%s: a sample of %d passed %d times in %d", method, size, passed, trials)
		}
	}
}
