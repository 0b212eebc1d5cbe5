package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/template"
)

func TestEveryDecoderHonoursEvidenceAndItsSeed(t *testing.T) {
	g := graphtest.Motley(t, 1)
	m := randomModel(t, g)
	for _, decoder := range []Decoder{Marginal, MAP, Gibbs, GibbsMAP, Perturb} {
		draw := func(seed uint64) *Prediction {
			return predict(t, m, g, Options{Decoder: decoder, Seed: seed, Sigma: 1})
		}
		p := draw(1)
		for node, split := range g.Splits {
			if split == data.Train && (p.Predicted[node] != g.Labels[node] || p.Confidence(node) != 1) {
				t.Errorf("%s: the evidence node %d is %s, with confidence %g", decoder, node, p.Class(node), p.Confidence(node))
			}
		}
		if random := decoder != Marginal && decoder != MAP; !slices.Equal(p.Predicted, draw(1).Predicted) || slices.Equal(p.Predicted, draw(2).Predicted) == random {
			t.Errorf("%s does not follow its seed", decoder)
		}
	}
}

func TestCalibrationKeepsTheClass(t *testing.T) {
	g := graphtest.Motley(t, 1)
	p := predict(t, randomModel(t, g), g, Options{})
	if !slices.Equal(Likeliest(p.Probabilities, 3), p.Predicted) || math.Abs(floats.Sum(p.Probabilities)-float64(g.Nodes())) > 1e-9 {
		t.Errorf("the probabilities are %v", p.Probabilities)
	}
	row := []float64{0.2, 0.8, 0}
	Parts{Template: template.Template{Classes: make([]string, 3)}, Temperature: 0.5}.calibrate(row)
	if !floats.EqualApprox(row, []float64{1. / 17, 16. / 17, 0}, 1e-12) {
		t.Errorf("squared and normalised, the row is %v", row)
	}
}

func TestDataWithNoSplitRecoversTheRolesOfUsedLabels(t *testing.T) {
	g := graphtest.Motley(t, 1)
	m := randomModel(t, g)
	same, fresh := predict(t, m, g.WithSplits(nil), Options{}), predict(t, m, g.WithSplits(nil), Options{NewGraph: true})
	for node, split := range g.Splits {
		if split == data.NoSplit {
			split = data.Test
		}
		if same.Splits[node] != split || fresh.Splits[node] != data.Test || fresh.Evidence[node] != inference.Free {
			t.Errorf("node %d is %v, and %v in a new graph; it was %v", node, same.Splits[node], fresh.Splits[node], split)
		}
	}
}

func TestDataThatLacksWhatTheModelNeedsIsRefused(t *testing.T) {
	m := randomModel(t, graphtest.Motley(t, 1))
	for want, change := range map[string]func(*data.Graph){
		`numeric column "x"`:   func(g *data.Graph) { g.Numbers = g.Numbers[1:] },
		`text column "colour"`: func(g *data.Graph) { g.Categories = nil },
		"sparse features":      func(g *data.Graph) { g.Counts = data.Sparse{} },
		"edge types":           func(g *data.Graph) { g.EdgeTypes[0].Name, g.EdgeTypes[1].Name = "a", "b" },
	} {
		g := graphtest.Motley(t, 1)
		change(g)
		if _, err := m.Bind(g, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %s", err, want)
		}
	}
	for _, options := range []Options{{Decoder: "best"}, {Evidence: "some"}, {Sigma: -1}, {Sigma: math.NaN()}, {Tolerance: -1}} {
		if _, err := m.Bind(graphtest.Motley(t, 1), options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestDataThatHasChangedIsNoted(t *testing.T) {
	g := graphtest.Motley(t, 1)
	m := randomModel(t, g)
	if notes := predict(t, m, g, Options{}).Grounding.Notes; len(notes) > 0 {
		t.Errorf("the training data has the notes %q", notes)
	}
	floats.AddConst(math.NaN(), g.Numbers[0].Values)
	if notes := fmt.Sprint(predict(t, m, g, Options{}).Grounding.Notes); !strings.Contains(notes, "wholly blank") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAModelCanBeSharedAndNotChanged(t *testing.T) {
	g := graphtest.Motley(t, 1)
	m := randomModel(t, g)
	hash, want := m.Hash(), predict(t, m, g, Options{}).Probabilities
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			m.Omega()[0]++
			m.Classes()[0] = "changed"
			m.Template().Recipe.Components[0].Loadings[0]++
			m.Training().ClassCounts[0]++
			if p, err := m.Predict(t.Context(), g, Options{}); err != nil || !slices.Equal(p.Probabilities, want) {
				t.Errorf("the prediction changed, with the error %v", err)
			}
		})
	}
	group.Wait()
	if m.Hash() != hash {
		t.Error("the model changed")
	}
}

func TestExplanationsSumToTheLogOdds(t *testing.T) {
	g := graphtest.Motley(t, 1)
	p := predict(t, randomModel(t, g), g, Options{Tolerance: 1e-10})
	for node, id := range g.IDs {
		e, err := p.Explain(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		total, neighbours := 0.0, 0
		for _, term := range e.Contributions {
			total += term.LogOdds
			if term.Neighbour != "" && term.EdgeType != "" {
				neighbours++
			}
			if strings.HasPrefix(term.Name, "theme") {
				t.Errorf("node %s: %q is not one of the user's features", id, term.Name)
			}
		}
		for edge, source := range g.Edges.Source {
			if int(source) == node || int(g.Edges.Target[edge]) == node {
				neighbours--
			}
		}
		if math.Abs(total-e.LogOdds) > 1e-5 || neighbours != 0 || e.Predicted != p.Class(node) {
			t.Errorf("node %s: the terms sum to %g in %+v", id, total, e)
		}
		row := slices.Sorted(slices.Values(p.Marginals[3*node:][:3]))
		if want := math.Log(row[2] / row[1]); !e.Known && math.Abs(e.LogOdds-want) > 1e-6 {
			t.Errorf("node %s: the log-odds are %g, and those of its marginals %g", id, e.LogOdds, want)
		}
	}
	if _, err := p.Explain(t.Context(), "nobody"); err == nil {
		t.Error("an unknown id was explained")
	}
}
