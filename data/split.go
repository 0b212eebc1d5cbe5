package data

import "math/rand/v2"

// Split says what a node's label may be used for.
type Split uint8

// The splits.
const (
	NoSplit    Split = iota // nothing, even where a label is present
	Train                   // the loss, and evidence
	Validation              // tuning and calibration
	Test                    // metrics and the holdout certificate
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
// The draw depends on which nodes are labelled and never on their classes: it
// is not stratified, because the holdout certificate needs a uniform sample.
func (g *Graph) RandomSplit(seed uint64) []Split {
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
	for i := range fifth {
		sides[pool[i]], sides[pool[fifth+i]] = Test, Validation
	}
	splits := make([]Split, g.Nodes())
	for node, label := range g.Labels {
		if label != Unlabelled {
			splits[node] = sides[unitOf(node)]
		}
	}
	return splits
}

// WithSplits returns a graph that has the given split for each node, and
// shares everything else with g.
func (g *Graph) WithSplits(splits []Split) *Graph {
	copied := *g
	copied.Splits = splits
	return &copied
}
