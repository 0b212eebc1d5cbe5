package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Error is a fault with its place in the input.
type Error struct{ error }

func (e *Error) Unwrap() error { return e.error }

// At gives an error a place, unless it is nil or has one. Line 0 is the whole file.
func At(path, unit string, line int, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	if path == Stdin {
		path = "standard input"
	}
	if line != 0 {
		path = fmt.Sprintf("%s, %s %d", path, unit, line)
	}
	return &Error{fmt.Errorf("%s: %w", path, WithoutPath(err))}
}

// InFile is [At] for a fault of a whole file.
func InFile(path string, err error) error { return At(path, "", 0, err) }

// Errorf returns a new fault of a whole file.
func Errorf(path, format string, args ...any) error { return InFile(path, fmt.Errorf(format, args...)) }

// WithoutPath strips the operation and file name from an error of package os.
func WithoutPath(err error) error {
	if failure, ok := err.(*fs.PathError); ok {
		return failure.Err
	}
	return err
}

// ReplaceEOF returns replacement if err is io.EOF, and otherwise err.
func ReplaceEOF(err, replacement error) error {
	if err == io.EOF {
		return replacement
	}
	return err
}

// Damaged adds the remedy to a fault in a file's structure.
func Damaged(err error) error {
	return fmt.Errorf("the file is cut short or damaged (%w); copy or export it again", err)
}

// Quote shows a user's text safely, cut to 80 bytes.
func Quote[T string | []byte](text T) string {
	if len(text) > 80 {
		return strconv.Quote(strings.ToValidUTF8(string(text[:77]), "") + "...")
	}
	return strconv.Quote(string(text))
}

// Count returns "1 row" or "2,708 rows".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// OneEdgeToARow is the remedy for edges in any other shape.
const OneEdgeToARow = "write one edge to a row, as source,target"

// List quotes the first few names.
func List[T string | []byte](names []T) string { return listOf(names, 20) }

func listOf[T string | []byte](names []T, most int) string {
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
