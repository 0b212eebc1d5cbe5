package schema

import (
	"cmp"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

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
			c.Excluded = true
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
	namesOf := map[table.Role][]string{table.RoleNumber: r.Numeric, table.RoleCategory: r.Categorical, table.RoleCount: r.Counts, table.RoleText: r.Text, table.RoleDate: r.Dates}
	for _, kind := range []table.Role{table.RoleNumber, table.RoleCategory, table.RoleCount, table.RoleText, table.RoleDate} {
		for _, name := range namesOf[kind] {
			c := exact[name]
			if other := folded[strings.ToLower(name)]; c == nil && other != nil && !other.Declared {
				c = other
			}
			if other := cs.Named(name); c == nil && other != nil && (other.Role == table.RoleLink || other.Role == table.RoleTime) {
				return other.Table.Errorf(0, "column %q is given to --%s, so it cannot also be a feature; copy it under another name", name, other.Role)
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

// headingsOf names the columns that have been given a role.
func headingsOf(set *table.Dataset) data.Headings {
	var edges table.Columns
	if set.Edges != nil {
		edges = set.Edges.Columns
	}
	name := func(cs table.Columns, role table.Role) string {
		if c := cs.WithRole(role); c != nil {
			return cmp.Or(c.Name, c.Flag())
		}
		return ""
	}
	return data.Headings{
		FromFiles: true,
		ID:        name(set.Nodes, table.RoleID), Label: name(set.Nodes, table.RoleLabel),
		Split: name(set.Nodes, table.RoleSplit), Example: name(set.Nodes, table.RoleGraph),
		Source: name(edges, table.RoleSource), Target: name(edges, table.RoleTarget),
		EdgeType: name(edges, table.RoleEdgeType), EdgeWeight: name(edges, table.RoleEdgeWeight),
	}
}
