package workbook

// The sheets and cells of a workbook, as the library gives them.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

type book struct {
	archive
	file    *excelize.File
	sheets  []sheet
	formats []format // by style

	from1904     bool // days count from 1904, and not from 1900
	recalculates bool // it asks for its formulas to be computed when it is opened
}

type sheet struct {
	name   string
	hidden bool
	first  []row // that are not blank, among which a header is looked for
}

type row struct {
	number int
	cells  []cell // from the left
}

type cell struct {
	text   string
	number float64
	column int32 // from 1
	kind   kind

	elapsed bool // the number is a duration in seconds
}

type kind uint8

const (
	textCell kind = iota
	numberCell
	boolCell
)

// withBook opens a workbook for the length of a call. It reports the library's panics as damage to the file.
func withBook(job *input.Job, content io.Reader, use func(*book) error) (err error) {
	spent := job.Memory.Spent
	stored, err := job.Memory.ReadAll(content)
	if err != nil {
		return err
	}
	b := &book{archive: archive{job: job, stored: uint64(len(stored))}}
	if err := b.check(stored); err != nil {
		return err
	}
	defer func() {
		job.Memory.Spent = spent
		if cause := recover(); cause != nil {
			err = input.Damaged(fmt.Errorf("%v", cause))
		}
	}()
	const noLimit = math.MaxInt64 // and so no temporary files
	b.file, err = excelize.OpenReader(bytes.NewReader(stored), excelize.Options{RawCellValue: true, UnzipSizeLimit: noLimit, UnzipXMLSizeLimit: noLimit})
	if err != nil {
		return input.Damaged(err)
	}
	defer b.file.Close()
	for _, name := range b.file.GetSheetList() {
		visible, _ := b.file.GetSheetVisible(name)
		b.sheets = append(b.sheets, sheet{name: name, hidden: !visible})
	}
	if len(b.sheets) == 0 {
		return errNoSheets
	}
	properties, _ := b.file.GetWorkbookProps()
	calculation, _ := b.file.GetCalcProps()
	b.from1904 = properties.Date1904 != nil && *properties.Date1904
	b.recalculates = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	b.formats = formatsOf(b.file)
	return use(b)
}

// readRows returns the first rows of a sheet that have a value or a formula, with the stored text of each cell.
func (b *book) readRows(name string, most int) (rows []row, err error) {
	stream, err := b.file.Rows(name)
	if errors.As(err, new(excelize.ErrSheetNotExist)) { // as is left of a module of macros
		return nil, nil
	} else if err != nil {
		return nil, input.Damaged(err)
	}
	defer stream.Close()
	for number := 1; len(rows) < most && stream.Next(); number++ {
		texts, err := stream.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, input.Damaged(err)
		}
		r := row{number: number}
		size := 0
		for at, text := range texts {
			r.cells = append(r.cells, cell{text: strings.ReplaceAll(string(table.Trim([]byte(text))), "\r\n", "\n"), column: int32(at + 1)})
			size += len(text)
		}
		if len(r.cells) > 0 {
			rows = append(rows, r)
		}
		if err := cmp.Or(b.job.Context.Err(), b.expand(uint64(size)), b.job.Memory.Spend(size)); err != nil { // cells may share one long text
			return nil, err
		}
	}
	return rows, nil
}

// interpret gives a cell the value that its type and its format say.
func (b *book) interpret(sheet string, row int, c cell) (cell, error) {
	value, notNumber := strconv.ParseFloat(c.text, 64)
	if notNumber != nil && c.text != "" {
		return c, nil
	}
	position, _ := excelize.CoordinatesToCellName(int(c.column), row)
	stored, err := b.file.GetCellType(sheet, position)
	switch {
	case err != nil:
		return c, input.Damaged(err)
	case stored == excelize.CellTypeBool && c.text != "":
		return cell{kind: boolCell, text: strconv.FormatBool(value != 0), column: c.column}, nil
	case stored != excelize.CellTypeUnset && stored != excelize.CellTypeNumber:
		return c, nil
	case c.text == "" || c.text == "0" && b.recalculates: // as openpyxl and XlsxWriter leave a formula
		if formula, _ := b.file.GetCellFormula(sheet, position); formula != "" {
			return c, fmt.Errorf("the formula in %s has never been computed; open the workbook in a spreadsheet, recalculate and save it, or write values in place of formulas", position)
		}
	}
	if c.text == "" || math.IsNaN(value) {
		return cell{column: c.column}, nil
	}
	var f format
	if style, _ := b.file.GetCellStyle(sheet, position); style >= 0 && style < len(b.formats) {
		f = b.formats[style]
	}
	read := f.cell(value, b.from1904)
	read.column = c.column
	return read, nil
}

// checkMerged refuses merged cells from a row on, since they could be meant in several ways.
func (b *book) checkMerged(t *table.Table, sheet string, start int) error {
	areas, err := b.file.GetMergeCells(sheet, true)
	if err != nil {
		return input.Damaged(err)
	}
	for _, area := range areas {
		if _, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis()); bottom >= start {
			return t.Errorf(bottom, "the cells %s:%s are merged; unmerge them and give each row its own values, or in pandas write with merge_cells=False", area.GetStartAxis(), area.GetEndAxis())
		}
	}
	return nil
}
