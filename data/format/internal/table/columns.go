package table

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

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
	wanted := Key(name)
	return cs.First(func(c *Column) bool {
		return wanted != "" && (c.Key == wanted || Key(c.Heading) == wanted || c.Name == "" && c.Flag() == name)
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
