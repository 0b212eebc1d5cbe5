package boost

import (
	"slices"

	"github.com/ballast-ml/ballast/model/internal/treekernel"
)

// sketch is a sum over rows of their residuals in at most three directions, and of their curvatures.
type sketch struct{ a, b, c, curvature float32 }

// sketchAt reads a sketch and its count of rows from floats that are a step apart.
func sketchAt(sums []float32, step int) (s sketch, count float32) {
	return sketch{sums[0], sums[step], sums[2*step], sums[treekernel.Curvature*step]}, sums[treekernel.Count*step]
}

func (s sketch) plus(t sketch) sketch {
	return sketch{s.a + t.a, s.b + t.b, s.c + t.c, s.curvature + t.curvature}
}

func (s sketch) minus(t sketch) sketch {
	return sketch{s.a - t.a, s.b - t.b, s.c - t.c, s.curvature - t.curvature}
}

// gain is ||G||^2 / (H + ridge).
func (s sketch) gain() float32 { return (s.a*s.a + s.b*s.b + s.c*s.c) / (s.curvature + ridge) }

// split divides rows at a bin of one of the draw's columns. The zero split gains nothing.
type split struct {
	column int
	bin    uint8
	gain   float32
}

// drawSplit returns the best of one random split for each column.
func (g *grower) drawSplit(rows []int32) (best split) {
	const (
		group = treekernel.Group
		batch = 256 // rows, which stay in the cache for every group
		parts = treekernel.Count + 1
	)
	g.drawThresholds(rows)
	sumAbove := g.SumAbove
	if g.classes == 2 {
		sumAbove = g.SumAboveOne
	}
	sums := g.zeros(parts*len(g.columns) + 2*treekernel.Vector)
	total := sums[parts*len(g.columns):]
	for some := range slices.Chunk(rows, batch) {
		g.Sum(total, g.sketches, some, treekernel.Vector)
		for first := 0; first < len(g.columns); first += group {
			sumAbove(sums[parts*first:], g.sketches, g.bins.Bins[first:], g.thresholds[first:], some, g.bins.Columns)
		}
	}
	whole, count := sketchAt(total, 1)
	undivided, fewest := whole.gain(), float32(max(1, g.LeafRows))
	for column, bin := range g.thresholds[:g.width] {
		high, highs := sketchAt(sums[column/group*group*parts+column%group:], group)
		gain := high.gain() + whole.minus(high).gain() - undivided
		if gain > best.gain && highs >= fewest && count-highs >= fewest {
			best = split{column, uint8(bin), gain}
		}
	}
	return best
}

// drawThresholds splits each column between two random rows, and so seldom at the end of its range.
// A random word gives 24 bits to each row, and 16 to the place between them.
func (g *grower) drawThresholds(rows []int32) {
	const mask = 1<<24 - 1
	g.thresholds = resize(g.thresholds, len(g.columns))
	bins, rowBytes, count := g.bins.Bins, g.bins.Columns, uint64(len(rows))
	for column := range g.thresholds[:g.width] {
		word := g.source.Uint64()
		first := int32(bins[int(rows[(word&mask)*count>>24])*rowBytes+column])
		second := int32(bins[int(rows[(word>>24&mask)*count>>24])*rowBytes+column])
		below := (second - first) >> 31 // all ones if the second is the lower
		low, gap := first+(second-first)&below, (second-first)^below-below
		g.thresholds[column] = low + int32(word>>48)*gap>>16
	}
}
