package shards

import (
	"math"
	"testing"
)

func TestLevelsAndSplitsAreUniformAndIndependent(t *testing.T) {
	const ids = 40_000
	counts := map[string]float64{}
	for id := range ids {
		name := string(rune(id + 1))
		split := splitOf(7, name).String()
		counts[split]++
		if levelOf(7, name) > 2*levelsToHalve {
			counts["a quarter of "+split]++
		}
	}
	for name, share := range map[string]float64{"train": 0.6, "val": 0.2, "test": 0.2, "a quarter of train": 0.15, "a quarter of val": 0.05} {
		if want := share * ids; math.Abs(counts[name]-want) > 4*math.Sqrt(want) {
			t.Errorf("%s has %v, want about %v", name, counts[name], want)
		}
	}
}
