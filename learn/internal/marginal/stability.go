package marginal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// Each replacement costs an inference. Their number follows from the work of one,
// and never from a clock, so that the result is the same on every machine.
const (
	fewestReplacements, mostReplacements = 2, 32
	measuringWork                        = 15_000_000 // in messages of up to eight classes
)

// Replacement gives a node the features of a donor. The zero value changes nothing.
type Replacement struct{ Node, Donor int }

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

// Replacements picks changes that are likely to matter, given a field and its
// marginals: at the hubs, and at as many nodes that are both well connected and
// undecided. A node that is evidence ignores its features, and is left out.
func Replacements(field inference.Field, out Output) (swaps []Replacement) {
	if field.Nodes < 2 {
		return nil
	}
	row := func(rows []float64, node int) []float64 { return rows[node*field.States:][:field.States] }
	isFree := func(node int) bool { return field.Evidence == nil || field.Evidence[node] == inference.Free }
	work := (out.Sweeps + 10) * (field.Nodes + 2*len(field.Source)) * ((field.States + 7) / 8)
	each := max(fewestReplacements, min(mostReplacements, measuringWork/work)) / 2
	degree := data.Edges{Source: field.Source, Target: field.Target}.Degrees(field.Nodes)
	hubs := top(field.Nodes, each, isFree, func(node int) float64 { return float64(degree[node]) })
	undecided := top(field.Nodes, each, isFree, func(node int) float64 {
		return float64(degree[node]+1) * (1 - slices.Max(row(out.Marginals, node)))
	})
	undecided = slices.DeleteFunc(undecided, func(node int) bool { return slices.Contains(hubs, node) })

	// The donor's potential most favours the node's runner-up over its class.
	for _, node := range append(hubs, undecided...) {
		class := floats.MaxIdx(row(out.Marginals, node))
		rival := Rival(row(out.Marginals, node), class)
		donors := top(field.Nodes, 1, func(other int) bool { return other != node }, func(other int) float64 {
			return row(field.Node, other)[rival] - row(field.Node, other)[class]
		})
		swaps = append(swaps, Replacement{node, donors[0]})
	}
	return swaps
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
