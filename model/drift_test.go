package model_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

// accounts returns a graph with a normal column, a heavy-tailed one, one of mostly zeros and a count.
func accounts(t *testing.T, size int, seed uint64) *data.Graph {
	g, err := synth.Blocks(synth.Options{Size: size, Classes: 2, Dims: 4, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for node := range size {
		g.Numbers[1].Values[node] = math.Exp(2 * random.NormFloat64())
		g.Numbers[2].Values[node] = float64(random.IntN(5)/4) * 50 * random.ExpFloat64()
		g.Numbers[3].Values[node] = math.Floor(random.ExpFloat64())
	}
	return g
}

func trainedOn(t *testing.T, g *data.Graph) *model.Model {
	m, err := learn.Train(t.Context(), g, learn.Options{NoTune: true})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	m, err = model.Load(&file)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func drift(t *testing.T, m *model.Model, g *data.Graph) string {
	b, err := m.Bind(g, model.Options{NewGraph: true})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(b.Drift(), "\n")
}

func TestDataOfOnePopulationHasNoDrift(t *testing.T) {
	for _, trained := range []int{60, 1000} {
		m := trainedOn(t, accounts(t, trained, 0))
		for seed := range uint64(100) {
			if found := drift(t, m, accounts(t, []int{20, 100, 1000, 8000}[seed%4], seed+1)); found != "" {
				t.Errorf("seed %d, after %d nodes: %s", seed, trained, found)
			}
		}
	}
}

func TestSmallBatchesHaveNoDrift(t *testing.T) {
	rare := func(size int, seed uint64) *data.Graph {
		g := accounts(t, size, seed)
		random := rand.New(rand.NewPCG(seed, 2))
		for node := range size {
			g.Numbers[2].Values[node] = float64(random.IntN(30)/29) / random.Float64()
			if random.IntN(50) == 0 {
				g.Numbers[0].Values[node] = math.NaN()
			}
		}
		return g
	}
	m := trainedOn(t, rare(500, 0))
	for seed := range uint64(200) {
		if found := drift(t, m, rare(20, seed+1)); found != "" {
			t.Errorf("seed %d: %s", seed, found)
		}
	}
}

func TestDriftIsNamed(t *testing.T) {
	m := trainedOn(t, accounts(t, 1000, 0))
	column := func(at int, change func(node int, x float64) float64) func(*data.Graph) {
		return func(g *data.Graph) {
			for node, x := range g.Numbers[at].Values {
				g.Numbers[at].Values[node] = change(node, x)
			}
		}
	}
	times := func(factor float64) func(int, float64) float64 {
		return func(_ int, x float64) float64 { return factor * x }
	}
	inFifth := func(value float64) func(int, float64) float64 {
		return func(node int, x float64) float64 { return []float64{value, x}[min(1, node%5)] }
	}
	for want, change := range map[string]func(*data.Graph){
		`"x0" is far from its range`:             column(0, times(100)),
		`"x0" is far`:                            column(0, times(0.01)),
		`"x1" is far from its range`:             column(1, times(100)),
		`"x2" is far from its range`:             column(2, times(0.01)),
		`"x0" has 20% of its values far outside`: column(0, inFifth(-999)),
		`"x0" has a share of blanks of 20%`:      column(0, inFifth(math.NaN())),
		`"x1" has a share of zeros of 20%`:       column(1, inFifth(0)),
		`"x0" has a share of zeros of 10%`:       column(0, func(node int, x float64) float64 { return x * float64(min(1, node%10)) }),
		"nodes that have an edge is":             func(g *data.Graph) { g.Edges = data.Edges{Source: g.Edges.Source[:200], Target: g.Edges.Target[:200]} },
		"--same-class C0=c0 --same-class C1=c1":  func(g *data.Graph) { g.Classes = []string{"C0", "C1"} },
		`its classes are "c0" and "c1"`:          func(g *data.Graph) { g.Classes = []string{"no", "yes"} },
		"no evidence of any kind for 1,000 nodes": func(g *data.Graph) {
			g.Edges, g.Labels = data.Edges{}, slices.Repeat([]int32{data.Unlabelled}, g.Nodes())
			for at := range g.Numbers {
				column(at, times(math.NaN()))(g)
			}
		},
	} {
		g := accounts(t, 1000, 1)
		change(g)
		if found := drift(t, m, g); !strings.Contains(found, want) {
			t.Errorf("%q lacks %q", found, want)
		}
	}
}

func TestTextOfAnotherLanguageIsNamed(t *testing.T) {
	written := func(words ...string) *data.Graph {
		g := accounts(t, 200, 0)
		g.Reading.Text = []string{"note"}
		g.Counts.Start = []int{0}
		for _, word := range words {
			g.Counts.Names = append(g.Counts.Names, data.PartOf("note", word))
		}
		for node := range int32(g.Nodes()) {
			g.Counts.Start = append(g.Counts.Start, int(node)+1)
			g.Counts.Column = append(g.Counts.Column, node%2)
			g.Counts.Value = append(g.Counts.Value, 1)
		}
		return g
	}
	m := trainedOn(t, written("bad", "good"))
	for first, want := range map[string]bool{"bad": false, "gut": true} {
		b, err := m.Bind(written(first, "schlecht"), model.Options{NewGraph: true})
		if err != nil {
			t.Fatal(err)
		}
		if found := strings.Join(b.Drift(), "\n"); strings.Contains(found, "95% of the words") != want {
			t.Errorf("with %q: %q", first, found)
		}
	}
}

func TestFormat1SaysWhatItCannotCheck(t *testing.T) {
	file, err := os.ReadFile("testdata/format1.model")
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	b, err := m.Bind(graphtest.Motley(t, 1), model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if found := b.Drift(); len(found) != 1 || !strings.Contains(found[0], "no profile") {
		t.Errorf("the drift is %q", found)
	}
	if notes := b.Grounding.Notes; len(notes) != 1 || !strings.Contains(notes[0].Text, "Matrix Market") {
		t.Errorf("the notes are %q", notes)
	}
}
