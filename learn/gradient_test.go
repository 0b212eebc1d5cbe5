package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/template"
)

// randomFit returns a fit at random weights, whose inference is exact to 1e-9.
func randomFit(t *testing.T, g *data.Graph, options Options, trial model.Trial, random *rand.Rand) *fit {
	t.Helper()
	trainer, err := newTrainer(visibleLabels(g), options.withDefaults())
	if err != nil {
		t.Fatal(err)
	}
	trial.Strength = defaultStrength
	f, err := trainer.newFit(trial, nil)
	if err != nil {
		t.Fatal(err)
	}
	f.risk.settings = inference.Settings{Tolerance: 1e-9}
	for at := range f.omega {
		f.omega[at] = 0.3 * random.NormFloat64()
	}
	return f
}

func lossOf(t *testing.T, f *fit, gradient, omega []float64) float64 {
	t.Helper()
	value, err := f.objective(f.options.Loss, 0, ratio).meanLoss(t.Context(), gradient, omega)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// checkSlope compares a derivative with a central difference. The step is large
// because the feature products are in single precision.
func checkSlope(t *testing.T, name string, got float64, value func(step float64) float64) {
	t.Helper()
	want := fd.Derivative(value, 0, &fd.Settings{Formula: fd.Central, Step: 2e-3})
	if math.Abs(got-want) > 2e-5+2e-3*math.Abs(want) {
		t.Errorf("%s: the derivative is %g, and the finite difference %g", name, got, want)
	}
}

// parts names the weights of each template.
func parts(w template.Weights) map[string][]float64 {
	named := map[string][]float64{"bias": w.Bias}
	for hop, weights := range w.Features {
		named[fmt.Sprint("hop ", hop)] = weights
	}
	for kind, edge := range w.Edges {
		named[fmt.Sprint("pairs ", kind)] = edge.Pairs
	}
	return named
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	trials := map[string]model.Trial{
		"plain":          {Modulus: 0.25},
		"bethe":          {},
		"folds":          {Modulus: 0.5, Folds: 3},
		"every template": {Modulus: 0.1, Hops: 2, Components: true, Knots: true},
		"5 times":        {Modulus: 0.25, Hops: 1, Folds: 2},
		"40 times":       {Modulus: 0.25, Folds: 2},
	}
	for _, options := range []Options{{Loss: Margin}, {Loss: Margin, Balanced: true}, {Loss: Log}, {Loss: Likelihood}, {Loss: Hinge}} {
		for name, trial := range trials {
			t.Run(fmt.Sprint(options.Loss, "/", name), func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				g := motley(t, random)
				if times := map[string]int{"5 times": 5, "40 times": 40}[name]; times > 0 {
					for _, place := range random.Perm(g.Nodes()) {
						g.Times = append(g.Times, float64(place%times))
					}
				}
				f := randomFit(t, g, options, trial, random)
				if trial.Components && len(f.template.Recipe.Components) == 0 {
					t.Fatal("the graph has no principal components")
				}
				gradient, spare, direction := slices.Clone(f.omega), slices.Clone(f.omega), make([]float64, len(f.omega))
				lossOf(t, f, gradient, f.omega)
				along := func(name string) {
					floats.Scale(1/floats.Norm(direction, 2), direction)
					checkSlope(t, name, floats.Dot(gradient, direction), func(step float64) float64 {
						return lossOf(t, f, spare, floats.AddScaledTo(slices.Clone(f.omega), f.omega, step, direction))
					})
					clear(direction)
				}
				steepest := parts(f.template.Weights(gradient))
				for name, part := range parts(f.template.Weights(direction)) {
					for at := range part { // steep enough to stand above the noise, yet not the gradient itself
						part[at] = steepest[name][at] + 1e-3*math.Sin(float64(at))
					}
					along(name)
				}
				for kind, edge := range f.template.Weights(direction).Edges {
					*edge.Same = 1
					along(fmt.Sprint("same ", kind))
				}
			})
		}
	}
}

