package text

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
)

// isUnsafe reports whether a character could move a terminal's cursor, reorder the
// text around it, or hide in a name. Persian, Indic scripts and emoji are spelled with
// the two joiners, so those are safe after a character that is not ASCII.
func isUnsafe(previous, character rune) bool {
	if character == '\u200c' || character == '\u200d' {
		return previous < utf8.RuneSelf
	}
	return unicode.In(character, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// escape spells out the unsafe characters of a text.
func escape(text string, spell func(rune) string) string {
	var safe strings.Builder
	var previous rune
	for _, character := range text {
		if isUnsafe(previous, character) {
			safe.WriteString(spell(character))
		} else {
			safe.WriteRune(character)
		}
		previous = character
	}
	return safe.String()
}

// printable makes one line safe for a terminal, with escapes such as \n and \u202e.
func printable(text string) string {
	return escape(text, func(character rune) string { return strings.Trim(strconv.QuoteRune(character), "'") })
}

// Escaping returns a writer for tables and JSON. A file or a pipe gets them unchanged. A
// terminal gets unsafe characters as JSON escapes them, so JSON keeps its value.
func Escaping(stream io.Writer) io.Writer {
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &escaper{stream: stream}
	}
	return stream
}

type escaper struct {
	stream  io.Writer
	pending []byte // the start of a character that the last write cut
}

func (e *escaper) Write(content []byte) (int, error) {
	all := append(e.pending, content...)
	end := 0
	for utf8.FullRune(all[end:]) {
		_, size := utf8.DecodeRune(all[end:])
		end += size
	}
	e.pending = all[end:]
	_, err := io.WriteString(e.stream, escape(string(all[:end]), spellAsJSON))
	return len(content), err
}

// spellAsJSON keeps the two characters that lay out a table.
func spellAsJSON(character rune) (spelled string) {
	if character == '\n' || character == '\t' {
		return string(character)
	}
	for _, unit := range utf16.AppendRune(nil, character) {
		spelled += fmt.Sprintf(`\u%04x`, unit)
	}
	return spelled
}
