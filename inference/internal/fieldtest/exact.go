package fieldtest

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
)

// Graph returns the factor graph that has a field's scores.
func Graph(field inference.Field) factor.Graph {
	g := factor.Graph{States: slices.Repeat([]int{field.States}, field.Nodes), Evidence: field.Evidence}
	for node := range field.Nodes {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{int32(node)}, Scores: field.Node[node*field.States:][:field.States]})
	}
	for edge, rho := range field.Rho {
		scores := slices.Clone(field.Table(edge))
		floats.Scale(rho, scores)
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{field.Source[edge], field.Target[edge]}, Scores: scores})
	}
	return g
}

// Optimum returns a field's best labelling, by elimination.
func Optimum(ctx context.Context, field inference.Field) (inference.Labelling, error) {
	plan, err := exact.NewPlan(ctx, Graph(field), exact.Settings{})
	if err != nil {
		return inference.Labelling{}, err
	}
	return plan.MAP(ctx)
}
