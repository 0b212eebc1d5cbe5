package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// edgeTrialRows is the number of edges after which the columns that are of no use are let go.
const edgeTrialRows = 1000

// edgeColumnCandidates returns the free columns of an edge table that may be summarised:
// not ids or labels. If the Reading lists the aggregates, they are the columns that it mentions.
func edgeColumnCandidates(t *table.Table) table.Columns {
	r := t.Job.Reading
	others := table.NewVocabulary(table.IDKeys, table.RowIndexKeys, table.LabelKeys, table.SplitKeys, table.MaskKeys, table.GraphKeys,
		[]string{"key", "timeset", r.Label, r.Split, r.Example, cmp.Or(r.EdgeWeight, "weight")})
	planned := plannedKinds(r.Derived.Only(aggregate.Spec.OfEdges))
	return t.Columns.Free().All(func(c *table.Column) bool {
		if t.Headless || !hasName(c) || others[c.Key] || c.Convention != "" || c.List {
			return false
		}
		if r.Derived.Fixed {
			return planned[c.Name] != ""
		}
		return !table.QualifiedID.MatchString(c.Name) && !savedIndex.MatchString(c.Heading) && !namesClassOfEnd(c)
	})
}

// namesClassOfEnd reports whether a column is named like source_label, as after a join with the nodes.
func namesClassOfEnd(c *table.Column) bool {
	for class := range table.NewVocabulary([]string{"label", "class", c.Table.Job.Reading.Label}) {
		for _, end := range slices.Concat(table.SourceKeys, table.TargetKeys, strings.Fields("x y 1 2")) {
			if c.Key == end+class || c.Key == class+end {
				return true
			}
		}
	}
	return false
}

// keepCells stores an edge's weight, and its cells that may be summarised or be its time.
func (r *edgeReader) keepCells(line int, row table.Row) {
	if r.weight != nil {
		r.weight.Add(row[r.weight.Position])
	}
	edges := r.graph.Edges.Len()
	for _, candidates := range []table.Columns{r.columns, r.times} {
		for _, c := range candidates {
			if c.Len() < edges { // it may be in both
				c.Add(row[c.Position])
				r.table.Job.Memory.Spent += int64(len(row[c.Position]) + 1) // checked with the row
			}
		}
	}
	if r.weight != nil || len(r.columns)+len(r.times) > 0 {
		r.table.Lines.Add(line)
	}
	if edges == edgeTrialRows {
		r.times = r.times.All(r.mayBeTime)
		r.columns = r.columns.All(func(c *table.Column) bool {
			return r.graph.Reading.Derived.Fixed || !isDistinct(c) || number.NewSurvey(c).IsNumeric() || date.Occur(c) || lint.HoldsQuantities(c)
		})
	}
}

// readColumns reads the columns to be summarised. One that cannot be read is left out, since the graph can do without it.
func (r *edgeReader) readColumns(times []float64) ([]aggregate.Column, error) {
	job := r.table.Job
	plan := job.Reading.Derived.Only(aggregate.Spec.OfEdges)
	reader := columnReader{plan: plan, limits: edgeLimits, dateOrder: r.graph.Reading.DateOrder}
	planned := plannedKinds(plan)
	for _, c := range r.columns.Free() {
		if plan.Fixed {
			c.Kind, c.Declared = planned[c.Name], true
		}
		err := reader.read(c, surveyNumbers(table.Columns{c})[0])
		if err != nil && job.Memory.Spent > job.Memory.Room() {
			return nil, err
		} else if err != nil {
			c.Ignore("unreadable")
			job.WarnAbout(c.Name, "unreadable-column", "left out a column: %v", err)
		}
	}
	r.hideLaterDates(&reader)
	r.warnOfLeaks(&reader, times)
	columns := reader.summaries()
	for _, c := range slices.Concat(reader.numbers, reader.categories) {
		c.Note = "summarised for each node"
		if !job.Predicting {
			c.Table.Note("column %q is summarised for each node; --ignore %s leaves it out", c.Name, c.Flag())
		}
	}
	return columns, nil
}

// warnOfLeaks looks at the columns of the edges that some node sees. The times may be nil.
func (r *edgeReader) warnOfLeaks(reader *columnReader, times []float64) {
	g := r.graph
	if r.table.Job.Predicting || len(reader.numbers)+len(reader.categories) == 0 {
		return
	}
	edges := lint.NewEdgeSample(g, func(edge int) bool { return times == nil || isSeen(g, edge, times[edge]) })
	for _, c := range reader.numbers {
		edges.WarnOfOneClass(c.Column, func(edge int) float64 { return c.values[edge] })
	}
	for _, c := range reader.categories {
		edges.WarnOfOneClass(c.Column, lint.Codes(c.codes))
	}
}

// hideLaterDates lets the edges' time be one of their dates, and blanks any other that had not passed when the later end arose.
func (r *edgeReader) hideLaterDates(reader *columnReader) {
	g := r.graph
	if len(reader.dates) == 0 || !r.table.Job.TimesAreDates {
		return
	}
	var times []float64
	for edge, source := range g.Edges.Source {
		time := math.Inf(-1)
		if target := g.Edges.Target[edge]; int(max(source, target)) < len(g.Times) {
			time = max(g.Times[source], g.Times[target])
		}
		times = append(times, time)
	}
	for _, c := range reader.dates {
		withoutLater(c.values, times)
	}
	if c := r.table.Columns.WithRole(table.RoleTime); c != nil {
		reader.dates = append(reader.dates, rowColumn{Column: c, values: date.Read(c, reader.dateOrder).Seconds})
	}
}

// summarised returns the columns of the edges that are left.
func (v edgeValues) summarised() (columns []aggregate.Column) {
	for _, c := range v.columns {
		columns = append(columns, c.OfEdges(v.rows))
	}
	return columns
}
