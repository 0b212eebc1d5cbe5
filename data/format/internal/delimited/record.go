package delimited

import (
	"bytes"
	"errors"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

var (
	errOpenQuote  = errors.New("a quotation mark is never closed; inside a quoted cell, write it twice")
	errAfterQuote = errors.New("text follows a closing quotation mark; quote the whole cell, and write the marks inside it twice")
)

// recordReader cuts lines into cells. Unlike encoding/csv it allocates nothing
// for a row, bounds the length of one, and allows padding around quotes.
type recordReader struct {
	lines     *input.Lines
	separator byte // a space stands for any run of spaces and tabs

	plainRemarks bool // quotation marks mean nothing in a line that starts with "# "

	line   int  // on which the last record began
	marked bool // it began with a comment mark
	remark bool // it began with "# ", so its quotation marks need not pair up
	quoted bool // it had a quoted cell
	cells  table.Row
	text   []byte // the cells of a record with quotes
}

// next returns the trimmed cells of a record, valid until the next call.
func (r *recordReader) next() (table.Row, error) {
	line, err := r.lines.Next()
	r.line = r.lines.Number
	if err != nil {
		return nil, err
	}
	r.cells = r.cells[:0]
	r.marked = hasCommentMark(line)
	r.remark = bytes.HasPrefix(line, []byte("# "))
	r.quoted = bytes.IndexByte(line, '"') >= 0 && !(r.remark && r.plainRemarks)
	if r.quoted {
		err = r.splitQuoted(line)
	}
	if err != nil && r.remark {
		r.cells, r.quoted, err = r.cells[:0], false, nil
	}
	if !r.quoted {
		r.splitPlain(line)
	}
	if len(r.cells) > input.MaxColumns {
		return nil, input.ErrTooWide
	}
	return r.cells, err
}

func (r *recordReader) splitPlain(line []byte) {
	first, second := r.separators()
	start := 0
	for i, b := range line {
		if b != first && b != second {
			continue
		}
		if len(r.cells) > input.MaxColumns {
			return
		}
		if i > start || first != ' ' {
			r.add(line[start:i])
		}
		start = i + 1
	}
	if start < len(line) || first != ' ' {
		r.add(line[start:])
	}
}

func (r *recordReader) separators() (byte, byte) {
	if r.separator == ' ' {
		return ' ', '\t'
	}
	return r.separator, r.separator
}

func (r *recordReader) add(cell []byte) {
	cell = table.Trim(cell)
	if len(cell) > 1 && cell[0] == '\'' && looksLikeFormula(cell) {
		cell = cell[1:]
	}
	r.cells = append(r.cells, cell)
}

func (r *recordReader) splitQuoted(rest []byte) (err error) {
	first, second := r.separators()
	r.text = r.text[:0]
	for len(r.cells) <= input.MaxColumns {
		rest = r.skipPadding(rest)
		if len(rest) == 0 && first == ' ' {
			break
		}
		start := len(r.text)
		if len(rest) > 0 && rest[0] == '"' {
			rest, err = r.unquote(rest[1:])
			if err != nil {
				return err
			}
		} else {
			for ; len(rest) > 0 && rest[0] != first && rest[0] != second; rest = rest[1:] {
				r.text = append(r.text, rest[0])
			}
		}
		r.add(unwrapExcelText(r.text[start:]))
		if len(rest) == 0 {
			break
		}
		rest = rest[1:]
	}
	return nil
}

// unwrapExcelText undoes ="007", the formula that keeps Excel from eating zeros.
func unwrapExcelText(cell []byte) []byte {
	if n := len(cell); n > 2 && cell[0] == '=' && cell[1] == '"' && bytes.IndexByte(cell[2:], '"') == n-3 {
		return cell[2 : n-1]
	}
	return cell
}

func (r *recordReader) skipPadding(text []byte) []byte {
	return bytes.TrimLeftFunc(text, func(c rune) bool { return c == ' ' || c == '\u00a0' || c == '\t' && r.separator != '\t' })
}

// unquote appends a quoted cell to r.text, reading more lines if it spans them,
// and returns the rest of the line from the separator on.
func (r *recordReader) unquote(rest []byte) (_ []byte, err error) {
	first, second := r.separators()
	backslashes := false // Spark and R's write.table escape a quote as \"
	for len(r.text) <= input.MaxLineBytes {
		before, after, found := bytes.Cut(rest, []byte{'"'})
		r.text = append(r.text, before...)
		if !found && r.remark {
			return nil, errOpenQuote
		}
		if !found {
			r.text = append(r.text, '\n')
			rest, err = r.lines.Next()
			if err != nil {
				return nil, input.ReplaceEOF(err, errOpenQuote)
			}
			continue
		}
		doubled := len(after) > 0 && after[0] == '"'
		tail := after
		if r.separator != ' ' {
			tail = r.skipPadding(after)
		}
		closes := len(tail) == 0 || tail[0] == first || tail[0] == second
		switch {
		case bytes.HasSuffix(before, []byte{'\\'}) && (backslashes || !closes && !doubled):
			r.text[len(r.text)-1] = '"'
			rest = after
			backslashes = true
		case doubled:
			r.text = append(r.text, '"')
			rest = after[1:]
		case closes:
			return tail, nil
		default:
			return nil, errAfterQuote
		}
	}
	return nil, input.ErrLongCell
}

// Guard puts an apostrophe before text that a spreadsheet would run as a
// formula. Reading removes it.
func Guard(cell string) string {
	if looksLikeFormula([]byte(cell)) {
		return "'" + cell
	}
	return cell
}

// looksLikeFormula looks past apostrophes, so that text which already seems
// guarded survives the round trip. Spreadsheets skip a leading tab or return.
func looksLikeFormula(cell []byte) bool {
	cell = bytes.TrimLeft(cell, "'")
	return len(cell) > 0 && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 && !number.IsPlain(cell)
}

func hasCommentMark(line []byte) bool { return len(line) > 0 && (line[0] == '#' || line[0] == '%') }
