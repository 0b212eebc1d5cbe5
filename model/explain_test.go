package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"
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

// withCopies has a class that the column count decides. Its near copy visits, and noise, add nothing.
func withCopies(t *testing.T) *data.Graph {
	g, err := synth.Blocks(synth.Options{Size: 1200, Classes: 2, Dims: 3, Homophily: 0.5})
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	g.Numbers[0].Name, g.Numbers[1].Name, g.Numbers[2].Name = "count", "noise", "visits"
	for node, label := range g.Labels {
		g.Numbers[0].Values[node] = 2*float64(label) + random.NormFloat64()
		g.Numbers[1].Values[node] = random.NormFloat64()
		g.Numbers[2].Values[node] = g.Numbers[0].Values[node] + 0.1*random.NormFloat64()
	}
	return g
}

func TestNearCopiesMakeOneTerm(t *testing.T) {
	g := withCopies(t)
	g.Edges = data.Edges{}
	form := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Recipe: feature.Fit(g).WithoutKnots(), Modulus: 0.25}
	omega := make([]float64, form.Size())
	omega[1], omega[5] = -4, 5 // for c1: count lowers it, and visits raises it by more
	training := model.Training{Structures: 1, Gamma: 0.3, ClassCounts: make([]int, 2)}
	m, err := model.New(model.Parts{Template: form, Omega: omega, Kappa: 1, Temperature: 1, Training: training}, g)
	if err != nil {
		t.Fatal(err)
	}
	b, err := m.Bind(g, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	highest := floats.MaxIdx(g.Numbers[0].Values)
	all, err := b.ExplainNodes(t.Context(), g.IDs[highest:highest+1], "c1")
	if err != nil {
		t.Fatal(err)
	}
	term := all[0].Contributions[0]
	if term.Name != "count" || len(term.With) != 1 || term.With[0].Name != "visits" || term.LogOdds <= 0 || math.Abs(term.LogOdds-all[0].LogOdds) > 1e-4 {
		t.Errorf("got %+v", all[0])
	}
}

func TestTheOverviewFindsTheColumnThatDecides(t *testing.T) {
	g := withCopies(t)
	for _, options := range []learn.Options{{NoTune: true}, {}} {
		o := overview(t, g, options)
		if first := o.Importances[0]; first.Share < 0.9 || first.Share > 1 || !slices.Equal(first.Columns, []string{"count", "visits"}) {
			t.Errorf("got %+v", o.Importances)
		}
		for class, terms := range o.ByClass { // the classes' means are 0 and 2
			typical, _ := strconv.ParseFloat(terms[0].Value, 64)
			overall, _ := strconv.ParseFloat(terms[0].Overall, 64)
			if terms[0].Name != "count" || math.Abs(typical-2*float64(class)) > 0.4 || math.Abs(overall-1) > 0.3 {
				t.Errorf("class %d: got %+v", class, terms[0])
			}
		}
	}
}

func TestTheOverviewSaysWhetherAWordIsPresentOrAbsent(t *testing.T) {
	g := withCopies(t)
	g.Numbers, g.Counts = nil, data.Sparse{Names: []string{"word"}, Start: []int{0}}
	for _, label := range g.Labels {
		if label == 1 {
			g.Counts.Column, g.Counts.Value = append(g.Counts.Column, 0), append(g.Counts.Value, 1)
		}
		g.Counts.Start = append(g.Counts.Start, len(g.Counts.Column))
	}
	if o := overview(t, g, learn.Options{NoTune: true}); o.ByClass[0][0].Value != "present in 0%" || o.ByClass[1][0].Value != "present in 100%" {
		t.Errorf("got %+v", o)
	}
}

func overview(t *testing.T, g *data.Graph, options learn.Options) *model.Overview {
	m, err := learn.Train(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	p, err := m.Predict(t.Context(), g, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	o, err := p.Overview(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return o
}
