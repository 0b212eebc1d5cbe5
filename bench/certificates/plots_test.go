package main

import "testing"

func TestNoBinStraddlesZero(t *testing.T) {
	failed, all := 0.0, 0.0
	for _, bin := range bins([]float64{-0.013, -0.0001, 0, 0.0001, 0.05, 0.11}) {
		all += bin.Weight
		if bin.Max <= 0 {
			failed += bin.Weight
		} else if bin.Min < 0 {
			t.Errorf("%+v straddles 0", bin)
		}
	}
	if failed != 2 || all != 6 {
		t.Errorf("%g of %g values are below 0, want 2 of 6", failed, all)
	}
}

func TestCountsHaveWholeTicks(t *testing.T) {
	for most, want := range map[float64]string{2: "1", 27: "5", 115: "20"} {
		if ticks := wholeTicks(0, most); ticks[1].Label != want {
			t.Errorf("up to %g: %v, want steps of %s", most, ticks, want)
		}
	}
}
