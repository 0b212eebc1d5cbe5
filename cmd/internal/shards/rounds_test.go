package shards

import (
	"math"
	"slices"
	"testing"
)

func TestWhyTheRoundsStop(t *testing.T) {
	falling := make([]float64, 80)
	for round := range falling {
		falling[round] = 1 / float64(round+1)
	}
	for name, c := range map[string]struct {
		changed []float64
		want    Stop
	}{
		"the first round":  {[]float64{1}, ""},
		"one quiet round":  {[]float64{1, 0.1, 0}, ""},
		"three quiet ones": {[]float64{1, 0.1, 2e-5, 0, 2e-5}, Settled},
		"slow progress":    {falling, ""},
		"a cycle":          {slices.Repeat([]float64{0.1, 0.2}, 30), Stalled},
		"the cap":          {append(falling, slices.Repeat([]float64{0.001}, 20)...), Capped},
	} {
		if got := whyStop(c.changed, c.changed, 100); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
	if got := whyStop(slices.Repeat([]float64{0.01}, 80), falling, 100); got != "" {
		t.Errorf("a falling residual gives %q", got)
	}
}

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
