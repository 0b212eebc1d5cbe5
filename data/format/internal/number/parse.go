// Package number reads numbers: stored ones as they are, and written ones with
// whatever decimal mark, grouping, currency or unit a spreadsheet gave them.
package number

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data/internal/missing"
)

// Truths holds the words for true and false, with their values.
var Truths = map[string]float64{"true": 1, "True": 1, "TRUE": 1, "false": 0, "False": 0, "FALSE": 0}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ParsePlain reads a number as programs write it, with the given decimal mark.
func ParsePlain(cell []byte, mark byte) (float64, bool) {
	var mantissa uint64
	var i, digits int
	point := -1 // the digits before the mark
	if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		i++
	}
	for ; i < len(cell); i++ {
		if digit := cell[i] - '0'; digit <= 9 {
			mantissa = mantissa*10 + uint64(digit)
			digits++
		} else if cell[i] == mark && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 || i < len(cell) && cell[i] != 'e' && cell[i] != 'E' {
		return 0, false
	}
	if i < len(cell) || digits >= len(powersOfTen) {
		return parseLong(cell, mark)
	}
	value := float64(mantissa) // exact, so one division rounds correctly
	if point >= 0 {
		value /= powersOfTen[digits-point]
	}
	if cell[0] == '-' && value != 0 {
		value = -value
	}
	return value, true
}

// IsPlain reports whether a cell is a number as programs write it.
func IsPlain(cell []byte) bool {
	_, ok := ParsePlain(cell, '.')
	return ok
}

func parseLong(cell []byte, mark byte) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(string(cell), string(mark), ".", 1), 64)
	return value, (err == nil || math.IsInf(value, 0)) && bytes.IndexByte(cell, '_') < 0
}

// parse is [ParsePlain] that also reads numbers as spreadsheets show them: "1,234.5", "$12",
// "(3.5)" or "3.5-" for a negative, and "15%" for 0.15.
func parse(cell []byte, mark byte) (float64, bool) {
	if value, ok := ParsePlain(cell, mark); ok {
		return value, true
	}
	if len(cell) > 64 {
		return 0, false
	}
	text, negative := cutSign(strings.TrimPrefix(string(cell), "'"))
	text, percent := strings.CutSuffix(text, "%")
	switch strings.ToLower(text) {
	case "inf", "infinity", "∞":
		return math.Inf(1), true
	}
	text, ok := Ungroup(strings.TrimSpace(text), mark)
	if percent {
		text += "e-2" // rounds once, where dividing would round twice
	}
	value, isNumber := ParsePlain([]byte(text), mark)
	if negative && value != 0 {
		value = -value
	}
	return value, ok && isNumber
}

// cutSign removes the sign and any currency from around a number.
func cutSign(amount string) (rest string, negative bool) {
	text := trimCurrency(amount)
	if missing.Dash(text) && hasCurrency(amount) { // zero, in the accounting style
		return "0", false
	}
	for _, noCents := range []string{".-", ",-", ".\u2013", ",\u2013"} {
		text = strings.TrimSuffix(text, noCents)
	}
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return trimCurrency(text[1 : len(text)-1]), true
	}
	for _, minus := range []string{"-", "\u2212", "\u2013"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			return trimCurrency(rest), true
		}
	}
	if rest, ok := strings.CutSuffix(text, "-"); ok {
		return trimCurrency(rest), true
	}
	return trimCurrency(strings.TrimPrefix(text, "+")), false
}

// Ungroup removes the marks between thousands, and reports whether the text is
// unsigned and has them in the right places. Indian grouping, 12,34,567, is right too.
func Ungroup(text string, mark byte) (string, bool) {
	whole, _, _ := strings.Cut(text, string(mark))
	fraction := text[len(whole):] // with its mark
	if whole != "" && (whole[0] < '0' || whole[0] > '9') {
		return "", false
	}
	for _, separator := range []string{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"} {
		groups := strings.Split(whole, separator)
		if len(groups) == 1 {
			continue
		}
		for i, group := range groups[1:] {
			if strings.ContainsAny(group, "eE") || len(group) != 3 && (len(group) != 2 || separator != "," || i == len(groups)-2) {
				return "", false
			}
		}
		if len(groups[0]) > 3 || whole[0] == '0' {
			return "", false
		}
		whole = strings.Join(groups, "")
		break
	}
	return whole + fraction, true
}

func fitsMark(cell []byte, mark byte) bool {
	_, ok := parse(cell, mark)
	return ok
}
