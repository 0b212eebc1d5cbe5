package sharded

import (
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
		if got := WhyStop(c.changed, c.changed, 100); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
	if got := WhyStop(slices.Repeat([]float64{0.01}, 80), falling, 100); got != "" {
		t.Errorf("a falling residual gives %q", got)
	}
}
