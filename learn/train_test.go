package learn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

func TestEveryObjectiveBeatsTheFeaturesAlone(t *testing.T) {
	g := blocks(t, synth.Options{Size: 600, Seed: 1})
	alone := accuracy(t, train(t, withoutEdges(g), Options{NoTune: true}), withoutEdges(g))
	for _, options := range []Options{{}, {Loss: Log}, {Loss: Likelihood}, {Loss: Hinge}, {Penalty: Theorem6}, {Bethe: true}, {Folds: 3}, {Kappa: 0.5, Radius: 1}} {
		options.NoTune = true
		if got := accuracy(t, train(t, g, options), g); got < alone+0.1 {
			t.Errorf("%+v: accuracy %.3f, and %.3f with no edges", options, got, alone)
		}
	}
}

func TestWeightsAreAUnitVectorOnTheGrid(t *testing.T) {
	m := train(t, blocks(t, synth.Options{Size: 300}), Options{NoTune: true})
	if math.Abs(m.WeightNorm()-1) > 1e-12 {
		t.Errorf("||w|| is %g", m.WeightNorm())
	}
	for _, weight := range m.Omega() {
		if math.Mod(weight*1024, 1) != 0 {
			t.Fatalf("%g is no multiple of 2^-10", weight)
		}
	}
}

// hubs has three classes, weak features, and a few nodes with most of the edges.
func hubs(t *testing.T, nodes int) *data.Graph {
	g, random := blocks(t, synth.Options{Size: nodes, Dims: 4, Signal: 1, Seed: 1}), rand.New(rand.NewPCG(1, 1))
	ends := rand.NewZipf(random, 1.01, 1, uint64(nodes-1))
	joined := map[[2]int32]bool{}
	for len(joined) < 3*nodes {
		a, b := int32(ends.Uint64()), random.Int32N(int32(nodes))
		if a < b && (g.Labels[a] == g.Labels[b] || random.IntN(12) == 0) {
			joined[[2]int32{a, b}] = true
		}
	}
	g.Edges = data.Edges{}
	for _, edge := range slices.SortedFunc(maps.Keys(joined), func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }) {
		g.Edges.Source, g.Edges.Target = append(g.Edges.Source, edge[0]), append(g.Edges.Target, edge[1])
	}
	return g
}

// exactLoss is the smoothed margin loss of the training labels, from tight, cold inference.
func exactLoss(t *testing.T, m *model.Model, g *data.Graph) (loss float64) {
	p, err := m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceNone, Tolerance: 1e-5})
	if err != nil {
		t.Fatal(err)
	}
	labelled, classes := p.Labelled(data.Train), len(g.Classes)
	for _, node := range labelled {
		loss += marginLoss(DefaultGamma)(make([]float64, classes), p.Marginals[int(node)*classes:][:classes], p.Labels[node])
	}
	return loss / float64(len(labelled))
}

func TestKappaFollowsLambdaUnderStrongCoupling(t *testing.T) {
	g, lambdas := hubs(t, 1500), []float64{0.001, 0.003, 0.01, 0.03}
	var models []*model.Model
	var losses []float64
	for _, lambda := range lambdas {
		m := train(t, g, Options{NoTune: true, Lambda: lambda})
		models, losses = append(models, m), append(losses, exactLoss(t, m, g))
	}
	if coupling := inference.Coupling(models[0].Template().Tables(models[0].Omega()), 3); coupling < 15 {
		t.Errorf("the coupling is only %g", coupling)
	}
	for at, lambda := range lambdas {
		m, record := models[at], models[at].Training()
		if at > 0 && m.Kappa() < 1.1*models[at-1].Kappa() {
			t.Errorf("kappa is %g at lambda %g, after %g", m.Kappa(), lambda, models[at-1].Kappa())
		}
		if exact := losses[at] + lambda/m.Kappa(); !record.Converged || math.Abs(record.Objective/exact-1) > 0.002 {
			t.Errorf("at lambda %g the fit is %s at %g; its weights give %g", lambda, record.StopReason, record.Objective, exact)
		}
		for other, rival := range models {
			if value := losses[other] + lambda/rival.Kappa(); record.Objective > 1.01*value {
				t.Errorf("at lambda %g the objective is %g; the weights for %g give %g", lambda, record.Objective, lambdas[other], value)
			}
		}
	}
}

