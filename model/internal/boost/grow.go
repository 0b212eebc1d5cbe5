package boost

import (
	"math"
	"math/rand/v2"
)

// ridge is added to every sum of curvatures.
const ridge = 5

// sketch is a row's gradient in at most three directions, and then its curvature;
// or a sum of those.
type sketch [4]float32

func (s *sketch) add(other *sketch) {
	s[0] += other[0]
	s[1] += other[1]
	s[2] += other[2]
	s[3] += other[3]
}

// gain is ||G||^2 / (H + ridge).
func (s *sketch) gain() float32 { return (s[0]*s[0] + s[1]*s[1] + s[2]*s[2]) / (s[3] + ridge) }

// grower grows the trees of one booster.
type grower struct {
	Settings
	table   Table
	classes int
	random  *rand.Rand

	// The tree's sample. Its rows are numbered from 0, and have only its columns.
	columns       []int32
	bins          Table
	labels        []int32
	probabilities []float32 // by row and class
	sketches      []sketch

	tree   Tree
	splits []split // by column of the sample
}

// grow returns a tree for the next Newton step on some rows of the table.
func (g *grower) grow(rows, labels []int32, scores func(nth int) []float32) Tree {
	g.drawColumns()
	g.drawRows(rows, labels, scores)
	g.sketchGradients()
	order := make([]int32, len(g.labels))
	for at := range order {
		order[at] = int32(at)
	}
	g.tree = Tree{Nodes: make([]Node, 1), Values: make([]float32, g.classes)}
	g.divide(0, order, g.Depth)
	return g.tree
}

func (g *grower) drawColumns() {
	const fewest, most = 8, 60
	count := max(fewest, min(most, int(g.ColumnShare*float64(g.table.Columns))))
	g.columns = g.columns[:0]
	for _, column := range g.random.Perm(g.table.Columns)[:min(count, g.table.Columns)] {
		g.columns = append(g.columns, int32(column))
	}
	g.bins.Columns = len(g.columns)
	g.splits = make([]split, len(g.columns))
}

func (g *grower) drawRows(rows, labels []int32, scores func(nth int) []float32) {
	const most = 30_000 // more would hardly change so shallow a tree
	share := min(g.RowShare, most/float64(len(rows)))
	g.bins.Bins, g.labels, g.probabilities = g.bins.Bins[:0], g.labels[:0], g.probabilities[:0]
	for nth, row := range rows {
		if g.random.Float64() >= share {
			continue
		}
		bins := g.table.Row(int(row))
		for _, column := range g.columns {
			g.bins.Bins = append(g.bins.Bins, bins[column])
		}
		g.labels = append(g.labels, labels[nth])
		g.probabilities = AppendSoftmax(g.probabilities, scores(nth))
	}
}

// sketchGradients projects G = onehot(y) - p, and sets H = sum of p (1 - p) / 2.
func (g *grower) sketchGradients() {
	const directions = 3
	basis := make([][directions]float32, g.classes)
	for class := range basis {
		for direction := range directions {
			switch {
			case g.classes > directions:
				basis[class][direction] = float32(g.random.NormFloat64())
			case class == direction:
				basis[class][direction] = 1
			}
		}
	}
	g.sketches = g.sketches[:0]
	for row, label := range g.labels {
		s := sketch{basis[label][0], basis[label][1], basis[label][2]}
		for class, p := range g.probabilities[row*g.classes:][:g.classes] {
			s[0] -= p * basis[class][0]
			s[1] -= p * basis[class][1]
			s[2] -= p * basis[class][2]
			s[3] += p * (1 - p) / 2
		}
		g.sketches = append(g.sketches, s)
	}
}

// divide makes a node of the tree from some rows of the sample, which it reorders.
func (g *grower) divide(node int, rows []int32, depth int) {
	column := -1
	if depth > 0 && len(rows) >= 2*g.LeafRows {
		column = g.bestColumn(rows)
	}
	if column < 0 {
		g.setLeaf(node, rows)
		return
	}
	bin, low := g.splits[column].bin, 0
	for at, row := range rows {
		rows[at], rows[low] = rows[low], row
		low += 1 - above(g.bins.Row(int(row))[column], bin)
	}
	left := len(g.tree.Nodes)
	g.tree.Nodes[node] = Node{Column: g.columns[column], Left: uint16(left), Bin: bin}
	g.tree.Nodes = append(g.tree.Nodes, Node{}, Node{})
	g.tree.Values = append(g.tree.Values, make([]float32, 2*g.classes)...)
	g.divide(left, rows[:low], depth-1)
	g.divide(left+1, rows[low:], depth-1)
	share := float32(low) / float32(len(rows))
	for class := range g.classes {
		g.values(node)[class] = share*g.values(left)[class] + (1-share)*g.values(left + 1)[class]
	}
}

func (g *grower) values(node int) []float32 { return g.tree.Values[node*g.classes:][:g.classes] }

// bestColumn returns the column whose split gains most, or -1 if none gains.
func (g *grower) bestColumn(rows []int32) int {
	if g.EveryBin {
		g.findSplits(rows)
	} else {
		g.drawSplits(rows)
	}
	best, most := -1, float32(0)
	for column := range g.splits {
		if gain := g.splits[column].gain(g.LeafRows); gain > most {
			best, most = column, gain
		}
	}
	return best
}

// setLeaf gives each class the score Rate G / (H + ridge), of the whole gradient.
func (g *grower) setLeaf(node int, rows []int32) {
	gradient, curvature := g.values(node), make([]float32, g.classes)
	for _, row := range rows {
		gradient[g.labels[row]]++
		for class, p := range g.probabilities[int(row)*g.classes:][:g.classes] {
			gradient[class] -= p
			curvature[class] += p * (1 - p)
		}
	}
	for class := range gradient {
		gradient[class] *= float32(g.Rate) / (curvature[class] + ridge)
	}
}

// AppendSoftmax appends the probabilities of some scores.
func AppendSoftmax(dst, scores []float32) []float32 {
	largest := scores[0]
	for _, score := range scores {
		largest = max(largest, score)
	}
	var total float32
	for _, score := range scores {
		power := float32(math.Exp(float64(score - largest)))
		dst = append(dst, power)
		total += power
	}
	for at := len(dst) - len(scores); at < len(dst); at++ {
		dst[at] /= total
	}
	return dst
}
