package neighbour

import (
	"slices"

	"github.com/ballast-ml/ballast/model/internal/product"
)

// Means of the known labels L in memory. A late node also reads the revealed labels of earlier nodes.

// Coverage returns the share of the nodes without a known label that have a neighbour with one.
func (m *Memory) Coverage(labels *Labels) float64 {
	var covered, all float64
	for node, class := range labels.Class {
		if class >= 0 {
			continue
		}
		all++
		isKnown := func(other int32) bool {
			return labels.Class[other] >= 0 || m.isLate(node) && m.revealedTo(node, other) >= 0
		}
		if slices.ContainsFunc(m.All.Column[m.All.Start[node]:m.All.Start[node+1]], isKnown) {
			covered++
		}
	}
	if all == 0 {
		return 1
	}
	return covered / all
}

// meanOfLabels returns P L. No node is its own neighbour, so no label needs hiding.
func (m *Memory) meanOfLabels(p *product.Sparse, input *Expr) product.Dense {
	nodes := m.graph.Nodes()
	labels, means := product.NewDense(nodes, input.Width), product.NewDense(nodes, input.Width)
	input.Labels.oneHot(labels, -1)
	p.Apply(means, product.Dense{}, labels, m.team)
	for node := range nodes {
		if m.isLate(node) {
			m.addRevealed(means.Row(node), p, node)
		}
	}
	return means
}

// outOfFold computes P² L once for each hidden fold, and gives each node the row of its own.
func (m *Memory) outOfFold(p *product.Sparse, input *Expr) product.Dense {
	nodes, labels := m.graph.Nodes(), input.Labels
	means, rows, near := product.NewDense(nodes, input.Width), product.NewDense(nodes, input.Width), product.NewDense(nodes, input.Width)
	var revealed product.Dense // the late nodes' further part of P² L
	if m.revealed.States != nil {
		for node := range nodes {
			m.addRevealed(near.Row(node), p, node)
		}
		revealed = product.NewDense(nodes, input.Width)
		p.Apply(revealed, product.Dense{}, near, m.team)
	}
	for hidden := int8(-1); int(hidden) < labels.Folds; hidden++ {
		labels.oneHot(rows, hidden)
		p.Apply(near, product.Dense{}, rows, m.team)
		p.Apply(rows, product.Dense{}, near, m.team)
		for node, fold := range labels.Fold {
			if fold != hidden {
				continue
			}
			copy(means.Row(node), rows.Row(node))
			if m.isLate(node) {
				product.AddScaled(means.Row(node), 1, revealed.Row(node))
			}
		}
	}
	return means
}

func (m *Memory) isLate(node int) bool {
	return m.revealed.States != nil && m.graph.Times[node] > m.revealed.Horizon
}

// revealedTo returns a neighbour's revealed label if it is strictly earlier, so that no label returns to its node; else -1.
func (m *Memory) revealedTo(node int, other int32) int32 {
	if m.graph.Times[other] < m.graph.Times[node] {
		return m.revealed.States[other]
	}
	return -1
}

// addRevealed adds to a node's row of P L the revealed labels of its earlier neighbours.
func (m *Memory) addRevealed(row []float32, p *product.Sparse, node int) {
	for at := p.Start[node]; at < p.Start[node+1]; at++ {
		if class := m.revealedTo(node, p.Column[at]); class >= 0 {
			row[class] += p.Value[at]
		}
	}
}

// oneHot sets dst to L, without one fold.
func (l *Labels) oneHot(dst product.Dense, hidden int8) {
	clear(dst.Values)
	for node, class := range l.Class {
		if class >= 0 && l.Fold[node] != hidden {
			dst.Row(node)[class] = 1
		}
	}
}
