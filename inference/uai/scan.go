package uai

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const longestWord = 1024

// ParseError is a fault in a file, at a line and column counted from 1.
type ParseError struct {
	Line, Column int
	Cause        string
}

func (e *ParseError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

type position struct{ line, column int }

func (p position) fault(format string, values ...any) error {
	return &ParseError{p.line, p.column, fmt.Sprintf(format, values...)}
}

// scanner splits a file at white space, and skips from # to the end of a line.
// It keeps the first error in err, and reads nothing after it.
type scanner struct {
	position // of the latest word
	input    *bufio.Reader
	next     position
	previous rune
	letters  []byte
	err      error
}

func newScanner(r io.Reader) *scanner {
	decoded := transform.NewReader(r, encoding.BOMOverride(transform.Nop))
	return &scanner{position: position{1, 1}, input: bufio.NewReader(decoded), next: position{1, 1}}
}

// fail records a fault at the latest word, unless there is an error already.
func (s *scanner) fail(format string, values ...any) {
	s.err = cmp.Or(s.err, s.fault(format, values...))
}

// word returns the next word, or "" at the end of the file or after an error.
func (s *scanner) word() string {
	s.letters = s.letters[:0]
	for comment := false; s.err == nil; {
		here := s.next
		letter, err := s.read()
		comment = letter == '#' || comment && letter != '\n' && letter != '\r'
		switch {
		case errors.Is(err, io.EOF):
			return string(s.letters)
		case err != nil:
			s.err = fmt.Errorf("line %d: %w", here.line, err)
		case comment:
		case !unicode.IsSpace(letter):
			if len(s.letters) == 0 {
				s.position = here
			}
			s.letters = utf8.AppendRune(s.letters, letter)
			if len(s.letters) > longestWord {
				s.fail("a word of more than %d bytes; this is not a UAI text file", longestWord)
			}
		case len(s.letters) > 0:
			return string(s.letters)
		}
	}
	return ""
}

// read returns a character. LF, CR and CR LF each end a line.
func (s *scanner) read() (rune, error) {
	letter, _, err := s.input.ReadRune()
	switch {
	case letter == '\r', letter == '\n' && s.previous != '\r':
		s.next = position{s.next.line + 1, 1}
	case letter != '\n':
		s.next.column++
	}
	s.previous = letter
	return letter, err
}

// unexpected fails at the latest word, where something else was needed.
func (s *scanner) unexpected(word, needed string) {
	if word == "" {
		s.fail("the file ends too soon: expected %s", needed)
	} else {
		s.fail("expected %s, found %.40q", needed, word)
	}
}

// integer reads a whole number from low to high. After an error it returns low.
func (s *scanner) integer(what string, low, high int) int {
	word := s.word()
	switch value, err := strconv.Atoi(word); {
	case err == nil && value >= low && value <= high:
		return value
	case low == high:
		s.unexpected(word, fmt.Sprintf("%s, which must be %d", what, low))
	default:
		s.unexpected(word, fmt.Sprintf("%s, a whole number from %d to %d", what, low, high))
	}
	return low
}

// logarithm reads a number of 0 or more, and returns its natural logarithm.
func (s *scanner) logarithm() float64 {
	word := s.word()
	value, ok := parseLogarithm(word)
	if !ok {
		s.unexpected(word, "a table entry, a number of 0 or more such as 0.25 (not a logarithm)")
	}
	return value
}

// parseLogarithm also reads numbers, such as 1e-400, that a float64 cannot hold.
func parseLogarithm(word string) (logarithm float64, ok bool) {
	if strings.Trim(word, "0123456789.eE+-") != "" {
		return 0, false
	}
	if value, err := strconv.ParseFloat(word, 64); err == nil && value > 1e-300 {
		return math.Log(value), true
	}
	digits, power, scientific := strings.Cut(strings.ToLower(word), "e")
	if !scientific {
		power = "0"
	}
	mantissa, mantissaErr := strconv.ParseFloat(digits, 64)
	exponent, exponentErr := strconv.ParseInt(power, 10, 32)
	underflow := mantissa < 1e-307 && strings.ContainsAny(digits, "123456789")
	if mantissaErr != nil || exponentErr != nil || mantissa < 0 || underflow {
		return 0, false
	}
	return math.Log(mantissa) + float64(exponent)*math.Ln10, true
}
