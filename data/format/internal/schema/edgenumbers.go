package schema

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

const (
	maxEdgeNumbers = 4    // columns that are summarised, beside the weight
	edgeTrialRows  = 1000 // after which the columns of words are let go
)

// edgeNumberCandidates returns the free columns of an edge table that may hold
// a quantity: not ids, dates or labels. If the Reading lists the aggregates,
// they are the columns that it mentions.
func edgeNumberCandidates(t *table.Table) table.Columns {
	r := t.Job.Reading
	others := table.NewVocabulary(table.IDKeys, table.RowIndexKeys, table.LabelKeys, table.SplitKeys, table.MaskKeys, table.GraphKeys,
		[]string{"key", "timeset", r.Label, r.Split, r.Example, cmp.Or(r.EdgeWeight, "weight")})
	return t.Columns.Free().All(func(c *table.Column) bool {
		if t.Headless || !hasName(c) || others[c.Key] || c.Convention != "" || c.Kind == table.RoleCategory || c.List {
			return false
		}
		if !r.Derived.Fixed {
			return !table.QualifiedID.MatchString(c.Name) && !savedIndex.MatchString(c.Heading)
		}
		return r.Derived.Has(func(s aggregate.Spec) bool { return s.OfEdges() && !s.Weight && s.Column == c.Name })
	})
}

// keepCells stores an edge's weight, and its cells that may be numbers or its time.
func (r *edgeReader) keepCells(line int, row table.Row) {
	if r.weight != nil {
		r.weight.Add(row[r.weight.Position])
	}
	edges := r.graph.Edges.Len()
	for _, candidates := range []table.Columns{r.numbers, r.times} {
		for _, c := range candidates {
			if c.Len() < edges { // it may be in both
				c.Add(row[c.Position])
				r.table.Job.Memory.Spent += int64(len(row[c.Position]) + 1) // checked with the row
			}
		}
	}
	if r.weight != nil || len(r.numbers)+len(r.times) > 0 {
		r.table.Lines.Add(line)
	}
	if edges == edgeTrialRows {
		r.times = r.times.All(r.mayBeTime)
		r.numbers = r.numbers.All(func(c *table.Column) bool {
			s := number.NewSurvey(c)
			return s.Words == 0 || s.IsNumeric()
		})
	}
}

// readNumbers reads the columns that hold nothing but numbers. Any other is
// left out, since the graph can do without it.
func (r *edgeReader) readNumbers() (columns []data.NumberColumn, err error) {
	job := r.table.Job
	slices.SortFunc(r.numbers, func(a, b *table.Column) int { return data.CompareNames(a.Name, b.Name) })
	for _, c := range r.numbers {
		s := number.NewSurvey(c)
		if !s.IsNumeric() && (c.Len() > 0 || !job.Reading.Derived.Fixed) {
			continue
		}
		if len(columns) == maxEdgeNumbers {
			c.Ignore("only " + input.Count(maxEdgeNumbers, "column") + " are summarised; --ignore others to make room")
			continue
		}
		if err := job.Memory.Spend(8 * c.Len()); err != nil {
			return nil, err
		}
		values := make([]float64, c.Len())
		if err := s.Read(0, "correct it, or leave the cell blank", func(row int, value float64) { values[row] = value }); err != nil {
			c.Ignore("unreadable")
			job.WarnAbout(c.Name, "unreadable-column", "left out a column: %v", err)
			continue
		}
		s.WarnOfAmounts()
		c.Role, c.Note = table.RoleNumber, "summarised for each node"
		if !job.Predicting {
			c.Table.Note("column %q is summarised for each node; --ignore %s leaves it out", c.Name, c.Flag())
		}
		columns = append(columns, data.NumberColumn{Name: c.Name, Values: values})
	}
	return columns, nil
}
