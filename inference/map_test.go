package inference_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

func mapOf(t testing.TB, field inference.Field, settings inference.MAPSettings) inference.Labelling {
	t.Helper()
	found, err := inference.MAP(t.Context(), field, settings)
	if err != nil {
		t.Fatal(err)
	}
	if found.Score != field.Score(found.States) || math.IsInf(found.Score, 0) || !(found.Score <= found.UpperBound) {
		t.Fatalf("score %g and bound %g for a labelling that scores %g", found.Score, found.UpperBound, field.Score(found.States))
	}
	return found
}

// mapCheck compares MAP with enumeration, and reports whether it found the optimum.
func mapCheck(t *testing.T, field inference.Field, tight bool) bool {
	t.Helper()
	optimum := fieldtest.Enumerate(field).Optimum
	if math.IsInf(optimum, -1) {
		if _, err := inference.MAP(t.Context(), field, inference.MAPSettings{}); !errors.Is(err, inference.ErrImpossible) {
			t.Fatalf("error %v for the impossible field %+v", err, field)
		}
		return true
	}
	found, slack := mapOf(t, field, inference.MAPSettings{}), 1e-9*(1+math.Abs(optimum))
	if found.UpperBound < optimum-slack || tight && !found.Optimal || found.Optimal && found.UpperBound > found.Score+slack {
		t.Fatalf("got %+v, but the optimum is %g for %+v", found, optimum, field)
	}
	return found.Score >= optimum-slack
}

func TestMAPBracketsTheOptimum(t *testing.T) {
	for name, recipe := range map[string]fieldtest.Recipe{
		"loopy":                {},
		"shared table":         {Tables: 1, Modulus: 0.25, Evidence: 0.1},
		"ties":                 {Ties: true, Tables: 2},
		"zeros":                {Forbidden: 0.15, Evidence: 0.1, Modulus: 0.1},
		"huge":                 {Scale: 1e200},
		"forest":               {Forest: true, Modulus: 0.25},
		"forest with ties":     {Forest: true, Ties: true, Scale: 0.5},
		"forest with zeros":    {Forest: true, Forbidden: 0.2, Evidence: 0.2},
		"attractive":           {Attractive: true, Nodes: 10, Modulus: 0.25, Evidence: 0.1},
		"attractive with ties": {Attractive: true, Nodes: 10, Ties: true, Scale: 0.7},
	} {
		t.Run(name, func(t *testing.T) {
			const trials = 200
			random, optimal := rand.New(rand.NewPCG(4, 1)), 0
			for range trials {
				if mapCheck(t, fieldtest.Random(random, recipe), recipe.Forest || recipe.Attractive) {
					optimal++
				}
			}
			if optimal < trials*97/100 {
				t.Errorf("optimal on only %d of %d", optimal, trials)
			}
		})
	}
}

func TestMAPWithHugePenaltiesAmongSmallPotentials(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	for range 500 {
		field := fieldtest.Random(random, fieldtest.Recipe{Forbidden: 0.12, Nodes: 5})
		for _, potentials := range [][]float64{field.Node, field.Tables} {
			for index := range potentials {
				potentials[index] = max(potentials[index], -1e30)
			}
		}
		mapCheck(t, field, false)
	}
}

func TestMAPCutsAcrossForbiddenDisagreements(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 3))
	for range 300 {
		field := fieldtest.Random(random, fieldtest.Recipe{Attractive: true, Nodes: 8, Evidence: 0.1})
		for range 6 {
			field.Table(random.IntN(len(field.Rho)))[1+random.IntN(2)] = math.Inf(-1)
		}
		mapCheck(t, field, true)
	}
}

func TestMAPOnReferenceModels(t *testing.T) {
	optimal := 0
	for _, c := range fieldtest.Reference(t) {
		found := mapOf(t, c.Field, inference.MAPSettings{})
		if found.UpperBound < c.Exact.Optimum-1e-9 || !found.Converged {
			t.Errorf("%s: got %+v, but the optimum is %g", c.Name, found, c.Exact.Optimum)
		}
		if slices.Equal(found.States, c.Exact.Best) {
			optimal++
		}
	}
	if optimal < 4 {
		t.Errorf("optimal on %d of 4", optimal)
	}
}

func TestMAPBreaksTiesDownward(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for trial := range 600 {
		field := fieldtest.Random(random, fieldtest.Recipe{Nodes: 12, Edges: 16, Ties: true, Scale: 0.5, Attractive: trial%2 == 0})
		found := mapOf(t, field, inference.MAPSettings{})
		for node, chosen := range found.States {
			moved := slices.Clone(found.States)
			for state := range int32(field.States) {
				moved[node] = state
				if score := field.Score(moved); score > found.Score || score == found.Score && state < chosen {
					t.Fatalf("node %d should move to state %d in %v for %+v", node, state, found.States, field)
				}
			}
		}
	}
}

