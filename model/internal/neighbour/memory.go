package neighbour

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Memory is the [Evaluator] of a whole graph. With times, no later node is a neighbour.
// It is not for concurrent use.
type Memory struct {
	// All is P over all neighbours alike.
	All *product.Sparse

	graph    *data.Graph
	revealed inference.Revealed
	team     *parallel.Team

	// Only the last relation and the last mean are kept, since a plan uses each in a run.
	relation Relation
	matrix   *product.Sparse
	last     *Expr
	lastRows product.Dense
}

// NewMemory returns the evaluator of a graph. Its late nodes also read the revealed labels.
func NewMemory(g *data.Graph, revealed inference.Revealed, team *parallel.Team) *Memory {
	return &Memory{All: Relation{}.matrix(g), graph: g, revealed: revealed, team: team}
}

func (m *Memory) matrixOf(r Relation) *product.Sparse {
	if r == (Relation{}) {
		return m.All
	}
	if r != m.relation {
		m.relation, m.matrix = r, r.matrix(m.graph)
	}
	return m.matrix
}

// Release frees the relation and the mean that were kept.
func (m *Memory) Release() {
	m.relation, m.matrix = Relation{}, nil
	m.last, m.lastRows = nil, product.Dense{}
}

// Degrees counts the neighbours of each node.
func (m *Memory) Degrees(r Relation) []int32 {
	start := m.matrixOf(r).Start
	degrees := make([]int32, m.graph.Nodes())
	for node := range degrees {
		degrees[node] = int32(start[node+1] - start[node])
	}
	return degrees
}

// Rows returns the value of an expression.
func (m *Memory) Rows(e *Expr) product.Dense {
	if e == m.last {
		return m.lastRows
	}
	if e.Input == nil {
		return e.Local(m.graph.Nodes())
	}
	if e.Input != m.last {
		m.last, m.lastRows = nil, product.Dense{}
	}
	switch p := m.matrixOf(e.Relation); {
	case e.Reduce == OutOfFold:
		return m.outOfFold(p, e.Input)
	case e.Input.Labels != nil:
		return m.meanOfLabels(p, e.Input)
	case e.Reduce == Least:
		return m.extremes(p, m.Rows(e.Input), -1)
	case e.Reduce == Greatest:
		return m.extremes(p, m.Rows(e.Input), 1)
	default:
		input := m.Rows(e.Input)
		rows := e.Local(m.graph.Nodes())
		p.Apply(rows, rows, input, m.team)
		m.last, m.lastRows = e, rows
		return rows
	}
}

// extremes returns the greatest of each column over a node's neighbours, or for a sign of -1 the least.
func (m *Memory) extremes(p *product.Sparse, rows product.Dense, sign float32) product.Dense {
	result := product.NewDense(m.graph.Nodes(), rows.Width)
	m.team.Ranges(m.graph.Nodes(), product.RowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			extreme := result.Row(node)
			for nth, other := range p.Column[p.Start[node]:p.Start[node+1]] {
				for at, value := range rows.Row(int(other))[:len(extreme)] {
					if nth == 0 || sign*value > sign*extreme[at] {
						extreme[at] = value
					}
				}
			}
		}
	})
	return result
}