func TestTheorem5sClassKeepsItsKappaAndRadius(t *testing.T) {
	const kappa, radius = 2, 0.5
	m := train(t, blocks(t, synth.Options{Size: 400}), Options{Kappa: kappa, Radius: radius})
	if largest := kappa * floats.Norm(m.Omega(), math.Inf(1)); m.Kappa() != kappa || largest > radius || largest < 0.9*radius {
		t.Errorf("kappa is %g, and the largest weight %g", m.Kappa(), largest)
	}
}

func TestModelDependsOnNeitherWorkersNorHiddenLabels(t *testing.T) {
	g := blocks(t, synth.Options{Size: 2200, Dims: 4, Degree: 3})
	scrambled := *g
	scrambled.Labels, scrambled.Classes = slices.Clone(g.Labels), append(slices.Clone(g.Classes), "never seen")
	for node, split := range g.Splits {
		if split == data.Test {
			scrambled.Labels[node] = int32(node % len(scrambled.Classes))
		}
	}
	if !bytes.Equal(saved(t, train(t, g, Options{Workers: 1})), saved(t, train(t, &scrambled, Options{Workers: 3}))) {
		t.Error("the models differ")
	}
}

func TestTrainingHoldsNoHiddenLabel(t *testing.T) {
	var b data.Builder
	for node, label := range []string{"a", "b", "c", "d", "b"} {
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: label, Split: []data.Split{data.Test, data.Train, data.NoSplit, data.Validation, data.Test}[node]})
	}
	g := build(t, &b)
	visible := visibleLabels(g)
	if want := []int32{-1, 0, -1, 1, -1}; !slices.Equal(visible.Labels, want) || !slices.Equal(visible.Classes, []string{"b", "d"}) {
		t.Errorf("training sees the labels %v of %q", visible.Labels, visible.Classes)
	}
	if !slices.Equal(g.Labels, []int32{0, 1, 2, 3, 1}) {
		t.Errorf("the caller's labels became %v", g.Labels)
	}
}

func TestCollapseIsReported(t *testing.T) {
	g := blocks(t, synth.Options{Size: 300})
	for _, lambda := range []float64{1, 100, 1e9} {
		if _, err := Train(t.Context(), g, Options{Lambda: lambda, NoTune: true}); !errors.Is(err, ErrCollapsed) {
			t.Errorf("lambda %g gave the error %v", lambda, err)
		}
	}
	var b data.Builder
	for node := range 20 {
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(node % 2), Split: data.Train})
	}
	if _, err := Train(t.Context(), build(t, &b), Options{}); !errors.Is(err, ErrCollapsed) {
		t.Errorf("nodes that are all alike gave the error %v", err)
	}
}

func TestCollapseIsRepairedByAWeakerPenalty(t *testing.T) {
	const tooStrong = 20
	trainer, err := newTrainer(visibleLabels(blocks(t, synth.Options{Size: 100, Classes: 8})), Options{}.withDefaults())
	if err != nil {
		t.Fatal(err)
	}
	f, err := trainer.complete(t.Context(), model.Trial{Strength: tooStrong, Modulus: DefaultModulus}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if norm := floats.Norm(f.omega, 2); f.trial.Strength >= tooStrong || norm < 0.5 {
		t.Errorf("the strength is %g, and ||omega|| is %g", f.trial.Strength, norm)
	}
}

func TestTinyGraphsTrain(t *testing.T) {
	for nodes := 2; nodes <= 12; nodes++ {
		var b data.Builder
		for node := range nodes {
			b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(node % 2), Split: data.Train, Numbers: map[string]float64{"x": float64(node % 2)}})
			b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint(node / 2)})
		}
		g := build(t, &b)
		p, err := train(t, g, Options{}).Predict(t.Context(), g, model.Options{Evidence: model.EvidenceNone})
		if err != nil || !slices.Equal(p.Predicted, g.Labels) {
			t.Errorf("%d nodes: predicted %v, error %v", nodes, p, err)
		}
	}
}