// At a fixed w, omega = w / kappa gives dObjective/dkappa = -<gradient, omega> / kappa.
func TestKappasGradientMatchesFiniteDifferences(t *testing.T) {
	const lambda, kappa = 0.01, 0.8
	random := rand.New(rand.NewPCG(3, 4))
	f := randomFit(t, motley(t, random), Options{}, model.Trial{Modulus: 0.25}, random)
	w, gradient, spare := f.omega, slices.Clone(f.omega), slices.Clone(f.omega)
	over := func(kappa float64) []float64 { return floats.ScaleTo(slices.Clone(w), 1/kappa, w) }
	value, err := f.objective(Margin, lambda, ratio).evaluate(t.Context(), gradient, over(kappa))
	want := func(step float64) float64 {
		return lossOf(t, f, spare, over(kappa+step)) + lambda*floats.Norm(w, 2)/(kappa+step)
	}
	if err != nil || math.Abs(value-want(0)) > 1e-7 {
		t.Errorf("the objective is %g (%v), not %g", value, err, want(0))
	}
	checkSlope(t, "kappa", -floats.Dot(gradient, over(kappa))/kappa, want)
}

// chainFit has two chains of 500 nodes, one column and 9 weights, so B = 1 + 4.
func chainFit(t *testing.T) *fit {
	random := rand.New(rand.NewPCG(1, 2))
	var b data.Builder
	for node := range 1000 {
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Example: fmt.Sprint(node / 500), Label: fmt.Sprint(node % 2), Split: data.Train,
			Numbers: map[string]float64{"x": random.NormFloat64()},
		})
		if node%500 > 0 {
			b.AddEdge(data.Edge{Source: fmt.Sprint(node - 1), Target: fmt.Sprint(node)})
		}
	}
	return randomFit(t, build(t, &b), Options{}, model.Trial{Modulus: 0.25}, random)
}

// The paper's formula, worked out for m = 2, n = 500, d = 9, D = 2 and gamma = 0.3.
func TestTheorem6PenaltyIsThePapersTerm(t *testing.T) {
	theorem6 := chainFit(t).theorem6()
	for _, test := range []struct {
		omega []float64
		want  float64
	}{
		{make([]float64, 9), 17.6227028375738},
		{[]float64{0, 0, 0, -2, 0, 0, 0, 0, 0}, 68.0194650872504},
		{[]float64{0.7, -1.3, 1.2, 0, 0.1, 0, 0, 0, 1}, 57.9374241962616},
	} {
		if got := theorem6(make([]float64, 9), test.omega); math.Abs(got/test.want-1) > 1e-12 {
			t.Errorf("at %v the penalty is %.15g, not %.15g", test.omega, got, test.want)
		}
	}
}

func TestPenaltiesMatchFiniteDifferences(t *testing.T) {
	omega := []float64{0.7, -1.3, 1.2, 0, 0.1, 0, 0, 0, 1}
	for name, size := range map[string]penalty{"square": halfSquare, "ratio": ratio, "theorem6": chainFit(t).theorem6()} {
		got := make([]float64, len(omega))
		want := fd.Gradient(nil, func(x []float64) float64 { return size(got, x) }, omega, &fd.Settings{Formula: fd.Central})
		size(got, omega)
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("%s: the gradient is %v, and the finite differences %v", name, got, want)
		}
	}
}

