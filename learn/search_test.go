package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

// ring labels each node by a rule on the numbers before it, at it and after it.
func ring(t *testing.T, rule func(before, own, after float64) bool) *data.Graph {
	const nodes = 1000
	random, x := rand.New(rand.NewPCG(1, 1)), make([]float64, nodes)
	for node := range x {
		x[node] = random.NormFloat64()
	}
	var b data.Builder
	for node, own := range x {
		label := rule(x[(node+nodes-1)%nodes], own, x[(node+1)%nodes])
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(label), Split: splitOf(node), Numbers: map[string]float64{"x": own}})
		b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint((node + 1) % nodes)})
	}
	return build(t, &b)
}

func TestTuningFindsNeighbourFeatures(t *testing.T) {
	g := ring(t, func(before, _, after float64) bool { return before+after > 0 })
	if m := train(t, g, Options{Linear: true}); m.Template().Hops == 0 || accuracy(t, m, g) < 0.95 {
		t.Errorf("chose %+v, with accuracy %.3f", m.Training().Chosen, accuracy(t, m, g))
	}
}

func TestTuningFindsSplineKnots(t *testing.T) {
	g := ring(t, func(_, own, _ float64) bool { return math.Abs(own) > 0.7 })
	if m := train(t, g, Options{Linear: true}); !m.Training().Chosen.Knots || accuracy(t, m, g) < 0.95 {
		t.Errorf("chose %+v, with accuracy %.3f", m.Training().Chosen, accuracy(t, m, g))
	}
}

func TestTuningLeavesWhatIsGiven(t *testing.T) {
	g := blocks(t, synth.Options{Size: 300})
	free, given := train(t, g, Options{}).Training(), train(t, g, Options{Modulus: 0.7, Folds: 3, NeighbourFeatures: true, Lambda: 0.002}).Training()
	for _, trial := range given.Trials {
		if trial.Modulus != 0.7 || trial.Folds != 3 || (trial.Hops == 0 && !trial.Scores) || trial.Strength != defaultStrength {
			t.Errorf("tried %+v", trial)
		}
	}
	once := train(t, g, Options{NoTune: true}).Training()
	if len(given.Trials) < 2 || len(once.Trials) > 0 || once.Structures != 1 || given.Structures != 24 || free.Structures != 72 {
		t.Errorf("%d and %d trials; %d, %d and %d structures", len(given.Trials), len(once.Trials), once.Structures, given.Structures, free.Structures)
	}
}

func TestWithoutValidationLabelsSomeAreHeldOutAndThenUsed(t *testing.T) {
	g := withoutValidation(blocks(t, synth.Options{Size: 500}))
	m := train(t, g, Options{})
	record, labels := m.Training(), 0
	for _, count := range record.ClassCounts {
		labels += count
	}
	if len(record.Trials) < 2 || m.Temperature() == 1 || labels != g.Summary().Split.Train || accuracy(t, m, g) < 0.85 {
		t.Errorf("%d trials, temperature %g, %d labels, accuracy %.3f", len(record.Trials), m.Temperature(), labels, accuracy(t, m, g))
	}
}

func TestLabelsAloneSuffice(t *testing.T) {
	g := blocks(t, synth.Options{Size: 800, NoFeatures: true})
	for _, options := range []Options{{}, {NoTune: true}} {
		if m := train(t, g, options); !m.UsesEvidence() || accuracy(t, m, g) < 0.85 {
			t.Errorf("chose %+v, with accuracy %.3f", m.Training().Chosen, accuracy(t, m, g))
		}
	}
}

func TestRepulsionHelpsAndNoiseDoesNoHarm(t *testing.T) {
	for homophily, gain := range map[float64]float64{0.1: 0.15, 0.5: -0.02} {
		g := blocks(t, synth.Options{Size: 2000, Classes: 2, Homophily: homophily})
		with, without := accuracy(t, train(t, g, Options{}), g), accuracy(t, train(t, withoutEdges(g), Options{}), withoutEdges(g))
		if with < without+gain {
			t.Errorf("at homophily %g the accuracy is %.3f, and %.3f with no edges", homophily, with, without)
		}
	}
}

// cycles returns directed chains of many lengths, whose classes go 0, 1, 2, 0, ...
func cycles(t *testing.T, seed uint64) *data.Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	var b data.Builder
	for example := range 100 {
		id, start := func(place int) string { return fmt.Sprint(seed, "/", example, "/", place) }, random.IntN(3)
		for place := range 4 + random.IntN(10) {
			class := (start + place) % 3
			numbers := map[string]float64{"0": random.NormFloat64(), "1": random.NormFloat64(), "2": random.NormFloat64()}
			numbers[fmt.Sprint(class)]++
			b.AddNode(data.Node{ID: id(place), Label: fmt.Sprint(class), Example: fmt.Sprint(example), Numbers: numbers})
			if place > 0 {
				b.AddEdge(data.Edge{Source: id(place - 1), Target: id(place), Directed: true})
			}
		}
	}
	return build(t, &b)
}

