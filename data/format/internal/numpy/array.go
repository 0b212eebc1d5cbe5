package numpy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

var (
	errPickled  = errors.New("it holds pickled Python objects, which are never loaded; save it as an array of numbers or strings")
	errNotArray = errors.New("it is not a NumPy array, or it is damaged")

	npyType    = regexp.MustCompile(`'descr':\s*'([<>|=]?)([a-zA-Z])(\d*)'`)
	npyShape   = regexp.MustCompile(`'shape':\s*\(([^)]*)\)`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*True`)
)

// numberTypes holds the types of numbers that are read. A boolean counts as 0 or 1.
var numberTypes = map[string]table.Type{
	"i1": table.Int, "i2": table.Int, "i4": table.Int, "i8": table.Int,
	"u1": table.Uint, "u2": table.Uint, "u4": table.Uint, "u8": table.Uint, "b1": table.Uint,
	"f2": table.Float32, "f4": table.Float32, "f8": table.Float64,
}

// array is a NumPy array of up to two dimensions. A vector has one column.
type array struct {
	kind          byte // b, i, u, f, S or U
	size          int  // of an element, in bytes
	cellType      table.Type
	order         binary.ByteOrder
	rows, columns int
	fortran       bool
	content       []byte
}

// readArray reads a .npy file of the given length. It allocates only what the
// header and that length agree on.
func readArray(r io.Reader, length int64) (*array, error) {
	start := make([]byte, 12) // the magic, the version and the length of the header
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != "\x93NUMPY" {
		return nil, errNotArray
	}
	used := int64(10)
	if start[6] > 1 { // later versions have a longer length
		used = 12
	}
	if _, err := io.ReadFull(r, start[10:used]); err != nil {
		return nil, errNotArray
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(start[8:]), 1<<16))
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, errNotArray
	}
	used += int64(len(header))
	a, err := parseArrayHeader(string(header))
	if err != nil {
		return nil, err
	}
	if float64(a.rows)*float64(a.columns)*float64(a.size) != float64(length-used) {
		return nil, fmt.Errorf("its shape, %d by %d, does not fit its %d bytes; the file is damaged", a.rows, a.columns, length-used)
	}
	// Reading on to the end reaches the archive's checksum.
	content := bytes.NewBuffer(make([]byte, 0, length-used+bytes.MinRead))
	if _, err := content.ReadFrom(r); err != nil {
		return nil, input.Damaged(err)
	}
	a.content = content.Bytes()
	return a, nil
}

func parseArrayHeader(header string) (*array, error) {
	kind, shape := npyType.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if kind == nil || shape == nil {
		return nil, errors.New("it is not a plain array of numbers or strings")
	}
	a := &array{kind: kind[2][0], order: binary.LittleEndian, rows: 1, columns: 1, fortran: npyFortran.MatchString(header)}
	if kind[1] == ">" {
		a.order = binary.BigEndian
	}
	a.size = naming.Whole([]byte(kind[3]))
	code := kind[2] + kind[3]
	a.cellType = numberTypes[code]
	switch {
	case a.kind == 'O':
		return nil, errPickled
	case a.kind == 'U' && a.size > 0 && a.size < 1<<20:
		a.size *= 4
	case a.kind == 'S' && a.size > 0:
	case a.cellType == table.Text:
		return nil, fmt.Errorf("it has the type %s; save it as integers, floats or strings", input.Quote(code))
	}
	for axis, text := range strings.FieldsFunc(shape[1], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		switch n := naming.Whole([]byte(text)); {
		case n < 0:
			return nil, fmt.Errorf("its shape has %s, which is not a length within the limit of a billion", input.Quote(text))
		case axis == 0:
			a.rows = n
		case axis == 1:
			a.columns = n
		case n != 1:
			return nil, errors.New("it has more than two dimensions")
		}
	}
	return a, nil
}

func (a *array) length() int { return a.rows * a.columns }

// transposed shares its content with a.
func (a *array) transposed() *array {
	t := *a
	t.rows, t.columns = a.columns, a.rows
	t.fortran = !a.fortran
	return &t
}

// at returns the place of an element.
func (a *array) at(row, column int) int {
	if a.fortran {
		return column*a.rows + row
	}
	return row*a.columns + column
}

func (a *array) bits(i int) uint64 {
	switch element := a.content[i*a.size:]; a.size {
	case 1:
		return uint64(element[0])
	case 2:
		return uint64(a.order.Uint16(element))
	case 4:
		return uint64(a.order.Uint32(element))
	default:
		return a.order.Uint64(element)
	}
}

func (a *array) signed(i int) int64 {
	spare := 64 - 8*a.size
	return int64(a.bits(i)<<spare) >> spare
}

// number returns element i, or NaN if it is text.
func (a *array) number(i int) float64 {
	switch {
	case a.cellType == table.Text:
		return math.NaN()
	case a.kind == 'i':
		return float64(a.signed(i))
	case a.kind != 'f':
		return float64(a.bits(i))
	case a.size == 2:
		return float64(float16.Frombits(uint16(a.bits(i))).Float32())
	case a.size == 4:
		return float64(math.Float32frombits(uint32(a.bits(i))))
	}
	return math.Float64frombits(a.bits(i))
}

// index returns element i if it is a whole number below the limit, or else -1.
func (a *array) index(i, limit int) int {
	if value := a.number(i); value >= 0 && value < float64(limit) && value == math.Trunc(value) {
		return int(value)
	}
	return -1
}

// appendCell appends element i as a cell of that type.
func (a *array) appendCell(cell []byte, i int) []byte {
	element := a.content[i*a.size : (i+1)*a.size]
	switch a.kind {
	case 'i':
		return table.AppendInt(cell, a.signed(i))
	case 'f':
		return table.AppendFloat(cell, a.number(i))
	case 'S':
		return append(cell, table.Trim(bytes.ToValidUTF8(element, []byte("\ufffd")))...)
	case 'U':
		start := len(cell)
		for ; len(element) > 0 && a.order.Uint32(element) != 0; element = element[4:] {
			cell = utf8.AppendRune(cell, rune(a.order.Uint32(element)))
		}
		return append(cell[:start], table.Trim(cell[start:])...)
	}
	return table.AppendUint(cell, a.bits(i))
}

// appendText appends element i as a name.
func (a *array) appendText(text []byte, i int) []byte {
	if a.cellType == table.Text {
		return a.appendCell(text, i)
	}
	return a.cellType.AppendText(text, a.appendCell(nil, i))
}
