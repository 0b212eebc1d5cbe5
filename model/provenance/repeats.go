package provenance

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

// Repeats finds the repeated rows of a graph. It skips the copies that the split has set aside, and appended nodes.
func (rec Record) Repeats(q Query, roles Roles, appended func(node int) bool) (r Repeats) {
	m := &matcher{q, roles, rec}
	g, tests := m.Graph, m.labelledTests()
	originals, remembered := g.Copies(), m.rememberedRows(tests)
	if originals == nil && remembered == nil {
		return r
	}
	r.Nodes = make([]bool, g.Nodes())
	copy(r.Nodes, remembered)
	seen, sizes := slices.Clone(r.Nodes), make([]int, len(originals)) // by original
	for node, original := range originals {
		if m.Used[node] != data.NoSplit || m.Splits[node] == data.Train || m.Splits[node] == data.Validation {
			seen[original] = true
		}
		if m.Splits[node] != data.Copy && !appended(node) {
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
		if seen[original] && m.Used[node] == data.NoSplit {
			r.Tests++
		}
		seen[original] = true
	}
	return r
}

// rememberedRows marks the rows that made the model under another id. It is nil unless more
// test nodes are such rows than chance explains.
func (m *matcher) rememberedRows(tests []int32) []bool {
	used := m.record
	if used.rows.unique == nil {
		return nil
	}
	remembered := make([]bool, m.Graph.Nodes())
	for node, row := range fingerprints(m.Graph, m.Columns) {
		remembered[node] = m.Used[node] == data.NoSplit && used.rows.unique.Has(row)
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
