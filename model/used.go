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
	slices.Sort(used.train)
	slices.Sort(used.validation)
	return used
}

// LabelsUsed returns the number of nodes whose labels trained, tuned or calibrated the model.
func (m *Model) LabelsUsed() int { return len(m.used.train) + len(m.used.validation) }

// roleOf returns what the label of an id was used for.
func (u usedIDs) roleOf(id string) data.Split {
	hash := hashID(id)
	if _, found := slices.BinarySearch(u.train, hash); found {
		return data.Train
	}
	if _, found := slices.BinarySearch(u.validation, hash); found {
		return data.Validation
	}
	return data.NoSplit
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
