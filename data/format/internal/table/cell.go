package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unicode"
)

// Type says how the cells of a column are stored. In every type, a missing
// value is an empty cell.
type Type uint8

// The types. All but Text hold numbers, which no locale or currency applies to.
const (
	Text    Type = iota // UTF-8, trimmed
	Int                 // by AppendInt
	Uint                // by AppendUint
	Bool                // 0 or 1, by AppendUint
	Float32             // by AppendFloat
	Float64             // by AppendFloat
	Decimal             // exact digits, as in 12.5 or 125e-1
)

// AppendInt appends a cell of type Int.
func AppendInt(cell []byte, value int64) []byte { return binary.AppendVarint(cell, value) }

// AppendUint appends a cell of type Uint or Bool.
func AppendUint(cell []byte, value uint64) []byte { return binary.AppendUvarint(cell, value) }

// AppendFloat appends a cell of type Float32 or Float64. NaN is missing. The
// bytes are reversed so that round numbers, whose low bits are zero, stay short.
func AppendFloat(cell []byte, value float64) []byte {
	switch {
	case math.IsNaN(value):
		return cell
	case value == 0: // of either sign
		return AppendUint(cell, 0)
	}
	return AppendUint(cell, bits.ReverseBytes64(math.Float64bits(value)))
}

// Number returns the value of a cell of any type but Text, or NaN if it is missing.
func (t Type) Number(cell []byte) float64 {
	word, _ := binary.Uvarint(cell)
	switch {
	case len(cell) == 0:
		return math.NaN()
	case t == Int:
		signed, _ := binary.Varint(cell)
		return float64(signed)
	case t == Float32 && word != 0:
		return widen(math.Float64frombits(bits.ReverseBytes64(word)))
	case t == Float64:
		return math.Float64frombits(bits.ReverseBytes64(word))
	case t == Decimal:
		value, _ := strconv.ParseFloat(string(cell), 64) // infinite if it overflows
		return value
	}
	return float64(word)
}

// widen returns the shortest decimal that rounds to the same float32: 0.1, not
// 0.10000000149. So a table has the same values as when it is saved as CSV.
func widen(value float64) float64 {
	if isWhole(value) {
		return value
	}
	var digits [32]byte
	value, _ = strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], value, 'e', -1, 32)), 64)
	return value
}

func isWhole(value float64) bool { return value == math.Trunc(value) && math.Abs(value) < 1<<53 }

// AppendText spells a cell, for use as an id, a class or a category. A float
// that is whole is spelled as an integer, so that it matches one.
func (t Type) AppendText(text, cell []byte) []byte {
	switch {
	case t == Text, t == Decimal, len(cell) == 0:
		return append(text, cell...)
	case t == Int:
		value, _ := binary.Varint(cell)
		return strconv.AppendInt(text, value, 10)
	case t == Uint:
		value, _ := binary.Uvarint(cell)
		return strconv.AppendUint(text, value, 10)
	case t == Bool:
		return strconv.AppendBool(text, cell[0] == 1)
	case isWhole(Float64.Number(cell)):
		return strconv.AppendInt(text, int64(Float64.Number(cell)), 10)
	}
	return strconv.AppendFloat(text, t.Number(cell), 'g', -1, 64)
}

// Trim removes the padding around text, visible or not.
func Trim(cell []byte) []byte {
	if n := len(cell); n == 0 || cell[0]-'!' <= '~'-'!' && cell[n-1]-'!' <= '~'-'!' {
		return cell // both ends are printable ASCII
	}
	return bytes.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' || r == '\u200b' || r == '\u200e' || r == '\u200f'
	})
}

// Filled counts the cells that are not blank.
func (r Row) Filled() (count int) {
	for _, cell := range r {
		if len(cell) > 0 {
			count++
		}
	}
	return count
}
