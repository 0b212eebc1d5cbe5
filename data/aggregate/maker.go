package aggregate

import "slices"

// Numbers is a column with a value for each node, or for each edge. NaN is a blank.
type Numbers struct {
	Name   string
	Values []float64
}

// Maker makes the aggregates of one graph that its plan wants.
type Maker struct {
	Plan  *Plan
	Nodes int
	Times []float64 // by node, or nil; a node sees no later one

	Made []Numbers
}

// column adds an aggregate with one value for every node, and returns it to be
// filled in. It is nil if the aggregate is not wanted.
func (m *Maker) column(s Spec, initial float64) output {
	name, wanted := m.Plan.Offer(s)
	if !wanted {
		return nil
	}
	values := slices.Repeat([]float64{initial}, m.Nodes)
	m.Made = append(m.Made, Numbers{name, values})
	return values
}

// output holds a value for each node, or is nil and discards them.
type output []float64

func (values output) set(node int32, value float64) {
	const limit = 1e100 // as for a number in a table, so that sums of squares stay finite
	if values != nil {
		values[node] = max(-limit, min(value, limit))
	}
}

func anyWanted(columns ...output) bool {
	return slices.ContainsFunc(columns, func(values output) bool { return values != nil })
}
