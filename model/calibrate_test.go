package model

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

func TestABalancedModelOfFormat2GetsItsClassesSharesBack(t *testing.T) {
	g := graphtest.Motley(t, 1)
	parts := randomModel(t, g).parts
	counts := []int{90, 9, 1}
	parts.Training.ClassCounts = counts
	parts.Training.Warnings = []string{"balanced weights make a rare class's probability too high: rank by it, but do not read it as a chance"}
	predictWith := func(balanced bool) *Prediction {
		parts.Training.Balanced = balanced
		object, err := json.Marshal(format2.Model{Fit: parts.toFormat2()})
		if err != nil {
			t.Fatal(err)
		}
		file := withChecksum(2, string(object))
		m, err := Load(bytes.NewReader(file))
		if err != nil || !bytes.Equal(saved(t, m), file) {
			t.Fatalf("the file is not kept (%v)", err)
		}
		return predict(t, m, g, Options{})
	}
	plain, balanced := predictWith(false), predictWith(true)
	if !slices.Equal(plain.Predicted, balanced.Predicted) || len(balanced.Model.Training().Warnings) > 0 {
		t.Error("the classes changed, or the warning stayed")
	}
	overruled := 0
	for node, id := range g.IDs {
		want := slices.Clone(plain.Probabilities[3*node:][:3])
		for class, count := range counts {
			want[class] *= float64(count)
		}
		floats.Scale(1/floats.Sum(want), want)
		if got := balanced.Probabilities[3*node:][:3]; !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("node %s has %v, not %v", id, got, want)
		}
		e, err := balanced.Explain(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		differs := balanced.Evidence[node] == inference.Free && floats.MaxIdx(want) != int(balanced.Predicted[node])
		if math.Abs(e.Confidence-balanced.Confidence(node)) > 1e-9 || (e.Likeliest != "") != differs {
			t.Errorf("node %s is explained with %v and %q", id, e.Confidence, e.Likeliest)
		}
		if differs {
			overruled++
		}
	}
	if overruled == 0 {
		t.Error("every predicted class is the most probable")
	}
}

func TestOffsetsAreChecked(t *testing.T) {
	g := graphtest.Motley(t, 1)
	parts := randomModel(t, g).parts
	for _, parts.Offsets = range [][]float64{{0}, {0, 0, 1e3}, {0, 0, math.NaN()}} {
		if _, err := New(parts, g); err == nil {
			t.Errorf("the offsets %v pass", parts.Offsets)
		}
	}
}
