package workbook

// The checks that come before the library, which ignores checksums and makes room for every blank cell.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

const (
	zipMagic      = "PK\x03\x04"
	compoundMagic = "\xd0\xcf\x11\xe0" // of .xls, and of any workbook with a password

	saveAgain = "save it as .xlsx or CSV"
)

// Bytes of memory, as measured: for each byte of XML, and for each cell up to the last of its row.
const xmlCost, cellCost = 8, 400

var errExpansion = fmt.Errorf("%w, by saving the sheet as CSV", input.ErrExpansion)

// otherArchives are told by a part's name.
var otherArchives = []struct{ part, advice string }{
	{"content.xml", "this is an OpenDocument file, such as an .ods workbook; " + saveAgain},
	{"index/document.iwa", "this is a file of Apple's, such as a .numbers workbook; " + saveAgain},
	{"xl/workbook.bin", "this is a binary .xlsb workbook; " + saveAgain},
}

// ownPart matches the parts that must be sound XML. Pictures and add-ins have formats of their own.
var ownPart = regexp.MustCompile(`(?i)^xl.*\.(xml|rels)$`)

// archive counts what a workbook's zip archive stands for.
type archive struct {
	job              *input.Job
	stored, expanded uint64
}

// check refuses a file that is no workbook, or is damaged, or is beyond a limit.
func (a *archive) check(stored []byte) error {
	const encrypted = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e" // a stream's name, in UTF-16
	if isCompound := bytes.HasPrefix(stored, []byte(compoundMagic)); isCompound && bytes.Contains(stored, []byte(encrypted)) {
		return errors.New("the workbook is encrypted; save it without its password or protection, or as CSV")
	} else if isCompound {
		return errors.New("this is an Office file of the old kind, such as an .xls workbook; " + saveAgain)
	}
	listing, err := zip.NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return input.Damaged(err)
	}
	if err := checkNames(listing.File); err != nil {
		return err
	}
	for _, part := range listing.File {
		size := min(part.UncompressedSize64, 1<<56) // package zip holds a part to its size
		if err := cmp.Or(a.expand(size), a.job.Memory.Spend(xmlCost*int(size))); err != nil {
			return err
		}
		cells, err := a.countCells(part)
		if err != nil && ownPart.MatchString(part.Name) {
			return cmp.Or(a.job.Context.Err(), input.Damaged(err))
		}
		if err := cmp.Or(a.expand(uint64(cells*len("<c></c>"))), a.job.Memory.Spend(cellCost*cells)); err != nil {
			return err
		}
	}
	return nil
}

func checkNames(parts []*zip.File) error {
	has := map[string]bool{}
	repeated := ""
	for _, part := range parts {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		if has[name] && part.UncompressedSize64 > 0 {
			repeated = part.Name
		}
		has[name] = true
	}
	for _, other := range otherArchives {
		if has[other.part] {
			return errors.New(other.advice)
		}
	}
	if !has["_rels/.rels"] {
		return errNoSheets
	}
	if repeated != "" { // programs differ in which they show
		return fmt.Errorf("the workbook has two parts named %s; open it in a spreadsheet, and %s", input.Quote(repeated), saveAgain)
	}
	return nil
}

var errNoSheets = errors.New("this is a zip archive with no sheets; unpack it, or save the sheet as CSV")

func (a *archive) expand(size uint64) error {
	a.expanded += size
	if input.ExpandsTooFar(a.expanded, a.stored) {
		return errExpansion
	}
	return nil
}

// countCells reads a part to its end, and returns how many cells the library would make of it.
func (a *archive) countCells(part *zip.File) (cells int, err error) {
	content, err := part.Open()
	if err != nil {
		return 0, err
	}
	decoder := xml.NewDecoder(&input.Meter{Context: a.job.Context, Reader: content})
	decoder.CharsetReader = charset.NewReaderLabel
	var row, column, mergedRows, mergedColumns int
	for inSheet := false; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return cells + row + mergedRows*mergedColumns, input.ReplaceEOF(err, nil)
		}
		element, _ := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case name == "sheetData":
			inSheet = true
		case inSheet && name == "row":
			next, _ := strconv.Atoi(cmp.Or(attribute(element, "r"), strconv.Itoa(row+1)))
			if next <= row || next > excelize.TotalRows {
				return cells, fmt.Errorf("the row after row %d is out of place", row)
			}
			row, column = next, 0
		case inSheet && name == "c":
			next, inRow := column+1, row
			if position := attribute(element, "r"); position != "" {
				next, inRow, _ = excelize.CellNameToCoordinates(position)
			}
			if next <= column || inRow != row {
				return cells, fmt.Errorf("a cell of row %d is out of place", row)
			}
			cells += next - column
			column = next
		case inSheet && name == "mergeCell":
			for corner := range strings.SplitSeq(attribute(element, "ref"), ":") {
				right, bottom, _ := excelize.CellNameToCoordinates(corner)
				mergedColumns, mergedRows = max(mergedColumns, right), max(mergedRows, bottom)
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
