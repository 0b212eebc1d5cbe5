// Package number reads numbers: stored ones as they are, and written ones with
// whatever decimal mark, grouping, currency or unit a spreadsheet gave them.
package number

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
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
	if naming.IsDash(text) && hasCurrency(amount) { // zero, in the accounting style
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

// Fits reports whether a cell is a number, with either decimal mark.
func Fits(cell []byte) bool { return fitsMark(cell, '.') || fitsMark(cell, ',') }

func fitsMark(cell []byte, mark byte) bool {
	_, ok := parse(cell, mark)
	return ok
}

// currencies holds the common ones that are written with letters. Codes that
// are also words or makes, such as ALL, TOP, AMD and PHP, are left to SharedUnit.
var currencies = func() map[string]bool {
	known := map[string]bool{}
	for name := range strings.FieldsSeq(`
		AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW KWD
		MAD MXN MYR NGN NOK NZD PEN PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR
		R$ US$ A$ AU$ C$ CA$ HK$ MX$ NT$ NZ$ S$ $US $CA CN¥ JP¥ E£ S/ S/.
		kr kr. Kr Kr. zł Kč Ft lei Fr. SFr. Rs Rs. Rp Rp. RM TL лв лв. руб руб. грн грн. 円 元 원`) {
		known[name] = true
	}
	return known
}()

// trimCurrency removes spaces and a currency, in letters or as a symbol, from around text.
func trimCurrency(text string) string {
	isFigure := func(r rune) bool {
		return '0' <= r && r <= '9' || unicode.IsSpace(r) || strings.ContainsRune("()+-\u2212\u2013", r)
	}
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, isFigure); end > 0 && currencies[text[:end]] {
		isCode := text[end]-'0' <= 9 && !strings.ContainsAny(text, "$¥£.,'") // such as the room RM101
		if !isCode {
			text = text[end:]
		}
	} else if rest := strings.TrimRightFunc(text, func(r rune) bool { return !isFigure(r) }); currencies[text[len(rest):]] {
		text = rest
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
}

func hasCurrency(text string) bool { return trimCurrency(text) != strings.TrimSpace(text) }

// currencyOf returns the currency of an amount, or "".
func currencyOf(amount string) string {
	name := strings.TrimFunc(amount, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.Sc, r) })
	if currencies[name] || hasCurrency(name) {
		return name
	}
	return ""
}

// SharedUnit returns the text that follows a number in every cell with a value, or "".
func SharedUnit(c *table.Column) string {
	var unit []byte
	for _, cell := range c.Cells() {
		if naming.MissingNumber(cell) {
			continue
		}
		start := bytes.IndexFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || r == '°' })
		if start <= 0 || unit != nil && !bytes.Equal(unit, cell[start:]) || !Fits(cell[:start]) {
			return ""
		}
		unit = cell[start:]
	}
	return string(unit)
}

// DropUnit removes the unit from a text column that is declared to hold numbers,
// and reports whether it did. Of any other column with a unit, it warns.
func DropUnit(c *table.Column) bool {
	unit := SharedUnit(c)
	switch predicting := c.Table.Job.Predicting; {
	case unit == "", c.Kind == "" && predicting:
		return false
	case c.Kind == "":
		c.Doubt(table.Units, "every value is a number followed by %s, and was taken for text; --numeric %s reads the numbers", input.Quote(unit), c.Flag())
		return false
	case predicting:
		c.Doubt(table.Units, "the unit %s was dropped; check that it is the unit of the training data", input.Quote(unit))
	default:
		c.Table.Note("in column %q, the unit %s was dropped", c.Name, input.Quote(unit))
	}
	c.Rewrite(c.Len(), func(row int, cells [][]byte) []byte {
		if naming.MissingNumber(cells[row]) {
			return cells[row]
		}
		return bytes.TrimSpace(bytes.TrimSuffix(cells[row], []byte(unit)))
	})
	return true
}
