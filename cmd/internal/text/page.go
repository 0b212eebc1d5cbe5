// Package text lays out the ballast command's results, messages and progress
// for a terminal.
package text

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

const (
	Width      = 80 // of a page in columns, on any terminal and in a pipe alike
	labelWidth = 12 // of the left column of Page.Entry
)

// Page collects text. Everything put on it is made safe to print, so ids and
// class names from a user's files need no care.
type Page struct {
	Styled bool // headings and labels are bold
	text   strings.Builder
}

// String returns the text so far.
func (p *Page) String() string { return p.text.String() }

// Gap leaves one empty line, unless the page is empty or has just had one.
func (p *Page) Gap() {
	if p.text.Len() > 0 && !strings.HasSuffix(p.text.String(), "\n\n") {
		p.text.WriteByte('\n')
	}
}

// Heading starts a section.
func (p *Page) Heading(format string, args ...any) {
	p.Gap()
	p.text.WriteString(p.Bold(printable(fmt.Sprintf(format, args...))) + "\n")
}

// Line adds a line that is never wrapped, such as a command to copy.
func (p *Page) Line(format string, args ...any) {
	p.text.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

// Paragraph adds wrapped text.
func (p *Page) Paragraph(format string, args ...any) {
	p.Hanging("", 0, fmt.Sprintf(format, args...))
}

// Entry adds wrapped text beside a short label, which may be empty.
func (p *Page) Entry(label, format string, args ...any) {
	label = printable(label)
	p.hang(p.Bold(label), uniseg.StringWidth(label), labelWidth, fmt.Sprintf(format, args...))
}

// Hanging adds wrapped text that starts at a column, with a lead on its left.
func (p *Page) Hanging(lead string, column int, text string) {
	lead = printable(lead)
	p.hang(lead, uniseg.StringWidth(lead), column, text)
}

func (p *Page) hang(lead string, used, column int, text string) {
	p.text.WriteString(lead)
	if used > 0 && used >= column {
		p.text.WriteByte('\n')
		used = 0
	}
	for _, line := range wrap(printable(text), Width-column) {
		p.text.WriteString(strings.Repeat(" ", column-used) + line + "\n")
		used = 0
	}
}

// unbroken matches a word; or a flag with its value in a shell's quotes, which may be pasted.
var unbroken = regexp.MustCompile(`--[a-z-]+[ =]'[^']*'("'"'[^']*')*\S*|\S+`)

// wrap breaks text at spaces. A word longer than the limit stays whole.
func wrap(text string, limit int) []string {
	lines := []string{""}
	for _, word := range unbroken.FindAllString(text, -1) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = word
		case uniseg.StringWidth(*last)+1+uniseg.StringWidth(word) <= limit:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}

// table adds rows in columns. The layout has a letter for each column: l to
// align it on the left, and r on the right.
func (p *Page) table(layout string, rows [][]string) {
	widths := make([]int, len(layout))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], uniseg.StringWidth(printable(cell)))
		}
	}
	for _, row := range rows {
		line := ""
		for column, cell := range row {
			cell = printable(cell)
			padding := strings.Repeat(" ", widths[column]-uniseg.StringWidth(cell))
			if layout[column] == 'r' {
				line += "  " + padding + cell
			} else {
				line += "  " + cell + padding
			}
		}
		p.text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// Bold returns text in bold, if the page is styled.
func (p *Page) Bold(text string) string { return style(p.Styled, "1", text) }

func style(styled bool, code, text string) string {
	if !styled || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// isTerminal reports whether a stream is a terminal that can redraw a line.
func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// CanStyle reports whether a stream should get bold text and colour. The old
// Windows console would show their codes, and it sets neither variable.
func CanStyle(stream io.Writer) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM")+os.Getenv("WT_SESSION") != ""
}
