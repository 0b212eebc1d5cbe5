package learn

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

// chequered has classes that follow the sign of x times y, which no linear model can tell.
func chequered(t *testing.T) *data.Graph {
	const nodes = 800
	random := rand.New(rand.NewPCG(1, 0))
	var b data.Builder
	for node := range nodes {
		x, y := random.NormFloat64(), random.NormFloat64()
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(x*y > 0), Split: splitOf(node), Numbers: map[string]float64{"x": x, "y": y}})
		b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint(random.IntN(nodes))})
	}
	return build(t, &b)
}

func TestLearnedScoresWinWhereALinearModelCannot(t *testing.T) {
	for _, g := range []*data.Graph{chequered(t), withoutValidation(chequered(t))} {
		m := train(t, g, Options{Workers: 2})
		if learned, linear := accuracy(t, m, g), accuracy(t, linearOf(t, m, g), g); !m.Training().Chosen.Scores || learned < 0.85 || linear > 0.7 {
			t.Errorf("the accuracy is %.2f, and %.2f for the linear model", learned, linear)
		}
		if !bytes.Equal(saved(t, m), saved(t, train(t, g, Options{Workers: 1}))) {
			t.Error("the workers changed the model")
		}
	}
}

func linearOf(t *testing.T, m *model.Model, g *data.Graph) *model.Model {
	t.Helper()
	linear, err := Linear(t.Context(), m, g, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return linear
}

func TestTheLinearModelIsFittedOnDemandToTheSameLabels(t *testing.T) {
	g := chequered(t)
	options := Options{Gamma: 0.2, Seed: 3}
	m := train(t, g, options)
	if m.Linear() != nil {
		t.Fatal("the model carries a linear one")
	}
	allTests := g.WithSplits(slices.Repeat([]data.Split{data.Test}, g.Nodes()))
	if _, err := Linear(t.Context(), m, allTests, model.Options{}); !errors.Is(err, model.ErrNoLinear) {
		t.Errorf("with the training labels now in the test split, the error is %v", err)
	}
	lacking := *g
	lacking.Labels = slices.Clone(g.Labels)
	lacking.Labels[slices.Index(g.Splits, data.Validation)] = data.Unlabelled
	if _, err := Linear(t.Context(), m, &lacking, model.Options{}); !errors.Is(err, model.ErrNoLinear) {
		t.Errorf("without one of the labels, the error is %v", err)
	}
	// Neither a test label, nor a new split, nor a new column may reach it.
	later := *g.WithSplits(slices.Repeat([]data.Split{data.Train}, g.Nodes()))
	later.Labels = slices.Clone(g.Labels)
	leak := data.NumberColumn{Name: "z"}
	for node, label := range g.Labels {
		leak.Values = append(leak.Values, float64(label))
		if g.Splits[node] == data.Test {
			later.Labels[node] = 1 - label
		}
	}
	later.Numbers = append(slices.Clone(g.Numbers), leak)
	options.Linear = true
	got, want := linearOf(t, m, &later), train(t, g, options)
	if !slices.Equal(got.Omega(), want.Omega()) || got.Hash() != m.Hash() || !got.Carried() {
		t.Errorf("the weights are %v, and %v when trained as linear", got.Omega(), want.Omega())
	}
	if _, err := Linear(t.Context(), m, g, model.Options{NewGraph: true}); !errors.Is(err, model.ErrNoLinear) {
		t.Errorf("without the training labels, the error is %v", err)
	}
}

func TestASketchedLinearModelStillWinsOnLinearData(t *testing.T) {
	g := blocks(t, synth.Options{Size: 1500, Dims: 32, Signal: 1.5, Seed: 3})
	m := train(t, g, Options{})
	record := m.Training()
	tried := slices.ContainsFunc(record.Trials, func(trial model.Trial) bool { return trial.Scores })
	if !tried || record.Chosen.Scores || len(newSample(g).train) < manyLabels {
		t.Fatalf("of %+v, tuning chose %+v", record.Trials, record.Chosen)
	}
	if got, want := accuracy(t, m, g), accuracy(t, train(t, g, Options{Linear: true}), g); got < want-0.01 {
		t.Errorf("the accuracy is %.3f, and %.3f when trained as linear", got, want)
	}
}

func TestSomeOptionsLearnNoScores(t *testing.T) {
	for _, options := range []Options{{Linear: true}, {NoTune: true}, {Kappa: 1, Radius: 5}, {SpareMemory: 1 << 20}} {
		if m := train(t, chequered(t), options); m.Linear() != m {
			t.Errorf("%+v learned scores", options)
		}
	}
}

func TestTuningDiscountsRandomWeights(t *testing.T) {
	plain := blocks(t, synth.Options{Size: 1500, Signal: 0.7, Seed: 1})
	noisy, random := *plain, rand.New(rand.NewPCG(1, 0))
	for range plain.Edges.Len() {
		noisy.Edges.Weight = append(noisy.Edges.Weight, float32(math.Pow(10, 8*random.Float64()-4)))
	}
	want, got := accuracy(t, train(t, plain, Options{Linear: true}), plain), accuracy(t, train(t, &noisy, Options{Linear: true}), &noisy)
	if got < want-0.02 {
		t.Errorf("the accuracy is %.3f with random weights, and %.3f without", got, want)
	}
}
