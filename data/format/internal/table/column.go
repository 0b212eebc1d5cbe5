package table

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Column is a column of a table and, once they are gathered, its cells. Their
// use cannot be told until all have been seen, so they are packed end to end.
type Column struct {
	Header
	Table    *Table
	Position int // from 0
	Type     Type
	List     bool // the format stores each cell as a list

	Role     Role
	Note     string // for the report
	Declared bool   // the Reading names it as a feature
	Excluded bool   // the Reading says to ignore it
	IsKey    bool   // a related table shares it
	Clock    string // how its times are written, once they have been read

	cells   packed
	lines   *LineMap
	spelled []byte // the text of the last typed cell
}

// packed holds cells, each after its length, in chunks that are never copied.
type packed struct {
	last []byte
	full [][]byte
	rows int
}

func (p packed) cursor() cursor { return cursor{chunks: append(slices.Clip(p.full), p.last)} }

// Element returns an empty column for one element of the vectors that c holds.
func (c *Column) Element(name string) *Column {
	return &Column{Header: Header{Heading: name, Name: name, Key: naming.Key(name)}, Table: c.Table, Type: Float64, lines: c.lines}
}

// Len returns the number of cells.
func (c *Column) Len() int { return c.cells.rows }

// Add appends a cell of the column's type.
func (c *Column) Add(cell []byte) {
	p := &c.cells
	if need := len(cell) + binary.MaxVarintLen32; cap(p.last)-len(p.last) < need {
		p.full = append(p.full, p.last)
		p.last = make([]byte, 0, max(need, 16<<min(len(p.full), 12)))
	}
	p.last = append(binary.AppendUvarint(p.last, uint64(len(cell))), cell...)
	p.rows++
}

// Keep stores a row's cell, for the one column of a table that is kept while
// the others are only scanned.
func (c *Column) Keep(line int, row Row) {
	c.Add(row[c.Position])
	c.lines.Add(line)
}

// Release frees the cells, which are blank from then on.
func (c *Column) Release() { c.cells = packed{rows: c.Len()} }

// Ignore gives the column no use, and frees its cells.
func (c *Column) Ignore(why string) {
	c.Role, c.Note = RoleIgnored, why
	c.Release()
}

// Reserve keeps the column from being a feature, but lets a flag give it a role.
func (c *Column) Reserve(why string) { c.Convention, c.Note = RoleIgnored, why }

// Cells yields each row's number and its cell as it is stored.
func (c *Column) Cells() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		walk := c.cells.cursor()
		for row := range c.Len() {
			if !yield(row, walk.next()) {
				return
			}
		}
	}
}

// Texts yields each row's number and its cell as text, valid until the next.
func (c *Column) Texts() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for row, cell := range c.Cells() {
			if !yield(row, c.text(cell)) {
				return
			}
		}
	}
}

func (c *Column) text(cell []byte) []byte {
	if c.Type == Text {
		return cell
	}
	c.spelled = c.Type.AppendText(c.spelled[:0], cell)
	return c.spelled
}

// Slice returns all the cells as they are stored.
func (c *Column) Slice() [][]byte {
	cells := make([][]byte, c.Len())
	for row, cell := range c.Cells() {
		cells[row] = cell
	}
	return cells
}

// Rewrite replaces the cells by n others, which may be parts of the old ones.
func (c *Column) Rewrite(n int, cell func(row int, old [][]byte) []byte) {
	old := c.Slice()
	c.cells = packed{}
	for row := range n {
		c.Add(cell(row, old))
	}
}

// Line returns the line of a row, or 0 if the table had no such row.
func (c *Column) Line(row int) int { return c.lines.at(row) }

// Errorf returns an error at the line of a row.
func (c *Column) Errorf(row int, format string, args ...any) error {
	return c.Table.Errorf(c.Line(row), format, args...)
}

// Flag returns what names the column on a command line: its name, quoted for a
// shell, or without one its position from 1.
func (c *Column) Flag() string {
	return shellescape.Quote(cmp.Or(c.Name, strconv.Itoa(c.Position+1)))
}

