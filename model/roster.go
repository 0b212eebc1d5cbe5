package model

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Roster is the split of a graph that is held in shards, as hashes of the ids.
type Roster struct {
	Nodes                   int
	Train, Validation, Test []uint64
	Lowest                  []uint64 // of all the ids
}

// NewRoster lists the labelled nodes of one shard, which must have splits.
func NewRoster(g *data.Graph) Roster {
	used, drawn := newUsedIDs(g), newDrawnIDs(g)
	return Roster{g.Nodes(), used.train, used.validation, drawn.test, drawn.lowest}
}

// Add adds another shard's nodes.
func (r *Roster) Add(other Roster) {
	r.Nodes += other.Nodes
	r.Train = append(r.Train, other.Train...)
	r.Validation = append(r.Validation, other.Validation...)
	r.Test = append(r.Test, other.Test...)
	r.Lowest = sortedIDs(append(r.Lowest, other.Lowest...))
	r.Lowest = r.Lowest[:min(len(r.Lowest), lowestKept)]
}

func sortedIDs(hashes []uint64) idSet { return slices.Sorted(slices.Values(hashes)) }

// WithRoster returns a model that was trained on a sample, remembering the split of the
// whole graph. So every training label can be evidence, and none passes for a later one.
// If the split was drawn for this model, it remembers the test nodes too.
func (m *Model) WithRoster(r Roster, drawn bool) (*Model, error) {
	used := usedIDs{train: sortedIDs(r.Train), validation: sortedIDs(r.Validation)}
	if drawn {
		used.drawn = &drawnIDs{test: sortedIDs(r.Test), nodes: r.Nodes, lowest: sortedIDs(r.Lowest)}
	}
	return newModel(m.parts, used, m.profile)
}
