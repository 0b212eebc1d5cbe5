package model

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Draw says what has become of the graph since the test nodes of training were chosen from it.
type Draw struct {
	Given  bool // they came with the data, and training did not draw them
	ByTime bool // training took the latest, and did not draw at random
	Lost   int  // those that training drew, and that are here without a label

	// Grown is true if the graph has, or may have, new nodes that Binding.New cannot name.
	Grown bool

	// The draw took Tests of Pool nodes. The graph now has Removed fewer of the pool, and
	// RemovedTests of those were drawn.
	Pool, Tests, Removed, RemovedTests int
}

// Covers reports whether a node is in the population that the options name.
func (b *Binding) Covers(node int) bool { return b.Options.Among == nil || b.Options.Among.Nodes[node] }

// Appended reports whether a node is new, and so had no chance to be among the test nodes.
// If some test nodes are new too, the sample is taken to be one of the graph as it is now.
func (b *Binding) Appended(node int) bool { return b.New[node] && !b.Options.NewTests }

// assignSplits sets Used, Splits, New, Later, OtherRows and Draw.
func (b *Binding) assignSplits() {
	g, hashes := b.Graph, b.trace()
	b.Splits = g.Splits
	if g.Splits == nil {
		b.Splits = slices.Clone(b.Used)
		b.findTests(hashes)
	}
	if b.Model.parts.Training.Refit && g.Splits != nil { // whatever their split, its labels trained it
		b.Splits = slices.Clone(g.Splits)
		for node, role := range b.Used {
			b.Splits[node] = cmp.Or(role, b.Splits[node])
		}
	}
	if b.Draw == nil && hashes != nil && b.keepsGivenTests(hashes) {
		b.Draw = b.newDraw(hashes, true)
	}
	for _, node := range g.AddedNodes() {
		drawn := b.Draw != nil && !b.Draw.Given
		if b.Used[node] != data.NoSplit || b.Splits[node] == data.Copy || b.Splits[node] == data.Test && (g.Splits != nil || drawn) {
			continue
		}
		b.Later[node] = true
		if g.Splits == nil {
			b.Splits[node] = data.Train
		}
	}
}

// trace looks the nodes up in the model's record. It returns the hashes of their ids,
// or nil if this is not the graph of training.
func (b *Binding) trace() (hashes []uint64) {
	g, used := b.Graph, b.Model.used
	b.Used, b.Later, b.New = make([]data.Split, g.Nodes()), make([]bool, g.Nodes()), make([]bool, g.Nodes())
	if b.Options.NewGraph {
		return nil
	}
	hashes = make([]uint64, g.Nodes())
	listed := used.listsEveryNode()
	b.team.Ranges(g.Nodes(), rowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			hashes[node] = data.HashID(g.IDs[node])
			b.Used[node] = used.roleOf(hashes[node])
			b.Later[node] = used.added.has(hashes[node])
			b.New[node] = listed && b.Used[node] == data.NoSplit && !used.roster.lists(hashes[node])
		}
	})
	b.checkRows(hashes)
	known := b.Options.SameGraph || countUsed(b.Used) > 0 || used.roster != nil && slices.ContainsFunc(hashes, used.roster.test.has)
	if known && !b.OtherRows {
		return hashes
	}
	clear(b.Used)
	clear(b.Later)
	clear(b.New)
	return nil
}

// findTests gives a split to the nodes that did not help to make the model, in data that has none.
func (b *Binding) findTests(hashes []uint64) {
	if b.OtherRows { // any of them may have trained the model
		return
	}
	r := b.Model.used.roster
	if hashes != nil && r != nil && r.drawn {
		b.Draw = b.newDraw(hashes, false)
	}
	for node, role := range b.Used {
		switch {
		case b.Draw != nil && r.copies.has(hashes[node]) && !b.New[node]:
			b.Splits[node] = data.Copy
		case role != data.NoSplit || b.Labels[node] == data.Unlabelled:
		case b.Draw == nil || r.test.has(hashes[node]):
			b.Splits[node] = data.Test
		default:
			b.Later[node] = true
		}
	}
	if b.Draw == nil && b.Graph.Omitted == nil {
		b.countCopiesOnce()
	}
}

