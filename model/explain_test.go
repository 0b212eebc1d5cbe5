package model_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

func TestExplanationsAgreeWithThePredictionAndTheData(t *testing.T) {
	g, err := synth.Blocks(synth.Options{Size: 200, Dims: 3})
	if err != nil {
		t.Fatal(err)
	}
	m, err := learn.Train(t.Context(), g, learn.Options{NoTune: true})
	if err != nil {
		t.Fatal(err)
	}
	p, err := m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceTrain})
	if err != nil {
		t.Fatal(err)
	}
	all, err := p.ExplainNodes(t.Context(), g.IDs[:20], "c2")
	if err != nil {
		t.Fatal(err)
	}
	for node, e := range all {
		sum, x0 := 0.0, math.NaN()
		for _, term := range e.Contributions {
			sum += term.LogOdds
			if term.Name == "x0" {
				x0, _ = strconv.ParseFloat(term.Value, 64)
			}
		}
		if e.Predicted != p.Class(node) || e.Confidence != p.Confidence(node) || e.For != "c2" || e.Probability != p.Probabilities[3*node+2] {
			t.Errorf("got %+v, and the probabilities %v", e, p.Probabilities[3*node:][:3])
		}
		if math.Abs(sum-e.LogOdds) > 1e-4 || !(math.Abs(x0-g.Numbers[0].Values[node]) < 1e-8) || !e.Known && (e.LogOdds > 0) != (e.Predicted == "c2") {
			t.Errorf("got %+v", e)
		}
	}
}
