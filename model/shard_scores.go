package model

// Learned scores on a shard. This makes the columns of Scores.eachColumn, in the same
// order, from rows that come along the arcs:
//
//	first exchange:   known class, tenth, own columns, each fold's X U_2
//	second exchange:  P own, P L without the receiver's tenth, each fold's X U_1 + P X U_2

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// gatheredScores are by node, but for Tenth.
type gatheredScores struct {
	Own, Labels     []product.Dense // P own and P L: over all neighbours, and then for each relation
	Least, Greatest product.Dense
	Logistic        product.Dense // folds by classes

	Tenth   []int8        // by arc: that of the far end
	byTenth product.Dense // tenths by classes: the neighbours' known labels
}

type shardScores struct {
	*Shard
	sc    *Scores
	s     *surroundings
	own   product.Dense
	names []string
	ways  []way // all neighbours alike, and then each relation
}

// way is a mean over some of each node's arcs.
type way struct {
	weight func(arc int) float64 // 0 leaves the arc out
	totals []float64
	s      *surroundings // which knows how many neighbours a node has, but not which
}

func newShardScores(shard *Shard) (*shardScores, error) {
	sc := shard.Grounding.Template.Recipe.Scores
	if shard.Options.NewGraph || shard.OtherRows {
		sc = sc.withoutMembers()
	}
	s, notes, err := sc.survey(trainingLabels(shard.withEvidence()), shard.team)
	if err != nil {
		return nil, err
	}
	shard.Grounding.Notes = notes
	l, arcs := &shardScores{Shard: shard, sc: sc, s: s}, shard.arcs
	unknown := make([]int32, len(arcs.Node))
	add := func(weight func(arc int) float64) {
		related := *s
		related.mean = &product.Sparse{Start: []int{0}, Column: unknown}
		for node, count := range arcs.Sums(s.graph.Nodes(), func(arc int) float64 { return math.Ceil(min(1, weight(arc))) }) {
			related.mean.Start = append(related.mean.Start, related.mean.Start[node]+int(count))
		}
		l.ways = append(l.ways, way{weight, arcs.Sums(s.graph.Nodes(), weight), &related})
	}
	add(func(int) float64 { return 1 })
	for _, r := range sc.relations {
		add(func(arc int) float64 {
			switch {
			case r.Weighted:
				return float64(arcs.Weight[arc])
			case arcs.Types[arcs.Type[arc]].Name == r.Type && (r.Direction == "" || (r.Direction == "out") == arcs.Out[arc]):
				return 1
			}
			return 0
		})
	}
	l.s = l.ways[0].s
	l.own, l.names = sc.ownColumns(l.s)
	return l, nil
}

// factor is an arc's entry of P.
func (l *shardScores) factor(way, arc int) float32 {
	weight := l.ways[way].weight(arc)
	if weight == 0 {
		return 0
	}
	return float32(weight * (1 / l.ways[way].totals[l.arcs.Node[arc]]))
}

// narrow reports whether the own columns are few enough for all of their aggregates.
func (l *shardScores) narrow() bool { return l.own.Width <= mostSpread }

// secondParts are the widths of P own, of P L and of the linear scores in the second exchange.
func (l *shardScores) secondParts() (own, labels, linear int) {
	if l.narrow() {
		own = l.own.Width
	}
	return own, len(l.sc.shares), len(l.sc.logistic) * len(l.sc.classes)
}

func (l *shardScores) widths() (first, second int) {
	own, labels, linear := l.secondParts()
	return 2 + l.own.Width + linear, own + labels + linear
}

func (l *shardScores) dense(width int) product.Dense { return product.NewDense(l.Graph.Nodes(), width) }

// linear returns each fold's X U and offsets, for one hop.
func (l *shardScores) linear(hop int) product.Dense {
	classes, features := len(l.sc.classes), l.s.x.Columns
	_, _, width := l.secondParts()
	weights, scores := product.NewDense(features+1, width), l.dense(width)
	if width == 0 {
		return scores
	}
	for fold, learner := range l.sc.logistic {
		for feature := range features + 1 {
			copy(weights.Row(feature)[fold*classes:], learner[(feature*(logisticHops+1)+hop)*classes:][:classes])
		}
	}
	for node := range l.Graph.Nodes() {
		copy(scores.Row(node), weights.Row(features))
	}
	weights.Values = weights.Values[:features*weights.Stride]
	l.s.x.Apply(scores, scores, weights, l.team)
	return scores
}

func (l *shardScores) offer() func(int, []float32) {
	linear := l.linear(2)
	return func(arc int, row []float32) {
		node := int(l.arcs.Node[arc])
		row[0], row[1] = float32(l.s.known[node]), float32(l.s.tenth[node])
		copy(row[2:], l.own.Row(node))
		copy(row[2+l.own.Width:], linear.Row(node))
	}
}

