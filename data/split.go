package data

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Split says what a node's label may be used for.
type Split uint8

// The splits.
const (
	NoSplit    Split = iota // nothing, even where a label is present
	Train                   // the loss, and evidence
	Validation              // tuning and calibration
	Test                    // metrics and the holdout certificate
	Copy                    // nothing, since another node stands for its row; see [Graph.Copies]
)

// String returns the split as it is written in a node table.
func (s Split) String() string {
	switch s {
	case Train:
		return "train"
	case Validation:
		return "val"
	case Test:
		return "test"
	}
	return ""
}

// RandomSplit draws a uniform 60/20/20 split of the labelled nodes into Train,
// Validation and Test; if there are many graphs, each goes whole to one side.
// It is not stratified, because the holdout certificate needs a uniform sample.
// One node stands for each set of [Graph.Copies], and the rest get Copy.
//
// If [Graph.SplitsByTime], the split is by time and is no uniform sample: the
// latest fifth is Test, and the fifth before it Validation. Nodes of one time
// stay together, unless there are fewer than three times.
//
// Labels that were added take no part in it. They go to Train, unless they are
// on a copy of a row that has a label.
func (g *Graph) RandomSplit(seed uint64) []Split {
	own, added := *g, g.AddedNodes()
	own.Labels = slices.Clone(g.Labels)
	for _, node := range added {
		own.Labels[node] = Unlabelled
	}
	originals := own.Copies()
	for node, original := range originals {
		if int(original) != node {
			own.Labels[node] = Unlabelled
		}
	}
	splits := own.randomSplit(seed)
	for node, original := range originals {
		if int(original) != node {
			splits[node] = Copy
		}
	}
	for _, node := range added {
		if originals == nil || own.Labels[originals[node]] == Unlabelled {
			splits[node] = Train
		}
	}
	return splits
}

// SplitsByTime reports whether the labelled nodes have Times that differ. Added labels do not count.
func (g *Graph) SplitsByTime() bool {
	if g.Times == nil {
		return false
	}
	counted := slices.Clone(g.Labels)
	for _, node := range g.AddedNodes() {
		counted[node] = Unlabelled
	}
	earliest, latest := math.Inf(1), math.Inf(-1)
	for node, label := range counted {
		if label != Unlabelled {
			earliest, latest = min(earliest, g.Times[node]), max(latest, g.Times[node])
		}
	}
	return earliest < latest
}

func (g *Graph) randomSplit(seed uint64) []Split {
	unitOf, units := func(node int) int { return node }, g.Nodes()
	if g.ExampleOf != nil {
		unitOf, units = func(node int) int { return int(g.ExampleOf[node]) }, len(g.Examples)
	}
	sides := make([]Split, units)
	for node, label := range g.Labels {
		if label != Unlabelled {
			sides[unitOf(node)] = Train
		}
	}
	// Move a fifth of the Train units to Test, and a fifth to Validation.
	var pool []int
	for unit, side := range sides {
		if side == Train {
			pool = append(pool, unit)
		}
	}
	const stream = 0x73706c6974 // keeps the draw apart from others with this seed
	rand.New(rand.NewPCG(seed, stream)).Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	fifth := (len(pool) + 2) / 5
	tested, held := fifth, 2*fifth
	if g.SplitsByTime() {
		latest := slices.Repeat([]float64{math.Inf(-1)}, units)
		for node, time := range g.Times {
			latest[unitOf(node)] = max(latest[unitOf(node)], time)
		}
		slices.SortStableFunc(pool, func(a, b int) int { return cmp.Compare(latest[b], latest[a]) })
		tested, held = cutsBetweenTimes(pool, latest, fifth)
	}
	for i, unit := range pool[:held] {
		sides[unit] = Validation
		if i < tested {
			sides[unit] = Test
		}
	}
	splits := make([]Split, g.Nodes())
	for node, label := range g.Labels {
		if label != Unlabelled {
			splits[node] = sides[unitOf(node)]
		}
	}
	return splits
}

// cutsBetweenTimes returns the two places, nearest to one fifth and to two, at
// which the time of the sorted units changes.
func cutsBetweenTimes(sorted []int, times []float64, fifth int) (first, second int) {
	var changes []int
	for i := 1; i < len(sorted); i++ {
		if times[sorted[i]] != times[sorted[i-1]] {
			changes = append(changes, i)
		}
	}
	if len(changes) < 2 {
		return fifth, 2 * fifth
	}
	nearest := func(places []int, aim int) int {
		return slices.MinFunc(places, func(a, b int) int { return max(a-aim, aim-a) - max(b-aim, aim-b) })
	}
	first = nearest(changes[:len(changes)-1], fifth)
	return first, nearest(changes[slices.Index(changes, first)+1:], 2*fifth)
}

// WithSplits returns a graph that has the given split for each node, and
// shares everything else with g.
func (g *Graph) WithSplits(splits []Split) *Graph {
	copied := *g
	copied.Splits = splits
	return &copied
}
