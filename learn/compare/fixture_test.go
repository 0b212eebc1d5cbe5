package compare

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func blocks(nodes int) *data.Graph { return must(synth.Blocks(synth.Options{Size: nodes})) }

// randomModel has normal weights of a given spread. A modulus of 0 is the Bethe entropy.
func randomModel(g *data.Graph, modulus, spread float64, seed uint64) *model.Model {
	template := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Recipe: feature.Fit(g).WithoutKnots(), Modulus: modulus}
	template.Recipe.Inductive = g.ExampleOf != nil
	omega, random := make([]float64, template.Size()), rand.New(rand.NewPCG(seed, 1))
	for at := range omega {
		omega[at] = spread * random.NormFloat64()
	}
	training := model.Training{Structures: 1, Gamma: 0.3, ClassCounts: make([]int, len(g.Classes))}
	return must(model.New(model.Parts{Template: template, Omega: omega, Kappa: 0.5, Temperature: 1, Training: training}, g))
}

func compared(t *testing.T, m *model.Model, g *data.Graph, options model.Options) *Comparison {
	t.Helper()
	c, err := Compare(t.Context(), must(m.Bind(g, options)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// enumerate visits every labelling of a field whose potentials are divided by a factor.
func enumerate(field inference.Field, factor float64) (marginals []float64, best []int32) {
	best, marginals = make([]int32, field.Nodes), make([]float64, len(field.Node))
	var labellings [][]int32
	for code := range int(math.Pow(float64(field.States), float64(field.Nodes))) {
		labels := make([]int32, field.Nodes)
		for node := range labels {
			labels[node], code = int32(code%field.States), code/field.States
		}
		labellings = append(labellings, labels)
		if field.Score(labels) > field.Score(best) {
			best = labels
		}
	}
	total, highest := 0.0, field.Score(best)
	for _, labels := range labellings {
		weight := math.Exp((field.Score(labels) - highest) / factor)
		total += weight
		for node, class := range labels {
			marginals[node*field.States+int(class)] += weight
		}
	}
	for at := range marginals {
		marginals[at] /= total
	}
	return marginals, best
}

func accuracy(g *data.Graph, classes []int32) float64 {
	right, tested := 0.0, 0.0
	for node, split := range g.Splits {
		if split == data.Test {
			tested++
			if classes[node] == g.Labels[node] {
				right++
			}
		}
	}
	return right / tested
}

func meanLargest(marginals []float64, classes int) (mean float64) {
	for row := range slices.Chunk(marginals, classes) {
		mean += slices.Max(row) * float64(classes) / float64(len(marginals))
	}
	return mean
}

func exactMAP(ctx context.Context, field inference.Field) (inference.Labelling, error) {
	g := factor.Graph{States: slices.Repeat([]int{field.States}, field.Nodes), Evidence: field.Evidence}
	for node := range field.Nodes {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{int32(node)}, Scores: field.Node[node*field.States:][:field.States]})
	}
	for edge, rho := range field.Rho {
		scores := slices.Clone(field.Table(edge))
		floats.Scale(rho, scores)
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{field.Source[edge], field.Target[edge]}, Scores: scores})
	}
	return must(exact.NewPlan(ctx, g, exact.Settings{})).MAP(ctx)
}
