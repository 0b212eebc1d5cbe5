package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// triples holds sparse features in the order in which they were read.
type triples struct {
	names           naming.Index
	nodes, features []int32
	values          []float32
}

func (t *triples) add(node, feature int32) {
	t.nodes, t.features = push(t.nodes, node), push(t.features, feature)
}

// byRows puts the entries in compressed sparse rows, by a counting sort.
func (t *triples) byRows(nodes int) data.Sparse {
	if len(t.names.Names) == 0 {
		return data.Sparse{}
	}
	start := make([]int, nodes+2)
	for _, node := range t.nodes {
		start[node+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	s := data.Sparse{Names: t.names.Names, Start: start[:nodes+1], Column: make([]int32, len(t.nodes)), Value: make([]float32, len(t.nodes))}
	for i, node := range t.nodes {
		at := start[node+1]
		s.Column[at], s.Value[at] = t.features[i], t.values[i]
		start[node+1]++
	}
	return s
}

// checkFirstCount refuses a first row that shows the table to be of another kind. The value may be nil.
func (r *references) checkFirstCount(line int, row table.Row, key, feature, value *table.Column) error {
	t := r.table
	switch {
	case value != nil && r.areHeadings(row.Text(key), row.Text(value)):
		return fmt.Errorf("no column is named id; choose one of %s with --id", input.List(row))
	case value == nil && isVector(row.Text(feature)):
		return t.Errorf(line, "column %q holds vectors, not the names of features; give it another name, under a header", feature.Name)
	}
	return nil
}

// readCounts reads a long table: id, feature and, unless all are 1, value.
func readCounts(t *table.Table, ids *nodeIDs, counts *triples) error {
	if t == nil || len(t.Columns) == 0 {
		return nil
	}
	feature := t.Columns.Claim(table.RoleFeature, table.FeatureKeys...)
	key, err := ClaimReference(t)
	if err != nil || feature == nil {
		return t.Errorf(0, "a table of features needs the columns id, feature and value, not %s", t.Columns)
	}
	value := cmp.Or(t.Columns.Usual(table.RoleValue, table.ValueKeys...), t.Columns.Free().First(hasName))
	refs := newReferences(ids, t)
	err = t.Each(func(line int, row table.Row) error {
		if t.Rows == 1 {
			if err := refs.checkFirstCount(line, row, key, feature, value); err != nil {
				return err
			}
		}
		node := refs.node(line, row.Text(key))
		if node < 0 {
			t.Dropped++
			return nil
		}
		if len(row[feature.Position]) == 0 {
			return errors.New("the feature has no name; give it one, or remove the row")
		}
		counts.add(node, counts.names.Word(row.Text(feature)))
		if value != nil {
			value.Keep(line, row)
		}
		return t.Job.Memory.Spend(input.ValueCost)
	})
	if err == nil {
		err = refs.reportUnlisted("row")
	}
	if t.Headless && value != nil && t.Rows > 10 && refs.countNamed()+t.AddedNodes == t.Rows {
		t.Warn("doubtful-counts", "it has no header and was read as id,feature,value, though no node has two rows; if it holds two features, give it a header")
	}
	if err != nil || value == nil {
		counts.values = naming.Pad(counts.values, len(counts.nodes), 1)
		return err
	}
	value.Role = table.RoleValue
	values, err := number.Singles(value, "correct it, or remove the row")
	blanks := fillBlanks(values, 0)
	if blanks > 0 {
		t.Dropped += blanks
		t.Warn("blank-counts", "dropped %s without a value", input.Count(blanks, "row"))
	}
	if len(counts.values) > 0 {
		values = append(counts.values, values...)
	}
	counts.values = values
	return err
}

// fillBlanks replaces each NaN, and returns how many there were.
func fillBlanks(values []float32, filler float32) (blanks int) {
	for i, value := range values {
		if math.IsNaN(float64(value)) {
			values[i] = filler
			blanks++
		}
	}
	return blanks
}
