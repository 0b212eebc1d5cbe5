package learn

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

func TestSlowInferenceGetsATighterTolerance(t *testing.T) {
	chain, err := synth.Chain(synth.Options{Size: 2000, Homophily: 0.99, NoFeatures: true, Train: 0.03, Validation: 0.02})
	if err != nil {
		t.Fatal(err)
	}
	for g, want := range map[*data.Graph]bool{chain: true, blocks(t, synth.Options{Size: 2000}): false} {
		m := train(t, g, Options{NoTune: true})
		own, err := m.Predict(t.Context(), g, model.Options{})
		tight, tightErr := m.Predict(t.Context(), g, model.Options{Tolerance: 1e-7})
		if err != nil || tightErr != nil {
			t.Fatal(err, tightErr)
		}
		tolerance, gap := m.InferenceSettings(0).Tolerance, floats.Distance(own.Probabilities, tight.Probabilities, math.Inf(1))
		if (tolerance < 1e-3) != want || gap > 0.1 {
			t.Errorf("the tolerance is %g, and leaves an error of %g", tolerance, gap)
		}
	}
}

func TestUnlearnedClassesShareOneWarning(t *testing.T) {
	got := unlearnedWarning([]string{"a", "b", "c", "d", "e", "f", "g"}, []int{0, 3, 0, 0, 0, 0, 0})
	if want := `6 classes have validation labels but no training label, so they were not learned: "a", "c", "d", "e" and 2 more`; got != want {
		t.Errorf("the warning is %q", got)
	}
}
