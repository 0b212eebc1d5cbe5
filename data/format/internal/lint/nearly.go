package lint

// Text that is nearly numbers, dates or durations.

import (
	"bytes"
	"regexp"
	"unicode"

	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// FirstOfMost returns the first cell that passes a test, if most of a sample of the filled cells do; or else the row -1.
func FirstOfMost(c *table.Column, test func(cell []byte) bool) (row int, cell string) {
	const first, sample = 100, 400
	filled, tried, passed := 0, 0, 0
	for at, text := range c.Texts() {
		if naming.MissingNumber(text) {
			continue
		}
		filled++
		if filled > first && filled%(1+c.Len()/sample) != 0 {
			continue
		}
		tried++
		if test(text) {
			passed++
		}
		if passed == 1 && cell == "" {
			row, cell = at, string(text)
		}
		if tried == first && passed == 0 {
			break
		}
	}
	if 2*passed <= tried {
		return -1, ""
	}
	return row, cell
}

const grouped = `\d+(?:,\d\d|[,.' ]\d{3})*`

var (
	// One number between short words. After a word it needs a fraction, or "Room 12" would be one.
	amount = regexp.MustCompile(`^(?:[^\pL\d_#]{0,4}` + grouped + `(?:[.,]\d+)?|\D{0,10}` + grouped + `[.,]\d\d?)(?:[^\d@]{0,14}| ?\pL{1,3}[23])$`)

	// A year with at most two small numbers around it, or the digits of a day run together.
	day = regexp.MustCompile(`^\D{0,24}(?:(?:\d\d?\D{1,14}){1,2}(?:19|20)\d\d|(?:19|20)\d\d(?:\D{1,6}\d\d?){1,2}|\d\d?\D{0,2}\pL{3}\D{0,2}\d\d|\d\d?[-/]\d\d?[-/]\d\d)(?:\D{0,20}$|\D{1,6}\d\d?[:.h時]\d\d)` +
		`|^(?:19|20)\d{6}[T _-]\d\d:?\d\d|^\pL{3}\D{1,16}\d\d? \d\d?:\d\d`)

	// A clock, or numbers that each have a unit of time.
	duration = regexp.MustCompile(`(?i)^[-+]?\d+:\d\d(?:[:.]\d+){0,2}\D{0,6}(?:[-+][\d:]+)?$|^-?(?:[\d.]+ ?(?:y|years?|mo|mons?|months?|w|weeks?|d|days?|h|hours?|m|min|minutes?|[mµun]?s|sec|seconds?),? ?){2,}[\d:.]*$`)
)

// quantity is a kind of value that text may nearly be.
type quantity struct {
	name, remedy string
	shape        *regexp.Regexp
	fits         func(cell []byte) bool
}

var quantities = []quantity{
	{"dates", "write a date as 2024-12-31 23:59:59, and a zone as +01:00 and not by its name", day, date.Fits},
	{"durations or times of day", "write them as 23:59:59, or in seconds", duration, number.IsDuration},
	{"numbers", "write each number alone, with any sign before it and all in one unit", amount, number.Fits},
}

// isLike reads the digits of any script, and passes over sentences.
func (q quantity) isLike(cell []byte) bool {
	const longest = 80
	western := func(r rune) rune {
		if r > unicode.MaxASCII && unicode.IsDigit(r) {
			return '1'
		}
		return r
	}
	return len(cell) <= longest && (q.shape.Match(bytes.Map(western, cell)) || q.fits(cell))
}

// isStray reports whether a cell keeps the column from being read. A code among numbers, such as C536379, shows that all are codes.
func (q quantity) isStray(cell []byte) bool {
	isCode := q.name == "numbers" && bytes.ContainsAny(cell, "0123456789") && !q.isLike(cell)
	return !naming.MissingNumber(cell) && !q.fits(cell) && !isCode
}

func quantityOf(c *table.Column) (quantity, bool) {
	for _, q := range quantities {
		if row, _ := FirstOfMost(c, q.isLike); row >= 0 {
			return q, true
		}
	}
	return quantity{}, false
}

// HoldsQuantities reports whether a column's cells are mostly dates, durations or numbers, or nearly so.
func HoldsQuantities(c *table.Column) bool {
	_, found := quantityOf(c)
	return found
}

// Nearly says what a column of text nearly is, or returns "". It warns with the first cell that
// does not fit, and with what became of the column.
func Nearly(c *table.Column, outcome string) string {
	if c.Declared || c.Kind != "" || c.Table.Job.Predicting || table.QualifiedID.MatchString(c.Name) {
		return ""
	}
	q, found := quantityOf(c)
	if !found {
		return ""
	}
	nearly := "it is nearly " + q.name
	if q.name == "numbers" && number.SharedUnit(c) != "" { // which has a warning of its own
		return nearly
	}
	for row, cell := range c.Texts() {
		if q.isStray(cell) {
			c.Doubt(table.Kinds, "the values are nearly %s, but %s on %s %d does not fit, so the column was %s; %s. If they are codes, say so with --categorical %s", q.name, input.Quote(cell), c.Table.Unit, c.Line(row), outcome, q.remedy, c.Flag())
			return nearly
		}
	}
	if q.name == "dates" { // whose order is in doubt, which has a warning of its own
		return nearly
	}
	return ""
}
