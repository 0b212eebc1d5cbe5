package format

import (
	"io"
	"math"

	"github.com/ballast-ml/ballast/data/format/internal/workbook"
)

func (t Output) writeWorkbook(w io.Writer) error {
	columns := make([]workbook.Column, len(t.Columns))
	for at, c := range t.Columns {
		columns[at] = workbook.Column{Name: c.Name, IsText: c.Number == nil && c.Bool == nil, Cell: c.cell}
	}
	return workbook.Write(w, columns, t.Rows)
}

// cell returns the value of a row, or nil if it is missing.
func (c OutputColumn) cell(row int) any {
	switch {
	case c.Number != nil:
		if number := c.Number(row); !math.IsNaN(number) {
			return number
		}
	case c.Bool != nil:
		if truth, known := c.Bool(row); known {
			return truth
		}
	default:
		if text := c.Text(row); text != "" {
			return text
		}
	}
	return nil
}
