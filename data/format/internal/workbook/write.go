package workbook

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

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
	file.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return escapingZip{zip.NewWriter(w)} })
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
	text = escape(text)
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars { // the library would cut it
		return nil, fmt.Errorf("row %d of column %s has more than the %s that a cell holds; %s", number, input.Quote(c.Name), input.Count(excelize.TotalCellChars, "character"), writeOtherwise)
	}
	return text, nil
}

// The library loses control characters, and escapes any escape that it is given.
// So escapes pass through it with this noncharacter in place of their underscores.
const underscore = '\ufdd0'

func needsEscape(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' || r == underscore || r == '\ufffe' || r == '\uffff'
}

// likeEscape matches text that would be taken for an escape, perhaps with the start of the next.
var likeEscape = regexp.MustCompile(`^_x[[:xdigit:]]{4}[_\x00-\x1f\x{fdd0}\x{fffe}\x{ffff}]`)

func escape(text string) string {
	if !strings.Contains(text, "_x") && !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped []byte
	for at, r := range text {
		if needsEscape(r) || r == '_' && likeEscape.MatchString(text[at:]) {
			escaped = fmt.Appendf(escaped, "%cx%04X%[1]c", underscore, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	return string(escaped)
}

// escapingZip gives the escapes their underscores.
type escapingZip struct{ *zip.Writer }

func (z escapingZip) Create(name string) (io.Writer, error) {
	part, err := z.Writer.Create(name)
	restore := func(r rune) rune {
		if r == underscore {
			return '_'
		}
		return r
	}
	return transform.NewWriter(part, runes.Map(restore)), err
}
