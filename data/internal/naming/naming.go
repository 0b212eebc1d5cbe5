// Package naming turns names into numbers, and numbers into names.
package naming

import (
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"
)

// Index numbers names in the order in which they are first seen. Whole numbers
// below Bound, the commonest ids, are looked up in an array, which is several
// times as fast as a map.
type Index struct {
	Names []string
	Bound int
	small []int32 // one more than the code; 0 if absent
	large map[string]int32
}

// Find returns the code of a name, or -1.
func (x *Index) Find(name []byte) int32 {
	if value := Whole(name); value >= 0 && value < x.Bound {
		if value < len(x.small) {
			return x.small[value] - 1
		}
		return -1
	}
	if code, ok := x.large[string(name)]; ok {
		return code
	}
	return -1
}

// Code returns the code of a name, adding the name if it is new.
func (x *Index) Code(name []byte) int32 {
	if code := x.Find(name); code >= 0 {
		return code
	}
	code := int32(len(x.Names))
	x.Names = append(x.Names, string(name))
	if value := Whole(name); value >= 0 && value < x.Bound {
		x.small = append(x.small, make([]int32, max(0, value+1-len(x.small)))...)
		x.small[value] = code + 1
		return code
	}
	if x.large == nil {
		x.large = map[string]int32{}
	}
	x.large[x.Names[code]] = code
	return code
}

// Word is Code for the composed form (NFC) of a name, so that an accent is the
// same whether it is one character or, as macOS writes it, two.
func (x *Index) Word(name []byte) int32 {
	if code := x.Find(name); code >= 0 {
		return code
	}
	return x.Code(norm.NFC.Bytes(name))
}

// Whole returns the value of a name of up to nine digits with no leading zero, or -1.
func Whole(name []byte) int {
	if len(name) == 0 || len(name) > 9 || name[0] == '0' && len(name) > 1 {
		return -1
	}
	value := 0
	for _, b := range name {
		if b-'0' > 9 {
			return -1
		}
		value = value*10 + int(b-'0')
	}
	return value
}

// Numbered returns n names that count up from first.
func Numbered(prefix string, first, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(first+i)
	}
	return names
}

// Renumber replaces each code by place[code]. Negative codes are left alone.
func Renumber(codes, place []int32) {
	for i, code := range codes {
		if code >= 0 {
			codes[i] = place[code]
		}
	}
}

// Pad extends values to the given length.
func Pad[T any](values []T, length int, filler T) []T {
	values = slices.Grow(values, max(0, length-len(values)))
	for len(values) < length {
		values = append(values, filler)
	}
	return values
}
