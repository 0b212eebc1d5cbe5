package learn

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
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
		if learned, linear := accuracy(t, m, g), accuracy(t, m.Linear(), g); !m.Training().Chosen.Scores || learned < 0.85 || linear > 0.7 {
			t.Errorf("the accuracy is %.2f, and %.2f for the linear model", learned, linear)
		}
		if !bytes.Equal(saved(t, m), saved(t, train(t, g, Options{Workers: 1}))) {
			t.Error("the workers changed the model")
		}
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
