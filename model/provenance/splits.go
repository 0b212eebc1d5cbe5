package provenance

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// TestSetChange says how training chose its test nodes, and counts the nodes that have since
// been added, removed or unlabelled.
type TestSetChange struct {
	Given  bool // the test nodes came with the data, and training did not draw them
	ByTime bool // training took the latest nodes, and did not draw at random
	Lost   int  // drawn test nodes that are here without a label

	// Grown is true if the graph has, or may have, new nodes that Roles.New cannot name.
	Grown bool

	// Training drew Tests nodes from a pool of Pool. Removed nodes of that pool are now gone,
	// and RemovedTests of those were test nodes.
	Pool, Tests, Removed, RemovedTests int
}

// Query is a graph, with what a model and its options say of it.
type Query struct {
	Graph  *data.Graph
	Labels []int32 // by node: indices into the model's classes, or negative

	Columns     map[string]bool // as given to [New]
	ClassCounts []int           // of the training labels
	Refit       bool            // every label trained the model

	NewGraph, SameGraph bool                // as in model.Options
	Covers              func(node int) bool // whether a node is in the population of interest
	Team                *parallel.Team
}

// Roles say what each node is to a model.
type Roles struct {
	Splits []data.Split // the split in which each node now counts
	Used   []data.Split // Train or Validation, if its label made the model
	Later  []bool       // its label arrived after training
	New    []bool       // it was not in the graph of training

	OtherRows bool           // the ids of training now stand at other rows
	Draw      *TestSetChange // nil unless the test nodes of training are in use
}

// matcher compares a graph with a record.
type matcher struct {
	Query
	Roles
	record Record
}

// Assign gives each node of a graph its roles.
func (rec Record) Assign(q Query) Roles {
	m := &matcher{Query: q, record: rec}
	m.assignSplits()
	return m.Roles
}

