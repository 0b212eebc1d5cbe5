package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/template"
)

// randomModel returns a model of a graph with every template and random weights.
func randomModel(t testing.TB, g *data.Graph) *Model {
	t.Helper()
	form := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Weighted: true, Recipe: feature.Fit(g), Hops: 2, Modulus: 0.25}
	form.Recipe.Counts = nil
	for column, nodes := range seq.Frequencies(g.Counts.Column, len(g.Counts.Names)) { // the rare ones too, to have enough for components
		form.Recipe.Counts = append(form.Recipe.Counts, feature.Count{Name: g.Counts.Names[column], Rarity: 1 + math.Log(float64(1+g.Nodes())/float64(1+nodes))})
	}
	var err error
	form.Recipe.Components, err = form.Recipe.FitComponents(g, nil)
	if err != nil {
		t.Fatal(err)
	}
	random, omega := rand.New(rand.NewPCG(1, 2)), make([]float64, form.Size())
	for at := range omega {
		omega[at] = math.Round(512*random.NormFloat64()) / 1024
	}
	record := Training{Gamma: 0.3, Structures: 1, ClassCounts: make([]int, len(g.Classes))}
	m, err := New(Parts{Template: form, Omega: omega, Kappa: 0.1, Temperature: 0.5, Evidence: true, Training: record}, g)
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
