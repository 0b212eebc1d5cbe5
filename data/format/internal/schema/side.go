package schema

// Tables that are read beside a graph, and columns that the graph does not keep.

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// ReadAgain is the format of an error in the second reading of tables whose first succeeded.
const ReadAgain = "the data must be read a second time, so it cannot come from a pipe: %w"

const noColumn = "the nodes have no column %q; their columns are %s"

// readIDsAgain gathers the columns of the nodes, in a data set that has been read before.
func readIDsAgain(set *table.Dataset) (*nodeIDs, error) {
	ids, err := readIDs(set)
	if err == nil {
		err = joinTables(set, ids)
	}
	if err != nil {
		return nil, fmt.Errorf(ReadAgain, err)
	}
	return ids, nil
}

// NodeColumns returns the text of some columns of a data set, by node of its graph.
func NodeColumns(set *table.Dataset, g *data.Graph, names []string) ([][]string, error) {
	ids, err := readIDsAgain(set)
	if err != nil {
		return nil, err
	}
	var columns [][]string
	for _, name := range names {
		c := set.Nodes.Named(name)
		switch {
		case c == nil:
			return nil, fmt.Errorf(noColumn, name, set.Nodes)
		case c.Role == table.RoleID:
			columns = append(columns, g.IDs)
			continue
		}
		cells := make([]string, g.Nodes())
		for row, cell := range c.Texts() {
			if node, found := g.Find(ids.Names[row]); found {
				cells[node] = string(cell)
			}
		}
		columns = append(columns, cells)
	}
	return columns, nil
}

// Mention is a row of a table that names a node.
type Mention struct {
	Line  int
	ID    string
	Label string
}

// Mentions reads a table of node ids, with their labels if those are wanted. A table of
// one column is a list of ids, with or without a heading.
func Mentions(t *table.Table, g *data.Graph, labelled bool) ([]Mention, error) {
	cs, err := t.Gather()
	if err != nil || len(cs) == 0 {
		return nil, err
	}
	key := cs[0]
	if len(cs) > 1 && !t.Headless {
		key, err = ClaimReference(t)
	}
	if err != nil {
		return nil, err
	}
	key.Role = table.RoleID
	if len(cs) > 1 {
		warnOfRowIndex(key, len(g.InputOrder), func(row int) string { return g.IDs[g.InputOrder[row]] })
	}
	var rows []Mention
	for row, id := range key.Texts() {
		rows = append(rows, Mention{Line: key.Line(row), ID: string(id)})
	}
	if labelled {
		c, err := labelBeside(t, cs.Free())
		if err != nil {
			return nil, err
		}
		for row, cell := range c.Texts() {
			rows[row].Label = string(cell)
		}
	}
	return settleHeading(t, cs, key, g, rows), nil
}

// settleHeading goes by the graph's ids to tell whether the first line is a heading or a row.
func settleHeading(t *table.Table, cs table.Columns, key *table.Column, g *data.Graph, rows []Mention) []Mention {
	isNode := func(id string) bool {
		_, found := g.Find(id)
		return found
	}
	switch {
	case len(cs) == 1 && !t.Headless && isNode(key.Heading) && !slices.Contains(table.IDKeys, key.Key):
		rows = append(rows, Mention{Line: 1, ID: key.Heading})
	case t.Headless && len(rows) > 0 && !isNode(rows[0].ID): // a heading of the user's own
		rows = rows[1:]
	}
	return rows
}

// labelBeside finds the class column of a table of labels. What predict wrote is never taken for it.
func labelBeside(t *table.Table, cs table.Columns) (*table.Column, error) {
	if c := cs.Named(t.Job.Reading.Label); c != nil && t.Job.Reading.Label != "" {
		return c, nil
	}
	found := cs.All(func(c *table.Column) bool { return slices.Contains(table.LabelKeys, c.Key) })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(cs) == 1 && cs[0].Key != "predicted":
		return cs[0], nil
	}
	return nil, t.Errorf(0, "exactly one column must hold the class, under the name %s; the columns are %s", input.Quote("label"), t.Columns)
}
