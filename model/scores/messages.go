package scores

// Learned messages are belief propagation with trees in place of its update. They catch
// what a neighbour's columns say of a node given that neighbour's other neighbours.
//
// Edge e has the arcs 2e, from its source to its target, and 2e + 1 back. On the arc j -> i,
//
//	q(j -> i) = j's label if it is visible, else softmax(ln p + sum over k != i of m(k -> j))
//	m(j -> i) = trees(j's own columns, q(j -> i), sums over k != i of q(k -> j) and of q (1 - q)) - ln p
//
// where p is the classes' shares, and the trees predict the label of i. Messages start at 0.

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// A pass of messages has one booster for the even tenths and one for the odd.
const messagePasses, messageFolds = 3, 2

// messageReductions counts the columns that the messages give a node for each class.
const messageReductions = 3

// propagation is a run of messages with one fold's labels hidden, or for -1 with none.
// A node reads the run of its own fold.
type propagation struct {
	*graphInputs
	own      product.Dense
	logPrior []float32
	hidden   int

	messages, beliefs []float32 // m and q, by arc and class
	sums              []float32 // by node: of q and then of q (1 - q), over its incoming arcs
}

func (sc *Scores) newPropagation(s *graphInputs, own product.Dense, hidden int) *propagation {
	classes, arcs := len(sc.classes), 2*s.Graph.Edges.Len()
	p := &propagation{
		graphInputs: s, own: own, hidden: hidden,
		logPrior: seq.Map(sc.prior, func(share float64) float32 { return float32(math.Log(max(share, 1e-9))) }),
		messages: make([]float32, arcs*classes), beliefs: make([]float32, arcs*classes), sums: make([]float32, s.Graph.Nodes()*2*classes),
	}
	p.setBeliefs()
	return p
}

func (s *graphInputs) ends(arc int) (from, to int) {
	from, to = int(s.Graph.Edges.Source[arc/2]), int(s.Graph.Edges.Target[arc/2])
	if arc%2 == 1 {
		return to, from
	}
	return from, to
}

// foldOf is -1 for a node of no tenth, since Go's remainder keeps the sign.
func (s *graphInputs) foldOf(node int) int { return int(s.Labels.Fold[node]) % folds }

// setBeliefs follows a change of the messages.
func (p *propagation) setBeliefs() {
	classes, arcs := len(p.logPrior), 2*p.Graph.Edges.Len()
	incoming := slices.Repeat(p.logPrior, p.Graph.Nodes())
	for arc := range arcs {
		_, to := p.ends(arc)
		product.AddScaled(incoming[to*classes:][:classes], 1, p.messages[arc*classes:])
	}
	clear(p.sums)
	cavity := make([]float32, classes)
	for arc := range arcs {
		from, to := p.ends(arc)
		belief := p.beliefs[arc*classes:][:classes]
		if p.Labels.Class[from] >= 0 && p.foldOf(from) != p.hidden {
			belief[p.Labels.Class[from]] = 1
		} else {
			copy(cavity, incoming[from*classes:])
			product.AddScaled(cavity, -1, p.messages[(arc^1)*classes:])
			boost.AppendSoftmax(belief[:0], cavity)
		}
		for class, q := range belief {
			p.sums[2*to*classes+class] += q
			p.sums[(2*to+1)*classes+class] += q * (1 - q)
		}
	}
}

// row appends the trees' columns for an arc.
func (p *propagation) row(dst []float32, arc int) []float32 {
	classes := len(p.logPrior)
	from, _ := p.ends(arc)
	dst = append(dst, p.own.Row(from)...)
	dst = append(dst, p.beliefs[arc*classes:][:classes]...)
	for class, back := range p.beliefs[(arc^1)*classes:][:classes] {
		dst = append(dst, snap(p.sums[2*from*classes+class]-back), snap(p.sums[(2*from+1)*classes+class]-back*(1-back)))
	}
	return dst
}

// snap drops the last bits of a difference, whose rounding could tell what was subtracted.
func snap(value float32) float32 { return float32(math.RoundToEven(float64(value)*1024)) / 1024 }