func TestDirectionCarriesOverToUnseenGraphs(t *testing.T) {
	m := train(t, cycles(t, 1), Options{})
	table := m.Template().Tables(m.Omega())
	if got := accuracy(t, m, cycles(t, 2)); got < 0.85 || table[1] < table[3]+1 {
		t.Errorf("accuracy %.3f, with the table %.2f", got, table)
	}
}

func TestBalancedWeightsFindMoreOfARareClass(t *testing.T) {
	g := withoutEdges(blocks(t, synth.Options{Size: 4000, Classes: 20, Dims: 20, Signal: 2}))
	for node, label := range g.Labels {
		g.Labels[node] = min(label, 1)
	}
	g.Classes = g.Classes[:2]
	recall := func(options Options) float64 {
		return float64(tested(t, train(t, g, options), g, model.Options{}).PerClass[0].Recall)
	}
	if plain, balanced := recall(Options{NoTune: true}), recall(Options{NoTune: true, Balanced: true}); balanced < plain+0.3 {
		t.Errorf("the recall is %.2f, and %.2f when balanced", plain, balanced)
	}
}

func TestCalibrationRecoversAKnownTemperature(t *testing.T) {
	const temperature = 0.4
	random := rand.New(rand.NewPCG(2, 2))
	var rows []float64
	var truth []int32
	for range 20000 {
		first := random.Float64()
		rows = append(rows, first, 1-first)
		if odds := math.Pow(first/(1-first), 1/temperature); random.Float64() < odds/(1+odds) {
			truth = append(truth, 0)
		} else {
			truth = append(truth, 1)
		}
	}
	if got, _ := calibrate(slices.Clone(rows), truth); math.Abs(got-temperature) > 0.02 {
		t.Errorf("the temperature is %g, not %g", got, temperature)
	}
}

func TestAFewLabelsAloneSuffice(t *testing.T) {
	for seed := range uint64(4) {
		g := blocks(t, synth.Options{Size: 600, Classes: 2, Degree: 8, Homophily: 0.9, NoFeatures: true, Train: 0.03, Validation: 0.1, Seed: seed})
		m := train(t, g, Options{})
		if area := tested(t, m, g, model.Options{}).ROCAUC; area < 0.9 {
			t.Errorf("seed %d: chose %+v, with the ROC AUC %.3f", seed, m.Training().Chosen, area)
		}
	}
}

func TestTuningStopsWhenNothingIsLeftToGain(t *testing.T) {
	record := train(t, blocks(t, synth.Options{Size: 1000, Signal: 10}), Options{}).Training()
	if len(record.Trials) != 2 || !record.Trials[1].Uncoupled || record.Chosen.Score < 0.995 { // the second measures the coupling
		t.Errorf("the trials are %+v", record.Trials)
	}
}

func TestTuningKeepsWithinTheSpareMemory(t *testing.T) {
	g := ring(t, func(before, _, after float64) bool { return before+after > 0 })
	record := train(t, g, Options{SpareMemory: 1}).Training()
	if record.Chosen.Hops > 0 || !strings.Contains(strings.Join(record.Warnings, "\n"), "memory limit") {
		t.Errorf("tuning chose %+v, and warned %q", record.Chosen, record.Warnings)
	}
	if _, err := Train(t.Context(), g, Options{SpareMemory: 1, Folds: 5}); err == nil || !strings.Contains(err.Error(), "memory limit") {
		t.Errorf("five folds give the error %v", err)
	}
}

// wheel joins each node to a few of the class that is so many further on.
func wheel(t *testing.T, classes, shift int) *data.Graph {
	g, random := blocks(t, synth.Options{Size: 20 * classes, Classes: classes, Dims: 8, Signal: 1.5}), rand.New(rand.NewPCG(2, 2))
	g.Edges = data.Edges{}
	for a := range int32(g.Nodes()) {
		for b := a + 1; b < int32(g.Nodes()); b++ {
			gap := (int(g.Labels[a]-g.Labels[b]) + classes) % classes
			if (gap == shift || gap == classes-shift) && random.IntN(5) == 0 {
				g.Edges.Source, g.Edges.Target = append(g.Edges.Source, a), append(g.Edges.Target, b)
			}
		}
	}
	return g
}

func TestManyClassesGetADiagonalUnlessTheLabelsSayMore(t *testing.T) {
	for shift, diagonal := range []bool{true, false} {
		g := wheel(t, 40, shift)
		m := train(t, g, Options{NoTune: true})
		offDiagonal := m.Template().Tables(m.Omega())[1:40]
		if m.Training().Chosen.Diagonal != diagonal || (floats.Norm(offDiagonal, 1) == 0) != diagonal {
			t.Errorf("with a shift of %d, the setting is %+v and the table starts %.2g", shift, m.Training().Chosen, offDiagonal)
		}
		if with, without := accuracy(t, m, g), accuracy(t, train(t, withoutEdges(g), Options{NoTune: true}), withoutEdges(g)); with < without+0.1 {
			t.Errorf("with a shift of %d, the accuracy is %g, and %g without edges", shift, with, without)
		}
	}
}
