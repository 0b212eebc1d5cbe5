package model

import "github.com/ballast-ml/ballast/data"

// roster lists the nodes of the training graph whose labels did not make the model.
// Only these had a chance to be among its test nodes.
type roster struct {
	nodes         int  // in the whole graph
	drawn, byTime bool // training made the split; it went by time

	test, copies, others idSet

	// A graph on shards is too large to list its others. Any change of its ids changes
	// the sum of their hashes, which is 0 if it is not known.
	sum uint64

	// A file of format 2 has instead the lowest hashes of all the ids: a uniform sample of them.
	lowest idSet
}

func (r *roster) lists(hash uint64) bool {
	return r.others.has(hash) || r.test.has(hash) || r.copies.has(hash)
}

// mayHold reports whether a hash would be among the lowest, had the graph held its id.
func (r *roster) mayHold(hash uint64) bool {
	return len(r.lowest) > 0 && (len(r.lowest) == r.nodes || hash <= r.lowest[len(r.lowest)-1])
}

// Roster is the split of a graph that is held in shards, as hashes of the ids.
type Roster struct {
	Nodes                   int
	Train, Validation, Test []uint64
	Sum                     uint64 // over all the ids
}

// NewRoster lists the labelled nodes of one shard, which must have splits.
func NewRoster(g *data.Graph) Roster {
	used := newUsedIDs(g, false)
	return Roster{g.Nodes(), used.train, used.validation, labelledTests(g), data.SumOfHashes(g.IDs)}
}

func labelledTests(g *data.Graph) (hashes []uint64) {
	for node, split := range g.Splits {
		if split == data.Test && g.Labels[node] != data.Unlabelled {
			hashes = append(hashes, data.HashID(g.IDs[node]))
		}
	}
	return hashes
}

// Add adds another shard's nodes.
func (r *Roster) Add(other Roster) {
	r.Nodes += other.Nodes
	r.Train = append(r.Train, other.Train...)
	r.Validation = append(r.Validation, other.Validation...)
	r.Test = append(r.Test, other.Test...)
	r.Sum += other.Sum
}

// WithRoster returns a model that was trained on a sample, remembering the split of the
// whole graph. So every training label can be evidence, and none passes for a later one.
// Drawn says that the split was made for this model.
func (m *Model) WithRoster(r Roster, drawn bool) (*Model, error) {
	used := usedIDs{train: sortedIDs(r.Train), validation: sortedIDs(r.Validation), rows: m.used.rows}
	used.roster = &roster{nodes: r.Nodes, drawn: drawn, test: sortedIDs(r.Test), sum: r.Sum}
	return newModel(m.parts, used, m.profile)
}
