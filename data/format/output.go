package format

import (
	"encoding/csv"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
)

// Output is a table for [WriteTable]. Its cells are asked for as they are written, so
// a large table is never held whole.
type Output struct {
	Rows    int
	Columns []OutputColumn

	// These apply to CSV and TSV.
	Digits int  // significant digits of a number; 0 for as many as it needs to be read back exactly
	Raw    bool // put no apostrophe before text that a spreadsheet would run as a formula
}

// OutputColumn gives the cell of each row, through the one of its functions that is not nil.
// A missing cell is blank in CSV, TSV and a workbook, and null in Parquet.
type OutputColumn struct {
	Name   string
	Text   func(row int) string              // "" is missing
	Number func(row int) float64             // NaN is missing
	Bool   func(row int) (value, known bool) // missing unless known
}

// WriteTable writes a table in the format that a file's name says: Parquet for .parquet
// or .pq, a workbook for .xlsx, TSV for .tsv or .tab, and otherwise CSV. A further .gz
// compresses it. To write the file whole or not at all, call it within [Replace].
//
// In CSV and TSV, text that starts with =, +, - or @ and is not a plain number gets an
// apostrophe in front, which the readers remove. It returns the number of such cells.
func WriteTable(w io.Writer, name string, table Output) (guarded int, err error) {
	name, compressed := strings.CutSuffix(strings.ToLower(name), ".gz")
	if !compressed {
		return table.write(w, filepath.Ext(name))
	}
	packed := gzip.NewWriter(w)
	guarded, err = table.write(packed, filepath.Ext(name))
	if err != nil {
		return 0, err
	}
	return guarded, packed.Close()
}

func (t Output) write(w io.Writer, extension string) (guarded int, err error) {
	switch extension {
	case ".parquet", ".pq":
		return 0, t.writeParquet(w)
	case ".xlsx":
		return 0, t.writeWorkbook(w)
	case ".tsv", ".tab":
		return t.writeText(w, '\t')
	}
	return t.writeText(w, ',')
}

func (t Output) writeText(w io.Writer, separator rune) (guarded int, err error) {
	guard := func(text string) string {
		if t.Raw {
			return text
		}
		safe := delimited.Guard(text)
		if safe != text {
			guarded++
		}
		return safe
	}
	writer := csv.NewWriter(w)
	writer.Comma = separator
	cells := make([]string, len(t.Columns))
	for at, c := range t.Columns {
		cells[at] = guard(c.Name)
	}
	err = writer.Write(cells)
	for row := 0; row < t.Rows && err == nil; row++ {
		for at, c := range t.Columns {
			switch {
			case c.Number != nil:
				cells[at] = numberText(c.Number(row), t.Digits)
			case c.Bool != nil:
				cells[at] = boolText(c.Bool(row))
			default:
				cells[at] = guard(c.Text(row))
			}
		}
		err = writer.Write(cells)
	}
	if err != nil {
		return 0, err
	}
	writer.Flush()
	return guarded, writer.Error()
}

func numberText(value float64, digits int) string {
	if math.IsNaN(value) {
		return ""
	}
	if digits == 0 {
		digits = -1
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}

func boolText(value, known bool) string {
	if !known {
		return ""
	}
	return strconv.FormatBool(value)
}
