package boost

import "github.com/ballast-ml/ballast/model/internal/treekernel"

// histogram sums the sketches of some rows, by column of the draw and then by bin.
type histogram []float32

const columnFloats = treekernel.Buckets * treekernel.Vector

func (g *grower) histogramOf(rows []int32) (h histogram) {
	if last := len(g.histograms) - 1; last >= 0 {
		h, g.histograms = g.histograms[last], g.histograms[:last]
	}
	h = resize(h, g.width*columnFloats)
	clear(h)
	g.Histogram(h, g.sketches, g.bins.Bins, rows, g.width, g.bins.Columns)
	return h
}

// release keeps a histogram's memory for another.
func (g *grower) release(h histogram) {
	if h != nil {
		g.histograms = append(g.histograms, h)
	}
}

// divideHistogram takes over a node's histogram, and returns its children's if either may be divided.
// The larger child's comes by subtraction.
func (g *grower) divideHistogram(h histogram, low, high []int32, depth int) (ofLow, ofHigh histogram) {
	if len(low) > len(high) {
		ofHigh, ofLow = g.divideHistogram(h, high, low, depth)
		return ofLow, ofHigh
	}
	if h == nil || !g.divisible(high, depth) {
		g.release(h)
		return nil, nil
	}
	ofLow = g.histogramOf(low)
	for at := 0; at < len(h); at += treekernel.Vector {
		bucket, part := (*[treekernel.Count + 1]float32)(h[at:]), (*[treekernel.Count + 1]float32)(ofLow[at:])
		bucket[0] -= part[0]
		bucket[1] -= part[1]
		bucket[2] -= part[2]
		bucket[treekernel.Curvature] -= part[treekernel.Curvature]
		bucket[treekernel.Count] -= part[treekernel.Count]
	}
	return ofLow, h
}

// findSplit returns the best split of any column at any bin.
func (g *grower) findSplit(h histogram) (best split) {
	fewest := float32(max(1, g.LeafRows))
	for column := range g.width {
		// Each column has its own total, so that the rounding of its buckets cancels.
		var lows [treekernel.Buckets]sketch
		var counts [treekernel.Buckets]float32
		var whole sketch
		var count float32
		for bin := range lows {
			bucket, rows := sketchAt(h[column*columnFloats+bin*treekernel.Vector:][:treekernel.Vector], 1)
			whole, count = whole.plus(bucket), count+rows
			lows[bin], counts[bin] = whole, count
		}
		undivided, previous := whole.gain(), float32(0)
		for bin, low := range &lows {
			gain := low.gain() + whole.minus(low).gain() - undivided
			if gain > best.gain && counts[bin] > previous && counts[bin] >= fewest && count-counts[bin] >= fewest {
				best = split{column, uint8(bin), gain}
			}
			previous = counts[bin]
		}
	}
	return best
}
