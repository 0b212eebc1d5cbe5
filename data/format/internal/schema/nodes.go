package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// readNodes gives every column of the nodes a role and reads it.
func readNodes(cs table.Columns, g *data.Graph, counts *triples) error {
	r := g.Reading
	err := applyFlags(cs, choice{table.RoleLabel, "--label", r.Label, true}, choice{table.RoleSplit, "--split", r.Split, true}, choice{table.RoleGraph, "--graph", r.Example, true})
	if err != nil {
		return err
	}
	if err := declareKinds(cs, r); err != nil {
		return err
	}
	others := cs.All(func(c *table.Column) bool { return !c.Declared })
	setAside(others)
	for _, read := range []func(table.Columns, *data.Graph) error{readLabels, readSplits, readExamples} {
		if err := read(others, g); err != nil {
			return err
		}
	}
	features := featureReader{job: cs[0].Table.Job, graph: g, counts: counts}
	return features.read(cs.Free())
}

// savedIndex matches the names that R gives to row names which it reads back.
var savedIndex = regexp.MustCompile(`^X(\.\d+)?$`)

// setAside ignores the columns that describe the export and not the node.
func setAside(cs table.Columns) {
	fromGephi := cs.First(func(c *table.Column) bool { return c.Key == "timeset" }) != nil
	for _, c := range cs.Free() {
		switch {
		case slices.Contains(table.RowIndexKeys, c.Key):
			spareID(c, "a row index, or a column without a name")
		case savedIndex.MatchString(c.Heading) && countsRows(c):
			spareID(c, "a row index")
			c.Table.Note("left out column %q: it numbers the rows, as R does. --numeric %[1]s keeps it", c.Name)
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

// spareID ignores a column but keeps its cells, to tell the user if the edges
// turn out to refer to them.
func spareID(c *table.Column, why string) { c.Role, c.Note = table.RoleIgnored, why }

// countsRows reports whether a column holds 1, 2, 3 and so on.
func countsRows(c *table.Column) bool {
	for row, cell := range c.Texts() {
		if value, ok := number.ParsePlain(cell, '.'); !ok || value != float64(row+1) {
			return false
		}
	}
	return c.Len() > 1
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

// choice is a role that a flag may give to a column.
type choice struct {
	role       table.Role
	flag, name string
	optional   bool // prediction can do without the column
}

// choose gives each role to the column that its flag names, if any.
func choose(cs table.Columns, choices ...choice) error {
	t := cs[0].Table
	for _, chosen := range choices {
		if chosen.name == "" {
			continue
		}
		switch c := cs.Named(chosen.name); {
		case c == nil && chosen.optional && t.Job.Predicting:
			t.Job.Note("%s has no column %q (%s)", t.Path, chosen.name, chosen.flag)
		case c == nil:
			return t.Errorf(0, "there is no column %q for %s; the columns are %s", chosen.name, chosen.flag, cs)
		case c.Role != "" && c.Role != chosen.role:
			return c.Table.Errorf(0, "%s names the column %q, which already has the role %q", chosen.flag, chosen.name, c.Role)
		default:
			c.Role = chosen.role
		}
	}
	return nil
}

// applyFlags makes the choices, and sets aside the columns that the user or the
// header says to ignore. No two of the others may have one name.
func applyFlags(cs table.Columns, choices ...choice) error {
	if err := choose(cs, choices...); err != nil {
		return err
	}
	for _, name := range cs[0].Table.Job.Reading.Ignore {
		if c := cs.Named(name); c != nil && c.Role == "" {
			c.Ignore("--ignore")
		}
	}
	seen := map[string]*table.Column{}
	for _, c := range cs {
		switch earlier := seen[c.Name]; {
		case c.Role == "" && c.Convention == table.RoleIgnored:
			c.Ignore(c.Note)
		case c.Name == "" || c.Role == table.RoleIgnored || c.Convention != "":
		case earlier == nil:
			seen[c.Name] = c
		case earlier.Table != c.Table:
			return c.Table.Errorf(0, "the column %q is also in %s; rename or remove one", c.Name, earlier.Table.Path)
		default:
			return c.Table.Errorf(0, "two columns are named %q; rename or remove one", c.Name)
		}
	}
	return nil
}

// declareKinds fixes the kinds of the columns that the Reading names. They take
// its spelling, so that a model finds them.
func declareKinds(cs table.Columns, r data.Reading) error {
	exact, folded := map[string]*table.Column{}, map[string]*table.Column{}
	for _, c := range cs.Free() {
		exact[c.Name], exact[c.Heading] = c, c
		folded[strings.ToLower(c.Name)] = c
	}
	namesOf := map[table.Role][]string{table.RoleNumber: r.Numeric, table.RoleCategory: r.Categorical, table.RoleCount: r.Counts}
	for _, kind := range []table.Role{table.RoleNumber, table.RoleCategory, table.RoleCount} {
		for _, name := range namesOf[kind] {
			c := exact[name]
			if other := folded[strings.ToLower(name)]; c == nil && other != nil && !other.Declared {
				c = other
			}
			if c == nil || name == "" {
				return cs[0].Table.Errorf(0, "the feature column %q is missing; the columns that could be features are %s", name, cs.Free())
			}
			if c.Declared && c.Kind != kind {
				return c.Table.Errorf(0, "column %q cannot be both a %s and a %s", name, c.Kind, kind)
			}
			c.Name = name
			c.Kind = kind
			c.Declared = true
			exact[name] = c
		}
	}
	return nil
}
