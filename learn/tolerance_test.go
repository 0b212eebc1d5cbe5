package learn

import (
	"slices"
	"testing"
)

func TestOwnToleranceFollowsTheClosestCalls(t *testing.T) {
	decided := slices.Repeat([]float64{0.7, 0.3}, 100)
	for name, c := range map[string]struct {
		marginals []float64
		want      float64
	}{
		"clear leads":       {decided, 1e-3},
		"exact ties":        {append(slices.Repeat([]float64{0.5, 0.5}, 50), decided...), 1e-3},
		"narrow leads":      {append(slices.Repeat([]float64{0.501, 0.499}, 5), decided...), 1e-4},
		"almost uniform":    {slices.Repeat([]float64{0.500001, 0.499999}, 100), 1e-5},
		"a very rare class": {slices.Repeat([]float64{0.98, 0.02}, 100), 1e-4},
	} {
		if got := ownTolerance(c.marginals, 2); got != c.want {
			t.Errorf("%s: the tolerance is %g, not %g", name, got, c.want)
		}
	}
}

func TestUnlearnedClassesShareOneWarning(t *testing.T) {
	got := unlearnedWarning([]string{"a", "b", "c", "d", "e", "f", "g"}, []int{0, 3, 0, 0, 0, 0, 0})
	if want := `6 classes have validation labels but no training label, so they were not learned: "a", "c", "d", "e" and 2 more`; got != want {
		t.Errorf("the warning is %q", got)
	}
}
