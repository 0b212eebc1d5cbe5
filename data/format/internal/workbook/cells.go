package workbook

// A sheet's XML, read as the cells that are not blank.

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

type kind uint8

const (
	textCell kind = iota
	numberCell
	boolCell
	formulaCell // with no result
)

type cell struct {
	text   string
	number float64
	column int32 // from 1
	kind   kind
	zeroed bool // it is a formula whose result is 0
}

const cellCost = 40 // bytes of memory

type row struct {
	number int
	cells  []cell // from the left
}

// grid is the rows of a sheet that are not blank.
type grid struct {
	*book
	rows     []row
	merged   []string // ranges such as A2:A5
	computed bool     // some formula has a result other than 0
}

// gridReader holds the row and the cell that are being read.
type gridReader struct {
	grid
	most int // rows

	row           row
	column        int
	inData        bool
	stored, style string // the cell's type and style, as written
	formula       bool
	valued        bool
	content       content
}

// readGrid reads a sheet, up to a number of rows.
func (b *book) readGrid(s sheet, most int) (*grid, error) {
	r := &gridReader{grid: grid{book: b}, most: most}
	return &r.grid, b.walk(s.part, r.visit)
}

func (r *gridReader) visit(token xml.Token) (err error) {
	switch element := token.(type) {
	case xml.StartElement:
		err = r.start(element)
	case xml.EndElement:
		err = r.end(element.Name.Local)
	}
	if err != nil || !r.inData {
		return err
	}
	return r.content.add(token)
}

func (r *gridReader) start(element xml.StartElement) error {
	switch name := element.Name.Local; {
	case name == "sheetData":
		r.inData = true
	case name == "mergeCell":
		r.merged = append(r.merged, attribute(element, "ref"))
		return r.job.Memory.Spend(cellCost + len(r.merged[len(r.merged)-1]))
	case !r.inData:
	case name == "row":
		return r.startRow(attribute(element, "r"))
	case name == "c":
		return r.startCell(element)
	case name == "f":
		r.formula = true
	case name == "v", name == "is":
		r.valued = true
	}
	return nil
}

func (r *gridReader) end(name string) error {
	switch {
	case !r.inData:
	case name == "sheetData":
		r.inData = false
	case name == "c":
		return r.endCell()
	case name == "row" && len(r.row.cells) > 0:
		r.rows = append(r.rows, row{r.row.number, slices.Clone(r.row.cells)})
		r.row.cells = r.row.cells[:0]
		if len(r.rows) == r.most {
			return io.EOF
		}
		return r.job.Memory.Spend(cellCost)
	}
	return nil
}

// startRow and startCell take a missing position for the next one.
func (r *gridReader) startRow(position string) error {
	number := r.row.number + 1
	if position != "" {
		number, _ = strconv.Atoi(position)
	}
	if number <= r.row.number || number > input.MaxRows || len(r.row.cells) > 0 {
		return input.Damaged(fmt.Errorf("the row after row %d is out of place", r.row.number))
	}
	r.row.number = number
	r.column = 0
	return nil
}

func (r *gridReader) startCell(element xml.StartElement) error {
	column, number := r.column+1, r.row.number
	if position := attribute(element, "r"); position != "" {
		column, number, _ = excelize.CellNameToCoordinates(position) // -1 if it is none
	}
	if column <= r.column || column > excelize.MaxColumns || number != r.row.number {
		return input.Damaged(fmt.Errorf("a cell of row %d is out of place", r.row.number))
	}
	r.column = column
	r.stored = attribute(element, "t")
	r.style = attribute(element, "s")
	r.formula, r.valued = false, false
	return nil
}

func (r *gridReader) endCell() error {
	text := cleanText(r.content.take())
	c, ok := r.interpret(text)
	if last := len(r.row.cells) - 1; !ok || r.column == 0 || last >= 0 && int(r.row.cells[last].column) == r.column {
		return input.Damaged(fmt.Errorf("a cell of row %d has the value %s", r.row.number, input.Quote(text)))
	}
	if c.kind != formulaCell && r.formula {
		c.zeroed = text == "0"
		r.computed = r.computed || !c.zeroed
	}
	if c.kind == textCell && c.text == "" {
		return nil
	}
	c.column = int32(r.column)
	r.row.cells = append(r.row.cells, c)
	return cmp.Or(r.expand(uint64(len(c.text))), r.job.Memory.Spend(cellCost+len(text)))
}

// interpret makes a cell of a stored value, if that fits its type.
func (r *gridReader) interpret(text string) (c cell, ok bool) {
	switch {
	case r.formula && text == "" && !(r.stored == "str" && r.valued):
		return cell{kind: formulaCell}, true
	case text == "", r.stored == "str", r.stored == "inlineStr", r.stored == "e":
		return cell{text: text}, true
	case r.stored == "d":
		return cell{text: spellISO(text)}, true
	case r.stored == "b":
		truth, err := strconv.ParseBool(text)
		return cell{kind: boolCell, text: strconv.FormatBool(truth)}, err == nil
	case r.stored == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(r.strings) {
			return cell{}, false
		}
		return cell{text: r.strings[index]}, true
	}
	value, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(value) {
		return cell{}, true
	}
	var f format
	if style, _ := strconv.Atoi(cmp.Or(r.style, "0")); style >= 0 && style < len(r.formats) {
		f = r.formats[style]
	}
	return f.cell(value, r.from1904), err == nil
}
