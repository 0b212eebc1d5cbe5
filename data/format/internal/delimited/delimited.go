// Package delimited reads CSV and its relatives. It finds the separator and
// the header, and passes over titles, comments and blank rows.
package delimited

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Open gives t the columns and rows of a text. A line with known names is its
// header. With a nil vocabulary, it has neither title nor header.
func Open(t *table.Table, text *bufio.Reader, known table.Vocabulary) error {
	lines := input.NewLines(text)
	sample, err := firstLines(lines)
	if err != nil {
		return t.At(lines.Number, err)
	}
	if t.Holds == "edges" && len(sample) > 0 && networkxEdge.Match(sample[0]) {
		t.Job.Note("%s is an edge list from networkx; of its attributes, only weight was read", t.Path)
		t.SetColumns("source", "target", "weight")
		t.Scan = func(visit table.Visitor) error { return scanNetworkX(t, lines, visit) }
		lines.Replay(sample, 0)
		return nil
	}
	if isMatrixMarket(sample) {
		return openMatrixMarket(t, lines, sample)
	}
	if err := refuseDocuments(t, sample); err != nil {
		return err
	}
	d := sniff(sample, known)
	if t.Holds == "features" {
		d = d.withLoneHeading(sample)
	}
	t.Separator = d.separator
	t.Headless = d.header == nil
	var title []byte
	if at := slices.IndexFunc(sample[:d.start-1], func(line []byte) bool { return len(bytes.Trim(table.Trim(line), ",;\t|")) > 0 }); at >= 0 {
		title = table.Trim(sample[at])
	}
	d.tellOfTitle(t, title)
	if t.Headless {
		if err := checkStart(t, cutSample(sample, d.separator), d); err != nil {
			return err
		}
	}
	lines.Replay(sample, d.start-1)
	records := &recordReader{lines: lines, separator: d.separator}
	if !t.Headless {
		t.SetColumns(d.header...)
		_, _ = records.next() // the header, which sniff has read already
	} else if slices.ContainsFunc(sample[d.start-1:], func(line []byte) bool { return len(table.Trim(line)) > 0 }) {
		t.SetColumns(naming.Numbered("", 1, d.width)...)
	}
	t.Scan = func(visit table.Visitor) error { return scan(t, records, d, visit) }
	return nil
}

// tellOfTitle tells of what is skipped above the table, given the first of it.
func (d dialect) tellOfTitle(t *table.Table, title []byte) {
	if d.doubtful > 0 {
		t.Warn("doubtful-header", "took %[1]s %[2]d for the header and skipped what is above it, though %[1]s %[3]d could be a row; if it is, put a header on %[1]s 1", t.Unit, d.start, d.doubtful)
	} else if len(title) > 0 && !hasCommentMark(title) {
		t.Note("skipped the text above %s %d as a title: %s", t.Unit, d.start, input.Quote(title))
	}
}

// firstLines reads enough to get past a title and comments, and see some rows.
func firstLines(lines *input.Lines) (sample [][]byte, err error) {
	for rows, size := 0, 0; rows < 60 && len(sample) < 10_000 && size < 1<<20; {
		line, err := lines.Next()
		if err != nil {
			return sample, input.ReplaceEOF(err, nil)
		}
		sample = append(sample, bytes.Clone(line))
		size += len(line)
		if len(table.Trim(line)) > 0 && !hasCommentMark(line) {
			rows++
		}
	}
	return sample, nil
}

// scan visits the rows, without blank ones, comments and repeats of the header.
func scan(t *table.Table, records *recordReader, d dialect, visit table.Visitor) error {
	doubtful, first := 0, 0 // comments that could be rows
	for {
		cells, err := records.next()
		switch {
		case err == io.EOF && doubtful > 0:
			t.Warn("doubtful-comments", "took %s for comments, the first being line %d; if they are rows, give them %s and quote the first", input.Count(doubtful, "line"), first, input.Count(d.width, "cell"))
			return nil
		case err != nil:
			return t.At(records.line, input.ReplaceEOF(err, nil))
		case (len(cells) == 0 || len(cells[0]) == 0) && cells.Filled() == 0 && (d.width > 1 || !records.quoted):
			continue
		case records.marked && d.isComment(cells):
			if d.mayBeRow(cells) && t.Rows > 0 {
				doubtful++
				first = cmp.Or(first, records.line)
			}
			continue
		case len(d.header) > 1 && slices.EqualFunc(cells, d.header, func(cell []byte, name string) bool { return string(cell) == name }):
			continue
		case len(cells) < d.width || cells[d.width:].Filled() > 0:
			return d.ragged(t, records.line, cells)
		}
		if err := visit(records.line, cells[:d.width]); err != nil {
			return err
		}
	}
}

// ragged is the error for a row of another width than the table's.
func (d dialect) ragged(t *table.Table, line int, cells table.Row) error {
	remedy := "complete or remove the row"
	if len(cells) > d.width {
		remedy = fmt.Sprintf("put quotation marks around any cell that contains %q", d.separator)
	}
	if other := raggedLayouts[t.Holds]; other != "" {
		remedy += ". If " + other
	}
	return t.Errorf(line, "the row that starts with %s has %s, not %d; %s", input.Quote(cells[0]), input.Count(len(cells), "cell"), d.width, remedy)
}

// isComment reports whether a line that began with a comment mark is no row.
func (d dialect) isComment(cells table.Row) bool {
	return len(cells) != d.width || isCommentCell(string(cells[0])) && cells.Filled() == 1
}

// mayBeRow reports whether a comment could be a row of the wrong width.
func (d dialect) mayBeRow(cells table.Row) bool {
	return len(cells) > 1 && (d.separator != ' ' || !isCommentCell(string(cells[0])))
}

// By default networkx ends each line of an edge list with a Python dictionary.
var (
	networkxEdge   = regexp.MustCompile(`^([^\s,;#]+)[\s,;]([^\s,;]+)[\s,;](\{(?:'.*)?\})\s*$`)
	networkxWeight = regexp.MustCompile(`'weight': ?(?:np\.\w+\()?([^,)}]*)`)
)

// scanNetworkX reads lines such as "a b {'weight': 2}", keeping only the weight.
func scanNetworkX(t *table.Table, lines *input.Lines, visit table.Visitor) error {
	for {
		line, err := lines.Next()
		if err != nil {
			return t.At(lines.Number, input.ReplaceEOF(err, nil))
		}
		line = table.Trim(line)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		parts := networkxEdge.FindSubmatch(line)
		if parts == nil {
			return t.Errorf(lines.Number, "expected two ids and a dictionary, as on the first line; if ids have spaces, save the edges as CSV")
		}
		row := table.Row{parts[1], parts[2], nil}
		if weight := networkxWeight.FindSubmatch(parts[3]); weight != nil {
			row[2] = weight[1]
		}
		if err := visit(lines.Number, row); err != nil {
			return err
		}
	}
}