// labelledTests returns the test nodes that have a label.
func (m *matcher) labelledTests() (nodes []int32) {
	for node, label := range m.Labels {
		if label != data.Unlabelled && m.Splits[node] == data.Test {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// assignSplits sets Used, Splits, New, Later, OtherRows and Draw.
func (m *matcher) assignSplits() {
	g, hashes := m.Graph, m.trace()
	m.Splits = g.Splits
	if g.Splits == nil {
		m.Splits = slices.Clone(m.Used)
		m.findTests(hashes)
	}
	if m.Refit && g.Splits != nil { // whatever their split, its labels trained it
		m.Splits = slices.Clone(g.Splits)
		for node, role := range m.Used {
			m.Splits[node] = cmp.Or(role, m.Splits[node])
		}
	}
	if m.Draw == nil && hashes != nil && m.keepsGivenTests(hashes) {
		m.Draw = m.newDraw(hashes, true)
	}
	for _, node := range g.AddedNodes() {
		drawn := m.Draw != nil && !m.Draw.Given
		if m.Used[node] != data.NoSplit || m.Splits[node] == data.Copy || m.Splits[node] == data.Test && (g.Splits != nil || drawn) {
			continue
		}
		m.Later[node] = true
		if g.Splits == nil {
			m.Splits[node] = data.Train
		}
	}
}

// trace looks the nodes up in the model's record. It returns the hashes of their ids,
// or nil if this is not the graph of training.
func (m *matcher) trace() (hashes []uint64) {
	g, used := m.Graph, m.record
	m.Used, m.Later, m.New = make([]data.Split, g.Nodes()), make([]bool, g.Nodes()), make([]bool, g.Nodes())
	if m.NewGraph {
		return nil
	}
	hashes = make([]uint64, g.Nodes())
	listed := used.listsEveryNode()
	m.Team.Ranges(g.Nodes(), product.RowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			hashes[node] = data.HashID(g.IDs[node])
			m.Used[node] = used.roleOf(hashes[node])
			m.Later[node] = used.added.Has(hashes[node])
			m.New[node] = listed && m.Used[node] == data.NoSplit && !used.roster.lists(hashes[node])
		}
	})
	m.checkRows(hashes)
	known := m.SameGraph || countUsed(m.Used) > 0 || used.roster != nil && slices.ContainsFunc(hashes, used.roster.test.Has)
	if known && !m.OtherRows {
		return hashes
	}
	clear(m.Used)
	clear(m.Later)
	clear(m.New)
	return nil
}

// findTests gives a split to the nodes that did not help to make the model, in data that has none.
func (m *matcher) findTests(hashes []uint64) {
	if m.OtherRows { // any of them may have trained the model
		return
	}
	r := m.record.roster
	if hashes != nil && r != nil && r.drawn {
		m.Draw = m.newDraw(hashes, false)
	}
	for node, role := range m.Used {
		switch {
		case m.Draw != nil && r.copies.Has(hashes[node]) && !m.New[node]:
			m.Splits[node] = data.Copy
		case role != data.NoSplit || m.Labels[node] == data.Unlabelled:
		case m.Draw == nil || r.test.Has(hashes[node]):
			m.Splits[node] = data.Test
		default:
			m.Later[node] = true
		}
	}
	if m.Draw == nil && m.Graph.Omitted == nil {
		m.countCopiesOnce()
	}
}

// countCopiesOnce keeps one test node of each set of copies. It leaves alone a set that helped to make
// the model: without those, the test nodes would be no fair sample.
func (m *matcher) countCopiesOnce() {
	if !slices.Contains(m.Splits, data.Test) {
		return
	}
	originals := m.Graph.Copies()
	trained := make([]bool, len(originals))
	for node, original := range originals {
		trained[original] = trained[original] || m.Used[node] != data.NoSplit
	}
	for node, original := range originals {
		if !trained[original] && int(original) != node {
			m.Splits[node] = data.Copy
		}
	}
}

// keepsGivenTests reports whether the test nodes were all test nodes in training. If the
// record does not list those, it is enough that the graph had room for them.
func (m *matcher) keepsGivenTests(hashes []uint64) bool {
	used, tests := m.record, m.labelledTests()
	r := used.roster
	switch {
	case r == nil || len(tests) == 0:
		return false
	case r.sum == 0 && !r.drawn && !used.listsEveryNode():
		return len(tests) <= r.nodes-used.Labels()
	}
	return !slices.ContainsFunc(tests, func(node int32) bool { return !r.test.Has(hashes[node]) })
}

// newDraw counts over the whole graph what was removed, since no condition can be put to a node that is gone.
func (m *matcher) newDraw(hashes []uint64, given bool) *TestSetChange {
	used := m.record
	r := used.roster
	draw := &TestSetChange{Given: given, ByTime: r.byTime && !given, Tests: len(r.test)}
	var tests, others int
	var sum uint64
	if omitted := m.Graph.Omitted; omitted != nil {
		others, sum = omitted.Nodes, omitted.SumOfHashes
	}
	for node, hash := range hashes {
		sum += hash
		switch {
		case r.test.Has(hash):
			tests++
			if !given && m.Covers(node) && m.Labels[node] == data.Unlabelled {
				draw.Lost++
			}
		case m.Used[node] == data.NoSplit && !m.New[node] && !r.copies.Has(hash):
			others++
			draw.Grown = draw.Grown || m.Covers(node) && r.mayHold(hash) && !r.lowest.Has(hash)
		}
	}
	othersThen := max(0, r.nodes-used.Labels()-len(r.test)-len(r.copies))
	draw.Grown = draw.Grown || others > othersThen || r.sum != 0 && sum != r.sum && !used.listsEveryNode()
	if draw.Tests == 0 { // the record cannot tell a part of the graph from one that chosen nodes have left
		return draw
	}
	draw.Pool = draw.Tests + othersThen
	draw.RemovedTests = draw.Tests - tests
	draw.Removed = draw.RemovedTests + max(0, othersThen-others)
	return draw
}
