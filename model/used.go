package model

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// usedIDs says whose labels made a model, without naming them.
type usedIDs struct {
	train, validation idSet
	added             idSet     // those of them that were added, and so may have been chosen
	drawn             *drawnIDs // nil unless training made its own split
}

// drawnIDs says which nodes were drawn for testing, if training made its own split.
type drawnIDs struct {
	test   idSet
	byTime bool
	nodes  int // in the graph

	// lowest has the lowest hashes of all the ids in the graph: a uniform sample, from
	// which the share of new nodes in later data can be told.
	lowest idSet
}

const lowestKept = 256

func newDrawnIDs(g *data.Graph) *drawnIDs {
	drawn := &drawnIDs{byTime: g.SplitsByTime(), nodes: g.Nodes()}
	all := idSet(each(g.IDs, hashID))
	for node, split := range g.Splits {
		if split == data.Test {
			drawn.test = append(drawn.test, all[node])
		}
	}
	slices.Sort(drawn.test)
	slices.Sort(all)
	drawn.lowest = slices.Clone(all[:min(len(all), lowestKept)])
	return drawn
}

// mayHold reports whether a hash would be among the lowest, had the graph held its id.
func (d *drawnIDs) mayHold(hash uint64) bool {
	return len(d.lowest) < lowestKept || hash <= d.lowest[len(d.lowest)-1]
}

// idSet holds the first eight bytes of the SHA-256 of each id, in order.
type idSet []uint64

func hashID(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

func newUsedIDs(g *data.Graph) usedIDs {
	var used usedIDs
	for node, split := range g.Splits {
		switch {
		case g.Labels[node] == data.Unlabelled:
		case split == data.Train:
			used.train = append(used.train, hashID(g.IDs[node]))
		case split == data.Validation:
			used.validation = append(used.validation, hashID(g.IDs[node]))
		}
	}
	for _, node := range g.AddedNodes() {
		used.added = append(used.added, hashID(g.IDs[node]))
	}
	slices.Sort(used.added)
	slices.Sort(used.train)
	slices.Sort(used.validation)
	return used
}

// LabelsUsed returns the number of nodes whose labels trained, tuned or calibrated the model.
func (m *Model) LabelsUsed() int { return len(m.used.train) + len(m.used.validation) }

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

func (s idSet) has(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

func (s idSet) pack() []byte {
	packed := []byte{}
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
