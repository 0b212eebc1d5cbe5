// Package provenance records which labels made a model, and works out what each node of a later
// graph is to that model: a training node, a test node, a copy, or new.
//
// It is a building block; may change.
package provenance

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/lookup"
)

// Record says whose labels made a model, and what graph they were in. It holds hashes, and no ids.
type Record struct {
	train, validation idset.Set
	added             idset.Set // those of them that were added, and so may have been chosen
	roster            *roster   // nil if the file has none
	rows              usedRows
	horizon           *float64 // the time of the latest label that made or tested it; nil if that is not known
}

// New records a training graph. Drawn says that its splits were drawn for the model, and did not come
// with the data. Rows are recognised by the columns that the model reads, so a further one changes nothing.
func New(g *data.Graph, columns map[string]bool, drawn bool) Record {
	record := newUsedIDs(g, drawn)
	record.rows = newUsedRows(g, columns)
	return record
}

// newUsedIDs returns a record without its rows.
func newUsedIDs(g *data.Graph, drawn bool) Record {
	r := &roster{nodes: g.Nodes(), drawn: drawn, byTime: drawn && g.SplitsByTime()}
	used := Record{roster: r, horizon: HorizonOf(g)}
	for node, id := range g.IDs {
		set := &r.others
		switch split := lookup.SplitOf(g, node); {
		case split == data.Test:
			set = &r.test
		case split == data.Copy:
			set = &r.copies
		case g.Labels[node] == data.Unlabelled:
		case split == data.Train:
			set = &used.train
		case split == data.Validation:
			set = &used.validation
		}
		*set = append(*set, data.HashID(id))
	}
	for _, node := range g.AddedNodes() {
		used.added = append(used.added, data.HashID(g.IDs[node]))
	}
	for _, set := range []idset.Set{used.train, used.validation, used.added, r.test, r.copies, r.others} {
		slices.Sort(set)
	}
	return used
}

// Labels returns the number of nodes whose labels trained, tuned or calibrated the model.
func (rec Record) Labels() int { return len(rec.train) + len(rec.validation) }

// roleOf returns what the label of an id was used for.
func (rec Record) roleOf(hash uint64) data.Split {
	switch {
	case rec.train.Has(hash):
		return data.Train
	case rec.validation.Has(hash):
		return data.Validation
	}
	return data.NoSplit
}

// listsEveryNode reports whether an id that the record lacks is known to be new.
func (rec Record) listsEveryNode() bool {
	r := rec.roster
	return r != nil && rec.Labels()+len(r.test)+len(r.copies)+len(r.others) == r.nodes
}
