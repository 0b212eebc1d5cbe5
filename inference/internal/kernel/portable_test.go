package kernel

import (
	"math"
	"testing"
)

func TestElementaryFunctions(t *testing.T) {
	for x := float32(BeliefFloor); x <= 0; x += 0.0137 {
		power := scaledExponential(x)
		if want := Scale * math.Exp(float64(x)); math.Abs(float64(power)/want-1) > 1e-5 {
			t.Fatalf("exp(%g) is %g, not %g", x, power, want)
		}
		if want := math.Log(float64(power)); math.Abs(float64(logarithm(power))-want) > 2e-7*(1+math.Abs(want)) {
			t.Fatalf("ln(%g) is %g, not %g", power, logarithm(power), want)
		}
	}
}
