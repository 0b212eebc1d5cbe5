package number

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/missing"
)

// currencies holds the common ones that are written with letters. Codes that
// are also words or makes, such as ALL, TOP, AMD and PHP, are left to sharedUnit.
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

// sharedUnit returns the text that follows a number in every cell with a value, or "".
func sharedUnit(c *table.Column) string {
	var unit []byte
	for _, cell := range c.Cells() {
		if missing.Number(cell) {
			continue
		}
		start := bytes.IndexFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || r == '°' })
		if start <= 0 || unit != nil && !bytes.Equal(unit, cell[start:]) || !fitsMark(cell[:start], '.') && !fitsMark(cell[:start], ',') {
			return ""
		}
		unit = cell[start:]
	}
	return string(unit)
}

// DropUnit removes the unit from a text column that is declared to hold numbers,
// and reports whether it did. Of any other column with a unit, it warns.
func DropUnit(c *table.Column) bool {
	unit := sharedUnit(c)
	switch predicting := c.Table.Job.Predicting; {
	case unit == "", c.Kind == "" && predicting:
		return false
	case c.Kind == "":
		c.Doubt("units", "every value is a number followed by %s, and was taken for text; --numeric %s reads the numbers", input.Quote(unit), c.Flag())
		return false
	case predicting:
		c.Doubt("units", "the unit %s was dropped; check that it is the unit of the training data", input.Quote(unit))
	default:
		c.Table.Note("in column %q, the unit %s was dropped", c.Name, input.Quote(unit))
	}
	c.Rewrite(c.Len(), func(row int, cells [][]byte) []byte {
		if missing.Number(cells[row]) {
			return cells[row]
		}
		return bytes.TrimSpace(bytes.TrimSuffix(cells[row], []byte(unit)))
	})
	return true
}
