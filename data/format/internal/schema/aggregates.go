package schema

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// addAggregates summarises the edges, links the nodes, and records what was made.
func addAggregates(set *table.Dataset, g *data.Graph, ofEdges []data.NumberColumn) error {
	if err := g.AggregateEdges(ofEdges...); err != nil {
		return err
	}
	var links []data.CategoryColumn
	for _, c := range set.Nodes.All(func(c *table.Column) bool { return c.Role == table.RoleLink }) {
		links = append(links, readLink(c, g.Nodes()))
	}
	if err := set.Memory.Spend(g.Nodes() * (len(links)*3*input.EdgeCost + 8*len(g.Aggregates))); err != nil {
		return err
	}
	if err := g.Link(links...); err != nil {
		return err
	}
	if g.Reading.Derived == nil { // as when no group has ten rows
		g.Aggregates = slices.DeleteFunc(g.Aggregates, func(c data.NumberColumn) bool { return floats.Count(math.IsNaN, c.Values) == g.Nodes() })
	}
	recordDerived(set, g)
	return nil
}

// readLink numbers the values of a column to link by. They are text, as ids are.
func readLink(c *table.Column, nodes int) data.CategoryColumn {
	values := newIndex(c)
	codes := slices.Repeat([]int32{-1}, nodes)
	var sizes []int
	blanks := nodes
	for row, cell := range c.Texts() {
		if !naming.MissingNumber(cell) {
			codes[row] = values.Word(cell)
			sizes = naming.Pad(sizes, len(values.Names), 0)
			sizes[codes[row]]++
			blanks--
		}
	}
	c.Release()
	largest := slices.Max(append(sizes, 0))
	c.Note = input.Count(len(sizes), "group") + ", the largest of " + input.Count(largest, "row")
	if blanks > 0 {
		c.Note += "; " + input.Count(blanks, "blank")
	}
	if largest < 2 {
		c.Warn("unshared-link", "no two rows share a value in column %q, so --link %s relates none", c.Name, c.Flag())
	}
	return data.CategoryColumn{Name: c.Name, Levels: values.Names, Codes: codes}
}

// recordDerived lists in the Reading the aggregates and parts of dates that were
// made or, if it lists some already, warns of those that could not be.
func recordDerived(set *table.Dataset, g *data.Graph) {
	var made []string
	for _, column := range g.Aggregates {
		made = append(made, column.Name)
	}
	for _, column := range g.Numbers {
		if g.Reading.DateOf(column.Name) != "" {
			made = append(made, column.Name)
		}
	}
	if g.Reading.Derived == nil {
		slices.SortFunc(made, data.CompareNames)
		g.Reading.Derived = made
		return
	}
	lacking := slices.DeleteFunc(slices.Clone(g.Reading.Derived), func(name string) bool { return slices.Contains(made, name) })
	if len(lacking) > 0 {
		set.Warn("missing-aggregates", "the data lacks the columns for %s of the model, such as %q, so its predictions may be poor; give it the columns that training had",
			input.Count(len(lacking), "aggregate"), lacking[0])
	}
}

// checkTimes refuses a node that only the edges or the features name, as it has no time.
func checkTimes(set *table.Dataset, g *data.Graph) error {
	if g.Times == nil || len(g.Times) == g.Nodes() {
		return nil
	}
	return input.Errorf(set.Path, "nothing says when the node %s arose; list it in the node table", input.Quote(g.IDs[len(g.Times)]))
}
