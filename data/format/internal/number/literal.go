package number

import (
	"fmt"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Literal reads a value that a user typed, as [Survey.Read] would read it in a cell of
// the column. A value that fits only the other decimal mark, such as 0.5 beside
// 1.234,5, is read with that mark.
func (s Survey) Literal(elsewhere byte, text string) (float64, error) {
	c := s.Column
	if seconds, ok := parseDuration(text); ok {
		return seconds, nil
	}
	if truth, ok := Truths[strings.ToLower(text)]; ok && (s.Truths > 0 || c.Type == table.Bool) {
		return truth, nil
	}
	if currency := currencyOf(text); currency != "" && s.currency != "" && currency != s.currency {
		return 0, fmt.Errorf("column %q has amounts in %s, not %s; write the number alone", c.Name, input.Quote(s.currency), input.Quote(currency))
	}
	withPoint, pointFits := parse([]byte(text), '.')
	withComma, commaFits := parse([]byte(text), ',')
	switch {
	case !pointFits && !commaFits:
		return 0, fmt.Errorf("column %q holds numbers, which cannot be compared with %s", c.Name, input.Quote(text))
	case !pointFits:
		return withComma, nil
	case !commaFits || withPoint == withComma:
		return withPoint, nil
	case c.Table.Separator == ';' && c.Table.Job.Reading.Decimal == "" && s.mark() == 0 && s.ambiguous == "":
		return 0, fmt.Errorf("%s could be %v or %v, and no cell of column %q shows its decimal mark; say which with --decimal", input.Quote(text), withPoint, withComma, c.Name)
	}
	mark, err := s.decimalMark(elsewhere)
	if mark == ',' {
		return withComma, err
	}
	return withPoint, err
}
