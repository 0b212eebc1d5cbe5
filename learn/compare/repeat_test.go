package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

func TestTrainingOptionsGiveTheSameModel(t *testing.T) {
	plain, featureless := blocks(150), must(synth.Blocks(synth.Options{Size: 150, NoFeatures: true}))
	for _, c := range []struct {
		graph   *data.Graph
		options learn.Options
	}{
		{plain, learn.Options{Seed: 3}},
		{plain, learn.Options{Lambda: 0.004, Modulus: 0.4, Loss: learn.Log, Balanced: true}},
		{plain, learn.Options{NeighbourFeatures: true, Folds: 3, Gamma: 0.2}},
		{plain, learn.Options{NoTune: true, Bethe: true, Loss: learn.Hinge}},
		{plain, learn.Options{NoTune: true, Kappa: 0.7, Radius: 0.5}},
		{plain, learn.Options{NoTune: true, Penalty: learn.Theorem6, Lambda: 1e-6}},
		{blocks(400), learn.Options{}},
		{blocks(400), learn.Options{Linear: true}},
		{featureless, learn.Options{}},
		{featureless, learn.Options{NoTune: true, Folds: 1}},
	} {
		m := must(learn.Train(t.Context(), c.graph, c.options))
		if got := learn.OptionsOf(m); must(learn.Train(t.Context(), c.graph, got)).Hash() != m.Hash() {
			t.Errorf("%+v came back as %+v", c.options, got)
		}
	}
}

func TestReshuffledKeepsSizesAndGraphs(t *testing.T) {
	g := blocks(120)
	g.Labels[7], g.Splits[7] = data.Unlabelled, data.NoSplit
	b := &model.Binding{Graph: g, Labels: g.Labels, Splits: g.Splits}
	splits := reshuffled(b, rand.New(rand.NewPCG(1, 1)))
	sorted := func(splits []data.Split) []data.Split { return slices.Sorted(slices.Values(splits)) }
	if slices.Equal(splits, g.Splits) || !slices.Equal(sorted(splits), sorted(g.Splits)) || splits[7] != data.NoSplit {
		t.Errorf("%v became %v", g.Splits, splits)
	}

	g.Labels[7], g.Examples = 0, make([]string, 30)
	for node := range int32(120) {
		g.ExampleOf, g.Splits[node] = append(g.ExampleOf, node/4), data.Split(node/4%4)
	}
	splits = reshuffled(b, rand.New(rand.NewPCG(1, 1)))
	for members := range slices.Chunk(splits, 4) {
		if slices.Min(members) != slices.Max(members) || slices.Equal(splits, g.Splits) || !slices.Equal(sorted(splits), sorted(g.Splits)) {
			t.Fatalf("%v became %v", g.Splits, splits)
		}
	}
}

func TestRepeat(t *testing.T) {
	g := blocks(300)
	b := must(must(learn.Train(t.Context(), g, learn.Options{NoTune: true})).Bind(g, model.Options{}))
	two := must(Repeat(t.Context(), b, RepeatOptions{Count: 2, Evidence: model.EvidenceTrain}))
	one := must(Repeat(t.Context(), b, RepeatOptions{Count: 1, Evidence: model.EvidenceTrain}))
	first, second := two.Splits[0], two.Splits[1]
	a, z := float64(first.Decoders[0].Accuracy), float64(second.Decoders[0].Accuracy)
	spread := two.Summary.Decoders[0].Accuracy
	if a == z || math.Abs(float64(spread.Mean)-(a+z)/2) > 1e-12 || math.Abs(float64(spread.Deviation)-math.Abs(a-z)/math.Sqrt2) > 1e-12 {
		t.Errorf("the accuracies %g and %g give %+v", a, z, spread)
	}
	paired := two.Summary.Decoders[0].Accuracy.Mean - two.Summary.Decoders[1].Accuracy.Mean
	if math.Abs(float64(two.Summary.Difference.Mean-paired)) > 1e-12 || first.TestNodes != len(b.Labelled(data.Test)) || first.Evidence != model.EvidenceTrain {
		t.Errorf("got %+v", two)
	}
	if one.Splits[0].Decoders[0].Accuracy != first.Decoders[0].Accuracy || one.Summary.Difference.Deviation.Defined() {
		t.Errorf("one split gives %+v, and the first of two %+v", one, first)
	}
	b.Splits = slices.Repeat([]data.Split{data.Test}, 300)
	if _, err := Repeat(t.Context(), b, RepeatOptions{Count: 1}); err == nil {
		t.Error("no error without training labels")
	}
}
