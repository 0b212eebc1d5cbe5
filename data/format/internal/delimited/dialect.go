package delimited

import (
	"io"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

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
		if h.Convention != "" || known[h.Key] || known[naming.Key(cell)] || known["id"] && table.QualifiedID.MatchString(cell) {
			found[naming.Key(cell)] = true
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
	records := recordReader{lines: &input.Lines{}, separator: separator, plainRemarks: true}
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

// withLoneHeading takes a line such as ",age" for the header of an index and one column, not for a title.
func (d dialect) withLoneHeading(lines [][]byte) dialect {
	if d.header != nil || d.width != 2 {
		return d
	}
	if header := indexHeader(cutSample(lines, d.separator), d.start-1); len(header) == 2 {
		d.header, d.start = header, d.start-1
	}
	return d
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
