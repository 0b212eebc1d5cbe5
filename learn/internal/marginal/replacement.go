package marginal

import (
	"slices"

	"github.com/ballast-ml/ballast/model/template"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// Replacement gives a node the features of a donor. The zero value changes nothing.
type Replacement struct{ Node, Donor int }

// Replacements picks changes that are likely to matter. Half
// are at hubs, which move the most marginals. But a hub's neighbours hold its MAP
// class in place, so half are at undecided nodes that have some edges. A node that
// is evidence ignores its features, and is left out.
func Replacements(p *model.Prediction) (swaps []Replacement) {
	const someEdges = 4
	g, s := p.Grounding, p.Grounding.Structure
	if s.Nodes < 2 || g.Template.Recipe.Size() == 0 {
		return nil
	}
	row := func(rows []float64, node int) []float64 { return rows[node*s.States:][:s.States] }
	isFree := func(node int) bool { return p.Evidence[node] == inference.Free }
	each := replacementCount(s) / 2
	degree := data.Edges{Source: s.Source, Target: s.Target}.Degrees(s.Nodes)
	hubs := top(s.Nodes, each, isFree, func(node int) float64 { return float64(degree[node]) })
	undecided := top(s.Nodes, each, isFree, func(node int) float64 {
		return float64(min(degree[node], someEdges)+1) * (1 - slices.Max(row(p.Marginals, node)))
	})
	undecided = slices.DeleteFunc(undecided, func(node int) bool { return slices.Contains(hubs, node) })

	// The donor's features most favour the node's runner-up over its class.
	scores := featureScores(g, p.Model.Omega())
	for _, node := range append(hubs, undecided...) {
		class := floats.MaxIdx(row(p.Marginals, node))
		rival := Rival(row(p.Marginals, node), class)
		donors := top(s.Nodes, 1, func(other int) bool { return other != node }, func(other int) float64 {
			return row(scores, other)[rival] - row(scores, other)[class]
		})
		swaps = append(swaps, Replacement{node, donors[0]})
	}
	return swaps
}

// featureScores returns X (U_0 + U_1 + ...) + b: what each node's features add to
// the potentials, its own and its neighbours' together. It uses up omega.
func featureScores(g *template.Grounding, omega []float64) []float64 {
	hops := g.Template.Weights(omega).Features
	for _, weights := range hops[1:] {
		floats.Add(hops[0], weights)
		clear(weights)
	}
	var potentials inference.Potentials
	g.Potentials(&potentials, omega)
	return potentials.Node
}

// top returns the few eligible nodes with the highest scores; among equals, the first.
func top(nodes, few int, eligible func(node int) bool, score func(node int) float64) (best []int) {
	var scores []float64
	for node := range nodes {
		value := score(node)
		place := len(best)
		for place > 0 && value > scores[place-1] {
			place--
		}
		if place < few && eligible(node) {
			kept := min(few, len(best)+1)
			best = slices.Insert(best, place, node)[:kept]
			scores = slices.Insert(scores, place, value)[:kept]
		}
	}
	return best
}