// countCopiesOnce keeps one test node of each set of copies. It leaves alone a set that helped to make
// the model: without those, the test nodes would be no fair sample.
func (b *Binding) countCopiesOnce() {
	if !slices.Contains(b.Splits, data.Test) {
		return
	}
	originals := b.Graph.Copies()
	trained := make([]bool, len(originals))
	for node, original := range originals {
		trained[original] = trained[original] || b.Used[node] != data.NoSplit
	}
	for node, original := range originals {
		if !trained[original] && int(original) != node {
			b.Splits[node] = data.Copy
		}
	}
}

// keepsGivenTests reports whether the test nodes were all test nodes in training. If the
// record does not list those, it is enough that the graph had room for them.
func (b *Binding) keepsGivenTests(hashes []uint64) bool {
	used, tests := b.Model.used, b.Labelled(data.Test)
	r := used.roster
	switch {
	case r == nil || len(tests) == 0:
		return false
	case r.sum == 0 && !r.drawn && !used.listsEveryNode():
		return len(tests) <= r.nodes-used.labels()
	}
	return !slices.ContainsFunc(tests, func(node int32) bool { return !r.test.has(hashes[node]) })
}

// newDraw counts over the whole graph what was removed, since no condition can be put to a node that is gone.
func (b *Binding) newDraw(hashes []uint64, given bool) *Draw {
	used := b.Model.used
	r := used.roster
	draw := &Draw{Given: given, ByTime: r.byTime && !given, Tests: len(r.test)}
	var tests, others int
	var sum uint64
	if omitted := b.Graph.Omitted; omitted != nil {
		others, sum = omitted.Nodes, omitted.SumOfHashes
	}
	for node, hash := range hashes {
		sum += hash
		switch {
		case r.test.has(hash):
			tests++
			if !given && b.Covers(node) && b.Labels[node] == data.Unlabelled {
				draw.Lost++
			}
		case b.Used[node] == data.NoSplit && !b.New[node] && !r.copies.has(hash):
			others++
			draw.Grown = draw.Grown || b.Covers(node) && r.mayHold(hash) && !r.lowest.has(hash)
		}
	}
	othersThen := max(0, r.nodes-used.labels()-len(r.test)-len(r.copies))
	draw.Grown = draw.Grown || others > othersThen || r.sum != 0 && sum != r.sum && !used.listsEveryNode()
	if draw.Tests == 0 { // the record cannot tell a part of the graph from one that chosen nodes have left
		return draw
	}
	draw.Pool = draw.Tests + othersThen
	draw.RemovedTests = draw.Tests - tests
	draw.Removed = draw.RemovedTests + max(0, othersThen-others)
	return draw
}

// narrowTests keeps the test nodes within the population. If none of those that training
// drew is there, the later labels are scored instead; no certificate rests on those.
// It comes after the choice of evidence, which must not depend on the population.
func (b *Binding) narrowTests() {
	if b.Options.Among != nil {
		b.Splits = slices.Clone(b.Splits)
		for node, split := range b.Splits {
			if split == data.Test && !b.Covers(node) {
				b.Splits[node] = data.NoSplit
			}
		}
	}
	if b.Draw == nil || b.Draw.Given || slices.Contains(b.Splits, data.Test) {
		return
	}
	for node, later := range b.Later {
		if later && b.Covers(node) && b.Splits[node] == data.NoSplit && !b.Options.Evidence.admits(data.NoSplit) {
			b.Splits[node] = data.Test
		}
	}
}

// findNewTests completes Options.NewTests.
func (b *Binding) findNewTests() {
	isNew := func(node int32) bool { return b.New[node] }
	b.Options.NewTests = b.Options.NewTests || slices.ContainsFunc(b.Labelled(data.Test), isNew)
}
