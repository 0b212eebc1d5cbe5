package model

// What a model does with nodes that have times: nothing later than a node reaches its prediction.

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/lookup"
)

// Late reports whether a node is later than every label that the model was made from or tested on.
func (b *Binding) Late(node int) bool {
	return b.Graph.Times != nil && b.Graph.Times[node] > b.Revealed.Horizon
}

// reveal gives the late nodes every earlier label that is not evidence already. A late node that a
// split column marks as test is held out, and so is any test node or copy under Options.HideTests.
func (b *Binding) reveal() {
	g := b.Graph
	b.Revealed.Horizon = b.Model.record.Horizon(g, b.Used, b.Model.parts.Training.Reading.Time != "")
	if b.Options.Evidence != EvidenceEarlier || g.Times == nil || slices.Max(g.Times) <= b.Revealed.Horizon {
		return
	}
	states, found := slices.Repeat([]int32{inference.Free}, g.Nodes()), false
	for node, label := range b.Labels {
		heldOut := b.Late(node) && lookup.SplitOf(g, node) == data.Test || b.Options.HideTests && (b.Splits[node] == data.Test || b.Splits[node] == data.Copy)
		if label >= 0 && b.Evidence[node] == inference.Free && !heldOut {
			states[node], found = label, true
		}
	}
	if found {
		b.Revealed.States = states
	}
}

// RevealsTests reports whether the label of a test node is evidence for later nodes; see [Options.HideTests].
func (b *Binding) RevealsTests() bool {
	return slices.ContainsFunc(b.Labelled(data.Test), func(node int32) bool { return b.Reveals(int(node)) })
}

// Reveals reports whether a node's label is evidence for the late nodes after it, and not for the node itself.
func (b *Binding) Reveals(node int) bool {
	return b.Revealed.States != nil && b.Revealed.States[node] != inference.Free
}
