package lint

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Spellings warns of the first two values of a column that look like one.
func Spellings(c *table.Column, values []string) {
	if pairs := lookalikes(values); len(pairs) > 0 {
		c.Table.Warn("in column %q, %s and %s are kept apart; if they are one, spell them alike", c.Name, input.Quote(pairs[0][0]), input.Quote(pairs[0][1]))
	}
}

// NearMiss says, in brackets, what an unlisted id may have meant: a cell of an
// unused column of the nodes, or a listed id that is spelled otherwise.
func NearMiss(id string, listed []string, nodes table.Columns) string {
	if id == "" {
		return " (a blank cell)"
	}
	for _, c := range nodes.All(func(c *table.Column) bool { return c.Role == table.RoleIgnored }) {
		for _, cell := range c.Texts() {
			if string(cell) == id {
				return fmt.Sprintf(" (it is in the column %q: try --id %s)", c.Heading, c.Flag())
			}
		}
	}
	wanted := looseForm(id)
	if digits, ok := number.Ungroup(id, '.'); ok {
		wanted = looseForm(digits)
	}
	for _, other := range listed {
		if other != id && looseForm(other) == wanted {
			return fmt.Sprintf(" (ids are text, so it is not the listed %s)", input.Quote(other))
		}
	}
	return ""
}

// looseForm is the same for names that a person would take for one: equal
// numbers, or words that differ in case, spacing, the width or encoding of
// their letters, or a final full stop.
func looseForm(name string) string {
	if naming.Whole([]byte(name)) >= 0 {
		return name
	}
	value, isNumber := number.ParsePlain([]byte(name), '.')
	if isNumber && value == 0 {
		return "0"
	}
	if size := math.Abs(value); isNumber && len(name) < 64 && size > 1e-60 && size < 1e60 {
		if exact, ok := new(big.Rat).SetString(name); ok { // a float would confuse long ids
			return exact.RatString()
		}
	}
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(strings.TrimSuffix(name, ".")), " ")))
}

// lookalikes returns each name that has the loose form of an earlier one, after that one.
func lookalikes(names []string) (pairs [][2]string) {
	seen := map[string]string{}
	for _, name := range names {
		loose := looseForm(name)
		if earlier, ok := seen[loose]; ok {
			pairs = append(pairs, [2]string{earlier, name})
		}
		seen[loose] = name
	}
	return pairs
}
