package model

import (
	"math"
	"slices"
	"sync"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// rowsPerTask sizes the parallel loops over nodes.
const rowsPerTask = 1024

// Grounding is a template laid over a graph: the linear map from weights to
// potentials. It is not for concurrent use; see [Grounding.Fork].
type Grounding struct {
	Template  Template
	Structure inference.Structure
	Notes     []string // what the graph lacks of what the template reads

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
	if err := t.check(); err != nil {
		return nil, err
	}
	features, notes, err := featureMatrix(g, team, t.Recipe.Blocks()...)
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
			return neighbourMean(g, edges, "")
		}
		return adjacency(nodes, edges, 0, func(own, _ float64) float64 { return 1 / own })
	})
	o.meanBack = sync.OnceValue(func() *product.Sparse { return o.mean().Transposed() })
	return &Grounding{Template: t, Structure: sampleStructure(t, g, edges), Notes: notes, operators: o, team: team}, nil
}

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
	score := func(dst product.Dense, hop int) { // dst = X U_hop
		g.narrow(g.weights, w.Features[hop])
		g.features.Apply(dst, product.Dense{}, g.weights, g.team)
		if node != donor {
			copy(dst.Row(node), dst.Row(donor))
		}
	}
	score(g.scores, 0)
	// By Horner's rule: P (X U_1 + P (X U_2 + ...)).
	for hop := g.Template.Hops; hop > 0; hop-- {
		score(g.another, hop)
		if hop < g.Template.Hops {
			g.mean().Apply(g.another, g.another, g.spare, g.team)
		}
		g.spare, g.another = g.another, g.spare
	}
	if g.Template.Hops > 0 {
		g.mean().Apply(g.scores, g.scores, g.spare, g.team)
	}
	size := g.Structure.Nodes * g.Structure.States
	dst.Node = slices.Grow(dst.Node[:0], size)[:size]
	g.widen(dst.Node, g.scores, w.Bias)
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
	g.narrow(g.scores, gradient.Node)
	from := g.scores // (P')^hop times the nodes' gradient
	for hop, weights := range w.Features {
		if hop > 0 {
			g.meanBack().Apply(g.spare, product.Dense{}, from, g.team)
			from = g.spare
			g.spare, g.another = g.another, g.spare
		}
		g.featuresBack().Apply(g.weights, product.Dense{}, from, g.team)
		g.widen(weights, g.weights, make([]float64, len(w.Bias)))
	}
}

// Deprecated: use [Grounding.Backward].
func (g *Grounding) Pull(dst []float64, gradient inference.Gradient) { g.Backward(dst, gradient) }

// narrow copies rows to single precision, dropping what would be subnormal.
func (g *Grounding) narrow(dst product.Dense, rows []float64) {
	const negligible = 1e-25
	g.team.Ranges(len(rows)/dst.Width, rowsPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			row := dst.Row(at)
			for class, value := range rows[at*len(row):][:len(row)] {
				if math.Abs(value) < negligible {
					value = 0
				}
				row[class] = float32(value)
			}
		}
	})
}

// widen copies rows to double precision, adding the offset to each.
func (g *Grounding) widen(dst []float64, rows product.Dense, offset []float64) {
	g.team.Ranges(len(dst)/rows.Width, rowsPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			row, wide := rows.Row(at)[:len(offset)], dst[at*len(offset):][:len(offset)]
			for class, shift := range offset {
				wide[class] = float64(row[class]) + shift
			}
		}
	})
}

func (g *Grounding) sumRows(dst, rows []float64) {
	width := len(dst)
	parts := make([]float64, (len(rows)/width/rowsPerTask+1)*width)
	g.team.Ranges(len(rows)/width, rowsPerTask, func(from, to int) {
		for class := range width {
			total := 0.0
			for at := from*width + class; at < to*width; at += width {
				total += rows[at]
			}
			parts[from/rowsPerTask*width+class] = total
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
