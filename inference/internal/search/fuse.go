package search

import (
	"math"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/walk"
)

// fuse gives labels the better parts of another labelling. The variables on which they
// differ fall into components that share no factor, so each is decided alone.
func (s *searcher) fuse(labels, other []int32) {
	reached, counted := make([]bool, len(labels)), make([]bool, len(s.Factors))
	for variable, state := range labels {
		reached[variable] = state == other[variable]
	}
	var members, factors, around []int32
	neighbours := func(variable int32) []int32 {
		around = around[:0]
		for _, port := range s.Ports[variable] {
			if !counted[port.Factor] {
				counted[port.Factor] = true
				factors = append(factors, port.Factor)
				around = append(around, s.Factors[port.Factor].Scope...)
			}
		}
		return around
	}
	for root := range int32(len(labels)) {
		if reached[root] {
			continue
		}
		factors = factors[:0]
		members = walk.BreadthFirst(members[:0], root, reached, neighbours)
		if s.tally(other, members, factors).beats(s.tally(labels, members, factors)) {
			for _, variable := range members {
				labels[variable] = other[variable]
			}
		}
	}
}

// tally is the score of a part of a labelling, with its forbidden entries counted apart.
type tally struct {
	forbidden int
	score     float64
}

func (s *searcher) tally(labels, variables, factors []int32) (t tally) {
	for _, variable := range variables {
		t.score += s.Unary[variable][labels[variable]]
	}
	for _, index := range factors {
		f := s.Factors[index]
		if score := f.Scores[clique.Entry(s.States, f.Scope, labels)]; math.IsInf(score, -1) {
			t.forbidden++
		} else {
			t.score += score
		}
	}
	return t
}

func (t tally) beats(other tally) bool {
	return t.forbidden < other.forbidden || t.forbidden == other.forbidden && t.score > other.score
}
