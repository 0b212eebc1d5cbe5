package number

import (
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// SharedMark returns the decimal mark on which the numeric columns agree, or 0.
// At prediction only the model's columns are consulted.
func SharedMark(surveys []Survey) byte {
	if !slices.ContainsFunc(surveys, func(s Survey) bool { return s.ambiguous != "" && s.Column.Table.Separator != 0 }) {
		return 0 // no column needs it
	}
	shown := map[byte]bool{}
	for _, s := range surveys {
		if s.Numbers > 0 && s.Column.Type != table.Text {
			s = surveyText(s.Column) // stored numbers count as they would be written
		}
		if s.IsNumeric() && (s.Column.Declared || !s.Column.Table.Job.Predicting) {
			shown[s.mark()] = true
		}
	}
	switch {
	case shown['.'] == shown[',']:
		return 0
	case shown['.']:
		return '.'
	}
	return ','
}

// decimalMark settles the mark of a column from the Reading, from its own
// numbers, or else by a guess with a warning.
func (s Survey) decimalMark(elsewhere byte) (byte, error) {
	c := s.Column
	separator := c.Table.Separator
	given := c.Table.Job.Reading.Decimal
	switch {
	case separator == 0: // not a text table, so not subject to a locale
		return '.', nil
	case given != "":
		// The model's mark may not be that of a file from another source.
		isOdd := given == "," && separator != ';' && s.hasPoint || given == "." && separator == ';' && s.hasComma
		if isOdd && c.Table.Job.Predicting && s.mark() == 0 {
			s.warnOfMark(given[0], "by the --decimal given here or in training")
		}
		return given[0], nil
	case s.mark() != 0:
		return s.mark(), nil
	case s.ambiguous == "":
		return '.', nil
	}
	mark, doubt := s.guessMark(separator, elsewhere)
	if mark == 0 {
		return 0, c.Errorf(s.ambiguousRow, `in column %q, the comma of %s could mark decimals or thousands; say which is the decimal mark with --decimal "," or --decimal "."`, c.Name, input.Quote(s.ambiguous))
	}
	if doubt != "" {
		s.warnOfMark(mark, doubt)
	}
	return mark, nil
}

// guessMark chooses the decimal mark for numbers that all fit either, given the
// mark that other columns show. It returns 0 if there is no fair guess, and the
// ground for the guess unless it is safe.
func (s Survey) guessMark(separator, elsewhere byte) (mark byte, doubt string) {
	isMoney := hasCurrency(strings.Trim(s.ambiguous, "-+()"))
	isDollars := strings.HasPrefix(strings.TrimLeft(s.ambiguous, "-+( "), "$")
	isGrouped := s.hundreds > 0 && s.thousands == 0 && s.hasPoint != s.hasComma // as 837 beside 1,308
	if separator == ',' && elsewhere == ',' && (s.hasPoint || isGrouped) {
		elsewhere = 0 // such commas may well be those of a list
	}
	const beside = "as it stands beside whole numbers under 1000"
	switch {
	case separator == ',' && isDollars && !s.hasPoint, separator != ';' && elsewhere == '.' && !s.hasComma:
		return '.', ""
	case elsewhere != 0:
		return elsewhere, "by the decimal mark of other columns"
	case isGrouped && s.hasComma:
		return '.', beside
	case isGrouped && (separator == ';' || isMoney): // elsewhere, 12 and 3.511 are what programs write
		return ',', beside
	case s.hasComma && separator == ';':
		return ',', "though the comma could mark thousands"
	case s.hasComma:
		return 0, ""
	case separator == ';' || isMoney || s.hundreds > 0:
		return '.', "though the point could mark thousands"
	}
	return '.', ""
}

func (s Survey) warnOfMark(mark byte, ground string) {
	value, _ := parse([]byte(s.ambiguous), mark)
	s.Column.Doubt(table.DecimalMarks, `%s was read as %v, %s; --decimal "." or --decimal "," settles it`, input.Quote(s.ambiguous), value, ground)
}
