package learn

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

func build(t testing.TB, b *data.Builder) *data.Graph {
	t.Helper()
	g, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func blocks(t testing.TB, options synth.Options) *data.Graph {
	t.Helper()
	g, err := synth.Blocks(options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func train(t testing.TB, g *data.Graph, options Options) *model.Model {
	t.Helper()
	m, err := Train(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tested(t testing.TB, m *model.Model, g *data.Graph, options model.Options) *Evaluation {
	t.Helper()
	p, err := m.Predict(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	e, err := Evaluate(p, "")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func accuracy(t testing.TB, m *model.Model, g *data.Graph) float64 {
	t.Helper()
	return float64(tested(t, m, g, model.Options{}).Accuracy)
}

func saved(t testing.TB, m *model.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func withoutEdges(g *data.Graph) *data.Graph {
	bare := *g
	bare.Edges = data.Edges{}
	return &bare
}

func withoutValidation(g *data.Graph) *data.Graph {
	splits := slices.Clone(g.Splits)
	for node, split := range splits {
		if split == data.Validation {
			splits[node] = data.Train
		}
	}
	return g.WithSplits(splits)
}

// splitOf deals nodes 60/20/20.
func splitOf(node int) data.Split {
	return []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test}[node%5]
}

// motley returns a small graph with every kind of feature and edge.
func motley(t testing.TB, random *rand.Rand) *data.Graph {
	const nodes = 40
	var b data.Builder
	for node := range nodes {
		counts := map[string]float64{}
		for range 9 {
			counts[fmt.Sprint("word", random.IntN(80))]++
		}
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Label: fmt.Sprint(random.IntN(3)), Split: splitOf(node), Counts: counts,
			Numbers:    map[string]float64{"x": random.NormFloat64()},
			Categories: map[string]string{"colour": fmt.Sprint(random.IntN(3))},
		})
	}
	for edge := range 2 * nodes {
		b.AddEdge(data.Edge{
			Source: fmt.Sprint(random.IntN(nodes)), Target: fmt.Sprint(random.IntN(nodes)),
			Type: fmt.Sprint(edge % 2), Directed: edge%2 == 1, Weight: 0.5 + random.Float64(),
		})
	}
	return build(t, &b)
}
