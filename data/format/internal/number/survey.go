package number

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Survey counts what the cells of a column look like.
type Survey struct {
	Column *table.Column

	Numbers, Words, Truths int
	dashes                 int // taken as missing
	hundreds, thousands    int // numbers without a mark: from 10 to 999, and beyond
	onlyPoint, onlyComma   int // numbers that can be read with one decimal mark only

	currency, otherCurrency string // the first two that occur

	ambiguous          string // a number whose value depends on the mark: 1,234, or failing that 1.234
	ambiguousRow       int
	hasPoint, hasComma bool // the marks in such numbers
}

// NewSurvey looks at every cell of a gathered column.
func NewSurvey(c *table.Column) Survey {
	if c.Type == table.Text {
		return surveyText(c)
	}
	s := Survey{Column: c}
	for _, cell := range c.Cells() {
		s.Numbers += min(len(cell), 1)
	}
	return s
}

func surveyText(c *table.Column) Survey {
	s := Survey{Column: c}
	for row, cell := range c.Texts() {
		if len(cell) == 1 && cell[0]-'0' <= 9 {
			s.Numbers++
		} else if value, plain := ParsePlain(cell, '.'); plain && !mayBeGrouped(cell) {
			s.Numbers++
			if s.onlyPoint > 0 && s.onlyComma == 0 || bytes.IndexByte(cell, '.') >= 0 {
				s.onlyPoint++ // once the mark is known, counting whole numbers too does no harm
			} else {
				s.addUnmarked(value)
			}
		} else if plain && s.onlyPoint > 0 {
			s.Numbers++
		} else if !naming.MissingNumber(cell) {
			s.addUnusual(row, cell)
		} else if naming.IsDash(string(cell)) {
			s.dashes++
		}
	}
	return s
}

// mayBeGrouped reports whether a plain number ends like 1.234.
func mayBeGrouped(cell []byte) bool { return len(cell) > 4 && cell[len(cell)-4] == '.' }

func (s *Survey) addUnusual(row int, cell []byte) {
	if _, ok := Truths[string(cell)]; ok {
		s.Truths++
		return
	}
	if first := cell[0] | 0x20; 'a' <= first && first <= 'z' && first != 'i' && !hasCurrency(string(cell)) { // a word, unless infinity
		s.Words++
		return
	}
	withPoint, pointFits := parse(cell, '.')
	withComma, commaFits := parse(cell, ',')
	switch {
	case !pointFits && !commaFits:
		s.Words++
		return
	case !commaFits:
		s.onlyPoint++
	case !pointFits:
		s.onlyComma++
	case withPoint == withComma:
		s.addUnmarked(withPoint)
	default:
		hasComma := bytes.IndexByte(cell, ',') >= 0
		if s.ambiguous == "" || hasComma && !s.hasComma {
			s.ambiguous, s.ambiguousRow = string(cell), row
		}
		s.hasPoint = s.hasPoint || !hasComma
		s.hasComma = s.hasComma || hasComma
	}
	s.Numbers++
	name := currencyOf(string(cell))
	if s.currency == "" {
		s.currency = name
	} else if s.otherCurrency == "" && name != s.currency {
		s.otherCurrency = name
	}
}

// addUnmarked leaves out single digits, since 0 and 1 stand beside decimals too.
func (s *Survey) addUnmarked(value float64) {
	if size := math.Abs(value); size >= 1000 {
		s.thousands++
	} else if size >= 10 {
		s.hundreds++
	}
}

// IsNumeric reports whether the column is one of numbers, perhaps with strays.
func (s Survey) IsNumeric() bool {
	return s.Numbers > s.Words+s.Truths || s.Truths > 0 && s.Words == 0
}

// mark returns the decimal mark that the numbers show, or 0.
func (s Survey) mark() byte {
	switch {
	case s.onlyComma > s.onlyPoint:
		return ','
	case s.onlyPoint > 0:
		return '.'
	}
	return 0
}

// Read calls found with the value of each row, NaN if it is missing. Elsewhere
// is the [SharedMark], and remedy completes the message about a cell that is not a number.
func (s Survey) Read(elsewhere byte, remedy string, found func(row int, value float64)) error {
	c := s.Column
	mark, err := s.decimalMark(elsewhere)
	if err != nil {
		return err
	}
	for row, cell := range c.Cells() {
		value, ok := 0.0, true
		switch {
		case c.Type != table.Text:
			value = c.Type.Number(cell)
		case len(cell) == 1 && cell[0]-'0' <= 9: // most of a bag of words
			value = float64(cell[0] - '0')
		default:
			value, ok = s.parse(cell, mark)
		}
		if !ok || math.Abs(value) > input.MaxMagnitude {
			return refuse(c, row, cell, mark, ok, remedy)
		}
		found(row, value)
	}
	c.Release()
	return nil
}

// refuse explains a cell that is not a number, or is too large a one.
func refuse(c *table.Column, row int, cell []byte, mark byte, isNumber bool, remedy string) error {
	shown := input.Quote(c.Type.AppendText(nil, cell))
	otherMark := '.' + ',' - mark
	switch {
	case isNumber:
		return c.Errorf(row, "column %q has %s, which is infinite or beyond the limit of %g; correct it, or leave the cell blank", c.Name, shown, input.MaxMagnitude)
	case c.Table.Separator != 0 && fitsMark(cell, otherMark):
		return c.Errorf(row, `column %q is read with the decimal mark "%c", which %s does not have; use --decimal "%c", or %s`, c.Name, mark, shown, otherMark, remedy)
	}
	return c.Errorf(row, "column %q holds numbers, but %s is not one; %s", c.Name, shown, remedy)
}

func (s *Survey) parse(cell []byte, mark byte) (float64, bool) {
	if value, ok := ParsePlain(cell, mark); ok {
		return value, true
	}
	if naming.MissingNumber(cell) {
		return math.NaN(), true
	}
	if value, ok := Truths[string(cell)]; ok && s.Truths >= s.Numbers {
		return value, true
	}
	return parse(cell, mark)
}

// WarnOfAmounts warns of mixed currencies, and of dashes that may mean zero.
func (s Survey) WarnOfAmounts() {
	if s.otherCurrency != "" {
		s.Column.Doubt("currencies", "amounts in %s and %s were read without conversion", input.Quote(s.currency), input.Quote(s.otherCurrency))
	}
	if s.dashes > 0 {
		s.Column.Doubt("dashes", "took %s for missing; where a dash means zero, write 0", input.Count(s.dashes, "dash cell"))
	}
}

// Singles reads a column of edge weights or feature values.
func Singles(c *table.Column, remedy string) ([]float32, error) {
	values := make([]float32, c.Len())
	if err := NewSurvey(c).Read(0, remedy, func(row int, value float64) { values[row] = Single(value) }); err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(values, func(value float32) bool { return math.IsInf(float64(value), 0) }); row >= 0 {
		return nil, c.Errorf(row, "column %q has a value beyond the limit of %.1e; scale it down", c.Name, math.MaxFloat32)
	}
	return values, nil
}

// Single narrows a number, keeping a tiny positive one positive.
func Single(value float64) float32 {
	if value > 0 {
		return float32(max(value, math.SmallestNonzeroFloat32))
	}
	return float32(value)
}

// SharedMark returns the decimal mark on which the numeric columns agree, or 0.
// At prediction only the model's columns have a say.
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
	s.Column.Doubt("decimal marks", `%s was read as %v, %s; --decimal "." or --decimal "," settles it`, input.Quote(s.ambiguous), value, ground)
}
