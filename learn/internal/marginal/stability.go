package marginal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// Tolerance is the least residual that single precision reaches.
const Tolerance = 2e-6

// Output is what a decoder makes of a graph.
type Output struct {
	inference.Status
	Classes   []int32
	Marginals []float64 // nil for MAP, whose output is its classes
}

// Stability is the largest change in an output, in the 1-norm, that a replacement
// made: a lower bound on the paper's beta.
type Stability struct {
	Largest      float64 // NaN if nothing was measured
	Node         int     // whose features were replaced
	Replacements int     // after which inference converged
}

// Measure decodes after each replacement, with marginals of a given residual.
// Only outputs that converged are compared.
func Measure(before Output, swaps []Replacement, tolerance float64, decode func(Replacement) (Output, error)) (Stability, error) {
	s := Stability{Largest: math.NaN()}
	if !before.Converged {
		return s, nil
	}
	for _, swap := range swaps {
		after, err := decode(swap)
		if err != nil {
			return s, err
		}
		if !after.Converged {
			continue
		}
		s.Replacements++
		if change := distance(before, after, tolerance); !(change <= s.Largest) {
			s.Largest, s.Node = change, swap.Node
		}
	}
	return s, nil
}

// distance is the 1-norm of a change, less what the two inferences' errors could
// add: over a million nodes that would outweigh the change itself. The slower the
// convergence, the further a marginal may be from its limit.
func distance(before, after Output, tolerance float64) (total float64) {
	if before.Marginals == nil {
		return 2 * float64(Differences(before.Classes, after.Classes))
	}
	noise := tolerance * float64(max(50, (before.Sweeps+after.Sweeps)/2))
	for at, value := range before.Marginals {
		total += max(0, math.Abs(after.Marginals[at]-value)-noise)
	}
	return total
}

// Differences counts the nodes on which two labellings differ.
func Differences(first, second []int32) (count int) {
	for node, class := range first {
		if class != second[node] {
			count++
		}
	}
	return count
}

// Each replacement costs an inference. Their number follows from the work of one,
// and never from a clock, so that the result is the same on every machine.
const (
	fewestReplacements, mostReplacements = 2, 32
	measuringWork                        = 15_000_000 // in messages of up to eight classes
)

// Replacement gives a node the features of a donor. The zero value changes nothing.
type Replacement struct{ Node, Donor int }

// Replacements picks changes that are likely to matter, given the marginals. Half
// are at hubs, which move the most marginals. But a hub's neighbours hold its MAP
// class in place, so half are at undecided nodes that have some edges. A node that
// is evidence ignores its features, and is left out.
func Replacements(g *model.Grounding, omega []float64, evidence []int32, out Output) (swaps []Replacement) {
	const someEdges = 4
	s := g.Structure
	if s.Nodes < 2 || g.Template.Recipe.Size() == 0 {
		return nil
	}
	row := func(rows []float64, node int) []float64 { return rows[node*s.States:][:s.States] }
	isFree := func(node int) bool { return evidence == nil || evidence[node] == inference.Free }
	work := (out.Sweeps + 10) * (s.Nodes + 2*len(s.Source)) * ((s.States + 7) / 8)
	each := max(fewestReplacements, min(mostReplacements, measuringWork/work)) / 2
	degree := data.Edges{Source: s.Source, Target: s.Target}.Degrees(s.Nodes)
	hubs := top(s.Nodes, each, isFree, func(node int) float64 { return float64(degree[node]) })
	undecided := top(s.Nodes, each, isFree, func(node int) float64 {
		return float64(min(degree[node], someEdges)+1) * (1 - slices.Max(row(out.Marginals, node)))
	})
	undecided = slices.DeleteFunc(undecided, func(node int) bool { return slices.Contains(hubs, node) })

	// The donor's features most favour the node's runner-up over its class.
	scores := featureScores(g, omega)
	for _, node := range append(hubs, undecided...) {
		class := floats.MaxIdx(row(out.Marginals, node))
		rival := Rival(row(out.Marginals, node), class)
		donors := top(s.Nodes, 1, func(other int) bool { return other != node }, func(other int) float64 {
			return row(scores, other)[rival] - row(scores, other)[class]
		})
		swaps = append(swaps, Replacement{node, donors[0]})
	}
	return swaps
}

// featureScores returns X (U_0 + U_1 + ...) + b: what each node's features add to
// the potentials, its own and its neighbours' together.
func featureScores(g *model.Grounding, omega []float64) []float64 {
	omega = slices.Clone(omega)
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
