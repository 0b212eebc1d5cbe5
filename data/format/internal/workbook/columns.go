package workbook

// The type of each column, and its cells in that type.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// column says how the cells of a sheet's column are stored in the table.
type column struct {
	*table.Column
	kinds   uint8 // a bit for each that occurs
	elapsed bool  // some number is a duration
	grouped bool  // some text looks like a number with a comma, or with points between thousands
}

var groupedDigits = regexp.MustCompile(`\d,\d|\.\d{3}\.`)

// survey gives each column its type, and returns them by their places in the sheet.
func survey(t *table.Table, rows []row, used []int32) []column {
	columns := make([]column, used[len(used)-1]+1)
	for _, r := range rows {
		for _, c := range r.cells {
			of := &columns[c.column]
			of.kinds |= 1 << c.kind
			of.elapsed = of.elapsed || c.elapsed
			of.grouped = of.grouped || strings.ContainsAny(c.text, ",.") && groupedDigits.MatchString(c.text)
		}
	}
	for i, place := range used {
		c := &columns[place]
		c.Column = t.Columns[i]
		switch c.kinds {
		case 1 << numberCell:
			c.Type, c.Duration = table.Float64, c.elapsed
		case 1 << boolCell:
			c.Type = table.Bool
		}
	}
	return columns
}

func scan(rows []row, columns []column, width int, visit table.Visitor) error {
	cells := make(table.Row, width)
	for _, r := range rows {
		for i := range cells {
			cells[i] = cells[i][:0]
		}
		for _, c := range r.cells {
			of := columns[c.column]
			cells[of.Position] = of.store(cells[of.Position], c)
		}
		if err := visit(r.number, cells); err != nil {
			return err
		}
	}
	return nil
}

// store appends a cell in the column's type. Among text, a number is
// spelled so that no choice of the decimal mark can change it.
func (of column) store(stored []byte, c cell) []byte {
	switch {
	case of.Type == table.Float64:
		return table.AppendFloat(stored, c.number)
	case of.Type == table.Bool && c.text == "true":
		return table.AppendUint(stored, 1)
	case of.Type == table.Bool:
		return table.AppendUint(stored, 0)
	}
	text := c.String()
	switch {
	case c.kind != numberCell || !strings.Contains(text, "."):
	case of.Table.Job.Reading.Decimal == ",":
		text = strings.Replace(text, ".", ",", 1)
	case of.grouped:
		text = withoutMark(c.number)
	}
	return append(stored, text...)
}

// withoutMark spells 2.5 as 25e-1.
func withoutMark(value float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return fmt.Sprintf("%s%se%d", whole, fraction, -len(fraction))
}
