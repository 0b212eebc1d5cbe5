package lint

// Long numbers that a spreadsheet or a column of floats has rounded.

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const asRounded = "looks rounded, as a spreadsheet or a column of floats leaves a long number"

// Rounded is the cause and the remedy for an id that [LooksRounded].
const Rounded = "it " + asRounded + ", so export the ids again as text"

// keptDigits is how many a spreadsheet keeps, and a float64 holds exactly.
const keptDigits = 15

var exponential = regexp.MustCompile(`^\d(?:[.,](\d+))?[eE]\+(\d\d)$`)

// LooksRounded reports whether an id has an exponent, or zeros after the digits that a spreadsheet keeps.
func LooksRounded(id string) bool {
	return exponential.MatchString(id) || isLong(id) && strings.Trim(id[keptDigits:], "0") == ""
}

func isLong(id string) bool { return len(id) > keptDigits && strings.Trim(id, "0123456789") == "" }

// lostDigits returns the exponent of a number that has one, and how many places before its point it does not give.
func lostDigits(text string) (exponent, lost int) {
	if !strings.Contains(text, "+") {
		return 0, 0
	}
	parts := exponential.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0
	}
	exponent, _ = strconv.Atoi(parts[2])
	return exponent, exponent - min(len(parts[1]), keptDigits)
}

// RoundedValues looks at the different values of a link or a key. Rounding makes one value of several, and so
// relates rows that have nothing in common. It is an error if most have lost digits, and otherwise a warning.
func RoundedValues(c *table.Column, values []string) error {
	const fewest, mostInSingle = 6, 1 << 24 // six last digits are all 0 once in a million
	var cut, padded []string
	long := 0
	for _, value := range values {
		_, lost := lostDigits(value)
		switch {
		case lost > 0, c.Type == table.Float32 && len(value) >= len("16777216") && uint(naming.Whole([]byte(value))) > mostInSingle:
			cut = append(cut, value)
		case isLong(value) && LooksRounded(value):
			padded = append(padded, value)
			long++
		case isLong(value):
			long++
		}
	}
	const doubt = "in column %q, %s " + asRounded + ", and may stand for several values; export the column again as text"
	switch {
	case 2*len(cut) > len(values):
		return c.Table.Errorf(0, doubt, c.Name, input.Quote(cut[0]))
	case len(cut) > 0:
		c.Warn("rounded-values", doubt, c.Name, input.Quote(cut[0]))
	case len(padded) == long && long >= fewest:
		c.Warn("rounded-values", doubt, c.Name, input.Quote(padded[0]))
	}
	return nil
}

// RoundedTimes refuses numeric times if most are written like 1.70839E+12 and none has all of its digits.
func RoundedTimes(c *table.Column) error {
	const enough = 10 // digits, which tell the seconds apart
	if c.Type != table.Text {
		return nil
	}
	cut, first, example := 0, 0, ""
	for row, cell := range c.Cells() {
		if bytes.IndexByte(cell, '+') < 0 {
			continue
		}
		exponent, lost := lostDigits(naming.Plain(string(cell)))
		if exponent > 0 && (lost <= 0 || exponent-lost+1 >= enough) {
			return nil
		}
		if lost > 0 && cut == 0 {
			first, example = row, string(cell)
		}
		cut += min(1, max(0, lost))
	}
	if 2*cut <= c.Len() {
		return nil
	}
	return c.Errorf(first, "in column %q, the time %s %s, so the order of the rows is lost; export the times again with all their digits, or as dates", c.Name, input.Quote(example), asRounded)
}
