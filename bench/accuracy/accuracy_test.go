package main

import (
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data/synth"
)

func TestBaselinesUseWhatTheyShouldOnAReshuffledGraph(t *testing.T) {
	original, err := synth.Blocks(synth.Options{Size: 1000, Homophily: 0.9})
	if err != nil {
		t.Fatal(err)
	}
	g := reshuffled(original, 1)
	if slices.Equal(g.Splits, original.Splits) || !reflect.DeepEqual(g.Summary(), original.Summary()) {
		t.Errorf("reshuffling should move the splits and keep their sizes: %+v", g.Summary())
	}
	// The features alone are right 62% of the time at best; the edges far more often.
	if got := regression(g); got < 0.52 || got > 0.72 {
		t.Errorf("logistic regression scores %g", got)
	}
	if got := propagation(g); got < 0.9 {
		t.Errorf("label propagation scores %g", got)
	}
}
