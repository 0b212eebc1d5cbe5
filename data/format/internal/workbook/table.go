package workbook

// The cells of a sheet, made a table.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const sampleRows = 200 // in which a header is looked for

// fill gives t the columns and rows below any title.
func (g *grid) fill(t *table.Table, known table.Vocabulary) error {
	sample, err := g.sample()
	if err != nil {
		return err
	}
	start, hasHeader := delimited.FindStart(t, sample, known)
	g.rows = g.rows[g.find(start):]
	if len(g.rows) == 0 {
		return nil
	}
	if err := g.checkFormulas(t); err != nil {
		return err
	}
	if err := g.unmerge(t, hasHeader); err != nil {
		return err
	}
	used := usedColumns(g.rows)
	if err := g.expand(uint64(len(used)) * uint64(len(g.rows))); err != nil { // the blanks take time too
		return err
	}
	first := g.rows[0].texts(used)
	t.Headless = !hasHeader
	if hasHeader {
		t.SetColumns(first...)
	} else {
		t.SetColumns(naming.Numbered("", 1, len(used))...)
		t.First = first
	}
	g.dropRemarks(first, used, hasHeader)
	columns := g.survey(t, used)
	t.Scan = func(visit table.Visitor) error { return g.scan(columns, len(used), visit) }
	return nil
}

// sample returns the first rows as text.
func (g *grid) sample() (sample []delimited.SheetRow, err error) {
	rows := g.rows[:min(len(g.rows), sampleRows)]
	used := usedColumns(rows)
	if err := g.job.Memory.Spend(cellCost * len(used) * len(rows)); err != nil {
		return nil, err
	}
	for _, r := range rows {
		sample = append(sample, delimited.SheetRow{Number: r.number, Cells: r.texts(used)})
	}
	return sample, nil
}

// find returns the index of the first row that has at least this number.
func (g *grid) find(number int) int {
	at, _ := slices.BinarySearchFunc(g.rows, number, func(r row, number int) int { return cmp.Compare(r.number, number) })
	return at
}

// find returns the index that a column's cell has or would have.
func (r row) find(column int) (at int, found bool) {
	return slices.BinarySearchFunc(r.cells, int32(column), func(c cell, column int32) int { return cmp.Compare(c.column, column) })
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
	switch c.kind {
	case numberCell:
		return string(table.Float64.AppendText(nil, table.AppendFloat(nil, c.number)))
	case formulaCell:
		return "="
	}
	return c.text
}

// checkFormulas refuses formulas that were never computed. openpyxl stores no result
// for them. XlsxWriter stores 0 for all, and asks the spreadsheet to compute them.
func (g *grid) checkFormulas(t *table.Table) error {
	for _, r := range g.rows {
		for _, c := range r.cells {
			if c.kind == formulaCell || c.zeroed && g.recalculates && !g.computed {
				column, _ := excelize.ColumnNumberToName(int(c.column))
				return t.Errorf(r.number, "the formula in column %s has never been computed; open the workbook in a spreadsheet, recalculate and save it, or write values in place of formulas", column)
			}
		}
	}
	return nil
}

// unmerge repeats a cell that is merged down its column, as pandas writes an index of
// several levels. Any other merged cell in the table could be meant in several ways.
func (g *grid) unmerge(t *table.Table, hasHeader bool) error {
	for _, area := range g.merged {
		from, to, _ := strings.Cut(area, ":")
		left, top, errFrom := excelize.CellNameToCoordinates(from)
		right, bottom, errTo := excelize.CellNameToCoordinates(cmp.Or(to, from))
		if errFrom != nil || errTo != nil || bottom < top {
			return input.Damaged(fmt.Errorf("%s is no range of cells", input.Quote(area)))
		}
		first := g.find(top)
		rows := g.rows[first:g.find(bottom+1)]
		if len(rows) == 0 || left == right && top == bottom {
			continue
		}
		at, filled := rows[0].find(left)
		inHeader := hasHeader && first == 0
		if !inHeader && top >= g.rows[0].number && (!filled || rows[0].number != top) {
			continue // it is blank
		}
		if inHeader || left != right || rows[0].number != top {
			return t.Errorf(top, "the cells %s are merged; unmerge them, so that each column has one heading and each row its own values", area)
		}
		if err := g.repeat(rows[0].cells[at], rows[1:]); err != nil {
			return err
		}
	}
	return nil
}

// repeat puts a cell in its column of each row, over anything that the merging hides.
func (g *grid) repeat(c cell, rows []row) error {
	for i := range rows {
		at, filled := rows[i].find(int(c.column))
		if filled {
			rows[i].cells[at] = c
		} else {
			rows[i].cells = slices.Insert(rows[i].cells, at, c)
		}
	}
	size := len(rows) * cellCost
	return cmp.Or(g.job.Context.Err(), g.expand(uint64(size+len(rows)*len(c.text))), g.job.Memory.Spend(size))
}

// dropRemarks leaves out the header, its repeats and comments.
func (g *grid) dropRemarks(header []string, used []int32, hasHeader bool) {
	heading := g.rows[0].cells[0]
	if hasHeader {
		g.rows = g.rows[1:]
	}
	g.rows = slices.DeleteFunc(g.rows, func(r row) bool {
		first := r.cells[0]
		isComment := len(r.cells) == 1 && first.column == used[0] && delimited.IsComment(first.text)
		return isComment || hasHeader && len(used) > 1 && first == heading && slices.Equal(r.texts(used), header)
	})
}
