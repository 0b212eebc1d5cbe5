// Package parquet reads a Parquet file as a table of typed columns.
package parquet

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	metadata "github.com/parquet-go/parquet-go/format"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Magic is how a Parquet file starts.
const Magic = "PAR1"

// leaf is a stored column. A list of numbers of one length, such as an
// embedding, fills that many columns of the table.
type leaf struct {
	first, width int // in the table; the width is 0 if it is left out
	cellType     table.Type
	scale        int // of a decimal
}

// Open gives t the columns and rows of a file.
func Open(t *table.Table, content io.Reader) error {
	memory := &t.Job.Memory
	stored, err := io.ReadAll(io.LimitReader(content, memory.Limit)) // a file that is cut off here fails Spend
	if err := cmp.Or(err, memory.Spend(len(stored)+1)); err != nil {
		return err
	}
	var file *parquet.File
	var expanded uint64
	err = guarded(func() (err error) {
		file, err = parquet.OpenFile(bytes.NewReader(stored), int64(len(stored)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err == nil {
			expanded, err = expandedSize(stored, file.Metadata().RowGroups)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case input.ExpandsTooFar(expanded, uint64(len(stored))):
		return input.ErrExpansion
	case file.NumRows() > memory.Limit/input.ValueCost:
		return memory.Exceeded()
	}
	leaves, err := addColumns(t, file)
	t.Unit = "row"
	t.Scan = func(visit table.Visitor) error { return scan(file, leaves, make(table.Row, len(t.Columns)), visit) }
	return err
}

// guarded reports the library's errors and panics as damage to the file.
func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && err != io.EOF {
			err = input.Damaged(err)
		}
	}()
	return call()
}

// addColumns gives the table the file's columns.
func addColumns(t *table.Table, file *parquet.File) (leaves []leaf, err error) {
	paths := file.Schema().Columns()
	values := make([]int64, len(paths))
	for _, group := range file.Metadata().RowGroups {
		for i, chunk := range group.Columns[:min(len(group.Columns), len(paths))] {
			values[i] += chunk.MetaData.NumValues
		}
	}
	rows := file.NumRows()
	for i, path := range paths {
		column, _ := file.Schema().Lookup(path...)
		l := newLeaf(column.Node.Type())
		isFloat := l.cellType == table.Float32 || l.cellType == table.Float64
		var names []string
		switch {
		case column.MaxRepetitionLevel == 0:
			names = []string{string(table.Trim([]byte(strings.Join(path, "."))))}
		case column.MaxRepetitionLevel == 1 && isFloat && rows > 0 && values[i] > 0 && values[i]%rows == 0:
			names = naming.Numbered(path[0], 0, int(min(values[i]/rows, input.MaxColumns+1)))
		default:
			t.Warn("left out column %q, which holds lists other than floats of one length", path[0])
		}
		l.first, l.width = len(t.Columns), len(names)
		if l.first+l.width > input.MaxColumns {
			return nil, input.ErrTooWide
		}
		for _, name := range names {
			t.AddColumn(name, l.cellType).Clock = clockOf(column.Node.Type())
		}
		leaves = append(leaves, l)
	}
	return leaves, nil
}

// cellTypes holds the physical types that are not read as text.
var cellTypes = map[parquet.Kind]table.Type{
	parquet.Boolean: table.Bool, parquet.Int32: table.Int, parquet.Int64: table.Int, parquet.Float: table.Float32, parquet.Double: table.Float64,
}

// newLeaf chooses the type of the cells: by the logical type, or else the physical.
func newLeaf(stored parquet.Type) leaf {
	if logical := stored.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *metadata.DecimalType:
			return leaf{cellType: table.Decimal, scale: int(logical.Scale)}
		case *metadata.IntType:
			if !logical.IsSigned {
				return leaf{cellType: table.Uint}
			}
		}
	}
	return leaf{cellType: cellTypes[stored.Kind()]}
}

// clockOf says how a column stores dates, if it does.
func clockOf(stored parquet.Type) table.Clock {
	if stored.Kind() == parquet.Int96 {
		return table.Julian
	}
	if logical := stored.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *metadata.DateType:
			return table.Days
		case *metadata.TimestampType:
			return map[string]table.Clock{"MILLIS": table.Milliseconds, "MICROS": table.Microseconds, "NANOS": table.Nanoseconds}[logical.Unit.String()]
		}
	}
	return table.NoClock
}

// appendCell appends a value as a cell of the leaf's type. Bytes that are not
// text become hexadecimal.
func (l leaf) appendCell(cell []byte, value parquet.Value) []byte {
	switch kind := value.Kind(); {
	case value.IsNull():
		return cell
	case l.cellType == table.Decimal:
		return appendDecimal(cell, value, l.scale)
	case l.cellType == table.Uint && kind == parquet.Int32:
		return table.AppendUint(cell, uint64(value.Uint32()))
	case l.cellType == table.Uint, l.cellType == table.Bool:
		return table.AppendUint(cell, value.Uint64())
	case l.cellType == table.Int:
		return table.AppendInt(cell, integer(value))
	case l.cellType == table.Float32:
		return table.AppendFloat(cell, float64(value.Float()))
	case l.cellType == table.Float64:
		return table.AppendFloat(cell, value.Double())
	case kind == parquet.ByteArray && utf8.Valid(value.ByteArray()):
		return append(cell, table.Trim(value.ByteArray())...)
	}
	return hex.AppendEncode(cell, value.Bytes())
}

func integer(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

// appendDecimal appends an integer, perhaps in big-endian two's complement, times 10^-scale.
func appendDecimal(cell []byte, value parquet.Value, scale int) []byte {
	number := big.NewInt(integer(value))
	if value.Kind() != parquet.Int32 && value.Kind() != parquet.Int64 {
		digits := value.Bytes()
		number.SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	cell = number.Append(cell, 10)
	if scale == 0 {
		return cell
	}
	return strconv.AppendInt(append(cell, 'e'), int64(-scale), 10)
}

// scan turns the library's rows into the table's, each in turn held in cells.
func scan(file *parquet.File, leaves []leaf, cells table.Row, visit table.Visitor) error {
	line := 0
	seen := make([]int, len(leaves)) // the values of each leaf in this row
	read := func(row parquet.Row) error {
		line++
		clear(seen)
		for _, value := range row {
			i := value.Column()
			if l := leaves[i]; seen[i] < l.width {
				at := l.first + seen[i]
				cells[at] = l.appendCell(cells[at][:0], value)
			}
			seen[i]++
		}
		for i, l := range leaves {
			if l.width > 0 && seen[i] != l.width {
				return fmt.Errorf("row %d has a list of %s where others have %d; make them all one length", line, input.Count(seen[i], "value"), l.width)
			}
		}
		return visit(line, cells)
	}
	for _, group := range file.RowGroups() {
		if err := eachRow(group, read); err != nil {
			return err
		}
	}
	return nil
}

func eachRow(group parquet.RowGroup, read func(parquet.Row) error) error {
	var rows parquet.Rows
	err := guarded(func() error { rows = group.Rows(); return nil })
	if err != nil {
		return err
	}
	defer guarded(rows.Close)
	batch := make([]parquet.Row, 64)
	for {
		n := 0
		err := guarded(func() (err error) { n, err = rows.ReadRows(batch); return err })
		for _, row := range batch[:n] {
			if err := read(row); err != nil {
				return err
			}
		}
		if err != nil || n == 0 {
			return input.ReplaceEOF(err, nil)
		}
	}
}
