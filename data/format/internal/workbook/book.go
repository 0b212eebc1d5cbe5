package workbook

// What a workbook says of its sheets, apart from their cells.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
)

const rootLinks = "_rels/.rels"

type book struct {
	*archive
	sheets      []sheet
	formats     []format // by style
	stringsPart string
	strings     []string // which cells share, by number

	from1904     bool // days count from 1904, and not from 1900
	recalculates bool // it asks for its formulas to be computed when it is opened
}

type sheet struct {
	name, part string
	hidden     bool
	sample     []delimited.SheetRow
}

// link leads from one part to another.
type link struct{ kind, target string }

func openBook(job *input.Job, content io.Reader) (*book, error) {
	a, err := openArchive(job, content)
	if err != nil {
		return nil, err
	}
	_, roots, err := a.links(rootLinks)
	if err != nil {
		return nil, err
	}
	main := roots["officeDocument"]
	if !strings.HasPrefix(path.Base(main), "workbook") || path.Ext(main) != ".xml" {
		return nil, a.refuseOther()
	}
	byID, byKind, err := a.links(path.Join(path.Dir(main), "_rels", path.Base(main)+".rels"))
	if err != nil {
		return nil, err
	}
	outline, err := a.outline(main, byKind["styles"])
	if err != nil {
		return nil, err
	}
	b := &book{archive: a, stringsPart: byKind["sharedStrings"]}
	return b, a.damaged(b.describe(outline, byID))
}

// links reads a part that lists the links of another.
func (a *archive) links(name string) (byID map[string]link, byKind map[string]string, err error) {
	byID = map[string]link{}
	byKind = map[string]string{}
	err = a.walk(name, func(token xml.Token) error {
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "Relationship" {
			return nil
		}
		l := link{path.Base(attribute(element, "Type")), attribute(element, "Target")}
		if !path.IsAbs(l.target) {
			l.target = path.Join(path.Dir(path.Dir(name)), l.target)
		}
		l.target = key(l.target)
		byID[attribute(element, "Id")] = l
		byKind[l.kind] = l.target
		return a.job.Memory.Spend(input.NodeCost + len(l.target))
	})
	return byID, byKind, err
}

// outline returns a workbook with only the list of sheets and the styles. The library
// unpacks all that it is given, ignores checksums, and puts large sheets in temporary files.
func (a *archive) outline(main, styles string) (*bytes.Buffer, error) {
	const start = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
		`<Relationship Id="main" Type="` + excelize.SourceRelationshipOfficeDocument + `" Target="xl/workbook.xml"/></Relationships>`
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	add := func(name string, content []byte) {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: name}) // a buffer cannot fail
		part.Write(content)
	}
	add(rootLinks, []byte(start))
	for _, part := range [][2]string{{main, "xl/workbook.xml"}, {styles, "xl/styles.xml"}} {
		if part[0] == "" {
			continue
		}
		content, err := a.read(part[0])
		if err != nil {
			return nil, err
		}
		add(part[1], content)
	}
	return &packed, w.Close()
}

// describe asks the library for the sheets, the number formats and the settings.
func (b *book) describe(outline io.Reader, links map[string]link) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	file, err := excelize.OpenReader(outline)
	if err != nil {
		return err
	}
	defer file.Close()
	if settings := file.WorkBook.WorkbookPr; settings != nil {
		b.from1904 = settings.Date1904
	}
	if settings := file.WorkBook.CalcPr; settings != nil && settings.FullCalcOnLoad != nil {
		b.recalculates = *settings.FullCalcOnLoad
	}
	b.formats = formatsOf(file)
	taken := map[string]bool{}
	for _, s := range file.WorkBook.Sheets.Sheet {
		l := links[s.ID]
		hidden := cmp.Or(s.State, "visible") != "visible"
		if l.kind == "" && !hidden || taken[l.target] {
			return fmt.Errorf("the sheet %s has no part of its own", input.Quote(s.Name))
		}
		if l.kind == "worksheet" { // and not a chart or macros
			taken[l.target] = true
			b.sheets = append(b.sheets, sheet{name: s.Name, part: l.target, hidden: hidden})
		}
	}
	return nil
}

// readStrings reads the texts that cells share.
func (b *book) readStrings() error {
	if b.parts[b.stringsPart] == nil { // a cell that needs one will fail
		return nil
	}
	var text content
	return b.walk(b.stringsPart, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); !ok || end.Name.Local != "si" {
			return text.add(token)
		}
		shared := cleanText(text.take())
		b.strings = append(b.strings, shared)
		return b.job.Memory.Spend(cellCost + len(shared))
	})
}
