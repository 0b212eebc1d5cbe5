package model

// The shares of the classes among the known labels near a node. With one-hot known
// labels L and the classes' shares p in training, they are (S + a p) / (sum of S + a).

import (
	"slices"

	"github.com/ballast-ml/ballast/model/internal/product"
)

// reach returns the share of the nodes without a known label that have a neighbour with one.
func (s *surroundings) reach() float64 {
	var reached, all float64
	for node, class := range s.known {
		if class >= 0 {
			continue
		}
		all++
		if slices.ContainsFunc(s.neighbours(node), func(other int32) bool { return s.known[other] >= 0 || s.isLate(node) && s.revealedTo(node, other) >= 0 }) {
			reached++
		}
	}
	if all == 0 {
		return 1
	}
	return reached / all
}

// nearShares has S = degree P L, and a = 1. No node is its own neighbour.
func (s *surroundings) nearShares(prior []float64) product.Dense {
	labels := product.NewDense(s.graph.Nodes(), len(prior))
	s.setLabels(labels, -1)
	shares := s.average(labels)
	for node := range s.graph.Nodes() {
		if s.isLate(node) {
			s.addRevealed(shares.Row(node), node)
		}
		smooth(shares.Row(node), shares.Row(node), float64(len(s.neighbours(node))), prior, 1)
	}
	return shares
}

// farShares has S = degree P^2 L, and a = 1/2. A path of two steps can return to
// its start, so a node with a known label gets them with its whole tenth hidden.
func (s *surroundings) farShares(prior []float64) product.Dense {
	nodes, classes := s.graph.Nodes(), len(prior)
	shares, rows, near := product.NewDense(nodes, classes), product.NewDense(nodes, classes), product.NewDense(nodes, classes)
	var revealed product.Dense // the late nodes' further part of P^2 L
	if s.revealed.States != nil {
		for node := range nodes {
			s.addRevealed(near.Row(node), node)
		}
		revealed = s.average(near)
	}
	for hidden := int8(-1); hidden < tenths; hidden++ {
		s.setLabels(rows, hidden)
		s.mean.Apply(near, product.Dense{}, rows, s.team)
		s.mean.Apply(rows, product.Dense{}, near, s.team)
		for node, tenth := range s.tenth {
			if tenth == hidden {
				if s.isLate(node) {
					addScaled(rows.Row(node), 1, revealed.Row(node))
				}
				smooth(shares.Row(node), rows.Row(node), float64(len(s.neighbours(node))), prior, 0.5)
			}
		}
	}
	return shares
}

func (s *surroundings) isLate(node int) bool {
	return s.revealed.States != nil && s.graph.Times[node] > s.revealed.Horizon
}

// revealedTo returns a neighbour's revealed label if it is strictly earlier, so that no label returns to its node; else -1.
func (s *surroundings) revealedTo(node int, other int32) int32 {
	if s.graph.Times[other] < s.graph.Times[node] {
		return s.revealed.States[other]
	}
	return -1
}

// addRevealed adds to a node's row of P L the revealed labels of its earlier neighbours.
func (s *surroundings) addRevealed(row []float32, node int) {
	for at := s.mean.Start[node]; at < s.mean.Start[node+1]; at++ {
		if class := s.revealedTo(node, s.mean.Column[at]); class >= 0 {
			row[class] += s.mean.Value[at]
		}
	}
}

// setLabels sets L, without one tenth.
func (s *surroundings) setLabels(labels product.Dense, hidden int8) {
	clear(labels.Values)
	for node, class := range s.known {
		if class >= 0 && s.tenth[node] != hidden {
			labels.Row(node)[class] = 1
		}
	}
}

func smooth(dst, mean []float32, degree float64, prior []float64, weight float64) {
	total := weight
	for _, value := range mean {
		total += degree * float64(value)
	}
	for class, value := range mean {
		dst[class] = float32((degree*float64(value) + weight*prior[class]) / total)
	}
}
