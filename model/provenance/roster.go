package provenance

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/idset"
)

// roster lists the nodes of the training graph whose labels did not make the model.
// Only these had a chance to be among its test nodes.
type roster struct {
	nodes         int  // in the whole graph
	drawn, byTime bool // training made the split; it went by time

	test, copies, others idset.Set

	// A graph on shards is too large to list its others. Any change of its ids changes
	// the sum of their hashes, which is 0 if it is not known.
	sum uint64

	// A file of format 2 has instead the lowest hashes of all the ids: a uniform sample of them.
	lowest idset.Set
}

func (r *roster) lists(hash uint64) bool {
	return r.others.Has(hash) || r.test.Has(hash) || r.copies.Has(hash)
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

// WithRoster returns the record with the split of a whole graph in place of that of its sample.
func (rec Record) WithRoster(r Roster, drawn bool) Record {
	whole := Record{train: idset.New(r.Train), validation: idset.New(r.Validation), rows: rec.rows}
	whole.roster = &roster{nodes: r.Nodes, drawn: drawn, test: idset.New(r.Test), sum: r.Sum}
	return whole
}

// Listed marks the nodes of a shard that have a label, or a role in the record. The argument used is Roles.Used.
func (rec Record) Listed(g *data.Graph, used []data.Split, newGraph bool) []bool {
	traceable := 1024 // a shard lists at most so many nodes for their hashes alone, which is enough to show that some are new
	r := rec.roster
	listed := make([]bool, g.Nodes())
	for node, id := range g.IDs {
		listed[node] = g.Labels[node] != data.Unlabelled || used[node] != data.NoSplit
		if listed[node] || r == nil || newGraph {
			continue
		}
		hash := data.HashID(id)
		listed[node] = r.test.Has(hash) || r.copies.Has(hash)
		if r.mayHold(hash) && traceable > 0 {
			listed[node] = true
			traceable--
		}
	}
	return listed
}
