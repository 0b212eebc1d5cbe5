// Package idset stores sets of nodes or rows without naming them.
package idset

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Set holds hashes in ascending order: of ids, by data.HashID, or of rows.
type Set []uint64

// New returns a sorted copy of the hashes.
func New(hashes []uint64) Set { return slices.Sorted(slices.Values(hashes)) }

// Has reports whether the set holds a hash.
func (s Set) Has(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

// Pack writes eight bytes for each hash, big end first.
func (s Set) Pack() []byte {
	if len(s) == 0 {
		return nil
	}
	packed := make([]byte, 0, 8*len(s))
	for _, hash := range s {
		packed = binary.BigEndian.AppendUint64(packed, hash)
	}
	return packed
}

// Unpack is the inverse of [Set.Pack].
func Unpack(packed []byte) (s Set, err error) {
	for ; len(packed) >= 8; packed = packed[8:] {
		s = append(s, binary.BigEndian.Uint64(packed))
	}
	if len(packed) > 0 || !slices.IsSorted(s) {
		return nil, errors.New("the hashes of the ids are malformed")
	}
	return s, nil
}
