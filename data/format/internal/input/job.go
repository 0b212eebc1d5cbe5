// Package input turns files into bytes, text and lines within the limits on
// memory and expansion, and collects what reading has to tell the user.
package input

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"

	"github.com/ballast-ml/ballast/data"
)

// Job is one reading of a graph or a table: what the user chose, the files that
// are open, and the messages so far.
type Job struct {
	Context    context.Context
	Path       string // names the data as a whole in messages
	Reading    data.Reading
	Predicting bool
	OtherModel bool              // with Predicting: no model names the columns
	Encoding   encoding.Encoding // nil if none was named
	Memory     Budget

	TimesAreDates bool   // the column of --time holds dates, and not plain numbers
	Clock         string // how it is written

	Notes    []string
	Warnings []Warning
	Warned   map[Code]int // how many columns have each of the codes whose warnings are limited

	open  []io.Closer
	paths []string // of the files that were opened
}

// HasOpened reports whether a file was opened.
func (j *Job) HasOpened(path string) bool { return slices.Contains(j.paths, absolute(path)) }

// HasOpenedBelow reports whether any file in a folder, or below it, was opened.
func (j *Job) HasOpenedBelow(folder string) bool {
	prefix := absolute(folder) + string(filepath.Separator)
	return slices.ContainsFunc(j.paths, func(path string) bool { return strings.HasPrefix(path, prefix) })
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

// Close closes all that the job has opened.
func (j *Job) Close() {
	for _, file := range j.open {
		file.Close()
	}
}

const bufferSize = 64 << 10

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open opens a file, which stays open until the job is closed.
func (j *Job) Open(path string) (*os.File, error) {
	if path == Stdin && j.HasOpened(path) {
		return nil, Errorf(path, "it can hold only one table; name a file for the others")
	}
	j.paths = append(j.paths, absolute(path))
	if path == Stdin {
		return os.Stdin, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, InFile(path, err)
	}
	j.open = append(j.open, file)
	return file, nil
}

// OpenBytes returns the content of a file, decompressed if it is gzip.
func (j *Job) OpenBytes(path string) (*bufio.Reader, error) {
	file, err := j.Open(path)
	if err != nil {
		return nil, err
	}
	raw := &Meter{Context: j.Context, Reader: file}
	content := bufio.NewReaderSize(raw, bufferSize)
	if !StartsWith(content, "\x1f\x8b") {
		return content, nil
	}
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return nil, InFile(path, Damaged(err))
	}
	// A second core decompresses while the first parses. Large pieces keep the two
	// from waking each other all the time.
	const piece = 512 << 10
	reader, writer := io.Pipe()
	j.open = append(j.open, reader)
	go func() {
		pieces := bufio.NewWriterSize(writer, piece)
		_, err := pieces.ReadFrom(&Meter{Context: j.Context, Reader: unpacked, compressed: raw})
		writer.CloseWithError(cmp.Or(pieces.Flush(), err))
	}()
	return bufio.NewReaderSize(reader, piece), nil
}

// StartsWith reports whether the next bytes are prefix, without consuming them.
func StartsWith(content *bufio.Reader, prefix string) bool {
	head, _ := content.Peek(len(prefix))
	return string(head) == prefix
}

// Meter is a reader that stops at cancellation or undue expansion. It repeats
// its first error, because bufio's Peek consumes one.
type Meter struct {
	Context    context.Context
	Reader     io.Reader
	compressed *Meter // what Reader decompresses, if anything
	bytes      uint64
	err        error
}

func (m *Meter) Read(buffer []byte) (int, error) {
	m.err = cmp.Or(m.err, m.Context.Err())
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.Reader.Read(buffer)
	m.bytes += uint64(n)
	switch {
	case m.compressed != nil && ExpandsTooFar(m.bytes, m.compressed.bytes):
		m.err = ErrExpansion
	case m.compressed != nil && err != nil && err != io.EOF:
		m.err = Damaged(err)
	default:
		m.err = WithoutPath(err)
	}
	return n, m.err
}
