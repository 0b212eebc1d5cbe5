// Package delimited reads CSV and its relatives. It finds the separator and
// the header, and passes over titles, comments and blank rows.
package delimited

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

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
	d := sniff(sample, known)
	t.Separator = d.separator
	t.Headless = d.header == nil
	title := slices.IndexFunc(sample[:d.start-1], func(line []byte) bool { return len(bytes.Trim(table.Trim(line), ",;\t|")) > 0 })
	if d.doubtful > 0 {
		t.Warn("took line %d for the header and skipped what is above it, though line %d could be a row; if it is, put a header on line 1", d.start, d.doubtful)
	} else if title >= 0 && !hasCommentMark(table.Trim(sample[title])) {
		t.Note("skipped the text above line %d as a title: %s", d.start, input.Quote(table.Trim(sample[title])))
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
	for {
		cells, err := records.next()
		switch {
		case err != nil:
			return t.At(records.line, input.ReplaceEOF(err, nil))
		case (len(cells) == 0 || len(cells[0]) == 0) && cells.Filled() == 0 && (d.width > 1 || !records.quoted):
			continue
		case records.marked && (len(cells) != d.width || isCommentCell(string(cells[0])) && cells.Filled() == 1):
			continue
		case len(d.header) > 1 && slices.EqualFunc(cells, d.header, func(cell []byte, name string) bool { return string(cell) == name }):
			continue
		case len(cells) < d.width || cells[d.width:].Filled() > 0:
			remedy := "complete or remove the row"
			if len(cells) > d.width {
				remedy = fmt.Sprintf("put quotation marks around any cell that contains %q", d.separator)
			}
			return t.Errorf(records.line, "the row that starts with %s has %s, not %d; %s", input.Quote(cells[0]), input.Count(len(cells), "cell"), d.width, remedy)
		}
		if err := visit(records.line, cells[:d.width]); err != nil {
			return err
		}
	}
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

// dialect is the layout of a text table, as told from its first lines.
type dialect struct {
	separator byte
	start     int      // the line of the header or, with none, of the first row
	header    []string // nil if no line names a known column
	width     int
	doubtful  int // the first line above the header that has the shape of a row, or 0
}

// separators are the possible ones, in order of preference.
var separators = []byte("\t;,| ")

// countKnown counts the distinct known names among the cells. A number, which a
// flag gives for a position, is not one.
func countKnown(cells []string, known table.Vocabulary) int {
	found := map[string]bool{}
	for _, cell := range cells {
		if naming.Whole([]byte(cell)) >= 0 {
			continue
		}
		h := table.ParseHeader(cell)
		if h.Convention != "" || known[h.Key] || known[table.Key(cell)] || known["id"] && table.QualifiedID.MatchString(cell) {
			found[table.Key(cell)] = true
		}
	}
	return len(found)
}

// sampleRow is one of the first rows, cut at one possible separator.
type sampleRow struct {
	line           int
	cells          []string
	filled         int
	marked, quoted bool
}

func cutSample(lines [][]byte, separator byte) (rows []sampleRow) {
	records := recordReader{lines: &input.Lines{}, separator: separator}
	records.lines.Replay(lines, 0)
	for {
		cells, err := records.next()
		switch {
		case err == io.EOF:
			return rows
		case err != nil: // the wrong separator, or a fault that reading will report
			records.lines.Replay(lines, records.line)
			if len(rows) > 1000 || records.line > 1000 {
				return rows
			}
		case cells.Filled() > 0:
			row := sampleRow{line: records.line, filled: cells.Filled(), marked: records.marked, quoted: records.quoted}
			for _, cell := range cells {
				row.cells = append(row.cells, string(cell))
			}
			rows = append(rows, row)
		}
	}
}

// sniff finds the separator and the header: the pair that shows the most known
// names. Spaces separate only where nothing else does, since titles have them too.
func sniff(lines [][]byte, known table.Vocabulary) dialect {
	samples := map[byte][]sampleRow{}
	for _, separator := range separators {
		samples[separator] = cutSample(lines, separator)
	}
	plain := sniffShape(samples, known != nil)
	if known == nil {
		return plain
	}
	best, bestScore := plain, 0
	for _, separator := range separators {
		if separator == ' ' && (bestScore > 0 || plain.separator != ' ') {
			break
		}
		if found, score := findHeader(samples[separator], known, plain.width > 1); score > bestScore {
			best, bestScore = found, score
			best.separator = separator
		}
	}
	if bestScore == 0 && plain.separator == ' ' { // perhaps one column, of ids with spaces
		if found, score := findHeader(samples[','], known, false); score > 0 {
			found.separator = ','
			return found
		}
	}
	if bestScore == 0 {
		best.header = indexHeader(samples[best.separator], best.start)
		best.width = max(best.width, len(best.header))
	}
	return best
}

// indexHeader returns the row at the given line if, as from pandas and R, it
// names every column but an index on the left; or else nil.
func indexHeader(rows []sampleRow, line int) []string {
	i := slices.IndexFunc(rows, func(row sampleRow) bool { return row.line == line })
	if i < 0 || i+1 == len(rows) {
		return nil
	}
	header := rows[i].cells
	if table.ParseHeader(header[0]).Name != "" || rows[i+1].cells[0] == "" || slices.Contains(header[1:], "") {
		return nil
	}
	return header
}

// findHeader returns the row with the most known names, and their number. One
// name is enough only if all rows above are shorter, as titles are. Below many
// rows of its own shape, a row is data that happens to have such names.
func findHeader(rows []sampleRow, known table.Vocabulary, severalColumns bool) (best dialect, bestScore int) {
	widest := 0
	shapes := map[int]int{} // the rows above, by their filled cells
	for i, row := range rows {
		cells := row.cells
		if row.marked { // a header may be written as a comment
			cells = slices.Concat([]string{strings.TrimLeft(cells[0], "#% ")}, cells[1:])
			if i+1 < len(rows) && len(cells) == len(rows[i+1].cells)+1 && cells[0] == "" {
				cells = cells[1:]
			}
			if i+1 < len(rows) && len(cells) != len(rows[i+1].cells) {
				continue
			}
		}
		score := countKnown(cells, known)
		standsOut := score > 1 && shapes[row.filled] < 8 || row.filled > widest && (!row.marked || score == len(cells) || row.cells[0] == "#")
		isTitle := row.filled == 1 && len(cells) > 1 && cells[0] != "" && i+1 < len(rows) && rows[i+1].filled > 1
		if score > bestScore && standsOut && !isTitle && (len(cells) > 1 || !severalColumns) {
			if hasRowNames(row, rows[i+1:]) {
				cells = slices.Concat([]string{""}, cells)
			}
			best, bestScore = dialect{start: row.line, header: cells, width: len(cells)}, score
			if at := slices.IndexFunc(rows[:i], func(above sampleRow) bool { return !above.marked && above.filled == row.filled }); at >= 0 {
				best.doubtful = rows[at].line
			}
		}
		if !row.marked {
			widest = max(widest, row.filled)
			shapes[row.filled]++
		}
	}
	return best, bestScore
}

// hasRowNames recognises R's write.table, whose quoted header has no cell
// above the row names.
func hasRowNames(header sampleRow, rows []sampleRow) bool {
	for _, row := range rows {
		if len(row.cells) != len(header.cells)+1 || row.cells[len(header.cells)] == "" {
			return false
		}
	}
	return header.quoted && len(rows) > 0
}

// sniffShape chooses the separator that cuts the most rows to one width.
func sniffShape(samples map[byte][]sampleRow, skipTitle bool) dialect {
	best, bestRows := dialect{separator: ',', width: 1}, 0
	for _, separator := range separators {
		width, rows := commonestWidth(samples[separator])
		if separator == ' ' && best.width > 1 && rows < 2*bestRows+2 {
			break
		}
		if width > 1 && rows > bestRows {
			best, bestRows = dialect{separator: separator, width: width}, rows
		}
	}
	best.start = 1
	for _, row := range samples[best.separator] {
		isTitle := skipTitle && best.width > 1 && (row.filled < 2 || len(row.cells) != best.width)
		isComment := row.marked && (len(row.cells) != best.width || isCommentCell(row.cells[0]))
		if !isTitle && !isComment {
			break // a row, perhaps with an id such as #tag
		}
		best.start = row.line + 1
	}
	return best
}

// commonestWidth prefers the greater of two widths that are equally common.
func commonestWidth(rows []sampleRow) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		if !row.marked || !isCommentCell(row.cells[0]) {
			counts[len(row.cells)]++
		}
	}
	for w, n := range counts {
		if n > count || n == count && w > width {
			width, count = w, n
		}
	}
	return width, count
}

// isCommentCell reports whether the first cell of a line that starts with a
// comment mark is a comment, and not an id such as #tag.
func isCommentCell(cell string) bool {
	rest := strings.TrimLeft(cell, "#%")
	return rest == "" || rest[0] == ' '
}
