package fieldtest

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
)

// RandomGraph draws a factor graph. Its variables have from 1 to the recipe's States, and
// its Edges are factors over up to four of them, in any order; some are constants.
func RandomGraph(random *rand.Rand, recipe Recipe) factor.Graph {
	var g factor.Graph
	variables := cmp.Or(recipe.Nodes, 3+random.IntN(5))
	for range variables {
		states := 2 + random.IntN(cmp.Or(recipe.States, 3)-1)
		if random.IntN(12) == 0 {
			states = 1
		}
		known := int32(inference.Free)
		if random.Float64() < recipe.Evidence {
			known = int32(random.IntN(states))
		}
		g.States, g.Evidence = append(g.States, states), append(g.Evidence, known)
	}
	add := func(members []int) {
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		f, entries := factor.Factor{}, 1
		for _, variable := range members {
			f.Scope = append(f.Scope, int32(variable))
			entries *= g.States[variable]
		}
		f.Scores = recipe.potentials(random, entries)
		g.Factors = append(g.Factors, f)
	}
	if !recipe.Forest {
		for range cmp.Or(recipe.Edges, 2*variables) {
			add(random.Perm(variables)[:min(variables, random.IntN(5))])
		}
		return g
	}
	order := random.Perm(variables)
	for joined := 1; joined < variables; {
		fresh := order[joined:min(variables, joined+1+random.IntN(3))]
		add(append(slices.Clone(fresh), order[random.IntN(joined)]))
		add([]int{fresh[0]})
		joined += len(fresh)
	}
	return g
}

// EnumerateGraph scores every labelling of a small graph. The marginals follow each other without padding.
func EnumerateGraph(g factor.Graph) Answer {
	labellings := [][]int32{{}}
	for variable, states := range g.States {
		var longer [][]int32
		for _, labels := range labellings {
			for state := range int32(states) {
				if g.Evidence == nil || g.Evidence[variable] == inference.Free || g.Evidence[variable] == state {
					longer = append(longer, append(slices.Clone(labels), state))
				}
			}
		}
		labellings = longer
	}
	scores := make([]float64, len(labellings))
	for n, labels := range labellings {
		for _, f := range g.Factors {
			table := f.Scores
			for _, variable := range f.Scope {
				part := len(table) / g.States[variable]
				table = table[int(labels[variable])*part:][:part]
			}
			scores[n] += table[0]
		}
	}
	best := floats.MaxIdx(scores)
	answer := Answer{Optimum: scores[best], LogPartition: floats.LogSumExp(scores)}
	if math.IsInf(answer.Optimum, -1) {
		return answer
	}
	answer.Best = labellings[best]
	for variable, states := range g.States {
		marginal := make([]float64, states)
		for n, labels := range labellings {
			marginal[labels[variable]] += math.Exp(scores[n] - answer.LogPartition)
		}
		answer.Marginals = append(answer.Marginals, marginal...)
	}
	return answer
}

// GraphOf returns a field as a factor graph with the same scores.
func GraphOf(field inference.Field) factor.Graph {
	g := factor.Graph{States: slices.Repeat([]int{field.States}, field.Nodes), Evidence: field.Evidence}
	for node := range int32(field.Nodes) {
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{node}, Scores: field.Node[int(node)*field.States:][:field.States]})
	}
	for edge, rho := range field.Rho {
		scores := floats.ScaleTo(make([]float64, field.States*field.States), rho, field.Table(edge))
		g.Factors = append(g.Factors, factor.Factor{Scope: []int32{field.Source[edge], field.Target[edge]}, Scores: scores})
	}
	return g
}

// Optimum returns a field's best labelling, by elimination.
func Optimum(ctx context.Context, field inference.Field) (inference.Labelling, error) {
	plan, err := exact.NewPlan(ctx, GraphOf(field), exact.Settings{})
	if err != nil {
		return inference.Labelling{}, err
	}
	return plan.MAP(ctx)
}
