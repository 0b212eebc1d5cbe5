package sample

import (
	"math"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNoModelIsImported(t *testing.T) {
	const module = "github.com/ballast-ml/ballast/"
	imported := strings.Fields(string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output())))
	if !slices.Contains(imported, module+"learn/certify/bound") {
		t.Fatalf("go list gave %q", imported)
	}
	for _, path := range imported {
		if path == module+"model" || strings.HasPrefix(path, module+"model/") {
			t.Errorf("package sample imports %s", path)
		}
	}
}

// everyFourthTested has 2,000 nodes, of which a classifier with varied confidence gets about a tenth wrong.
func everyFourthTested() *Predictions {
	g := must(synth.Chain(synth.Options{Size: 2000, Classes: 2, Dims: 1}))
	p := &Predictions{Graph: g, Classes: g.Classes, Labels: slices.Clone(g.Labels), Splits: make([]data.Split, g.Nodes())}
	random := rand.New(rand.NewPCG(1, 1))
	for node, class := range g.Labels {
		doubt := 0.4 * math.Pow(random.Float64(), 3)
		if random.Float64() < doubt {
			class = 1 - class
		}
		row := []float64{doubt, doubt}
		row[class] = 1 - doubt
		p.Probabilities = append(p.Probabilities, row...)
		if node%4 == 0 {
			p.Splits[node] = data.Test
		} else {
			p.Labels[node] = data.Unlabelled
		}
	}
	return p
}

func TestConfidencesDoForHoldoutAndSelective(t *testing.T) {
	whole := everyFourthTested().WithDefaults()
	brief := *whole
	brief.Probabilities = nil
	for node := range whole.Labels {
		brief.Confidences = append(brief.Confidences, whole.Confidence(node))
	}
	if err := brief.Validate(); err != nil {
		t.Fatal(err)
	}
	got, want := FromTests(&brief, 0.05), FromTests(whole, 0.05)
	if h := must(got.Holdout()); !h.Valid || !reflect.DeepEqual(h, must(want.Holdout())) {
		t.Errorf("got %+v", h)
	}
	if s := must(got.Selective(0.08)); s.Vacuous || !reflect.DeepEqual(s, must(want.Selective(0.08))) {
		t.Errorf("got %+v", s)
	}
	if !slices.Equal(Accept(&brief, LastAccepted(got.Decisions())).Accepted, want.Decisions().Accepted) {
		t.Error("the last accepted rank gives other decisions")
	}
	if _, err := got.Sets(0.9); err == nil {
		t.Error("made sets without probabilities")
	}
	if _, err := got.Recall(0.9, ""); err == nil {
		t.Error("flagged for recall without probabilities")
	}
}

func TestShardsAreNotAdvisedToAudit(t *testing.T) {
	for _, onShards := range []bool{false, true} {
		for _, byTime := range []bool{false, true} {
			p := everyFourthTested()
			p.Draw = &Draw{ByTime: byTime}
			if onShards {
				p.Unlisted = &Unlisted{Pilot: everyFourthTested(), PilotShare: 1}
			}
			h := must(FromTests(p, 0.05).Holdout())
			if h.Valid == byTime || strings.Contains(h.Text, "audit") == onShards || strings.Contains(h.Text, relabel) != (onShards && byTime) {
				t.Errorf("on shards %v, by time %v: %s", onShards, byTime, h.Text)
			}
		}
	}
}

func TestBadPredictionsAreRefused(t *testing.T) {
	for reason, spoil := range map[string]func(*Predictions){
		"a graph":             func(p *Predictions) { p.Graph = nil },
		"Splits has 0":        func(p *Predictions) { p.Splits = nil },
		"Probabilities has 0": func(p *Predictions) { p.Probabilities = nil },
		"Predicted has 0":     func(p *Predictions) { p.Probabilities, p.Confidences = nil, make([]float64, 2000) },
		"Used has 1":          func(p *Predictions) { p.Used = make([]data.Split, 1) },
		"a label":             func(p *Predictions) { p.Labels[0] = 2 },
		"a predicted class":   func(p *Predictions) { p.Predicted = slices.Repeat([]int32{-1}, 2000) },
		"outside [0, 1]":      func(p *Predictions) { p.Probabilities[3] = math.NaN() },
	} {
		p := everyFourthTested()
		spoil(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want an error with %q", err, reason)
		}
	}
}
