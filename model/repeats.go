package model

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Repeats are the nodes whose rows stand in the data more than once, or made the model under another id.
type Repeats struct {
	Nodes []bool // by node; nil if there are none

	// Tests counts the test nodes that repeat another test node or a row that made the model.
	Tests int
}

// Repeats finds them. It passes over the copies that the split has set aside, and appended nodes.
func (b *Binding) Repeats() (r Repeats) {
	g, tests := b.Graph, b.Labelled(data.Test)
	originals, remembered := g.Copies(), b.rememberedRows(tests)
	if originals == nil && remembered == nil {
		return r
	}
	r.Nodes = make([]bool, g.Nodes())
	copy(r.Nodes, remembered)
	seen, sizes := slices.Clone(r.Nodes), make([]int, len(originals)) // by original
	for node, original := range originals {
		if b.Used[node] != data.NoSplit || b.Splits[node] == data.Train || b.Splits[node] == data.Validation {
			seen[original] = true
		}
		if b.Splits[node] != data.Copy && !b.Appended(node) {
			sizes[original]++
		}
	}
	for node, original := range originals {
		r.Nodes[node] = r.Nodes[node] || sizes[original] > 1
	}
	for _, node := range tests {
		original := node
		if originals != nil {
			original = originals[node]
		}
		if seen[original] && b.Used[node] == data.NoSplit {
			r.Tests++
		}
		seen[original] = true
	}
	return r
}

// rememberedRows marks the rows that made the model under another id. It is nil unless more
// test nodes are such rows than chance explains.
func (b *Binding) rememberedRows(tests []int32) []bool {
	used := b.Model.used
	if used.rows.unique == nil {
		return nil
	}
	remembered := make([]bool, b.Graph.Nodes())
	for node, row := range b.Model.parts.fingerprints(b.Graph) {
		remembered[node] = b.Used[node] == data.NoSplit && used.rows.unique.has(row)
	}
	matches := 0
	for _, node := range tests {
		if remembered[node] {
			matches++
		}
	}
	if !used.beyondChance(matches, len(tests)) {
		return nil
	}
	return remembered
}
