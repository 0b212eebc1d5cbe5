package boost

import (
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/model/internal/treekernel"
)

// layout is a sample's rows by fold, and in a random order within each. The folds share it.
type layout struct {
	*tiles
	labels []int32 // by row, padded to whole tiles
	starts []int   // the first row of each fold, and then the number of rows
}

func newLayout(sample Sample, seed uint64) *layout {
	l := &layout{labels: make([]int32, roundUp(len(sample.Rows), tileRows)), starts: make([]int, sample.Folds+1)}
	for _, fold := range sample.FoldOf {
		l.starts[fold+1]++
	}
	for fold := range sample.Folds {
		l.starts[fold+1] += l.starts[fold]
	}
	next, rows := slices.Clone(l.starts), make([]int32, len(sample.Rows))
	for _, nth := range rand.New(rand.NewPCG(seed, uint64(sample.Folds))).Perm(len(rows)) {
		at := &next[sample.FoldOf[nth]]
		rows[*at], l.labels[*at] = sample.Rows[nth], sample.Labels[nth]
		*at++
	}
	l.tiles = newTiles(sample.Table, rows)
	return l
}

func (l *layout) rows() int { return l.starts[len(l.starts)-1] }

// span is the rows of a layout from one to below another.
type span struct{ from, to int }

// draw is what one tree is grown on: copies of some tiles, with some of their columns.
// Its rows are numbered from 0.
type draw struct {
	columns   []int32 // padded with column 0 to whole groups
	width     int     // without that padding
	rows      []int32 // those of the copied rows that the tree uses
	bins      Table
	residuals []float32 // p - onehot(y), by row and class, padded to the stride
	sketches  []float32 // by row
	basis     []float32 // by direction and class, padded to the stride
}

func (g *grower) drawColumns() {
	const fewest, most = 8, 60
	all := g.layout.columns
	g.width = min(all, max(fewest, min(most, int(g.ColumnShare*float64(all)))))
	g.columns = resize(g.columns, roundUp(g.width, treekernel.Group))
	for at := range g.width {
		other := at + g.random.IntN(all-at)
		g.shuffled[at], g.shuffled[other] = g.shuffled[other], g.shuffled[at]
		g.columns[at] = g.shuffled[at]
	}
	g.bins.Columns = len(g.columns)
}

// drawBasis chooses the directions of the sketch. Two classes need one, since their residuals sum to 0.
func (g *grower) drawBasis() {
	g.basis = resize(g.basis, treekernel.Directions*g.stride)
	for direction := range treekernel.Directions {
		row := g.basis[direction*g.stride:][:g.classes]
		switch {
		case g.classes > treekernel.Directions:
			for class := range row {
				row[class] = float32(g.random.NormFloat64())
			}
		case g.classes == treekernel.Directions || direction == 0:
			row[direction] = 1
		}
	}
}

// drawRows takes RowShare of the fitted rows. If those are many, it takes them from only some of the tiles.
func (g *grower) drawRows(scores []float32) {
	const most = 30_000 // more would hardly change so shallow a tree
	fitted := [2]span{{0, g.held.from}, {g.held.to, g.layout.rows()}}
	tileShare := most / (g.RowShare * float64(g.layout.rows()-(g.held.to-g.held.from)))
	g.rows, g.bins.Bins, g.residuals, g.sketches = g.rows[:0], g.bins.Bins[:0], g.residuals[:0], g.sketches[:0]
	copied := 0
	for tile := range g.layout.count {
		if g.random.Float64() >= tileShare {
			continue
		}
		first, before := tile*tileRows, len(g.rows)
		for _, part := range fitted {
			g.thin(copied+max(0, part.from-first), copied+min(tileRows, part.to-first))
		}
		if len(g.rows) > before {
			g.copyTile(tile, copied, scores)
			copied += tileRows
		}
	}
}

// thin takes each row of a range with probability RowShare. A random word decides four rows.
func (g *grower) thin(from, to int) {
	if from >= to {
		return
	}
	const bits = 16
	limit, count := uint64(g.RowShare*(1<<bits)), len(g.rows)
	rows := resize(g.rows, count+to-from)
	var word uint64
	for nth := range to - from {
		if nth%(64/bits) == 0 {
			word = g.source.Uint64()
		}
		rows[count] = int32(from + nth)
		count += int((word%(1<<bits) - limit) >> 63) // 1 if it is below the limit
		word >>= bits
	}
	g.rows = rows[:count]
}

// copyTile gives the draw a tile's bins, residuals and sketches, from its row first onward.
func (g *grower) copyTile(tile, first int, scores []float32) {
	end := first + tileRows
	g.bins.Bins = resize(g.bins.Bins, end*g.bins.Columns)
	g.residuals = resize(g.residuals, end*g.stride)
	g.sketches = resize(g.sketches, end*treekernel.Vector)
	g.layout.copyRows(g.bins.Bins[first*g.bins.Columns:], tile, g.columns)
	residuals := g.residuals[first*g.stride:]
	g.Softmax(residuals, g.tileOf(scores, tile), tileRows, g.stride)
	for row, label := range g.layout.labels[tile*tileRows:][:tileRows] {
		residuals[row*g.stride+int(label)]--
	}
	g.Sketch(g.sketches[first*treekernel.Vector:], residuals, g.basis, tileRows, g.stride)
}

// resize keeps what a slice holds. What it gains is zero if the memory is new.
func resize[T any](values []T, length int) []T {
	return slices.Grow(values, max(0, length-len(values)))[:length]
}
