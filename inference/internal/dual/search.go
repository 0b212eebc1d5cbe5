package dual

import "slices"

// search looks for a labelling that avoids every forbidden pair, by
// backtracking with arc consistency. It forbids a state by making its cost
// infinite, and keeps a trail to undo that.
type search struct {
	*trws
	pending *worklist
	trail   []removal
	effort  int
}

type removal struct {
	index int
	cost  float64
}

// makeConsistent permanently forbids each state that some neighbour cannot match,
// and reports whether every node still has a state. It precedes the first sweep.
func (s *search) makeConsistent() bool {
	s.pending.addAll()
	possible := s.propagate()
	s.trail = s.trail[:0]
	copy(s.fresh, s.costs)
	return possible
}

// find sets labels to a possible labelling that follows the messages where it
// can. It returns ErrImpossible if there is none, or ErrUndecided if it gave up.
func (s *search) find(labels []int32) error {
	defer s.undo(0)
	s.effort = s.budget()
	marks := make([]int, s.nodes) // the trail's length before each node's choice
	for node := int32(0); node < s.nodes; node++ {
		// Choose the allowed state of least conditional cost.
		costs := s.conditionalCosts(node, labels)
		for state, cost := range s.costsOf(node) {
			if cost == infinity {
				costs[state] = infinity
			}
		}
		labels[node] = cheapest(costs)
		marks[node] = len(s.trail)
		for state := range int32(s.states) {
			if state != labels[node] {
				s.forbid(node, state)
			}
		}
		for choice := node; !s.propagate(); choice-- {
			if choice < 0 {
				return ErrImpossible
			}
			if s.effort < 0 {
				return ErrUndecided
			}
			s.undo(marks[choice])
			s.forbid(choice, labels[choice])
			node = choice - 1
		}
	}
	return nil
}

func (s *search) forbid(node, state int32) {
	if index := int(node)*s.states + int(state); s.costs[index] < infinity {
		s.trail = append(s.trail, removal{index, s.costs[index]})
		s.costs[index] = infinity
		s.pending.add(node)
	}
}

func (s *search) undo(mark int) {
	for _, step := range slices.Backward(s.trail[mark:]) {
		s.costs[step.index] = step.cost
	}
	s.trail = s.trail[:mark]
}

// propagate empties the worklist, and reports whether every node kept a state.
func (s *search) propagate() bool {
	possible := true
	for s.pending.size > 0 {
		node := s.pending.take()
		possible = possible && slices.Min(s.costsOf(node)) < infinity
		if !possible {
			continue
		}
		for _, a := range s.arcsOf(node) {
			s.effort--
			minPlus(s.offer, s.costsOf(node), s.table(a.table^1), a.rho)
			for state, cost := range s.offer {
				if cost == infinity {
					s.forbid(a.neighbour, int32(state))
				}
			}
		}
	}
	return possible
}