func TestUntrainableInputIsRefused(t *testing.T) {
	g := blocks(t, synth.Options{Size: 50})
	if _, err := Train(t.Context(), g.WithSplits(make([]data.Split, 50)), Options{}); !errors.Is(err, ErrNoLabels) {
		t.Errorf("no labels gave the error %v", err)
	}
	same := *g
	same.Labels = make([]int32, 50)
	if _, err := Train(t.Context(), &same, Options{}); !errors.Is(err, ErrOneClass) {
		t.Errorf("one class gave the error %v", err)
	}
	for _, options := range []Options{
		{Loss: "square"}, {Penalty: "none"}, {Lambda: -1}, {Lambda: math.NaN()}, {Gamma: 2}, {Modulus: 1.5}, {Bethe: true, Modulus: 0.5},
		{Kappa: 1}, {Radius: 1}, {Kappa: 1e6, Radius: 1}, {Folds: -1}, {Folds: 1000}, {Balanced: true, Loss: Hinge},
	} {
		if _, err := Train(t.Context(), g, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestProgressRisesAndCancellingStops(t *testing.T) {
	g := blocks(t, synth.Options{Size: 300})
	var fractions []float64
	train(t, g, Options{Progress: func(p Progress) { fractions = append(fractions, p.Fraction) }})
	if !slices.IsSorted(fractions) || fractions[0] != 0 || fractions[len(fractions)-1] != 1 {
		t.Errorf("the progress was %v", fractions)
	}
	for _, point := range []float64{0, 0.3, 0.86} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Train(ctx, g, Options{Progress: func(p Progress) {
			if p.Fraction >= point {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling at %g gave the error %v", point, err)
		}
	}
}

// Weak coupling lets a hub's belief run to one class, from which strong coupling
// brings it back very slowly.
func TestAHubDoesNotTrapWarmInference(t *testing.T) {
	g := blocks(t, synth.Options{Size: 20000})
	for node := range int32(g.Nodes()) {
		g.Edges.Source, g.Edges.Target = append(g.Edges.Source, 0), append(g.Edges.Target, node)
	}
	if _, err := g.Canonicalise(); err != nil {
		t.Fatal(err)
	}
	f := randomFit(t, g, Options{}, model.Trial{Modulus: DefaultModulus}, rand.New(rand.NewPCG(1, 1)))
	f.risk.require(inference.Settings{Tolerance: 0.01, MaxSweeps: fittingSweeps})
	w := f.template.Weights(f.omega)
	clear(w.Edges[0].Pairs)
	clear(w.Bias)
	for _, c := range []float64{0.2, 3} {
		*w.Edges[0].Same, w.Bias[0] = c, 0.5*(3-c)
		lossOf(t, f, slices.Clone(f.omega), f.omega)
		if f.risk.unsettled {
			t.Errorf("inference did not converge at c = %g", c)
		}
	}
}

func TestDoubtfulFitsWarn(t *testing.T) {
	g := blocks(t, synth.Options{Size: 300})
	unlearned := slices.Clone(g.Splits)
	for node, label := range g.Labels {
		if label == 2 {
			unlearned[node] = data.Validation
		}
	}
	for want, m := range map[string]*model.Model{
		"hardly better":     train(t, blocks(t, synth.Options{Size: 600, Signal: 1e-3, Homophily: 1. / 3}), Options{NoTune: true}),
		"almost uniform":    train(t, g, Options{NoTune: true, Kappa: 100, Radius: 1}),
		"not calibrated":    train(t, withoutValidation(g), Options{NoTune: true}),
		"no training label": train(t, g.WithSplits(unlearned), Options{NoTune: true}),
		"[]":                train(t, g, Options{}),
	} {
		if got := fmt.Sprint(m.Training().Warnings); !strings.Contains(got, want) {
			t.Errorf("the warnings %s lack %q", got, want)
		}
	}
}
