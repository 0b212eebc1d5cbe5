package schema

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// addAggregates summarises the edges, links the nodes, adds the related tables, and records what was made.
func addAggregates(set *table.Dataset, g *data.Graph, ofEdges []aggregate.Column, related []*relatedTable) error {
	if err := g.AggregateEdgeColumns(ofEdges); err != nil {
		return err
	}
	var links []data.CategoryColumn
	for _, c := range set.Nodes.All(func(c *table.Column) bool { return c.Role == table.RoleLink }) {
		link := readLink(c, g.Nodes())
		if err := lint.RoundedValues(c, link.Levels); err != nil {
			return err
		}
		lint.Spellings(c, link.Levels)
		links = append(links, link)
	}
	if err := set.Memory.Spend(g.Nodes() * (len(links)*3*input.EdgeCost + 8*len(g.Aggregates))); err != nil {
		return err
	}
	if err := g.Link(links...); err != nil {
		return err
	}
	if err := addRelated(set, related, g); err != nil {
		return err
	}
	if g.Reading.Derived.Fixed {
		warnOfLacking(set, g)
		return nil
	}
	isBlank := func(c data.NumberColumn) bool { return floats.Count(math.IsNaN, c.Values) == g.Nodes() } // as when no group has ten rows
	g.Aggregates = slices.DeleteFunc(g.Aggregates, isBlank)
	g.Reading.Derived = g.Reading.Derived.Only(func(s aggregate.Spec) bool { return wasMade(g, s) }).Fix()
	return nil
}

// readLink numbers the values of a column to link by.
func readLink(c *table.Column, nodes int) data.CategoryColumn {
	values := newIndex(c)
	codes := slices.Repeat([]int32{-1}, nodes)
	var sizes []int
	blanks := nodes
	for row, cell := range c.Texts() {
		if !naming.MissingNumber(cell) {
			codes[row] = values.Value(cell)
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

func wasMade(g *data.Graph, s aggregate.Spec) bool {
	columns := g.Aggregates
	if s.Op == aggregate.Levels {
		return slices.ContainsFunc(g.Categories, func(c data.CategoryColumn) bool { return c.Name == s.Name })
	}
	if s.IsFeature() {
		columns = g.Numbers
	}
	return slices.ContainsFunc(columns, func(c data.NumberColumn) bool { return c.Name == s.Name })
}

// warnOfLacking names the columns of a fixed plan that could not be made.
func warnOfLacking(set *table.Dataset, g *data.Graph) {
	lacking := g.Reading.Derived.Only(func(s aggregate.Spec) bool { return !wasMade(g, s) }).Specs
	if len(lacking) > 0 {
		set.Warn("missing-aggregates", "the data lacks the columns for %s of the model, such as %q, so its predictions may be poor; give it the columns that training had",
			input.Count(len(lacking), "aggregate"), lacking[0].Name)
	}
}

// checkTimes refuses a node that only the edges or the features name, as it has no time.
func checkTimes(set *table.Dataset, g *data.Graph) error {
	if g.Times == nil || len(g.Times) == g.Nodes() {
		return nil
	}
	return input.Errorf(set.Path, "nothing says when the node %s arose; list it in the node table", input.Quote(g.IDs[len(g.Times)]))
}
