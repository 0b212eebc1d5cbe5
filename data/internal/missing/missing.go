// Package missing holds the words that stand for "no value". Which of them
// count depends on what else the word could mean where it stands.
package missing

import (
	"slices"
	"strings"
)

// Cell reports whether a cell of any kind is blank, or has what programs write
// for no value. Letter case matters, since "Na" and "Nan" are names.
func Cell(cell []byte) bool {
	switch string(cell) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`:
		return true
	}
	return false
}

// Number is [Cell] for a column of numbers, where more words can mean nothing else.
func Number(cell []byte) bool {
	if len(cell) > len("(null)") {
		return false
	}
	switch strings.ToLower(string(cell)) {
	case "na", "n/a", "n.a.", "nan", "-nan", "null", "(null)", "none", "nil", "?", ".", "--":
		return true
	}
	return Dash(string(cell)) || Cell(cell)
}

// Dash reports whether text is a lone dash, which may also stand for zero.
func Dash(text string) bool { return text == "-" || text == "\u2013" || text == "\u2014" }

var unknown = []string{"unknown", "unlabelled", "unlabeled", "missing"}

// Class reports whether the name of a class, in lower case, suggests that its
// nodes have no label.
func Class(name string) bool {
	return slices.Contains(unknown, name) || slices.Contains([]string{"?", "-", "-1", "none", "na"}, name)
}

// Answer reports whether a label that a person typed, in any case, gives no answer.
func Answer(label string) bool {
	isMarks := strings.Trim(label, "?.-\u2013\u2014") == ""
	return isMarks || Number([]byte(strings.ToUpper(label))) || slices.Contains(unknown, strings.ToLower(label))
}
