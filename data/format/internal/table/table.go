// Package table is the form to which every format is reduced: tables of named,
// typed columns, whose rows are scanned once.
package table

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Dataset is what a format makes of its files.
type Dataset struct {
	*input.Job
	Format string
	Tables []*Table // all that were opened, for the report

	Nodes                   Columns // gathered, and perhaps from several tables
	Edges, Features, Labels *Table  // yet to be scanned; nil if absent

	Related []Related // yet to be scanned, and until then not among Tables

	FeatureNames []string // sparse features that exist even if no row names them
	AddsNodes    bool     // an id that Nodes lacks is a new node
	ListedEnds   bool     // even if it is a word for a missing value
	OffersSplits bool     // ChooseSplit was called
}

// Related is a table that shares a column with the nodes.
type Related struct {
	*Table
	Key string
}

// NeedsNoEdges reports whether a lone table will do: links or related tables say more of the nodes
// than their own rows do, or the predictions are made already.
func (d *Dataset) NeedsNoEdges() bool {
	return len(d.Reading.Link)+len(d.Reading.Tables)+len(d.Related) > 0 || d.OtherModel
}

// RelatedHave reports whether some related table has a column, or had it when it was first read.
func (d *Dataset) RelatedHave(name string) bool {
	for _, stored := range d.Reading.Tables {
		if NewVocabulary(stored.Columns)[naming.Key(name)] {
			return true
		}
	}
	return slices.ContainsFunc(d.Related, func(t Related) bool { return t.Columns.Named(name) != nil })
}

// NewTable adds a table of text columns, without rows until Scan is set.
func (d *Dataset) NewTable(path, holds string, headings ...string) *Table {
	t := &Table{Job: d.Job, Path: path, Holds: holds, Unit: "line", Scan: func(Visitor) error { return nil }}
	t.SetColumns(headings...)
	d.Tables = append(d.Tables, t)
	return t
}

// ChooseSplit checks Reading.SplitIndex against the number of splits on offer.
func (d *Dataset) ChooseSplit(path string, offered int) (int, error) {
	d.OffersSplits = true
	chosen := d.Reading.SplitIndex
	if chosen >= offered {
		return 0, input.Errorf(path, "--split-index is %d, but it counts from 0 and the data has %s", chosen, input.Count(offered, "split"))
	}
	if offered > 1 {
		d.Note("%s has %d splits; number %d was used, and --split-index chooses another", path, offered, chosen)
	}
	return chosen, nil
}

// Row has a cell for each column, stored as the column's [Type] says.
type Row [][]byte

// Text returns the cell of a column as text, valid until the next row.
func (r Row) Text(c *Column) []byte { return c.text(r[c.Position]) }

// Visitor receives a row, which is valid only during the call.
type Visitor func(line int, row Row) error

// Table is one table of the input.
type Table struct {
	Job     *input.Job
	Path    string
	Holds   string // such as "nodes" or "edges"
	Unit    string // what positions count, such as "line" or "row"
	Columns Columns
	Scan    func(Visitor) error // set by the format; callers use Each
	Lines   LineMap             // of the rows whose cells are kept

	Headless  bool // the columns are only numbered, and a header would be the first row
	Separator byte // 0 unless the table is delimited text

	First  []string // the first row, if the table is Headless
	Matrix *Matrix  // if the rows are the entries of a Matrix Market file

	Rows, Merged, Dropped int
	AddedNodes            int
	LateEdges             int // left out, since they arose after both of their ends
}

// Matrix describes a square matrix, whose rows and columns count from 1.
type Matrix struct {
	Order     int
	Symmetric bool // only one triangle is listed
}

// SetColumns replaces the columns by text columns with these headings.
func (t *Table) SetColumns(headings ...string) {
	t.Columns = nil
	for _, heading := range headings {
		t.AddColumn(heading, Text)
	}
}

// AddColumn adds an empty column on the right.
func (t *Table) AddColumn(heading string, cells Type) *Column {
	c := t.Derive(heading)
	c.Type = cells
	c.Position = len(t.Columns)
	t.Columns = append(t.Columns, c)
	return c
}

// Derive returns an empty text column that is not among the table's, but
// reports faults at its lines.
func (t *Table) Derive(heading string) *Column {
	return &Column{Header: ParseHeader(heading), Table: t, lines: &t.Lines}
}

// Each scans the rows, once only, and puts the position on any error that lacks one.
func (t *Table) Each(visit Visitor) error {
	scan := t.Scan
	t.Scan = nil // frees the file or the arrays that it holds
	return t.At(0, scan(func(line int, row Row) error {
		t.Rows++
		if t.Rows%4096 == 0 && t.Job.Context.Err() != nil {
			return t.Job.Context.Err()
		}
		if t.Rows > input.MaxRows {
			return t.Errorf(line, "there are more rows than the limit of %d", input.MaxRows)
		}
		if err := visit(line, row); err != nil {
			return t.At(line, err)
		}
		return nil
	}))
}

// Gather reads the whole table into its columns.
func (t *Table) Gather() (Columns, error) {
	return t.Columns, t.Each(func(line int, row Row) error {
		size := input.NodeCost + len(row)
		for i, cell := range row {
			t.Columns[i].Add(cell)
			size += len(cell)
		}
		t.Lines.Add(line)
		return t.Job.Memory.Spend(size)
	})
}

// Rewind is the reverse of Gather: it empties the columns, and returns a scan
// of the rows that they held.
func (t *Table) Rewind() func(Visitor) error {
	cursors := make([]cursor, len(t.Columns))
	for i, c := range t.Columns {
		cursors[i] = c.cells.cursor()
		c.cells = packed{}
	}
	lines := t.Lines
	t.Lines = LineMap{}
	return func(visit Visitor) error {
		cells := make(Row, len(cursors))
		for row := range lines.Rows {
			for i := range cursors {
				cells[i] = cursors[i].next()
			}
			if err := visit(lines.at(row), cells); err != nil {
				return err
			}
		}
		return nil
	}
}

// At places an error at a line or, for 0, in the table as a whole.
func (t *Table) At(line int, err error) error { return input.At(t.Path, t.Unit, line, err) }

// Errorf returns a new error, placed as by At.
func (t *Table) Errorf(line int, format string, args ...any) error {
	return t.At(line, fmt.Errorf(format, args...))
}

// Note records a note that starts with the table's path.
func (t *Table) Note(format string, args ...any) { t.Job.Note("%v", t.Errorf(0, format, args...)) }

// Warn records a warning that starts with the table's path.
func (t *Table) Warn(code input.Code, format string, args ...any) {
	t.Job.WarnAbout(t.Holds, code, "%v", t.Errorf(0, format, args...))
}
