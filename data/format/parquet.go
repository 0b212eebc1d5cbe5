package format

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// CellType says how [WriteParquet] stores a column.
type CellType int

// The types. In all of them a blank cell is null.
const (
	TextCells    CellType = iota
	NumberCells           // 64-bit floats
	BooleanCells          // "true" or "false"
)

func (c CellType) node() parquet.Node {
	return []parquet.Node{parquet.String(), parquet.Leaf(parquet.DoubleType), parquet.Leaf(parquet.BooleanType)}[c]
}

func (c CellType) value(cell string) (parquet.Value, error) {
	switch c {
	case NumberCells:
		number, err := strconv.ParseFloat(cell, 64)
		return parquet.DoubleValue(number), err
	case BooleanCells:
		truth, err := strconv.ParseBool(cell)
		return parquet.BooleanValue(truth), err
	}
	return parquet.ByteArrayValue([]byte(cell)), nil
}

// orderedGroup keeps its fields in their order, where the library sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// WriteParquet writes rows of one length as a Parquet file. The first is the header, and
// typeOf gives the type of the column under each heading.
func WriteParquet(w io.Writer, rows iter.Seq[[]string], typeOf func(heading string) CellType) error {
	var writer *parquet.GenericWriter[any]
	var types []CellType
	batch := make([]parquet.Row, 1)
	for row := range rows {
		if writer == nil {
			var group orderedGroup
			for at, heading := range row {
				if slices.Contains(row[:at], heading) {
					return fmt.Errorf("two columns are named %q", heading)
				}
				types = append(types, typeOf(heading))
				group.fields = append(group.fields, parquet.Group{heading: parquet.Optional(types[at].node())}.Fields()...)
			}
			writer = parquet.NewGenericWriter[any](w, parquet.NewSchema("table", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<18))
			continue
		}
		if len(row) != len(types) {
			return fmt.Errorf("a row has %d cells, and the header %d", len(row), len(types))
		}
		batch[0] = batch[0][:0]
		for at, cell := range row {
			if cell == "" {
				batch[0] = append(batch[0], parquet.NullValue().Level(0, 0, at))
				continue
			}
			value, err := types[at].value(cell)
			if err != nil {
				return err
			}
			batch[0] = append(batch[0], value.Level(0, 1, at))
		}
		if _, err := writer.WriteRows(batch); err != nil {
			return err
		}
	}
	if writer == nil {
		return fmt.Errorf("a table needs a header")
	}
	return writer.Close()
}
