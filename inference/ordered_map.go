package inference

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// LabelInOrder labels the times in order, each given the states before it. The nodes of a time
// that have edges to each other go to label. The gap of the result is the sum of theirs.
func LabelInOrder(field Field, label func(Field) (Labelling, error)) (Labelling, error) {
	t, err := newTimeline(field.Structure)
	if err != nil {
		return Labelling{}, err
	}
	k := field.States
	result := Labelling{States: make([]int32, field.Nodes), Converged: true, Optimal: true}
	sent := make([]int32, len(t.outlets)) // the state behind each outlet
	gaps := make([]float64, len(t.timeSlices))
	for _, pass := range t.passes(field.Revealed) {
		receive := func(dst []float64, place int) {
			for state := range dst {
				dst[state] = field.allowed(int(t.order[place]), state)
				for _, a := range t.arcsInto(place) {
					dst[state] += a.rho * field.Tables[t.outlets[a.outlet].index(k, state, int(sent[a.outlet]))]
				}
			}
		}
		assign := func(place int, state int32) {
			node := t.order[place]
			result.States[node] = state
			if revealed := pass.stateOf(node); revealed != Free {
				state = revealed
			}
			for outlet := t.outletStart[place]; outlet < t.outletStart[place+1]; outlet++ {
				sent[outlet] = state
			}
		}
		theta := make([]float64, k)
		lone := func(place int) {
			receive(theta, place)
			assign(place, int32(floats.MaxIdx(theta)))
		}
		together := func(at int) error {
			m := t.timeSlices[at]
			own := Field{m.Structure, Potentials{Node: make([]float64, m.Nodes*k), Tables: field.Tables}}
			for node, row := range slices.Collect(slices.Chunk(own.Node, k)) {
				receive(row, m.from+node)
			}
			found, err := label(own)
			for node, state := range found.States {
				assign(m.from+node, state)
			}
			gaps[at] = found.UpperBound - found.Score
			result.Sweeps = max(result.Sweeps, found.Sweeps)
			result.Converged = result.Converged && found.Converged
			result.Optimal = result.Optimal && found.Optimal
			return err
		}
		if err := t.walk(pass.places, lone, together); err != nil {
			return Labelling{}, err
		}
	}
	result.Score = field.Score(result.States)
	result.UpperBound = result.Score
	for _, gap := range gaps {
		result.UpperBound += gap
	}
	if !finite(result.Score) {
		return Labelling{}, ErrImpossible
	}
	return result, nil
}
