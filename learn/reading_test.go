package learn

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// exported writes tables with a column for each choice of a reading, and a heading for the edges' weights.
// A link makes the aggregates features even without tuning.
func exported(t testing.TB, weight string) string {
	const rows = 150
	random := rand.New(rand.NewPCG(1, 0))
	var nodes, edges strings.Builder
	fmt.Fprintln(&nodes, "id,label,status,split,part,batch,x,price,code,hits,memo,card,day")
	fmt.Fprintln(&edges, "source,target,channel,"+weight)
	for row := range rows {
		class := row % 2
		label := []string{"no", "yes", "no", "Yes", "unsure", ""}[row%6]
		fmt.Fprintf(&nodes, "%d,%s,s%d,%v,%v,%d,%.2f,1.%03d,%d,%d,w%c,%d,%d\n", row, label, class, splitOf(row), splitOf(row+1), row%5,
			random.NormFloat64()+float64(class), random.IntN(1000), random.IntN(4), random.IntN(3), 'a'+random.IntN(3)+class, 5*random.IntN(4)+row%5, random.IntN(50))
		for edge := range 3 {
			fmt.Fprintf(&edges, "%d,%d,c%d,%d\n", row, (row+5*random.IntN(rows))%rows, edge%2, 1+random.IntN(9))
		}
	}
	fmt.Fprintln(&edges, "0,unlisted,c0,1")
	folder := t.TempDir()
	for name, text := range map[string]string{"nodes.csv": nodes.String(), "edges.csv": edges.String()} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func probabilities(t testing.TB, m *model.Model, g *data.Graph) []float64 {
	t.Helper()
	p, err := m.Predict(t.Context(), g, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.Probabilities
}

func TestAGraphThatWasReadOtherwiseIsRefused(t *testing.T) {
	type reading = data.Reading
	for name, c := range map[string]struct {
		weight string
		reading
	}{
		"edge weight":       {"amount", reading{EdgeWeight: "amount"}},
		"ignored weight":    {"weight", reading{Ignore: []string{"weight"}}},
		"edge type":         {"weight", reading{EdgeType: "channel"}},
		"direction":         {"weight", reading{Directed: true}},
		"ends":              {"weight", reading{Directed: true, Source: "target", Target: "source"}},
		"label":             {"weight", reading{Label: "status", Ignore: []string{"label"}}},
		"split":             {"weight", reading{Split: "part"}},
		"ignored split":     {"weight", reading{Ignore: []string{"split"}}},
		"graph":             {"weight", reading{Example: "batch"}},
		"link":              {"weight", reading{Link: []string{"card"}}},
		"time":              {"weight", reading{Time: "day"}},
		"text":              {"weight", reading{Text: []string{"memo"}}},
		"categorical":       {"weight", reading{Categorical: []string{"code"}}},
		"counts":            {"weight", reading{Counts: []string{"hits"}}},
		"decimal":           {"weight", reading{Decimal: ",", Ignore: []string{"x"}}},
		"same class":        {"weight", reading{SameClass: map[string]string{"Yes": "yes"}}},
		"unlabelled":        {"weight", reading{Unlabelled: []string{"unsure"}}},
		"unlabelled as":     {"weight", reading{UnlabelledAs: "no"}},
		"add missing nodes": {"weight", reading{AddMissingNodes: true}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := exported(t, c.weight)
			g := readGraph(t, folder, format.Options{Reading: c.reading})
			m := train(t, g, Options{NoTune: true, NeighbourFeatures: true})
			right := readGraph(t, folder, format.Options{Reading: m.Reading(), Predicting: true})
			if !slices.Equal(probabilities(t, m, right), probabilities(t, m, g)) {
				t.Error("the model's reading gives other probabilities than the graph of training")
			}
			_, err := m.Bind(readGraph(t, folder, format.Options{}), model.Options{})
			if !errors.Is(err, model.ErrReading) || !strings.Contains(err.Error(), "m.Reading()") {
				t.Errorf("the default reading gives the error %v", err)
			}
		})
	}
}

func TestNamingTheUsualColumnsChangesNothing(t *testing.T) {
	folder := exported(t, "weight")
	g := readGraph(t, folder, format.Options{Reading: data.Reading{ID: "id", Label: "Label", Source: "source", Target: "target", EdgeWeight: "weight"}})
	m := train(t, g, Options{NoTune: true})
	if !slices.Equal(probabilities(t, m, readGraph(t, folder, format.Options{})), probabilities(t, m, g)) {
		t.Error("the probabilities differ")
	}
}

func TestLaterDataMayRenameItsWeights(t *testing.T) {
	g := readGraph(t, exported(t, "amount"), format.Options{Reading: data.Reading{EdgeWeight: "amount", Link: []string{"card"}}})
	m := train(t, g, Options{NoTune: true})
	reading := m.Reading()
	reading.EdgeWeight = "sum"
	if !slices.Equal(probabilities(t, m, readGraph(t, exported(t, "sum"), format.Options{Reading: reading, Predicting: true})), probabilities(t, m, g)) {
		t.Error("the probabilities differ")
	}
}

func TestABuiltGraphIsCheckedByItsContent(t *testing.T) {
	ring := func(b data.Builder, edge data.Edge, copies int) *data.Graph {
		const nodes = 40
		for node := range nodes {
			b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(node % 2), Split: splitOf(node), Numbers: map[string]float64{"x": float64(node % 2)}})
			edge.Source, edge.Target = fmt.Sprint(node), fmt.Sprint((node+2)%nodes)
			for range copies {
				b.AddEdge(edge)
			}
		}
		return build(t, &b)
	}
	weighted := data.Edge{Directed: true, Weight: 2}
	g := ring(data.Builder{}, weighted, 2)
	g.Reading.Link = []string{""} // which makes the aggregates features
	m := train(t, g, Options{NoTune: true})
	for name, other := range map[string]*data.Graph{
		"no weights":   ring(data.Builder{}, data.Edge{Directed: true}, 2),
		"no direction": ring(data.Builder{}, data.Edge{Weight: 2}, 2),
		"no repeats":   ring(data.Builder{}, weighted, 1),
	} {
		if _, err := m.Bind(other, model.Options{}); !errors.Is(err, model.ErrReading) {
			t.Errorf("%s gives the error %v", name, err)
		}
	}
	probabilities(t, m, ring(data.Builder{Reading: m.Reading()}, weighted, 1))

	plain := train(t, ring(data.Builder{}, data.Edge{Directed: true}, 1), Options{NoTune: true})
	if _, err := plain.Bind(g, model.Options{}); !errors.Is(err, model.ErrReading) {
		t.Errorf("new weights give the error %v", err)
	}
}