// advance makes a pass over the arcs; or, if it is the last, over those that are read.
func (p *propagation) advance(pass forest, last bool) {
	classes := len(p.logPrior)
	p.Team.Ranges(2*p.Graph.Edges.Len(), product.RowsPerTask, func(first, end int) {
		width := len(pass.cuts)
		arcs, values := make([]int, 0, end-first), make([]float32, 0, (end-first)*width)
		var scoredBy [messageFolds][]int32
		for arc := first; arc < end; arc++ {
			_, to := p.ends(arc)
			if last && p.foldOf(to) != p.hidden {
				continue
			}
			fold := max(0, p.Labels.Fold[to]) % messageFolds // either booster will do for a node of no tenth
			scoredBy[fold] = append(scoredBy[fold], int32(len(arcs)))
			arcs = append(arcs, arc)
			values = p.row(values, arc)
		}
		table, binner := boost.Table{Columns: width, Bins: make([]uint8, len(values))}, boost.NewBinner()
		for at, cuts := range pass.cuts {
			binner.SetColumn(table, at, cuts, 0, len(arcs), func(row int) float32 { return values[row*width+at] })
		}
		for fold, rows := range scoredBy {
			scores := make([]float32, len(rows)*classes)
			pass.boosters[fold].Add(scores, table, rows)
			for nth, row := range rows {
				message := p.messages[arcs[row]*classes:][:classes]
				copy(message, scores[nth*classes:])
				product.AddScaled(message, -1, p.logPrior)
				centre(message)
			}
		}
	})
	if !last {
		p.setBeliefs()
	}
}

// messageColumns returns the sum, the least and the greatest of each node's incoming messages.
func (sc *Scores) messageColumns(s *graphInputs, own product.Dense) []feature.Column {
	classes := len(sc.classes)
	rows := product.NewDense(s.Graph.Nodes(), messageReductions*classes)
	reached := make([]bool, s.Graph.Nodes())
	for hidden := -1; hidden < folds; hidden++ {
		p := sc.newPropagation(s, own, hidden)
		for at, pass := range sc.passes {
			p.advance(pass, at == len(sc.passes)-1)
		}
		for arc := range 2 * s.Graph.Edges.Len() {
			_, to := s.ends(arc)
			if s.foldOf(to) != hidden {
				continue
			}
			row := rows.Row(to)
			for class, message := range p.messages[arc*classes:][:classes] {
				if !reached[to] {
					row[3*class+1], row[3*class+2] = message, message
				}
				row[3*class] += message
				row[3*class+1] = min(row[3*class+1], message)
				row[3*class+2] = max(row[3*class+2], message)
			}
			reached[to] = true
		}
	}
	return columnsOf(rows, "what the neighbours' columns and labels imply")
}

// suitsMessages limits them to small, sparse graphs of few classes and columns, since
// they take eighteen passes of trees over the arcs, in prediction too.
func (sc *Scores) suitsMessages(s *graphInputs) bool {
	const mostClasses, mostDegree, mostEdges, mostColumns = 4, 10, 200_000, 32
	edges := s.Graph.Edges.Len()
	narrow := len(sc.inputs.Counts) == 0 && len(sc.classes) <= mostClasses && len(sc.plan.Aggregated) <= mostColumns
	sparse := edges <= mostEdges && 2*edges <= mostDegree*s.Graph.Nodes()
	return sc.prior != nil && s.Graph.Times == nil && s.Graph.Omitted == nil && narrow && sparse
}

// fitMessages fits each pass on arcs into training nodes, as their own folds' runs have them.
func (sc *Scores) fitMessages(ctx context.Context, s *graphInputs, own product.Dense, seed uint64) (passes []forest, err error) {
	const enough = 60_000 // arcs
	var arcs []int
	for arc := range 2 * s.Graph.Edges.Len() {
		if _, to := s.ends(arc); s.Labels.Class[to] >= 0 {
			arcs = append(arcs, arc)
		}
	}
	arcs = seq.Thin(arcs, enough)
	runs := make([]*propagation, folds)
	for fold := range runs {
		runs[fold] = sc.newPropagation(s, own, fold)
	}
	settings := boost.Settings{Depth: 7, LeafRows: 20, RowShare: 0.7, ColumnShare: 1, Rate: 0.3, Rounds: 25, Patience: 3, EveryBin: true, Seed: seed}
	for {
		sample := boost.Sample{Classes: len(sc.classes), Folds: messageFolds}
		var values []float32
		for nth, arc := range arcs {
			_, to := s.ends(arc)
			values = runs[s.foldOf(to)].row(values, arc)
			sample.Rows = append(sample.Rows, int32(nth))
			sample.Labels = append(sample.Labels, s.Labels.Class[to])
			sample.FoldOf = append(sample.FoldOf, int32(s.Labels.Fold[to]%messageFolds))
		}
		width := own.Width + 3*len(sc.classes)
		bins := newBinned(len(arcs), width)
		bins.add(columnsOf(product.Dense{Width: width, Stride: width, Values: values}, ""), sample.Rows, s.Team)
		pass, _, err := bins.fit(ctx, sample, settings, s.Team)
		if err != nil {
			return nil, err
		}
		passes = append(passes, pass)
		if len(passes) == messagePasses {
			return passes, nil
		}
		for _, run := range runs {
			run.advance(pass, false)
		}
	}
}
