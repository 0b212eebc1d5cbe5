// Package markup reads GML and GraphML as a table of nodes and one of edges,
// with a column for each attribute.
package markup

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

var (
	errNesting     = fmt.Errorf("the nesting is deeper than the limit of %d", input.MaxNesting)
	errAttributes  = fmt.Errorf("there are more attributes than the limit of %d", input.MaxAttributes)
	errSecondGraph = errors.New("a second graph begins; keep one in a file")
)

// attribute is a named value of a node or an edge.
type attribute struct{ name, value string }

// records collects the nodes or the edges of a file.
type records struct {
	table  *table.Table
	byName map[string]*table.Column
}

func newRecords(t *table.Table, names ...string) *records {
	r := &records{t, map[string]*table.Column{}}
	for _, name := range names {
		r.column(name)
	}
	return r
}

func (r *records) column(name string) *table.Column {
	if r.byName[name] == nil {
		r.byName[name] = r.table.AddColumn(name, table.Text)
	}
	return r.byName[name]
}

func (r *records) add(line int, attributes []attribute) error {
	row := r.table.Lines.Rows
	r.table.Lines.Add(line)
	for _, a := range attributes {
		c := r.column(a.name)
		switch {
		case c.Position >= input.MaxAttributes:
			return errAttributes
		case c.Len() > row && (c.Name == "id" || c.Name == "source" || c.Name == "target"):
			return fmt.Errorf("%s is given twice", c.Name)
		case c.Len() > row:
			c.Reserve("it has several values")
			continue
		}
		if err := r.table.Job.Memory.Spend(row - c.Len() + len(a.value) + 1); err != nil {
			return err
		}
		fill(c, row)
		c.Add(table.Trim([]byte(a.value)))
	}
	return nil
}

// fill adds blanks until a column has the given number of rows.
func fill(c *table.Column, rows int) {
	for c.Len() < rows {
		c.Add(nil)
	}
}

// document is the content of a GML or GraphML file.
type document struct{ nodes, edges *records }

// directionHeading names the column that says whether an edge is directed.
const directionHeading = "(direction)"

// OpenGML reads the graph in a GML file into set.
func OpenGML(set *table.Dataset, path string) error { return open(set, path, "GML", parseGML) }

// OpenGraphML reads the graph in a GraphML file into set.
func OpenGraphML(set *table.Dataset, path string) error {
	return open(set, path, "GraphML", parseGraphML)
}

func open(set *table.Dataset, path, format string, parse func(*bufio.Reader, document) error) error {
	set.Format = format
	text, err := set.OpenText(path)
	if err != nil {
		return err
	}
	nodes, edges := set.NewTable(path, "nodes"), set.NewTable(path, "edges")
	d := document{newRecords(nodes, "id"), newRecords(edges, "source", "target", directionHeading)}
	d.edges.column(directionHeading).Convention = table.RoleDirection
	if err := parse(text, d); err != nil {
		return nodes.At(0, err)
	}
	nodes.Rows = nodes.Lines.Rows
	if err := set.Memory.Spend(nodes.Rows * (input.NodeCost + len(nodes.Columns))); err != nil {
		return nodes.At(0, err)
	}
	for _, c := range nodes.Columns {
		fill(c, nodes.Rows)
	}
	if chosen := nodes.Columns.Named(set.Reading.ID); chosen != nil && chosen.Position > 0 && chosen.Name != "" {
		renameEnds(edges, nodes.Columns[0], chosen)
	}
	edges.Scan = edges.Rewind()
	set.Nodes, set.Edges = nodes.Columns, edges
	return nil
}

// renameEnds makes the edges, which refer to the file's own ids, refer to the
// attribute that was chosen as the id.
func renameEnds(edges *table.Table, own, chosen *table.Column) {
	names := chosen.Slice()
	renamed := map[string][]byte{}
	for row, id := range own.Cells() {
		renamed[string(id)] = names[row]
	}
	for _, ends := range edges.Columns[:2] {
		fill(ends, edges.Lines.Rows)
		ends.Rewrite(ends.Len(), func(row int, ids [][]byte) []byte {
			if name, ok := renamed[string(ids[row])]; ok {
				return name
			}
			return ids[row]
		})
	}
}