func (l *shardScores) gather(kept *gathered) func(int, []float32) {
	g, classes, width := &kept.Learned, len(l.sc.shares), l.own.Width
	for way := range l.ways {
		if way == 0 || width*len(l.sc.relations) <= 2*mostSpread {
			g.Own = append(g.Own, l.dense(width))
		}
		g.Labels = append(g.Labels, l.dense(classes))
	}
	if l.narrow() && len(l.sc.inputs.Numbers) > 0 {
		g.Least, g.Greatest = l.dense(width), l.dense(width)
	}
	g.Logistic, g.Tenth, g.byTenth = l.linear(1), make([]int8, len(l.arcs.Node)), l.dense(tenths*classes)
	seen := make([]bool, l.Graph.Nodes())
	return func(arc int, row []float32) {
		node, class, own := int(l.arcs.Node[arc]), int(row[0]), row[2:][:width]
		g.Tenth[arc] = int8(row[1])
		for way, means := range g.Own {
			addScaled(means.Row(node), l.factor(way, arc), own)
		}
		if class >= 0 && classes > 0 {
			g.byTenth.Row(node)[int(row[1])*classes+class]++
			for way, means := range g.Labels {
				means.Row(node)[class] += l.factor(way, arc)
			}
		}
		addScaled(g.Logistic.Row(node), l.factor(0, arc), row[2+width:])
		least, greatest := g.Least.Row(node), g.Greatest.Row(node)
		if !seen[node] {
			copy(least, own)
			copy(greatest, own)
		}
		seen[node] = true
		for at := range least {
			least[at], greatest[at] = min(least[at], own[at]), max(greatest[at], own[at])
		}
	}
}

func (l *shardScores) relay(kept *gathered) func(int, []float32) {
	g := &kept.Learned
	own, classes, _ := l.secondParts()
	return func(arc int, row []float32) {
		node := int(l.arcs.Node[arc])
		copy(row[:own], g.Own[0].Row(node))
		for tenth := range tenths {
			if tenth != int(g.Tenth[arc]) {
				addScaled(row[own:][:classes], l.factor(0, arc), g.byTenth.Row(node)[tenth*classes:])
			}
		}
		copy(row[own+classes:], g.Logistic.Row(node))
	}
}

func (l *shardScores) complete(kept *gathered) (func(int, []float32), func() (product.Dense, error)) {
	own, classes, _ := l.secondParts()
	farOwn, farLabels, linear := l.dense(own), l.dense(classes), l.linear(0)
	take := func(arc int, row []float32) {
		node, factor := int(l.arcs.Node[arc]), l.factor(0, arc)
		addScaled(farOwn.Row(node), factor, row)
		addScaled(farLabels.Row(node), factor, row[own:])
		addScaled(linear.Row(node), factor, row[own+classes:])
	}
	return take, func() (product.Dense, error) {
		columns := l.columns(&kept.Learned, farOwn, farLabels)
		if len(columns) != len(l.sc.cuts) {
			return product.Dense{}, fmt.Errorf("%w: its trees have %d columns, not %d", ErrDamaged, len(l.sc.cuts), len(columns))
		}
		table := boost.Table{Columns: len(columns), Bins: make([]uint8, l.Graph.Nodes()*len(columns))}
		for node := range l.Graph.Nodes() {
			for at, c := range columns {
				table.Row(node)[at] = l.sc.cuts[at].Bin(c.value(node))
			}
		}
		return l.times(l.features(l.sc.treeScores(l.s, table), linear), 0), nil
	}
}

// columns uses up the means of the labels.
func (l *shardScores) columns(g *gatheredScores, farOwn, farLabels product.Dense) []column {
	sc := l.sc
	all := slices.Concat(columnsOf(l.own, l.names, "", true), columnsOf(l.s.dense(sc.plain, len(sc.plain)), make([]string, len(sc.plain)), "", true))
	if !sc.edges {
		return all
	}
	addOwn := func(w way, rows product.Dense) {
		if rows.Width > 0 {
			all = append(all, w.s.unlessAlone(columnsOf(rows, l.names, "", false))...)
		}
	}
	addShares := func(w way, means product.Dense, weight float64) {
		for node := range l.Graph.Nodes() {
			smooth(means.Row(node), means.Row(node), float64(len(w.s.neighbours(node))), sc.shares, weight)
		}
		all = append(all, columnsOf(means, make([]string, means.Width), "", false)...)
	}
	for _, rows := range []product.Dense{g.Own[0], farOwn, g.Least, g.Greatest} {
		addOwn(l.ways[0], rows)
	}
	addShares(l.ways[0], g.Labels[0], 1)
	addShares(l.ways[0], farLabels, 0.5)
	for at := 1; at < len(l.ways); at++ {
		if at < len(g.Own) {
			addOwn(l.ways[at], g.Own[at])
		}
		addShares(l.ways[at], g.Labels[at], 1)
	}
	return all
}

// features returns the rows of a scoreBlock, from the trees' scores and each fold's linear ones.
func (l *shardScores) features(trees, byFold product.Dense) *product.Sparse {
	block, classes := scoreBlock{l.sc}, len(l.sc.classes)
	x := &rowWriter{Sparse: product.Sparse{Columns: block.size(), Start: []int{0}}}
	linear := make([]float32, classes)
	for node := range l.Graph.Nodes() {
		clear(linear)
		for fold := range l.sc.logistic {
			addScaled(linear, l.s.weightOf(fold, node), byFold.Row(node)[fold*classes:])
		}
		for learner, row := range [][]float32{trees.Row(node), linear}[:block.learners()] {
			writeScores(x, learner, row)
		}
		x.Start = append(x.Start, len(x.Value))
	}
	return &x.Sparse
}
