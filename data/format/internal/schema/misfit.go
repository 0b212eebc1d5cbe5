package schema

// The checks that a table is what it was taken for, and that its ids are those of the nodes.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const firstIsID = "the table has no header, so its first column was taken for the id; if it is not, put a column of ids before it"

// whyRepeated gives the likely cause of two rows with one id, and the remedy.
func whyRepeated(cs table.Columns, id []byte, first, later int) string {
	r := cs[0].Table.Job.Reading
	differs := func(chosen string, keys []string) bool {
		c := cmp.Or(cs.Named(chosen), cs.Usual(table.RoleGraph, keys...))
		if c == nil || c.Len() <= later {
			return false
		}
		cells := c.Slice()
		return string(cells[first]) != string(cells[later])
	}
	const usual = "keep one row for each node, or choose another column with --id"
	switch {
	case lint.LooksRounded(string(id)):
		return lint.Rounded
	case cs[0].Table.Headless && cs[0].Table.Holds == "features":
		return firstIsID
	case differs(r.Example, table.GraphKeys):
		return "ids must differ across all graphs, so put each graph's name before its ids, in the edges too"
	case cs[0].Table.Holds == "labels" && len(cs) == 3 && holdsTruths(cs[2]):
		return "the table seems to have a row for every class of a node, with a truth value, as PSL writes it; keep only the rows with 1, and remove that column"
	case differs(r.Label, table.LabelKeys) || cs[0].Table.Holds == "labels":
		return "a node has one class, not several, so " + usual
	}
	return usual
}

// holdsTruths reports whether every cell is a number from 0 to 1.
func holdsTruths(c *table.Column) bool {
	for _, cell := range c.Texts() {
		if value, ok := number.ParsePlain(cell, '.'); !ok || value < 0 || value > 1 {
			return false
		}
	}
	return true
}

// whyNoID explains a row of the nodes whose id is blank.
func whyNoID(id *table.Column, cs table.Columns, row int) error {
	source, target := cs.Usual(table.RoleSource, table.SourceKeys...), cs.Usual(table.RoleTarget, table.TargetKeys...)
	if source != nil && target != nil && source.Table == id.Table && len(source.Slice()[row]) > 0 && len(source.Slice()[0]) == 0 {
		return id.Errorf(row, "the file holds both nodes and relationships, as Neo4j's APOC exports them; save the rows that have a %q as the table of edges, and the others as the nodes", source.Heading)
	}
	return id.Errorf(row, "the node has no id in column %q; give it one, or remove the row", id.Heading)
}

// countNamed counts the listed nodes that the table has named.
func (r *references) countNamed() (count int) {
	for _, named := range r.named {
		if named {
			count++
		}
	}
	return count
}

// checkOverlap catches a table that adds nodes and names none of those listed.
func (r *references) checkOverlap() error {
	t := r.table
	if t.AddedNodes == 0 || len(r.named) == 0 || r.countNamed() > 0 {
		return nil
	}
	consequence := map[string]string{"edges": "no labelled node has an edge", "features": "no labelled node has its features"}[t.Holds]
	err := t.Errorf(0, "%s: its ids, such as %s%s, are never those of %s, such as %s. Spell them alike",
		cmp.Or(consequence, "it labels no listed node"), input.Quote(r.id), lint.NearMiss(r.id, r.ids.Names[:len(r.named)], r.ids.set.Nodes),
		r.ids.set.Nodes[0].Table.Path, input.Quote(r.ids.Names[0]))
	if t.Job.Predicting {
		t.Job.WarnAbout(t.Holds, "disjoint-ids", "%v", err)
		return nil
	}
	return err
}

// checkOffset catches ids that count from 1 beside nodes that count from 0, and the
// reverse: the one unlisted id is just beyond one end, and the other end is never named.
func (r *references) checkOffset() error {
	listed := len(r.named)
	stranger := naming.Whole([]byte(r.id))
	if r.several || listed < 3 || stranger != 0 && stranger != listed {
		return nil
	}
	first, spared := 0, 0
	if stranger == 0 {
		first, spared = 1, listed
	}
	for node, id := range r.ids.Names[:listed] {
		value := naming.Whole([]byte(id))
		if value < first || value >= first+listed || value == spared && r.named[node] {
			return nil
		}
	}
	t := r.table
	err := t.Errorf(r.line, "the ids seem off by one: the nodes run from %d to %d, but this table names %d and never %d. Number both from the same start, or if %[3]d is a node, list it",
		first, first+listed-1, stranger, spared)
	if r.ids.set.AddsNodes || r.countNamed()*5 < listed*4 { // where many nodes are never named, it may be chance
		t.Job.WarnAbout(t.Holds, "ids-off-by-one", "%v", err)
		return nil
	}
	return err
}

