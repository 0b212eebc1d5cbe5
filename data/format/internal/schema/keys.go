package schema

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// nodeKey is a column of the nodes that a related table shares. Its values are compared as a category's are.
type nodeKey struct {
	column *table.Column
	values *naming.Index
	codes  []int32 // by listed node, with -1 for a blank; nil if the key is the id
}

// codesOf returns the key of every node, including those that only the edges name.
func (k *nodeKey) codesOf(nodes int) []int32 {
	if k.codes != nil {
		return naming.Pad(slices.Clone(k.codes), nodes, -1)
	}
	return countUp(nodes)
}

// countUp returns 0, 1, 2 and so on.
func countUp(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// keysBesideID returns the keys that cannot be the nodes' id: those that repeat, or were not the id in training.
func keysBesideID(set *table.Dataset) (names []string) {
	if set.Reading.Derived.Fixed {
		for _, stored := range set.Reading.Tables {
			if !stored.ByID {
				names = append(names, stored.Key)
			}
		}
		return names
	}
	for _, t := range set.Related {
		if c := set.Nodes.Named(t.Key); c != nil && !isDistinct(c) {
			names = append(names, t.Key)
		}
	}
	return names
}

// readKeys reads the nodes' side of each related table's key, before the columns get other roles.
func readKeys(tables []*relatedTable, ids *nodeIDs) error {
	nodes := ids.set.Nodes
	keys := map[*table.Column]*nodeKey{}
	for _, t := range tables {
		c := nodes.Named(t.Key)
		if c == nil || c.Role == table.RoleID && !slices.Contains(c.Table.Columns, c) { // the rows' numbers are no column
			return nodes[0].Table.Errorf(0, "there is no column %q, which is the key of --table %s; the columns are %s", t.Key, t.Path, nodes[0].Table.Columns)
		}
		if keys[c] == nil {
			keys[c] = readKey(c, ids)
			if err := lint.RoundedValues(c, keys[c].values.Names); err != nil {
				return err
			}
		}
		t.nodeKey = keys[c]
	}
	return nil
}

func readKey(c *table.Column, ids *nodeIDs) *nodeKey {
	if c.Role == table.RoleID {
		return &nodeKey{column: c, values: &ids.Index}
	}
	c.IsKey = true
	key := &nodeKey{c, new(newIndex(c)), slices.Repeat([]int32{-1}, c.Len())}
	for row, cell := range c.Texts() {
		if !naming.Missing(cell) {
			key.codes[row] = key.values.Value(cell)
		}
	}
	return key
}

// recordKeys refuses a key that would give the class away, and adds the others to the graph.
func recordKeys(tables []*relatedTable, g *data.Graph) error {
	for _, t := range tables {
		key := t.nodeKey
		switch role := key.column.Role; {
		case role == table.RoleLabel || role == table.RoleSplit:
			return key.column.Table.Errorf(0, "column %q is the %s, so it cannot be the key of --table %s", key.column.Name, role, t.Path)
		case role == table.RoleKey && !slices.ContainsFunc(g.Keys, func(c data.CategoryColumn) bool { return c.Name == key.column.Key }):
			g.Keys = append(g.Keys, data.CategoryColumn{Name: key.column.Key, Levels: key.values.Names, Codes: key.codesOf(g.Nodes())})
		}
	}
	return nil
}

// matchKeys turns each row's code among the table's own values of the key into its code among the nodes'.
func (t *relatedTable) matchKeys(values []string, rowKey []int32) error {
	ofNodes := t.nodeKey.values
	place, hasRows := make([]int32, len(values)), make([]bool, len(ofNodes.Names))
	var strangers []string
	for code, value := range values {
		place[code] = ofNodes.Find([]byte(value))
		if place[code] < 0 {
			strangers = append(strangers, value)
		} else {
			hasRows[place[code]] = true
		}
	}
	naming.Renumber(rowKey, place)
	for _, key := range rowKey {
		if key < 0 {
			t.Dropped++
		}
	}
	t.matched = len(values) - len(strangers)
	if err := t.checkSpellings(strangers, hasRows); err != nil {
		return err
	}
	return t.checkOverlap(strangers)
}

// checkSpellings refuses a table if other spellings account for half of the keys that have no rows, and warns of fewer.
func (t *relatedTable) checkSpellings(strangers []string, hasRows []bool) error {
	ofNodes := t.nodeKey.values
	pairs := lint.Respelled(strangers, ofNodes.Names)
	if len(pairs) == 0 {
		return nil
	}
	lost := 0
	for _, pair := range pairs {
		if !hasRows[ofNodes.Find([]byte(pair[1]))] {
			lost++
		}
	}
	const respelled = "the key %q is spelled otherwise than among the nodes in %s, such as %s for %s; spell them alike"
	details := []any{t.Key, input.Count(len(pairs), "value"), input.Quote(pairs[0][0]), input.Quote(pairs[0][1])}
	if lost > 0 && 2*lost >= len(hasRows)-t.matched {
		return t.Errorf(0, respelled, details...)
	}
	t.Warn("respelled-keys", respelled, details...)
	return nil
}

// checkOverlap refuses a table that says nothing of any node. A few nodes to be predicted may all be new.
func (t *relatedTable) checkOverlap(strangers []string) error {
	const fewKeys = 20
	ofNodes := t.nodeKey.values.Names
	switch {
	case t.matched > 0:
	case t.Job.Predicting && (t.Rows == 0 || len(ofNodes) < fewKeys):
		t.Warn("unmatched-key", "no row has the key %q of any node, so each is judged as one that has no rows", t.Key)
	case t.Rows == 0:
		return t.Errorf(0, "there are no rows for the key %q; check that the export is complete", t.Key)
	default:
		return t.Errorf(0, "the key %q matches no node: it has %s here, and %s among the nodes; spell them alike, or name another key", t.Key, someOf(strangers), someOf(ofNodes))
	}
	return nil
}

func someOf(values []string) string {
	if len(values) == 0 {
		return "only blanks"
	}
	return "values such as " + input.List(values[:min(3, len(values))])
}
