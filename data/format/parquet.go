package format

import (
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
)

func (c OutputColumn) node() parquet.Node {
	switch {
	case c.Number != nil:
		return parquet.Leaf(parquet.DoubleType)
	case c.Bool != nil:
		return parquet.Leaf(parquet.BooleanType)
	}
	return parquet.String()
}

func (c OutputColumn) value(row int) (value parquet.Value, known bool) {
	switch {
	case c.Number != nil:
		number := c.Number(row)
		return parquet.DoubleValue(number), !math.IsNaN(number)
	case c.Bool != nil:
		truth, known := c.Bool(row)
		return parquet.BooleanValue(truth), known
	}
	text := c.Text(row)
	return parquet.ByteArrayValue([]byte(text)), text != ""
}

// orderedGroup keeps its fields in their order, where the library sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (t Output) writeParquet(w io.Writer) error {
	var group orderedGroup
	named := map[string]bool{}
	for _, c := range t.Columns {
		if named[c.Name] {
			return fmt.Errorf("two columns are named %q", c.Name)
		}
		named[c.Name] = true
		group.fields = append(group.fields, parquet.Group{c.Name: parquet.Optional(c.node())}.Fields()...)
	}
	writer := parquet.NewGenericWriter[any](w, parquet.NewSchema("table", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<18))
	cells := make(parquet.Row, len(t.Columns))
	batch := []parquet.Row{cells}
	for row := range t.Rows {
		for at, c := range t.Columns {
			if value, known := c.value(row); known {
				cells[at] = value.Level(0, 1, at)
			} else {
				cells[at] = parquet.NullValue().Level(0, 0, at)
			}
		}
		if _, err := writer.WriteRows(batch); err != nil {
			return err
		}
	}
	return writer.Close()
}
