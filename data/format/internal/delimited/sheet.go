package delimited

// The rules for titles and headers, applied to rows that a spreadsheet has cut into cells.

import (
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// SheetRow is one of the first rows of a sheet. None is blank, and all have one width.
type SheetRow struct {
	Number int
	Cells  []string
}

func sheetSample(sheet []SheetRow) (rows []sampleRow) {
	for _, r := range sheet {
		row := sampleRow{line: r.Number, cells: r.Cells, marked: hasCommentMark([]byte(r.Cells[0]))}
		for _, cell := range r.Cells {
			row.filled += min(len(cell), 1)
		}
		rows = append(rows, row)
	}
	return rows
}

// HasHeader reports whether some row is a header with known names.
func HasHeader(sheet []SheetRow, known table.Vocabulary) bool {
	_, score := findHeader(sheetSample(sheet), known, false)
	return score > 0
}

// FindStart returns the number of the header or, with none, of the first row. It tells of any title.
func FindStart(t *table.Table, sheet []SheetRow, known table.Vocabulary) (start int, hasHeader bool) {
	rows := sheetSample(sheet)
	d, score := findHeader(rows, known, false)
	if score == 0 || known == nil {
		d = sniffSheet(rows, known != nil)
	}
	if d.header == nil && t.Holds == "features" && len(rows[0].cells) == 2 && indexHeader(rows, rows[0].line) != nil {
		return rows[0].line, true // as in withLoneHeading
	}
	title := ""
	if rows[0].line < d.start {
		title = strings.TrimSpace(strings.Join(rows[0].cells, " "))
	}
	d.tellOfTitle(t, []byte(title))
	return d.start, d.header != nil
}

// sniffSheet finds the start of a sheet that has no known names.
func sniffSheet(rows []sampleRow, mayHaveHeader bool) dialect {
	// Every row has the sheet's width, so only rows of two cells show that a lone cell is a title.
	wide := 0
	for _, row := range rows {
		wide += min(row.filled-1, 1)
	}
	d := sniffShape(map[byte][]sampleRow{',': rows}, mayHaveHeader && 2*wide >= len(rows))
	for _, row := range rows {
		if row.line >= d.start {
			d.start = row.line
			break
		}
	}
	if mayHaveHeader && len(rows[0].cells) > 1 {
		d.header = indexHeader(rows, d.start)
	}
	return d
}

// IsComment reports whether a cell that is alone in its row is a comment.
func IsComment(cell string) bool { return hasCommentMark([]byte(cell)) && isCommentCell(cell) }
