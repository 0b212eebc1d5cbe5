package boost

import (
	"math/rand/v2"
	"slices"
)

// ridge is added to every sum of curvatures.
const ridge = 5

// grower grows the trees of one booster.
type grower struct {
	Settings
	*scorer
	layout   *layout
	held     span // the rows that it must not see
	source   *rand.PCG
	random   *rand.Rand // of that source
	shuffled []int32    // every column

	draw
	tree Tree

	// Working memory.
	high       []int32
	sums       []float32
	thresholds []int32
	histograms []histogram // those not in use
}

func newGrower(l *layout, fold, classes int, settings Settings) *grower {
	source := rand.NewPCG(settings.Seed, uint64(fold))
	g := &grower{
		Settings: settings, scorer: newScorer(classes), layout: l, held: span{l.starts[fold], l.starts[fold+1]},
		source: source, random: rand.New(source),
	}
	for column := range l.columns {
		g.shuffled = append(g.shuffled, int32(column))
	}
	return g
}

// grow returns a tree for the next Newton step from the scores of the layout's rows.
func (g *grower) grow(scores []float32) Tree {
	g.drawColumns()
	g.drawBasis()
	g.drawRows(scores)
	g.tree = Tree{Nodes: g.tree.Nodes[:0], Values: g.tree.Values[:0]}
	g.addNodes(1)
	var root histogram
	if g.EveryBin {
		root = g.histogramOf(g.rows)
	}
	g.divide(0, g.rows, g.Depth, root)
	return Tree{Nodes: slices.Clone(g.tree.Nodes), Values: slices.Clone(g.tree.Values)}
}

func (g *grower) addNodes(count int) {
	g.tree.Nodes = append(g.tree.Nodes, make([]Node, count)...)
	g.tree.Values = append(g.tree.Values, make([]float32, count*g.classes)...)
}

func (g *grower) divisible(rows []int32, depth int) bool {
	return depth > 0 && len(rows) >= max(2, 2*g.LeafRows)
}

// divide makes a node of the tree from some rows of the draw, which it reorders.
// If every bin is tried, it takes over those rows' histogram.
func (g *grower) divide(node int, rows []int32, depth int, h histogram) {
	var best split
	switch {
	case !g.divisible(rows, depth):
	case g.EveryBin:
		best = g.findSplit(h)
	default:
		best = g.drawSplit(rows)
	}
	if best.gain <= 0 {
		g.release(h)
		g.setLeaf(node, rows)
		return
	}
	low, high := g.partition(rows, best)
	lowHistogram, highHistogram := g.divideHistogram(h, low, high, depth-1)
	left := len(g.tree.Nodes)
	g.tree.Nodes[node] = Node{Column: g.columns[best.column], Left: uint16(left), Bin: best.bin}
	g.addNodes(2)
	g.divide(left, low, depth-1, lowHistogram)
	g.divide(left+1, high, depth-1, highHistogram)
	share := float32(len(low)) / float32(len(rows))
	mean, lowValues, highValues := g.valuesOf(node), g.valuesOf(left), g.valuesOf(left+1)
	for class := range mean {
		mean[class] = share*lowValues[class] + (1-share)*highValues[class]
	}
}

// partition keeps each side's rows in order, so that the kernels read memory forward.
func (g *grower) partition(rows []int32, s split) (low, high []int32) {
	g.high = resize(g.high, len(rows))
	bins, rowBytes, spare := g.bins.Bins[s.column:], g.bins.Columns, g.high
	highs := 0
	for at, row := range rows {
		rows[at-highs], spare[highs] = row, row
		highs += above(bins[int(row)*rowBytes], s.bin)
	}
	low, high = rows[:len(rows)-highs], rows[len(rows)-highs:]
	copy(high, spare)
	return low, high
}

func (g *grower) valuesOf(node int) []float32 { return g.tree.Values[node*g.classes:][:g.classes] }

// setLeaf gives each class the score Rate G / (H + ridge), of the whole gradient G = onehot(y) - p.
func (g *grower) setLeaf(node int, rows []int32) {
	sums := g.zeros(2 * g.stride)
	g.Sum(sums, g.residuals, rows, g.stride)
	values := g.valuesOf(node)
	for class := range values {
		values[class] = -float32(g.Rate) * sums[class] / (sums[g.stride+class] + ridge)
	}
}

// zeros returns floats that last until the next call.
func (g *grower) zeros(count int) []float32 {
	g.sums = resize(g.sums, count)
	clear(g.sums)
	return g.sums
}
