package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// featureRows returns what a recipe makes of a graph, as a dense matrix.
func featureRows(t *testing.T, r Recipe, g *data.Graph) *mat.Dense {
	t.Helper()
	sparse, _, err := featureMatrix(g, nil, r.Blocks()...)
	if err != nil {
		t.Fatal(err)
	}
	x := mat.NewDense(g.Nodes(), r.Size(), nil)
	for node := range g.Nodes() {
		for at := sparse.Start[node]; at < sparse.Start[node+1]; at++ {
			x.Set(node, int(sparse.Column[at]), float64(sparse.Value[at]))
		}
	}
	return x
}

func TestPotentialsFollowTheFormula(t *testing.T) {
	g := motley(t, 1)
	m := randomModel(t, g)
	template, nodes, classes := m.Template(), g.Nodes(), len(g.Classes)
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
	w, x := template.Weights(m.Omega()), featureRows(t, template.Recipe, g)
	want := mat.NewDense(nodes, classes, slices.Repeat(w.Bias, nodes))
	for _, weights := range w.Features {
		var term mat.Dense
		term.Mul(x, mat.NewDense(template.Recipe.Size(), classes, weights))
		want.Add(want, &term)
		x.Mul(mean, mat.DenseCopyOf(x))
	}
	field := predict(t, m, g, Options{}).Field()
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
	g := motley(t, 2)
	m, random := randomModel(t, g), rand.New(rand.NewPCG(3, 4))
	p := predict(t, m, g, Options{})
	field := p.Field()
	gradient := inference.Gradient{Node: slices.Clone(field.Node), Tables: slices.Clone(field.Tables)}
	for _, values := range [][]float64{gradient.Node, gradient.Tables} {
		for at := range values {
			values[at] = random.NormFloat64()
		}
	}
	backward := m.Omega()
	p.Grounding.Backward(backward, gradient)
	if got, want := floats.Dot(backward, m.Omega()), floats.Dot(gradient.Node, field.Node)+floats.Dot(gradient.Tables, field.Tables); math.Abs(got-want) > 1e-4 {
		t.Errorf("<backward, omega> is %g, and <gradient, potentials> is %g", got, want)
	}
}
