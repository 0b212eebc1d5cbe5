package model

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// usedIDs says whose labels made a model, and what graph they were in, without naming them.
type usedIDs struct {
	train, validation idSet
	added             idSet   // those of them that were added, and so may have been chosen
	roster            *roster // nil if the file has none
	rows              usedRows
	horizon           *float64 // the time of the latest label that made or tested it; nil if that is not known
}

// idSet holds hashes in order: of ids, by [data.HashID], or of rows.
type idSet []uint64

func sortedIDs(hashes []uint64) idSet { return slices.Sorted(slices.Values(hashes)) }

// newUsedIDs records a graph with its splits, which were drawn for the model or came with the data.
func newUsedIDs(g *data.Graph, drawn bool) usedIDs {
	r := &roster{nodes: g.Nodes(), drawn: drawn, byTime: drawn && g.SplitsByTime()}
	used := usedIDs{roster: r, horizon: horizonOf(g)}
	for node, id := range g.IDs {
		set := &r.others
		switch split := splitOf(g, node); {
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
	for _, set := range []idSet{used.train, used.validation, used.added, r.test, r.copies, r.others} {
		slices.Sort(set)
	}
	return used
}

func splitOf(g *data.Graph, node int) data.Split {
	if g.Splits == nil {
		return data.NoSplit
	}
	return g.Splits[node]
}

// LabelsUsed returns the number of nodes whose labels trained, tuned or calibrated the model.
func (m *Model) LabelsUsed() int { return m.used.labels() }

func (u usedIDs) labels() int { return len(u.train) + len(u.validation) }

// roleOf returns what the label of an id was used for.
func (u usedIDs) roleOf(hash uint64) data.Split {
	switch {
	case u.train.has(hash):
		return data.Train
	case u.validation.has(hash):
		return data.Validation
	}
	return data.NoSplit
}

// listsEveryNode reports whether an id that the record lacks is known to be new.
func (u usedIDs) listsEveryNode() bool {
	r := u.roster
	return r != nil && u.labels()+len(r.test)+len(r.copies)+len(r.others) == r.nodes
}

func (s idSet) has(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

func (s idSet) pack() []byte {
	if len(s) == 0 {
		return nil
	}
	packed := make([]byte, 0, 8*len(s))
	for _, hash := range s {
		packed = binary.BigEndian.AppendUint64(packed, hash)
	}
	return packed
}

func unpackIDs(packed []byte) (s idSet, err error) {
	for ; len(packed) >= 8; packed = packed[8:] {
		s = append(s, binary.BigEndian.Uint64(packed))
	}
	if len(packed) > 0 || !slices.IsSorted(s) {
		return nil, errors.New("the hashes of the ids are malformed")
	}
	return s, nil
}
