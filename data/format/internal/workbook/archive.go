package workbook

// The zip archive that holds a workbook's parts, and the limits on it.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

const (
	zipMagic      = "PK\x03\x04"
	compoundMagic = "\xd0\xcf\x11\xe0" // of .xls, and of any workbook with a password

	saveAgain = "save it as .xlsx or CSV"
)

var errExpansion = fmt.Errorf("%w, by saving the sheet as CSV", input.ErrExpansion)

type archive struct {
	job              *input.Job
	parts            map[string]*zip.File // by their keys
	stored, expanded uint64
}

// key makes the spellings of a part's name alike.
func key(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

func openArchive(job *input.Job, content io.Reader) (*archive, error) {
	stored, err := io.ReadAll(io.LimitReader(content, job.Memory.Limit)) // a file that is cut off here fails Spend
	if err := cmp.Or(err, job.Memory.Spend(len(stored)+1)); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(stored, []byte(compoundMagic)) {
		return nil, refuseCompound(stored)
	}
	listing, err := zip.NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return nil, input.Damaged(err)
	}
	a := &archive{job: job, parts: map[string]*zip.File{}, stored: uint64(len(stored))}
	for _, part := range listing.File {
		a.parts[key(part.Name)] = part
	}
	if a.parts[rootLinks] == nil {
		return nil, a.refuseOther()
	}
	for _, part := range listing.File {
		if a.parts[key(part.Name)] != part && part.UncompressedSize64 > 0 { // programs differ in which they show
			return nil, fmt.Errorf("the workbook has two parts named %s; open it in a spreadsheet, and %s", input.Quote(part.Name), saveAgain)
		}
		if err := a.expand(part.UncompressedSize64); err != nil { // package zip holds a part to this size
			return nil, err
		}
	}
	return a, nil
}

func refuseCompound(stored []byte) error {
	const encrypted = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e" // a stream's name, in UTF-16
	if bytes.Contains(stored, []byte(encrypted)) {
		return errors.New("the workbook is encrypted; save it without its password or protection, or as CSV")
	}
	return errors.New("this is an Office file of the old kind, such as an .xls workbook; " + saveAgain)
}

// refuseOther names an archive that is no Excel workbook.
func (a *archive) refuseOther() error {
	switch {
	case a.parts["mimetype"] != nil && a.parts["content.xml"] != nil:
		return errors.New("this is an OpenDocument file, such as an .ods workbook; " + saveAgain)
	case a.parts["index/document.iwa"] != nil:
		return errors.New("this is a file of Apple's, such as a .numbers workbook; " + saveAgain)
	case a.parts["xl/workbook.bin"] != nil:
		return errors.New("this is a binary .xlsb workbook; " + saveAgain)
	}
	return errors.New("this is a zip archive with no sheets; unpack it, or save the sheet as CSV")
}

// expand counts bytes that the file stands for.
func (a *archive) expand(size uint64) error {
	a.expanded += min(size, 1<<62)
	if input.ExpandsTooFar(a.expanded, a.stored) {
		return errExpansion
	}
	return nil
}

func (a *archive) open(name string) (io.Reader, error) {
	part := a.parts[key(name)]
	if part == nil {
		return nil, input.Damaged(fmt.Errorf("it lacks the part %s", input.Quote(name)))
	}
	content, err := part.Open()
	if err != nil {
		return nil, input.Damaged(err)
	}
	return &input.Meter{Context: a.job.Context, Reader: content}, nil
}

// read returns a part that is to be decoded whole.
func (a *archive) read(name string) ([]byte, error) {
	const decodedSize = 16 // times that of the XML
	content, err := a.open(name)
	if err != nil {
		return nil, err
	}
	if err := a.job.Memory.Spend(decodedSize * int(a.parts[key(name)].UncompressedSize64)); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(content)
	return text, a.damaged(err)
}

// damaged blames the file for an error, unless the job was cancelled.
func (a *archive) damaged(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(a.job.Context.Err(), input.Damaged(err))
}

// walk visits the tokens of a part. A visitor ends it early with io.EOF.
func (a *archive) walk(name string, visit func(xml.Token) error) error {
	content, err := a.open(name)
	if err != nil {
		return err
	}
	bounded := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(bounded)
	decoder.CharsetReader = charset.NewReaderLabel
	for depth := 0; ; {
		bounded.N = input.MaxLineBytes
		token, err := decoder.RawToken() // Token would keep every open element
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		switch {
		case bounded.N == 0:
			return input.ErrLongLine
		case err == io.EOF && depth == 0:
			return nil
		case err != nil:
			return a.damaged(input.ReplaceEOF(err, io.ErrUnexpectedEOF))
		}
		if err := visit(token); err != nil {
			return input.ReplaceEOF(err, nil)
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
