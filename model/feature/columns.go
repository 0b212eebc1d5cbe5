package feature

import (
	"math"

	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Column is one of the trees' columns, on one graph.
type Column struct {
	Name  string
	Of    string // what it is made of: a feature, a column of the data, or [KnownLabels]; empty if no one thing
	Own   bool   // it is of the node itself, not of its neighbours
	Value func(node int) float32
}

// Program is a plan that is bound to a graph, or to a shard. It is not for concurrent use.
type Program struct {
	plan       Plan
	inputs     *Inputs
	neighbours neighbour.Evaluator
	exprs      map[Group]*neighbour.Expr
}

// Compile binds a valid plan to its inputs.
func (p Plan) Compile(in *Inputs, neighbours neighbour.Evaluator) *Program {
	return &Program{p, in, neighbours, map[Group]*neighbour.Expr{}}
}

// expr returns a group's expression. Groups share their sources, and a mean at two hops is of that at one.
func (p *Program) expr(g Group) *neighbour.Expr {
	e, found := p.exprs[g]
	switch {
	case found:
	case g.Hops == 0:
		e = sources[g.Source].rows(p)
	case g.Hops == 2 && g.Reduce == neighbour.Mean:
		e = p.expr(Group{g.Source, 1, g.Reduce, g.Relation}).Over(g.Relation, g.Reduce)
	default:
		e = p.expr(Group{Source: g.Source}).Over(g.Relation, g.Reduce)
	}
	p.exprs[g] = e
	return e
}

// Exprs returns what [Program.Run] will ask of the evaluator, so that a shard can exchange it first.
func (p *Program) Exprs() []*neighbour.Expr { return seq.Map(p.plan.Groups, p.expr) }

// Own returns the rows of the source Own.
func (p *Program) Own() product.Dense { return p.neighbours.Rows(p.expr(Group{Source: Own})) }

// Run passes the plan's columns to visit, a group at a time so that few are in memory.
// A reduction of features is blank at a node without neighbours.
func (p *Program) Run(visit func([]Column)) {
	names := namer{p.plan, p.inputs.Recipe, InputNames(p.inputs.Recipe), p.inputs.Classes}
	for _, g := range p.plan.Groups {
		rows := p.neighbours.Rows(p.expr(g))
		var degrees []int32
		if g.Source == Labels {
			rows = p.shares(g, rows)
		} else if g.Hops > 0 {
			degrees = p.neighbours.Degrees(g.Relation)
		}
		var columns []Column
		for at, name := range sources[g.Source].names(names) {
			value := func(node int) float32 {
				if degrees != nil && degrees[node] == 0 {
					return float32(math.NaN())
				}
				return rows.Values[node*rows.Stride+at]
			}
			columns = append(columns, Column{name + g.suffix(), names.subject(g.Source, at, name), g.Hops == 0, value})
		}
		visit(columns)
	}
}

// shares smooths means of labels towards the prior p: with S = degree * mean, it returns
// (S + a p) / (sum of S + a). The prior's weight a is 1 at one hop, and 1/2 at two.
func (p *Program) shares(g Group, means product.Dense) product.Dense {
	weight := 1 / float64(g.Hops)
	shares := product.NewDense(p.inputs.Graph.Nodes(), means.Width)
	for node, degree := range p.neighbours.Degrees(g.Relation) {
		total := weight
		for _, mean := range means.Row(node) {
			total += float64(degree) * float64(mean)
		}
		for class, mean := range means.Row(node) {
			shares.Row(node)[class] = float32((float64(degree)*float64(mean) + weight*p.inputs.Prior[class]) / total)
		}
	}
	return shares
}
