package workbook

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// Column is a column to write.
type Column struct {
	Name   string
	IsText bool
	Cell   func(row int) any // a string, a float64, a bool, or nil for a blank
}

const writeOtherwise = "write the table as .csv or .parquet"

// Write writes a workbook of one sheet.
func Write(w io.Writer, columns []Column, rows int) error {
	if rows >= excelize.TotalRows {
		return fmt.Errorf("a sheet holds %s below its header, and the table has %s; %s", input.Count(excelize.TotalRows-1, "row"), input.Count(rows, "row"), writeOtherwise)
	}
	if len(columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %s, and the table has %s; %s", input.Count(excelize.MaxColumns, "column"), input.Count(len(columns), "column"), writeOtherwise)
	}
	file := excelize.NewFile()
	defer file.Close() // removes the temporary file of a large sheet
	stream, err := file.NewStreamWriter(file.GetSheetName(0))
	if err != nil {
		return err
	}
	if err := formatText(file, stream, columns); err != nil {
		return err
	}
	cells := make([]any, len(columns))
	for number := 1; number <= rows+1; number++ {
		for at, c := range columns {
			cells[at], err = c.value(number)
			if err != nil {
				return err
			}
		}
		if err := stream.SetRow(fmt.Sprint("A", number), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return file.Write(w)
}

// formatText keeps a spreadsheet from converting what is typed in the columns of text.
func formatText(file *excelize.File, stream *excelize.StreamWriter, columns []Column) error {
	const textFormat, width = 49, 20
	style, err := file.NewStyle(&excelize.Style{NumFmt: textFormat})
	for at, c := range columns {
		if c.IsText && err == nil {
			err = cmp.Or(stream.SetColStyle(at+1, at+1, style), stream.SetColWidth(at+1, at+1, width))
		}
	}
	return err
}

// value returns the column's cell in a row of the sheet, as the library takes it.
func (c Column) value(number int) (any, error) {
	var value any = strings.TrimPrefix(c.Name, "\ufeff") // a byte-order mark is for text files
	if number > 1 {
		value = c.Cell(number - 2)
	}
	text, isText := value.(string)
	if !isText {
		return value, nil
	}
	switch {
	case len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars:
		return nil, fmt.Errorf("row %d of column %s has more than the %s that a cell holds; %s", number, input.Quote(c.Name), input.Count(excelize.TotalCellChars, "character"), writeOtherwise)
	case unwritable.MatchString(text):
		return nil, fmt.Errorf("row %d of column %s has %s, which a workbook would not keep as it is; %s", number, input.Quote(c.Name), input.Quote(unwritable.FindString(text)), writeOtherwise)
	}
	return text, nil
}

// unwritable matches the characters that XML lacks, and text that a workbook takes for the escape of one.
var unwritable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}_`)
