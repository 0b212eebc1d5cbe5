package model

import "github.com/ballast-ml/ballast/model/internal/product"

// times returns X U, for the weights U of one hop.
func (s *Shard) times(x *product.Sparse, hop int) product.Dense {
	t := s.Grounding.Template
	weights, scores := product.NewDense(x.Columns, len(t.Classes)), product.NewDense(s.Graph.Nodes(), len(t.Classes))
	(&Grounding{team: s.team}).narrow(weights, t.Weights(s.Model.parts.Omega).Features[hop])
	x.Apply(scores, product.Dense{}, weights, s.team)
	return scores
}

// linearShard computes X U_0 + P (X U_1 + P X U_2), with an exchange for each P.
type linearShard struct {
	*Shard
	x *product.Sparse
}

func (l linearShard) widths() (first, second int) {
	t := l.Grounding.Template
	return min(1, t.Hops) * len(t.Classes), t.Hops / 2 * len(t.Classes)
}

func (l linearShard) sending(rows product.Dense) func(int, []float32) {
	return func(arc int, row []float32) { copy(row, rows.Row(int(l.arcs.Node[arc]))) }
}

func (l linearShard) averaging(dst product.Dense) func(int, []float32) {
	return func(arc int, row []float32) {
		node := int(l.arcs.Node[arc])
		if l.types[arc] >= 0 {
			addScaled(dst.Row(node)[:len(row)], float32(l.weights[arc]/l.degrees[node]), row)
		}
	}
}

func (l linearShard) offer() func(int, []float32) {
	return l.sending(l.times(l.x, l.Grounding.Template.Hops))
}

func (l linearShard) gather(g *gathered) func(int, []float32) {
	g.Linear = l.times(l.x, max(0, l.Grounding.Template.Hops-1))
	return l.averaging(g.Linear)
}

func (l linearShard) relay(g *gathered) func(int, []float32) { return l.sending(g.Linear) }

func (l linearShard) complete(g *gathered) (func(int, []float32), func() (product.Dense, error)) {
	scores := g.Linear
	if l.Grounding.Template.Hops == 2 {
		scores = l.times(l.x, 0)
	}
	return l.averaging(scores), func() (product.Dense, error) { return scores, nil }
}