// mapColouring asks for neighbours to differ on a complete graph.
func mapColouring(nodes, colours int) inference.Field {
	var field inference.Field
	field.Nodes, field.States = nodes, colours
	for target := range int32(nodes) {
		for source := range target {
			field.Source, field.Target = append(field.Source, source), append(field.Target, target)
		}
	}
	field.Rho = inference.BetheNumbers(len(field.Source))
	field.Node, field.Tables = make([]float64, nodes*colours), make([]float64, colours*colours)
	for colour := range colours {
		field.Tables[colour*colours+colour] = math.Inf(-1)
	}
	return field
}

func TestMAPDecidesPuzzlesOrSaysItCannot(t *testing.T) {
	mapCheck(t, mapColouring(5, 5), true)
	mapCheck(t, mapColouring(5, 4), true)
	_, err := inference.MAP(t.Context(), mapColouring(11, 10), inference.MAPSettings{MaxSweeps: 1})
	if err == nil || errors.Is(err, inference.ErrImpossible) {
		t.Errorf("error %v for a puzzle too long to search", err)
	}
}

// mapCitations imitates a trained model: hubs, weak features and W near 3 I.
func mapCitations(nodes, edges, states int) inference.Field {
	random := rand.New(rand.NewPCG(4, 5))
	field := fieldtest.Random(random, fieldtest.Recipe{Nodes: nodes, Edges: edges, States: states, Tables: 1, Scale: 0.4})
	for edge := range field.Source {
		source := edge % nodes
		hub := int(math.Pow(random.Float64(), 3)*float64(nodes/states)) * states
		if random.Float64() < 0.8 {
			hub += source % states
		}
		if hub != source {
			field.Source[edge], field.Target[edge] = int32(source), int32(hub)
		}
	}
	for node := range nodes {
		field.Node[node*states+node%states] += 0.6
	}
	for state := range states {
		field.Tables[state*states+state] += 3
	}
	field.Rho = field.CountingNumbers(nil, nil, 0.25)
	return field
}

func TestMAPStopsAsAsked(t *testing.T) {
	field := mapCitations(2000, 4000, 7)
	quick := mapOf(t, field, inference.MAPSettings{})
	if gap := (quick.UpperBound - quick.Score) / 2000; gap > 0.003 || !quick.Converged {
		t.Errorf("a gap of %g a node after %d sweeps", gap, quick.Sweeps)
	}
	tight := mapOf(t, field, inference.MAPSettings{Tolerance: -1})
	if tight.Score < quick.Score || tight.UpperBound >= quick.UpperBound {
		t.Errorf("[%g, %g] is not inside [%g, %g]", tight.Score, tight.UpperBound, quick.Score, quick.UpperBound)
	}
	if cut := mapOf(t, field, inference.MAPSettings{MaxSweeps: 1}); cut.Sweeps != 1 || cut.Converged || cut.UpperBound < tight.Score {
		t.Errorf("cut short: %d sweeps, converged %v, bound %g", cut.Sweeps, cut.Converged, cut.UpperBound)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := inference.MAP(cancelled, field, inference.MAPSettings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}

func TestMAPOnHubs(t *testing.T) {
	const leaves = 100_000
	for _, c := range []struct{ hubs, states int }{{1, 3}, {2, 3}, {2, 2}} {
		field := mapCitations(leaves+c.hubs, leaves*c.hubs, c.states)
		for edge := range field.Source {
			field.Source[edge], field.Target[edge] = int32(edge%c.hubs), int32(c.hubs+edge/c.hubs)
		}
		field.Rho = field.CountingNumbers(nil, nil, 0.25)
		if found := mapOf(t, field, inference.MAPSettings{}); found.UpperBound-found.Score > 0.003*leaves {
			t.Errorf("%+v: score %g, bound %g", c, found.Score, found.UpperBound)
		}
	}
}

func TestMAPRefusesBadInput(t *testing.T) {
	for _, potential := range []float64{math.NaN(), math.Inf(1), math.MaxFloat64} {
		field := mapColouring(3, 3)
		field.Node[0] = potential
		if _, err := inference.MAP(t.Context(), field, inference.MAPSettings{}); err == nil {
			t.Errorf("no error for the potential %g", potential)
		}
	}
	for _, settings := range []inference.MAPSettings{{Tolerance: math.NaN()}, {MaxSweeps: -1}} {
		if _, err := inference.MAP(t.Context(), mapColouring(3, 3), settings); err == nil {
			t.Errorf("no error for %+v", settings)
		}
	}
	if empty := mapOf(t, mapColouring(0, 2), inference.MAPSettings{}); !empty.Optimal {
		t.Errorf("got %+v for no nodes", empty)
	}
}

func BenchmarkMAP(b *testing.B) {
	for _, size := range []struct {
		name                 string
		nodes, edges, states int
	}{{"2 states", 19717, 44324, 2}, {"3 states", 19717, 44324, 3}, {"7 states", 2708, 5278, 7}} {
		b.Run(size.name, func(b *testing.B) {
			field := mapCitations(size.nodes, size.edges, size.states)
			var found inference.Labelling
			for b.Loop() {
				found = mapOf(b, field, inference.MAPSettings{})
			}
			b.ReportMetric(float64(found.Sweeps), "sweeps")
			b.ReportMetric((found.UpperBound-found.Score)/float64(size.nodes), "gap/node")
		})
	}
}
