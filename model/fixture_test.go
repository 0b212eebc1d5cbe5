package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

// motley returns a small graph with every kind of feature and edge.
func motley(t testing.TB, seed uint64) *data.Graph {
	const nodes = 30
	random := rand.New(rand.NewPCG(seed, 0))
	var b data.Builder
	for node := range nodes {
		counts := map[string]float64{}
		for range 6 {
			counts[fmt.Sprint("word", random.IntN(70))]++
		}
		numbers := map[string]float64{"x": random.NormFloat64(), "gappy": math.NaN()}
		if node%4 > 0 {
			numbers["gappy"] = random.ExpFloat64()
		}
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Label: fmt.Sprint("c", random.IntN(3)), Split: data.Split(node % 4),
			Counts: counts, Numbers: numbers, Categories: map[string]string{"colour": fmt.Sprint(random.IntN(3))},
		})
	}
	for edge := range 2 * nodes {
		b.AddEdge(data.Edge{
			Source: fmt.Sprint(random.IntN(nodes)), Target: fmt.Sprint(random.IntN(nodes)),
			Type: []string{"knows", "pays"}[edge%2], Directed: edge%2 == 1, Weight: 0.5 + random.Float64(),
		})
	}
	return build(t, &b)
}

func build(t testing.TB, b *data.Builder) *data.Graph {
	t.Helper()
	g, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// randomModel returns a model of a graph with every template and random weights.
func randomModel(t testing.TB, g *data.Graph) *Model {
	t.Helper()
	template := Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Weighted: true, Recipe: FitRecipe(g), Hops: 2, Modulus: 0.25}
	template.Recipe.Counts, _ = rules{fewestRows: 1}.fitCounts(g) // enough for components
	var err error
	template.Recipe.Themes, err = template.Recipe.FitComponents(g, nil)
	if err != nil {
		t.Fatal(err)
	}
	random, omega := rand.New(rand.NewPCG(1, 2)), make([]float64, template.Size())
	for at := range omega {
		omega[at] = math.Round(512*random.NormFloat64()) / 1024
	}
	record := Training{Gamma: 0.3, Structures: 1, ClassCounts: make([]int, len(g.Classes))}
	m, err := New(Parts{Template: template, Omega: omega, Kappa: 0.1, Temperature: 0.5, Evidence: true, Training: record}, g)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predict(t testing.TB, m *Model, g *data.Graph, options Options) *Prediction {
	t.Helper()
	p, err := m.Predict(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// asIfReadFor gives a graph the reading of a fixture, which sets every field.
func asIfReadFor(m *Model, g *data.Graph) *data.Graph {
	g.Reading, g.Headings.FromFiles = m.Reading(), true
	if g.Reading.Time != "" {
		g.Times = make([]float64, g.Nodes())
	}
	return g
}
