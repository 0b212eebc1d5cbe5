package factor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
)

// ErrNotPairwise means that a graph cannot be a field.
var ErrNotPairwise = errors.New("the graph is not a pairwise field")

// mostStates is the most that the pairwise kernels are given.
const mostStates = 1 << 10

// Field returns the graph as a pairwise field with the same scores, and with the
// counting numbers of a modulus in (0, 1], or with rho = 1 for a modulus of 0.
// Each pair that has factors is one edge, and each variable is padded with
// forbidden states. The error is [ErrNotPairwise] if a factor is over three or more
// variables, a variable has more than 1,024 states, or the padded field would pass [MaxEntries].
func (g Graph) Field(modulus float64) (inference.Field, error) {
	if err := errors.Join(g.Validate(), checkModulus(modulus)); err != nil {
		return inference.Field{}, err
	}
	var field inference.Field
	field.Nodes, field.States, field.Evidence = len(g.States), 1, g.Evidence
	for _, states := range g.States {
		field.States = max(field.States, states)
	}
	if field.States > mostStates {
		return inference.Field{}, fmt.Errorf("%w: a variable has %d states, over the limit of %d", ErrNotPairwise, field.States, mostStates)
	}
	edges, edgeOf := map[[2]int32]int32{}, make([]int32, len(g.Factors))
	for index, f := range g.Factors {
		if len(f.Scope) > 2 || field.Nodes == 0 {
			return inference.Field{}, fmt.Errorf("%w: factor %d is over %d variables", ErrNotPairwise, index, len(f.Scope))
		}
		if len(f.Scope) < 2 {
			continue
		}
		ends := [2]int32{slices.Min(f.Scope), slices.Max(f.Scope)}
		edge, known := edges[ends]
		if !known {
			edge = int32(len(edges))
			edges[ends] = edge
			field.Source, field.Target = append(field.Source, ends[0]), append(field.Target, ends[1])
			field.TableOf = append(field.TableOf, edge)
		}
		edgeOf[index] = edge
	}
	states := float64(field.States)
	if (float64(field.Nodes)+float64(len(edges))*states)*states > MaxEntries {
		return inference.Field{}, fmt.Errorf("%w: %d variables and %d pairs, padded to %d states, need more than the limit of %d numbers",
			ErrNotPairwise, field.Nodes, len(edges), field.States, MaxEntries)
	}
	field.Node = make([]float64, field.Nodes*field.States)
	field.Tables = make([]float64, len(edges)*field.States*field.States)
	for index, f := range g.Factors {
		g.addTo(field, f, int(edgeOf[index]))
	}
	g.pad(field)
	field.Rho = inference.BetheNumbers(len(edges))
	if modulus > 0 {
		field.Rho = field.CountingNumbers(nil, nil, modulus)
	}
	for edge, rho := range field.Rho {
		table := field.Table(edge)
		for entry := range table {
			table[entry] /= rho
		}
	}
	return field, nil
}

func checkModulus(modulus float64) error {
	if !(modulus >= 0 && modulus <= 1) {
		return fmt.Errorf("the modulus must be from 0 to 1, not %g", modulus)
	}
	return nil
}

func (g Graph) addTo(field inference.Field, f Factor, edge int) {
	switch len(f.Scope) {
	case 0: // a constant, which the first variable carries
		for state := range field.States {
			field.Node[state] += f.Scores[0]
		}
	case 1:
		for state, score := range f.Scores {
			field.Node[int(f.Scope[0])*field.States+state] += score
		}
	default:
		table, columns := field.Table(edge), g.States[f.Scope[1]]
		rowStride, columnStride := field.States, 1
		if f.Scope[0] > f.Scope[1] {
			rowStride, columnStride = columnStride, rowStride
		}
		for entry, score := range f.Scores {
			table[entry/columns*rowStride+entry%columns*columnStride] += score
		}
	}
}

// pad forbids the states that a variable lacks. In a table they repeat the last
// real row and column, so that padding does not make an edge look stronger.
func (g Graph) pad(field inference.Field) {
	states := field.States
	for variable, own := range g.States {
		for state := own; state < states; state++ {
			field.Node[variable*states+state] = math.Inf(-1)
		}
	}
	for edge, source := range field.Source {
		table := field.Table(edge)
		rows, columns := g.States[source], g.States[field.Target[edge]]
		for entry := range table {
			table[entry] = table[min(entry/states, rows-1)*states+min(entry%states, columns-1)]
		}
	}
}
