package template

import (
	"slices"
	"sync"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Grounding is a template laid over a graph: the linear map from weights to
// potentials. It is not for concurrent use; see [Grounding.Fork].
type Grounding struct {
	Template  Template
	Structure inference.Structure
	Notes     []data.Warning // what the graph lacks of what the template reads

	*operators
	team                   *parallel.Team
	weights                product.Dense
	scores, spare, another product.Dense // by node
}

// operators are the matrices of [Template] and their transposes, each made when
// first needed.
type operators struct {
	features                     *product.Sparse
	featuresBack, mean, meanBack func() *product.Sparse
}

// Ground lays the template over a graph, matching columns by name.
func (t Template) Ground(g *data.Graph, team *parallel.Team) (*Grounding, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	features, notes, err := feature.Matrix(g, team, t.Recipe.Blocks()...)
	if err != nil {
		return nil, err
	}
	edges, err := bindEdges(t, g)
	if err != nil {
		return nil, err
	}
	edges = discounted(edges, t.Discount)
	nodes := g.Nodes()
	o := &operators{features: features, featuresBack: sync.OnceValue(features.Transposed)}
	o.mean = sync.OnceValue(func() *product.Sparse { // P
		if g.Times != nil {
			return neighbour.MeanMatrix(g, edges, neighbour.Both)
		}
		return neighbour.Adjacency(nodes, edges, 0, func(own, _ float64) float64 { return 1 / own })
	})
	o.meanBack = sync.OnceValue(func() *product.Sparse { return o.mean().Transposed() })
	return &Grounding{Template: t, Structure: structureOf(t, g, edges), Notes: notes, operators: o, team: team}, nil
}

// Features returns X. It is read-only.
func (g *Grounding) Features() *product.Sparse { return g.features }

// Fork returns a cheap copy for another goroutine.
func (g *Grounding) Fork(team *parallel.Team) *Grounding {
	return &Grounding{Template: g.Template, Structure: g.Structure, Notes: g.Notes, operators: g.operators, team: team}
}

func (g *Grounding) allocate() {
	if g.weights.Values != nil {
		return
	}
	nodes, classes := g.Structure.Nodes, g.Structure.States
	g.weights = product.NewDense(g.features.Columns, classes)
	g.scores = product.NewDense(nodes, classes)
	if g.Template.Hops > 0 {
		g.spare, g.another = product.NewDense(nodes, classes), product.NewDense(nodes, classes)
	}
}

// Potentials sets the node potentials and the tables of dst for the weights
// omega, reusing its memory. It leaves the evidence alone.
func (g *Grounding) Potentials(dst *inference.Potentials, omega []float64) {
	g.Replaced(dst, omega, 0, 0)
}

// Replaced is like Potentials, as if a node had the features of a donor.
func (g *Grounding) Replaced(dst *inference.Potentials, omega []float64, node, donor int) {
	g.allocate()
	w := g.Template.Weights(omega)
	score := neighbour.MultiHop(g.Template.Hops, len(w.Bias), func(dst product.Dense, hop int) {
		product.Narrow(g.weights, w.Features[hop], g.team)
		g.features.Apply(dst, product.Dense{}, g.weights, g.team)
		if node != donor {
			copy(dst.Row(node), dst.Row(donor))
		}
	})
	score.Into(g.scores, g.spare, g.mean, g.team)
	size := g.Structure.Nodes * g.Structure.States
	dst.Node = slices.Grow(dst.Node[:0], size)[:size]
	product.Widen(dst.Node, g.scores, w.Bias, g.team)
	if g.Structure.Times == nil {
		dst.Tables = g.Template.Tables(omega)
	} else {
		dst.Tables = g.Template.tablesInOrder(omega)
	}
}

// Backward sets dst to the gradient with respect to omega, given that with
// respect to the potentials: it is the transpose of Potentials.
func (g *Grounding) Backward(dst []float64, gradient inference.Gradient) {
	g.allocate()
	w := g.Template.Weights(dst)
	for _, weights := range w.Edges {
		clear(weights.Pairs)
		*weights.Same = 0
	}
	g.Template.tablesBackward(w, gradient.Tables)
	if between := gradient.Tables[len(w.Edges)*len(w.Bias)*len(w.Bias):]; len(between) > 0 {
		g.Template.directed().tablesBackward(w, between)
	}
	g.sumRows(w.Bias, gradient.Node)
	product.Narrow(g.scores, gradient.Node, g.team)
	from := g.scores // (P')^hop times the nodes' gradient
	for hop, weights := range w.Features {
		if hop > 0 {
			g.meanBack().Apply(g.spare, product.Dense{}, from, g.team)
			from = g.spare
			g.spare, g.another = g.another, g.spare
		}
		g.featuresBack().Apply(g.weights, product.Dense{}, from, g.team)
		product.Widen(weights, g.weights, make([]float64, len(w.Bias)), g.team)
	}
}

func (g *Grounding) sumRows(dst, rows []float64) {
	width := len(dst)
	parts := make([]float64, (len(rows)/width/product.RowsPerTask+1)*width)
	g.team.Ranges(len(rows)/width, product.RowsPerTask, func(from, to int) {
		for class := range width {
			total := 0.0
			for at := from*width + class; at < to*width; at += width {
				total += rows[at]
			}
			parts[from/product.RowsPerTask*width+class] = total
		}
	})
	clear(dst)
	for at, part := range parts {
		dst[at%width] += part
	}
}

// MeanSquares returns, for each weight, about the mean square of what it
// multiplies in a node's potential: a guide to the curvature along it.
func (g *Grounding) MeanSquares() []float64 {
	byFeature := make([]float64, g.features.Columns)
	for at, value := range g.features.Value {
		byFeature[g.features.Column[at]] += float64(value) * float64(value) / float64(g.Structure.Nodes)
	}
	squares := slices.Repeat([]float64{1}, g.Template.Size())
	for _, weights := range g.Template.Weights(squares).Features {
		for at := range weights {
			weights[at] = byFeature[at/g.Structure.States]
		}
	}
	return squares
}
