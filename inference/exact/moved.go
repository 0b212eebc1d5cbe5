package exact

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
)

func MAP(ctx context.Context, field inference.Field, settings Settings) (inference.Labelling, error) {
	g := factor.Graph{States: slices.Repeat([]int{field.States}, field.Nodes), Evidence: field.Evidence}
	for node := range field.Nodes {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{int32(node)}, Scores: field.Node[node*field.States:][:field.States]})
	}
	for edge, rho := range field.Rho {
		scores := slices.Clone(field.Table(edge))
		floats.Scale(rho, scores)
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{field.Source[edge], field.Target[edge]}, Scores: scores})
	}
	plan, err := NewPlan(ctx, g, settings)
	if err != nil {
		return inference.Labelling{}, err
	}
	return plan.MAP(ctx)
}
