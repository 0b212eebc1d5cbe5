package schema

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// joinTables adds to the nodes the columns of the labels, and of the features
// if those have a row for each node.
func joinTables(set *table.Dataset, ids *nodeIDs) error {
	if set.Labels != nil {
		if err := joinLabels(set, ids); err != nil {
			return err
		}
	}
	if set.Features == nil || isLong(set.Features.Columns) {
		return nil
	}
	wide, err := join(set.Features, ids)
	set.Nodes = slices.Concat(set.Nodes, wide)
	set.Features = nil
	return err
}

// isLong reports whether a table has a row for each node and feature, and not
// a column for each feature.
func isLong(cs table.Columns) bool {
	named := len(cs.All(hasName))
	most := 3
	if cs.Usual(table.RoleValue, table.ValueKeys...) != nil {
		most = 8 // room for remarks; a wider table is a bag of words that include "value"
	}
	feature := cs.Usual(table.RoleFeature, table.FeatureKeys...)
	return named == 0 || named <= most && feature != nil && !feature.List
}

func hasName(c *table.Column) bool { return c.Key != "" }

// joinLabels puts the label and split of a separate table in place of the nodes'
// own. A lone column beside the id and the split is the label, whatever its name.
func joinLabels(set *table.Dataset, ids *nodeIDs) error {
	t := set.Labels
	joined, err := join(t, ids)
	if err != nil {
		return err
	}
	labels := table.NewVocabulary(table.LabelKeys, []string{set.Reading.Label})
	splits := table.NewVocabulary(table.SplitKeys, table.MaskKeys, []string{set.Reading.Split})
	if rest := joined.All(func(c *table.Column) bool { return !splits[c.Key] && hasName(c) }); len(rest) == 1 && set.Reading.Label == "" {
		rest[0].Role = table.RoleLabel
	}
	var hasLabel, hasSplit bool
	for _, c := range joined {
		hasLabel = hasLabel || c.Role == table.RoleLabel || labels[c.Key]
		hasSplit = hasSplit || splits[c.Key]
		if c.Role == "" && !labels[c.Key] && !splits[c.Key] {
			c.Ignore("not a label or a split")
		}
	}
	if !hasLabel && !hasSplit && !set.Predicting {
		return t.Errorf(0, "no column holds the class; choose one of %s with --label", t.Columns)
	}
	for _, c := range set.Nodes.Free() {
		isLabel := labels[c.Key] && (c.Key != "y" || joined.Named(c.Name) != nil) // y may be a coordinate
		if hasLabel && isLabel || hasSplit && splits[c.Key] {
			c.Table.Note("column %q gives way to %s", c.Heading, t.Path)
			c.Ignore("replaced by " + t.Path)
		}
	}
	set.Nodes = slices.Concat(joined, set.Nodes)
	return nil
}

// join reads a table with a row for some of the nodes, and returns its columns
// other than the id, in the order of the nodes.
func join(t *table.Table, ids *nodeIDs) (table.Columns, error) {
	cs, err := t.Gather()
	if err != nil {
		return nil, err
	}
	key, err := ClaimReference(t)
	if err != nil {
		return nil, err
	}
	if err := ids.checkReference(key, cs); err != nil {
		return nil, err
	}
	refs := newReferences(ids, t)
	var rowOf []int
	var repeats []repeat
	for row, id := range key.Texts() {
		if row == 0 && t.Rows == 1 && refs.areHeadings(id) {
			t.Rows--
			continue
		}
		node := int(refs.node(key.Line(row), id))
		rowOf = naming.Pad(rowOf, node+1, -1)
		switch {
		case node < 0:
			t.Dropped++
		case rowOf[node] >= 0:
			repeats = append(repeats, repeat{ids.Names[node], rowOf[node], row})
		default:
			rowOf[node] = row
		}
	}
	t.Merged = len(repeats)
	if err := cmp.Or(checkRepeats(cs, repeats), refs.reportUnlisted("row"), refs.checkJoined()); err != nil {
		return nil, err
	}
	cs.Free().Reorder(rowOf)
	return cs.Free(), nil
}

// repeat is two rows for one node.
type repeat struct {
	id           string
	first, later int
}

// checkRepeats refuses a repeated row that contradicts the first.
func checkRepeats(cs table.Columns, repeats []repeat) error {
	if len(repeats) == 0 {
		return nil
	}
	for _, c := range cs.All(hasName) {
		cells := c.Slice()
		for _, r := range repeats {
			if !bytes.Equal(cells[r.first], cells[r.later]) {
				return c.Errorf(r.later, "the id %s is repeated from %s %d with another %q; %s", input.Quote(r.id), c.Table.Unit, c.Line(r.first), c.Name, whyRepeated(cs, []byte(r.id), r.first, r.later))
			}
		}
	}
	return nil
}
