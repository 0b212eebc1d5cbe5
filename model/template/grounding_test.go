package template

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

// randomField lays a template of two hops over a graph, with random weights.
func randomField(t *testing.T, g *data.Graph) (grounding *Grounding, omega []float64, field inference.Potentials) {
	t.Helper()
	template := Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Weighted: true, Recipe: feature.Fit(g), Hops: 2, Modulus: 0.25}
	grounding, err := template.Ground(g, nil)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range template.Size() {
		omega = append(omega, math.Round(512*random.NormFloat64())/1024)
	}
	grounding.Potentials(&field, omega)
	return grounding, omega, field
}

func TestPotentialsFollowTheFormula(t *testing.T) {
	g := graphtest.Motley(t, 1)
	grounding, omega, field := randomField(t, g)
	template, nodes, classes := grounding.Template, g.Nodes(), len(g.Classes)
	mean := mat.NewDense(nodes, nodes, nil)
	for edge, source := range g.Edges.Source {
		i, j := int(source), int(g.Edges.Target[edge])
		weight := mean.At(i, j) + float64(g.Edges.Weight[edge])
		mean.Set(i, j, weight)
		mean.Set(j, i, weight)
	}
	for node := range nodes {
		floats.Scale(1/max(floats.Sum(mean.RawRowView(node)), 1e-300), mean.RawRowView(node))
	}
	w, x := template.Weights(omega), graphtest.Dense(grounding.Features())
	want := mat.NewDense(nodes, classes, slices.Repeat(w.Bias, nodes))
	for _, weights := range w.Features {
		var term mat.Dense
		term.Mul(x, mat.NewDense(template.Recipe.Size(), classes, weights))
		want.Add(want, &term)
		x.Mul(mean, mat.DenseCopyOf(x))
	}
	if !floats.EqualApprox(field.Node, want.RawMatrix().Data, 1e-5) {
		t.Errorf("the node potentials are %v, not %v", field.Node, want.RawMatrix().Data)
	}
	directed, undirected := w.Edges[0], w.Edges[1]
	wantTables := []float64{undirected.Pairs[0] + *undirected.Same, (undirected.Pairs[1] + undirected.Pairs[classes]) / 2, directed.Pairs[1]}
	if got := []float64{field.Tables[classes*classes], field.Tables[classes*classes+1], field.Tables[1]}; !slices.Equal(got, wantTables) {
		t.Errorf("the tables begin %v, not %v", got, wantTables)
	}
}

func TestBackwardIsTheTransposeOfPotentials(t *testing.T) {
	g := graphtest.Motley(t, 2)
	random := rand.New(rand.NewPCG(3, 4))
	grounding, omega, field := randomField(t, g)
	gradient := inference.Gradient{Node: slices.Clone(field.Node), Tables: slices.Clone(field.Tables)}
	for _, values := range [][]float64{gradient.Node, gradient.Tables} {
		for at := range values {
			values[at] = random.NormFloat64()
		}
	}
	backward := slices.Clone(omega)
	grounding.Backward(backward, gradient)
	if got, want := floats.Dot(backward, omega), floats.Dot(gradient.Node, field.Node)+floats.Dot(gradient.Tables, field.Tables); math.Abs(got-want) > 1e-4 {
		t.Errorf("<backward, omega> is %g, and <gradient, potentials> is %g", got, want)
	}
}
