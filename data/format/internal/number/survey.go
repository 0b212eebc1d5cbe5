package number

import (
	"bytes"
	"math"
	"slices"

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

// addUnmarked counts a number with no decimal mark. It leaves out single digits, since 0 and 1 occur among decimals too.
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
		s.Column.Doubt(table.Currencies, "amounts in %s and %s were read without conversion", input.Quote(s.currency), input.Quote(s.otherCurrency))
	}
	if s.dashes > 0 {
		s.Column.Doubt(table.Dashes, "took %s for missing; where a dash means zero, write 0", input.Count(s.dashes, "dash cell"))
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
