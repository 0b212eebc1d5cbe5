package workbook

// The cells of a sheet, made a table.

import (
	"cmp"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const sampleRows = 200 // in which a header is looked for

// fill gives t the columns and rows of a sheet, below any title.
func (b *book) fill(t *table.Table, s sheet, known table.Vocabulary) error {
	start, hasHeader := delimited.FindStart(t, s.sample(), known)
	rows, err := b.readRows(s.name, input.MaxRows)
	if err != nil {
		return err
	}
	if err := b.checkMerged(t, s.name, start); err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.number < start })
	for _, r := range rows {
		for at, c := range r.cells {
			r.cells[at], err = b.interpret(s.name, r.number, c)
			if err := cmp.Or(b.job.Context.Err(), t.At(r.number, err)); err != nil {
				return err
			}
		}
	}
	rows = withoutBlanks(rows)
	if len(rows) == 0 {
		return nil
	}
	used := usedColumns(rows)
	if err := b.expand(uint64(len(used)) * uint64(len(rows))); err != nil { // the blanks take time too
		return err
	}
	first := rows[0].texts(used)
	t.Headless = !hasHeader
	if hasHeader {
		t.SetColumns(first...)
	} else {
		t.SetColumns(naming.Numbered("", 1, len(used))...)
		t.First = first
	}
	rows = withoutRemarks(rows, used, hasHeader)
	columns := survey(t, rows, used)
	t.Scan = func(visit table.Visitor) error { return scan(rows, columns, len(used), visit) }
	return nil
}

// withoutBlanks leaves out the blank cells and rows, in place.
func withoutBlanks(rows []row) []row {
	for at, r := range rows {
		rows[at].cells = slices.DeleteFunc(r.cells, func(c cell) bool { return c.kind == textCell && c.text == "" })
	}
	return slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 0 })
}

// sample returns the first rows as text.
func (s sheet) sample() (sample []delimited.SheetRow) {
	used := usedColumns(s.first)
	for _, r := range s.first {
		sample = append(sample, delimited.SheetRow{Number: r.number, Cells: r.texts(used)})
	}
	return sample
}

// usedColumns lists the columns that are not blank, so that a stray cell far to the right costs little.
func usedColumns(rows []row) (used []int32) {
	var seen [excelize.MaxColumns + 1]bool
	for _, r := range rows {
		for _, c := range r.cells {
			if !seen[c.column] {
				seen[c.column] = true
				used = append(used, c.column)
			}
		}
	}
	slices.Sort(used)
	return used
}

func (r row) texts(used []int32) []string {
	texts := make([]string, len(used))
	for _, c := range r.cells {
		at, _ := slices.BinarySearch(used, c.column)
		texts[at] = c.String()
	}
	return texts
}

func (c cell) String() string {
	if c.kind == numberCell {
		return string(table.Float64.AppendText(nil, table.AppendFloat(nil, c.number)))
	}
	return c.text
}

// withoutRemarks leaves out the header, its repeats and comments.
func withoutRemarks(rows []row, used []int32, hasHeader bool) []row {
	header := rows[0]
	if hasHeader {
		rows = rows[1:]
	}
	return slices.DeleteFunc(rows, func(r row) bool {
		isComment := len(r.cells) == 1 && r.cells[0].column == used[0] && delimited.IsComment(r.cells[0].text)
		return isComment || hasHeader && len(used) > 1 && slices.Equal(r.cells, header.cells)
	})
}