// checkJoined looks at a table that should have a row for each of some nodes, once its ids are read.
func (r *references) checkJoined() error {
	t := r.table
	listed, met := len(r.named), r.countNamed()
	nodes := t.Columns.All(func(c *table.Column) bool { return r.ids.Find([]byte(c.Heading)) >= 0 })
	switch {
	case !t.Headless && len(nodes)*10 >= listed*9 && met*2 < listed && len(nodes) > 2:
		return t.Errorf(0, "its columns are named after the nodes, and its rows are not; transpose it, so that each node has a row")
	case t.Headless && t.Merged > 4*(t.Rows-t.Merged):
		return t.Errorf(0, "most of its rows repeat an id: %s", firstIsID)
	case t.Holds == "features" && met < listed:
		t.Note("it has no row for %s, whose features are missing", input.Count(listed-met, "node"))
	}
	return nil
}

// orMatrix adds to an error about the columns of a very wide table of edges what it may be instead.
func (r *edgeReader) orMatrix(err error) error {
	const wide = 20
	if err == nil || len(r.table.Columns) < wide {
		return err
	}
	return fmt.Errorf("%w. If it is an adjacency matrix, or has an edge in each column, %s", err, input.OneEdgeToARow)
}

// checkIDSpaces refuses to match ids of Neo4j's that only happen to be equal.
func (r *edgeReader) checkIDSpaces() error {
	var spaces []string
	for _, c := range []*table.Column{r.ids.set.Nodes.WithRole(table.RoleID), r.source, r.target} {
		if c.Space != "" && !slices.Contains(spaces, c.Space) {
			spaces = append(spaces, c.Space)
		}
	}
	if len(spaces) < 2 {
		return nil
	}
	return r.table.Errorf(0, "the nodes and the ends of the edges are in the id spaces %s, where equal ids are different nodes; "+
		"put the space before each id, list all nodes in one table, and remove the spaces from the headings", input.List(spaces))
}

// whyNoEnds explains a table of edges that has no source or no target.
func (r *edgeReader) whyNoEnds() error {
	t := r.table
	nodes := t.Columns.All(func(c *table.Column) bool { return r.ids.Find([]byte(c.Heading)) >= 0 })
	switch {
	case len(t.Columns) == 1:
		return t.Errorf(0, "it has one column, or it is an adjacency list; %s", input.OneEdgeToARow)
	case len(nodes) > 2 && len(nodes)*2 > len(t.Columns):
		return t.Errorf(0, "its columns are named after nodes, so it is an adjacency matrix; %s", input.OneEdgeToARow)
	}
	return r.orMatrix(t.Errorf(0, unknownEnds, t.Columns))
}

// checkEdgeListShape refuses a table without a header that is no list of edges, unless flags name its ends.
func (r *edgeReader) checkEdgeListShape() error {
	const wide = 8
	t := r.table
	width := len(t.Columns)
	near := func(n int) bool { return n >= width-1 && n <= width+1 }
	var cause string
	switch {
	case !t.Headless || t.Matrix != nil || r.graph.Reading.Source != "":
		return nil
	case near(t.Rows) && (width >= wide || width > 3 && near(len(r.named))):
		cause = "is square, like an adjacency matrix"
	case t.Rows > 0 && width >= max(5, 2*t.Rows):
		cause = "is far wider than it is long, like a transposed list of edges or a matrix"
	case width >= wide && r.countNamed()+t.AddedNodes <= 2 && t.Dropped == 0:
		cause = "names at most two nodes in its first columns, like a matrix"
	default:
		return nil
	}
	return t.Errorf(0, "with %s of %s and no header, it %s; %s, or if it has them, use --source 1 --target 2",
		input.Count(t.Rows, "row"), input.Count(width, "cell"), cause, input.OneEdgeToARow)
}

// alignMatrix settles which node a row of a Matrix Market file is. Its rows count from 1.
func (r *edgeReader) alignMatrix() error {
	t := r.table
	has := func(id int) bool { return r.ids.Find(strconv.AppendInt(nil, int64(id), 10)) >= 0 }
	switch {
	case t.Matrix == nil:
	case has(0) && !has(t.Matrix.Order):
		r.fromZero = true
		t.Note("the rows of a Matrix Market file count from 1 and the nodes from 0, so row 1 was taken for node 0")
	case !has(0) && has(t.Matrix.Order):
		t.Note("row 1 of this Matrix Market file was taken for node 1")
	default:
		return t.Errorf(0, "this Matrix Market file has %s, so list the nodes with the ids 0 to %d, or 1 to %d", input.Count(t.Matrix.Order, "row"), t.Matrix.Order-1, t.Matrix.Order)
	}
	return nil
}

// end returns the id in a cell.
func (r *edgeReader) end(row table.Row, c *table.Column) []byte {
	if r.fromZero {
		if value := naming.Whole(row.Text(c)); value > 0 {
			return strconv.AppendInt(nil, int64(value-1), 10)
		}
		return fmt.Appendf(nil, "row %s", row.Text(c))
	}
	return row.Text(c)
}
