package boost

// split is a candidate: the rows on each side of a bin.
type split struct {
	bin    uint8
	sums   [2]sketch
	counts [2]int32
}

// gain is 0 if a side has too few rows.
func (s *split) gain(leafRows int) float32 {
	if int(min(s.counts[0], s.counts[1])) < leafRows {
		return 0
	}
	whole := s.sums[0]
	whole.add(&s.sums[1])
	return s.sums[0].gain() + s.sums[1].gain() - whole.gain()
}

// drawSplits splits each column between two random rows, and so seldom at the end of its range.
func (g *grower) drawSplits(rows []int32) {
	splits := g.splits
	for column := range splits {
		first := g.bins.Row(int(rows[g.random.IntN(len(rows))]))[column]
		second := g.bins.Row(int(rows[g.random.IntN(len(rows))]))[column]
		low, high := min(first, second), max(first, second)
		splits[column] = split{bin: low + uint8(g.random.IntN(max(1, int(high-low))))}
	}
	for _, row := range rows {
		s := &g.sketches[row]
		for column, bin := range g.bins.Row(int(row))[:len(splits)] {
			candidate := &splits[column]
			side := above(bin, candidate.bin) & 1
			candidate.sums[side].add(s)
			candidate.counts[side]++
		}
	}
}

// findSplits gives each column its best split, from a histogram.
func (g *grower) findSplits(rows []int32) {
	type bucket struct {
		sum   sketch
		count int32
	}
	histograms := make([][mostBins + 1]bucket, len(g.splits))
	var whole sketch
	for _, row := range rows {
		s := &g.sketches[row]
		whole.add(s)
		for column, bin := range g.bins.Row(int(row)) {
			histograms[column][bin].sum.add(s)
			histograms[column][bin].count++
		}
	}
	for column := range histograms {
		candidate := split{sums: [2]sketch{1: whole}, counts: [2]int32{1: int32(len(rows))}}
		g.splits[column] = candidate
		most := float32(0)
		for bin, b := range &histograms[column] {
			candidate.bin = uint8(bin)
			candidate.sums[0].add(&b.sum)
			candidate.sums[1].add(&sketch{-b.sum[0], -b.sum[1], -b.sum[2], -b.sum[3]})
			candidate.counts[0] += b.count
			candidate.counts[1] -= b.count
			if gain := candidate.gain(g.LeafRows); gain > most {
				g.splits[column], most = candidate, gain
			}
		}
	}
}
