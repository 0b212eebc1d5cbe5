package model

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Draw says how the test nodes that training drew stand to the nodes that are spoken of now.
type Draw struct {
	ByTime bool // they were the latest, and not drawn at random
	Lost   int  // those of them that are here without a label

	// NewShare estimates the share of the nodes that the graph did not hold then,
	// and that so had no chance to be drawn.
	NewShare float64

	// The draw took Tests of Pool nodes. The graph now has Removed fewer of the pool, and
	// RemovedTests of those were drawn. New nodes hide as many removed ones.
	Pool, Tests, Removed, RemovedTests int
}

// Covers reports whether a node is in the population that the options name.
func (b *Binding) Covers(node int) bool { return b.Options.Among == nil || b.Options.Among.Nodes[node] }

// assignSplits sets Used, Splits, Later and Draw.
func (b *Binding) assignSplits() {
	g, used := b.Graph, b.Model.used
	b.Used, b.Later = make([]data.Split, g.Nodes()), make([]bool, g.Nodes())
	hashes := make([]uint64, g.Nodes())
	if !b.Options.NewGraph {
		b.team.Ranges(g.Nodes(), rowsPerTask, func(from, to int) {
			for node := from; node < to; node++ {
				hashes[node] = hashID(g.IDs[node])
				b.Used[node] = used.roleOf(hashes[node])
				b.Later[node] = used.added.has(hashes[node])
			}
		})
	}
	b.Splits = g.Splits
	if g.Splits == nil {
		b.Splits = slices.Clone(b.Used)
		b.findTests(hashes)
	}
	for _, node := range g.AddedNodes() {
		if b.Used[node] != data.NoSplit || b.Splits[node] == data.Test && (g.Splits != nil || b.Draw != nil) {
			continue
		}
		b.Later[node] = true
		if g.Splits == nil {
			b.Splits[node] = data.Train
		}
	}
}

// findTests gives a split to the labelled nodes that did not help to make the model.
func (b *Binding) findTests(hashes []uint64) {
	drawn := b.Model.used.drawn
	sameGraph := b.Options.SameGraph || slices.ContainsFunc(b.Used, func(role data.Split) bool { return role != data.NoSplit })
	if drawn != nil && !b.Options.NewGraph && (sameGraph || slices.ContainsFunc(hashes, drawn.test.has)) {
		b.Draw = b.newDraw(drawn, hashes)
	}
	for node, role := range b.Used {
		switch {
		case role != data.NoSplit || b.Labels[node] == data.Unlabelled:
		case b.Draw == nil || drawn.test.has(hashes[node]):
			b.Splits[node] = data.Test
		default:
			b.Later[node] = true
		}
	}
}

func (b *Binding) newDraw(drawn *drawnIDs, hashes []uint64) *Draw {
	draw := &Draw{ByTime: drawn.byTime}
	traced, fresh := 0, 0
	for node, hash := range hashes {
		if !b.Covers(node) || b.Used[node] != data.NoSplit {
			continue
		}
		if b.Labels[node] == data.Unlabelled && drawn.test.has(hash) {
			draw.Lost++
		}
		if drawn.mayHold(hash) {
			traced++
			if !drawn.lowest.has(hash) {
				fresh++
			}
		}
	}
	draw.NewShare = float64(fresh) / float64(max(1, traced))
	b.countRemoved(draw, drawn, hashes)
	return draw
}

// countRemoved counts over the whole graph, since no condition can be put to a node that is gone.
func (b *Binding) countRemoved(draw *Draw, drawn *drawnIDs, hashes []uint64) {
	tests, others := 0, 0
	if b.Graph.Omitted != nil {
		others = b.Graph.Omitted.Nodes
	}
	for node, hash := range hashes {
		if drawn.test.has(hash) {
			tests++
		} else if b.Used[node] == data.NoSplit {
			others++
		}
	}
	othersThen := max(0, drawn.nodes-b.Model.LabelsUsed()-len(drawn.test))
	draw.Tests = len(drawn.test)
	draw.Pool = draw.Tests + othersThen
	draw.RemovedTests = max(0, draw.Tests-tests)
	draw.Removed = draw.RemovedTests + max(0, othersThen-others)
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
	if b.Draw == nil || slices.Contains(b.Splits, data.Test) {
		return
	}
	for node, later := range b.Later {
		if later && b.Covers(node) && b.Splits[node] == data.NoSplit && !b.Options.Evidence.admits(data.NoSplit) {
			b.Splits[node] = data.Test
		}
	}
}
