package learn

import (
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

func TestAnEvaluationWarnsOfReusedLabelsAndMissedClasses(t *testing.T) {
	g, err := synth.Blocks(synth.Options{Size: 200, Classes: 2, Signal: 4})
	if err != nil {
		t.Fatal(err)
	}
	m := train(t, g, Options{NoTune: true})
	if warnings := tested(t, m, g, model.Options{}).Warnings; warnings != nil {
		t.Errorf("the usual test has the warnings %+v", warnings)
	}

	p, err := m.Predict(t.Context(), g.WithSplits(slices.Repeat([]data.Split{data.Test}, g.Nodes())), model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	clear(p.Predicted)
	e, err := Evaluate(p, "")
	if err != nil || len(e.Warnings) != 2 {
		t.Fatalf("got %+v (%v)", e, err)
	}
	reused, missed := e.Warnings[0], e.Warnings[1]
	if reused.Code != ReusedLabels || reused.Nodes != m.LabelsUsed() || missed.Code != NeverPredicted || !slices.Equal(missed.Classes, []string{"c1"}) {
		t.Errorf("the warnings are %+v", e.Warnings)
	}
}
