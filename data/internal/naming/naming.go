// Package naming turns names into numbers, and numbers into names, and knows
// the words that name nothing.
package naming

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Index numbers names in the order in which they are first seen. Whole numbers
// below Bound, the commonest ids, are looked up in an array, which is several
// times as fast as a map.
type Index struct {
	Names   []string
	Bound   int
	Speller Speller // for [Index.Value]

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
	return x.add(string(name))
}

func (x *Index) add(name string) int32 {
	code := int32(len(x.Names))
	x.Names = append(x.Names, name)
	x.set(name, code)
	return code
}

func (x *Index) set(name string, code int32) {
	if value := Whole([]byte(name)); value >= 0 && value < x.Bound {
		x.small = append(x.small, make([]int32, max(0, value+1-len(x.small)))...)
		x.small[value] = code + 1
		return
	}
	if x.large == nil {
		x.large = map[string]int32{}
	}
	x.large[name] = code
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

// These are the words that stand for "no value". Which of them count depends on
// what else the word could mean where it stands.

// Missing reports whether a cell of any kind is blank, or has what programs write
// for no value. Letter case matters, since "Na" and "Nan" are names.
func Missing(cell []byte) bool {
	switch string(cell) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`:
		return true
	}
	return false
}

// MissingNumber is [Missing] for a column of numbers, where more words can mean nothing else.
func MissingNumber(cell []byte) bool {
	if len(cell) > len("(null)") {
		return false
	}
	switch strings.ToLower(string(cell)) {
	case "na", "n/a", "n.a.", "nan", "-nan", "null", "(null)", "none", "nil", "#num!", "?", ".", "--":
		return true
	}
	return IsDash(string(cell)) || Missing(cell)
}

// IsDash reports whether text is a lone dash, which may also stand for zero.
func IsDash(text string) bool { return text == "-" || text == "\u2013" || text == "\u2014" }

var unknown = []string{"unknown", "unlabelled", "unlabeled", "missing"}

// MissingClass reports whether the name of a class, in lower case, suggests that its
// nodes have no label.
func MissingClass(name string) bool {
	return slices.Contains(unknown, name) || slices.Contains([]string{"?", "-", "-1", "none", "na"}, name)
}

// MissingAnswer reports whether a label that a person typed, in any case, gives no answer.
func MissingAnswer(label string) bool {
	isMarks := strings.Trim(label, "?.-\u2013\u2014") == ""
	return isMarks || MissingNumber([]byte(strings.ToUpper(label))) || slices.Contains(unknown, strings.ToLower(label))
}
