package schema

import (
	"regexp"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// readNodes gives every column of the nodes a role and reads it.
func readNodes(set *table.Dataset, g *data.Graph, counts *triples) error {
	cs := set.Nodes
	if err := readRoles(set, g); err != nil {
		return err
	}
	features := featureReader{job: cs[0].Table.Job, graph: g, counts: counts}
	if c := cs.WithRole(table.RoleTime); c != nil {
		if err := features.readTimes(c); err != nil {
			return err
		}
		warnOfClockApart(c, cs.Free())
	}
	return features.read(cs.Free())
}

// readRoles reads the labels, splits and graphs, and leaves the features without a role.
func readRoles(set *table.Dataset, g *data.Graph) error {
	cs, r := set.Nodes, g.Reading
	choices := []choice{
		{table.RoleLabel, "--label", r.Label, true}, {table.RoleSplit, "--split", r.Split, true}, {table.RoleGraph, "--graph", r.Example, true},
		{table.RoleTime, "--time", r.Time, false},
	}
	for _, name := range r.Link {
		choices = append(choices, choice{table.RoleLink, "--link", name, false})
	}
	if err := applyFlags(cs, choices...); err != nil {
		return err
	}
	for _, name := range slices.Backward(r.Link) { // a link takes the first spelling, so that a model finds its edges
		if c := cs.Named(name); c != nil && c.Role == table.RoleLink {
			c.Name = name
		}
	}
	isElsewhere := func(name string) bool { return !set.Predicting && cs.Named(name) == nil && set.RelatedHave(name) }
	r.Numeric, r.Categorical = slices.DeleteFunc(slices.Clone(r.Numeric), isElsewhere), slices.DeleteFunc(slices.Clone(r.Categorical), isElsewhere)
	if err := declareKinds(cs, r); err != nil {
		return err
	}
	for _, c := range cs.Free().All(func(c *table.Column) bool { return c.IsKey && !c.Declared }) {
		c.Role = table.RoleKey
	}
	others := cs.All(func(c *table.Column) bool { return !c.Declared })
	setAside(others)
	for _, read := range []func(table.Columns, *data.Graph) error{readLabels, readSplits, readExamples} {
		if err := read(others, g); err != nil {
			return err
		}
	}
	for _, c := range others.Free().All(func(c *table.Column) bool { return c.Index }) {
		spareID(c, "an index")
		if !set.Predicting {
			c.Table.Note("left out column %q: it is the table's index. To make it a feature, save it as a column, as after reset_index()", c.Name)
		}
	}
	return nil
}

// savedIndex matches the names that programs give to an unnamed index when they read it back:
// R's X and V1, Spark's _c0, DuckDB's column0, Excel's Column1, and the like.
var savedIndex = regexp.MustCompile(`^(X(\.\d+)?|V1|VAR1|F1|_c0|C0|(?i:column|field)_?(0+|1))$`)

// counterKey matches the keys of names such as RowNumber, row_no and Sr. No.
var counterKey = regexp.MustCompile(`^((row|record|line|serial|seq|s[lr]?\.?)(number|num|no|nr|id|index|idx)|row|seq|idx|no|nr|#)\.?$`)

// setAside ignores the columns that describe the export and not the node.
func setAside(cs table.Columns) {
	fromGephi := cs.First(func(c *table.Column) bool { return c.Key == "timeset" }) != nil
	for _, c := range cs.Free() {
		switch {
		case slices.Contains(table.RowIndexKeys, c.Key):
			spareID(c, "a row index, or a column without a name")
		case isSavedIndex(c):
			spareID(c, "a row index")
			c.Table.Note("left out column %q: it numbers the rows, as an index does. --numeric %[1]s keeps it", c.Name)
		case counterKey.MatchString(c.Key) && numbersEachRow(c):
			spareID(c, "a row index")
			c.Table.Note("left out column %q: it numbers the rows, whose order may follow the class. --numeric %s keeps it", c.Name, c.Flag())
		case c.Convention == table.RoleID || c.Key == "id" || c.Key == "nodeid" || c.Key == "newid":
			spareID(c, "another id")
		case c.Convention == table.RoleNodeType:
			c.Ignore("a node type; --label makes it the class")
		case c.Convention == table.RoleCaption, fromGephi && c.Key == "label":
			spareID(c, "a caption; --label makes it the class")
		case c.Key == "timeset":
			c.Ignore("Gephi's times")
		}
	}
}

// setAsideDrawing ignores the colours and positions that Gephi exports, since a drawing
// is often coloured by the class.
func setAsideDrawing(set *table.Dataset) {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return set.Nodes.Named(key) == nil })
	}
	fromGephi := set.Format == "GraphML" || set.Format == "GML" || has("timeset")
	if !fromGephi || !has("x", "y", "size") || !has("r", "g", "b") && !has("color") {
		return
	}
	drawing := idCandidates(set.Nodes).All(func(c *table.Column) bool {
		return slices.Contains([]string{"x", "y", "z", "size", "r", "g", "b", "color"}, c.Key)
	})
	for _, c := range drawing {
		c.Ignore("the layout or colour of a drawing")
	}
	if len(drawing) > 0 && !set.Predicting {
		drawing[0].Table.Note("left out the columns %s as the layout and colours of a drawing; --numeric or --categorical keeps one", drawing)
	}
}

// spareID ignores a column but keeps its cells, to tell the user if the edges
// turn out to refer to them.
func spareID(c *table.Column, why string) { c.Role, c.Note = table.RoleIgnored, why }

// isSavedIndex reports whether a column has the name and the values of an index, which may have lost some rows.
func isSavedIndex(c *table.Column) bool {
	if !savedIndex.MatchString(c.Heading) {
		return false
	}
	var values []float64
	inOrder := c.Len() > 1
	for row, cell := range c.Texts() {
		value, ok := number.ParsePlain(cell, '.')
		if !ok {
			return false
		}
		values = append(values, value)
		inOrder = inOrder && value == float64(row+1)
	}
	return inOrder || numbersEachRow(c) || isSerial(values)
}

// numbersEachRow reports whether a column holds consecutive whole numbers from 0 or 1, in any order.
func numbersEachRow(c *table.Column) bool {
	seen := make([]bool, c.Len()+1)
	for _, cell := range c.Texts() {
		value, ok := number.ParsePlain(cell, '.')
		if !ok || !(value >= 0 && value <= float64(c.Len())) || value != float64(int(value)) || seen[int(value)] {
			return false
		}
		seen[int(value)] = true
	}
	return c.Len() > 2 && seen[0] != seen[c.Len()]
}

// readExamples reads which of many graphs each node is in.
func readExamples(cs table.Columns, g *data.Graph) error {
	c := cs.WithRole(table.RoleGraph)
	if g.Reading.Example == "" {
		c = cs.Claim(table.RoleGraph, table.GraphKeys...)
	}
	if c == nil {
		return nil
	}
	examples := naming.Index{Bound: 1 << 20}
	g.ExampleOf = slices.Repeat([]int32{-1}, g.Nodes())
	for row, cell := range c.Texts() {
		if len(cell) == 0 {
			return c.Errorf(row, "column %q does not say which graph this node is in; fill it in, or use --ignore %s", c.Name, c.Flag())
		}
		g.ExampleOf[row] = examples.Code(cell)
	}
	g.Examples = examples.Names
	c.Release()
	return nil
}