// On a chain with the plain Bethe entropy the joint losses are exact, so a sum
// over all labellings gives them too.
func TestJointLossesMatchEnumeration(t *testing.T) {
	const nodes = 6
	labels, random := []string{"a", "", "b", "b", "", "a"}, rand.New(rand.NewPCG(5, 6))
	var b data.Builder
	for node, label := range labels {
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: label, Split: data.Train, Numbers: map[string]float64{"x": random.NormFloat64()}})
		if node > 0 {
			b.AddEdge(data.Edge{Source: fmt.Sprint(node - 1), Target: fmt.Sprint(node), Directed: true})
		}
	}
	g := build(t, &b)
	for loss, shape := range map[Loss]struct{ temperature, cost float64 }{Likelihood: {1, 0}, Hinge: {hingeTemperature, 1}} {
		f := randomFit(t, g, Options{Loss: loss}, model.Trial{}, rand.New(rand.NewPCG(7, 8)))
		var p inference.Potentials
		f.risk.grounding.Potentials(&p, f.omega)
		var all, agreeing float64
		for bits := range 1 << nodes {
			var score, wrong float64
			for node, label := range g.Labels {
				class := bits >> node & 1
				score += p.Node[2*node+class]
				if node > 0 {
					score += p.Tables[2*(bits>>(node-1)&1)+class]
				}
				if label != data.Unlabelled && int(label) != class {
					wrong++
				}
			}
			all += math.Exp((score + shape.cost*wrong) / shape.temperature)
			if wrong == 0 {
				agreeing += math.Exp(score / shape.temperature)
			}
		}
		want := shape.temperature * math.Log(all/agreeing) / float64(len(f.sample.train))
		if got := lossOf(t, f, slices.Clone(f.omega), f.omega); math.Abs(got-want) > 1e-6 {
			t.Errorf("the %s loss is %g, and by enumeration %g", loss, got, want)
		}
	}
}

func TestSmoothMarginBoundsTheMarginLoss(t *testing.T) {
	const gamma = 0.3
	random := rand.New(rand.NewPCG(9, 10))
	for range 1000 {
		mu := []float64{random.ExpFloat64(), random.ExpFloat64(), random.ExpFloat64()}
		floats.Scale(1/floats.Sum(mu), mu)
		if bound := marginLoss(gamma)(make([]float64, 3), mu, 0) / (0.15 * math.Ln2); mu[0]-max(mu[1], mu[2]) <= gamma && bound < 1 {
			t.Fatalf("%v loses 1, and its bound is %g", mu, bound)
		}
	}
}

func TestNoLabelIsItsOwnEvidence(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	f := randomFit(t, motley(t, random), Options{}, model.Trial{Folds: 3}, random)
	var scored []int32
	for _, fold := range f.risk.folds {
		scored = append(scored, fold.scored...)
		for node, state := range fold.evidence {
			want := f.sample.graph.Splits[node] == data.Train && !slices.Contains(fold.scored, int32(node))
			if (state != inference.Free) != want {
				t.Errorf("node %d has the evidence %d", node, state)
			}
		}
	}
	slices.Sort(scored)
	if !slices.Equal(scored, f.sample.train) {
		t.Errorf("the folds score %v, not the training nodes %v", scored, f.sample.train)
	}
}

func TestCoordinatesMatchFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	f := randomFit(t, motley(t, random), Options{Kappa: 1, Radius: 1}, model.Trial{Strength: 1, Modulus: 0.25, Hops: 1}, random)
	draw := func(size int, deviation float64) []float64 {
		values := make([]float64, size)
		for at := range values {
			values[at] = deviation * random.NormFloat64()
		}
		return values
	}
	c := newCoordinates(f.preconditioner, f.omega)
	z, move, gradient := draw(len(c.free), 0.2), draw(len(c.free), 1), draw(len(f.omega), 1)
	value := func(step float64) float64 {
		omega := make([]float64, len(f.omega))
		c.weights(omega, floats.AddScaledTo(make([]float64, len(z)), z, step/100, move))
		if largest := floats.Norm(omega, math.Inf(1)); largest > 1 {
			t.Errorf("a weight of %g is beyond the radius", largest)
		}
		return 100 * floats.Dot(gradient, omega)
	}
	value(0)
	back := make([]float64, len(z))
	c.backward(back, gradient)
	checkSlope(t, "the coordinates", floats.Dot(back, move), value)
}