// cursor walks a column, and yields blanks after its end.
type cursor struct {
	chunk  []byte
	chunks [][]byte
}

func (c *cursor) next() []byte {
	for len(c.chunk) == 0 {
		if len(c.chunks) == 0 {
			return nil
		}
		c.chunk, c.chunks = c.chunks[0], c.chunks[1:]
	}
	length, start := uint64(c.chunk[0]), 1
	if length >= 0x80 {
		length, start = binary.Uvarint(c.chunk)
	}
	end := start + int(length)
	cell := c.chunk[start:end:end]
	c.chunk = c.chunk[end:]
	return cell
}

// LineMap gives the line of each row. It stores only the breaks in the count.
type LineMap struct {
	Rows   int
	last   int
	breaks []lineBreak
}

type lineBreak struct{ row, line int }

// Add records the line of the next row.
func (m *LineMap) Add(line int) {
	if m.Rows == 0 || line != m.last+1 {
		m.breaks = append(m.breaks, lineBreak{m.Rows, line})
	}
	m.Rows++
	m.last = line
}

func (m *LineMap) at(row int) int {
	i := sort.Search(len(m.breaks), func(i int) bool { return m.breaks[i].row > row })
	if i == 0 || row >= m.Rows {
		return 0
	}
	return m.breaks[i-1].line + row - m.breaks[i-1].row
}

// Columns is the columns of a table, or of several that describe the same nodes.
type Columns []*Column

// String lists the headings, as they were written, for a message.
func (cs Columns) String() string {
	headings := make([]string, len(cs))
	for i, c := range cs {
		headings[i] = c.Heading
	}
	return input.List(headings)
}

// First returns the first column that matches, or nil.
func (cs Columns) First(matches func(*Column) bool) *Column {
	if i := slices.IndexFunc(cs, matches); i >= 0 {
		return cs[i]
	}
	return nil
}

// All returns the columns that match.
func (cs Columns) All(matches func(*Column) bool) Columns {
	return slices.DeleteFunc(slices.Clone(cs), func(c *Column) bool { return !matches(c) })
}

// Free returns the columns that have no role yet.
func (cs Columns) Free() Columns { return cs.All(func(c *Column) bool { return c.Role == "" }) }

// Named returns the column that a user means by name, or nil.
func (cs Columns) Named(name string) *Column {
	if c := cs.First(func(c *Column) bool { return c.Heading == name || c.Name == name }); c != nil {
		return c
	}
	wanted := naming.Key(name)
	return cs.First(func(c *Column) bool {
		return wanted != "" && (c.Key == wanted || naming.Key(c.Heading) == wanted || c.Name == "" && c.Flag() == name)
	})
}

// WithRole returns the column that has the role, or nil.
func (cs Columns) WithRole(role Role) *Column {
	return cs.First(func(c *Column) bool { return c.Role == role })
}

// Usual returns the free column that has the role by convention, or else the
// one with the earliest of the keys, or nil.
func (cs Columns) Usual(role Role, keys ...string) *Column {
	found := cs.First(func(c *Column) bool { return c.Role == "" && c.Convention == role })
	for _, key := range keys {
		found = cmp.Or(found, cs.First(func(c *Column) bool { return c.Role == "" && c.Convention == "" && c.Key == key }))
	}
	return found
}

// Claim returns the column that has the role, giving it to the usual one if none has.
func (cs Columns) Claim(role Role, keys ...string) *Column {
	c := cmp.Or(cs.WithRole(role), cs.Usual(role, keys...))
	if c != nil {
		c.Role = role
	}
	return c
}

// Reorder makes row i of each column what row from[i] was, or blank for -1.
// The columns must be of one table.
func (cs Columns) Reorder(from []int) {
	lines := &LineMap{}
	for _, c := range cs {
		for _, row := range from[lines.Rows:] { // only the first column fills the map
			lines.Add(c.Line(row))
		}
		c.lines = lines
		c.Rewrite(len(from), func(row int, old [][]byte) []byte {
			if from[row] < 0 {
				return nil
			}
			return old[from[row]]
		})
	}
}
