package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// edgeTimeCandidates returns the columns that may say when each edge arose: the one that was chosen, or that
// has the name of the nodes' time; or else all that are free, of which one may turn out to hold dates.
func edgeTimeCandidates(t *table.Table) table.Columns {
	r := t.Job.Reading
	if r.Time == "" {
		return nil
	}
	if c := t.Columns.Free().Named(r.Time); c != nil && r.EdgeTime == "" && !t.Headless {
		c.Role = table.RoleTime
	}
	if c := t.Columns.WithRole(table.RoleTime); c != nil {
		return table.Columns{c}
	}
	return t.Columns.Free().All(func(c *table.Column) bool { return !c.List })
}

func (r *edgeReader) mayBeTime(c *table.Column) bool {
	if c.Role == table.RoleTime {
		return true
	}
	dates := date.Read(c, r.graph.Reading.DateOrder)
	return dates.Strays == 0 || dates.Dates > dates.Strays
}

func namesTime(c *table.Column) bool {
	return slices.Contains([]string{"time", "timestamp", "ts", "date", "datetime", "day", "year", "since", "created", "created_at"}, strings.ToLower(c.Name))
}

// readTimes returns when each edge arose, or nil if nothing says.
func (r *edgeReader) readTimes() ([]float64, error) {
	t, reading := r.table, &r.graph.Reading
	found := r.times.All(func(c *table.Column) bool {
		return c.Role == table.RoleTime || r.mayBeTime(c) && date.Read(c, reading.DateOrder).Dates > 0
	})
	switch {
	case reading.Time == "" || r.graph.Edges.Len() == 0:
		return nil, nil
	case len(found) == 0:
		if c := t.Columns.Free().First(namesTime); c != nil {
			c.Warn("unread-edge-time", "column %q may say when each edge arose, but is not read so, and a node may see later edges; name it with --edge-time, or leave it out with --ignore", c.Name)
		}
		t.Note("the edges have no time, so each is taken to be as old as its later end; --edge-time names a column that says when they arose")
		return nil, nil
	case len(found) > 1:
		return nil, t.Errorf(0, "the columns %s hold dates; say which is the time of an edge with --edge-time, or leave them out with --ignore", found)
	}
	c := found[0]
	if reading.EdgeTime == "" {
		reading.EdgeTime = c.Flag()
		t.Note("column %q says when each edge arose, and no earlier node sees it; --ignore %s leaves the edges undated", c.Name, c.Flag())
	}
	c.Role = table.RoleTime
	times, err := r.parseTimes(c)
	if row := slices.IndexFunc(times, math.IsNaN); err == nil && row >= 0 {
		err = c.Errorf(row, "column %q does not say when this edge arose; fill it in, or remove the row", c.Name)
	}
	return times, err
}

const datesAmongNumbers = "column %q holds dates, but the nodes' times are numbers, so the two cannot be compared; %s"

// parseTimes requires the kind of time that the nodes have. It also returns the order that dates show, if any.
func parseTimes(c *table.Column, order, remedy string) (times []float64, shown string, err error) {
	job := c.Table.Job
	if err := job.Memory.Spend(8 * c.Len()); err != nil {
		return nil, "", err
	}
	var dates date.Column
	if job.TimesAreDates || date.Occur(c) {
		dates = date.Read(c, order)
	}
	switch {
	case !job.TimesAreDates && dates.Dates > dates.Strays:
		return nil, "", c.Table.Errorf(0, datesAmongNumbers, c.Name, remedy)
	case !job.TimesAreDates:
		times, err := readNumericTimes(c, number.NewSurvey(c), remedy)
		return times, "", cmp.Or(err, checkBesideNodes(c))
	case dates.Strays > 0:
		return nil, "", c.Errorf(dates.StrayRow, "the nodes' times are dates, but %s in column %q is not one; %s", input.Quote(dates.Stray), c.Name, remedy)
	case dates.Ambiguous != "" && order == "":
		return nil, "", c.Table.Errorf(0, unknownOrder, c.Name, input.Quote(dates.Ambiguous))
	}
	checkDates(c, dates)
	return dates.Seconds, dates.Order, checkBesideNodes(c)
}

// parseTimes reads the edges' times. One with no time of day counts from the end of its day, if its later end has one.
func (r *edgeReader) parseTimes(c *table.Column) ([]float64, error) {
	times, _, err := parseTimes(c, r.graph.Reading.DateOrder, "correct it, or leave the edges undated with --ignore "+c.Flag())
	if err != nil || !r.table.Job.TimesAreDates {
		return times, err
	}
	hasClock := func(seconds float64) bool { return math.Abs(math.Mod(seconds, date.Day)) > 0 }
	g, moved := r.graph, false
	for edge, time := range times { // each by its own ends, so that no later row decides
		source, target := int(g.Edges.Source[edge]), int(g.Edges.Target[edge])
		if max(source, target) < len(g.Times) && !hasClock(time) && hasClock(max(g.Times[source], g.Times[target])) {
			times[edge], moved = time+date.Day, true
		}
	}
	if moved {
		c.Table.Note("where column %q has no time of day, and the nodes have, an edge counts from the end of its day", c.Name)
	}
	return times, nil
}

// isSeen reports whether some node sees an edge that arose at a time. A node sees an edge only if the edge and its
// other end are no later than itself. So none sees one that arose after both of its ends, and the later end sees any other.
func isSeen(g *data.Graph, edge int, time float64) bool {
	return time <= max(g.Times[g.Edges.Source[edge]], g.Times[g.Edges.Target[edge]])
}

// dropLateEdges leaves out the edges that no node sees.
func dropLateEdges(t *table.Table, g *data.Graph, values *edgeValues) {
	times := values.times
	if times == nil {
		return
	}
	edges, seen := &g.Edges, make([]float32, len(times))
	for edge, time := range times {
		if isSeen(g, edge, time) {
			seen[edge] = 1
		}
	}
	edges.Source, edges.Target = whereWeighted(edges.Source, seen), whereWeighted(edges.Target, seen)
	edges.Type, edges.Weight = whereWeighted(edges.Type, seen), whereWeighted(edges.Weight, seen)
	values.rows = whereWeighted(values.rows, seen)
	t.LateEdges = len(times) - edges.Len()
	if 2*t.LateEdges > len(times) {
		t.Warn("late-edges", "left out %s of %d, which arose after both of their ends; a node's time should be the moment at which it is to be predicted, and both tables should use one unit",
			input.Count(t.LateEdges, "edge"), len(times))
	} else if t.LateEdges > 0 {
		t.Note("left out %s that arose after both of their ends", input.Count(t.LateEdges, "edge"))
	}
}
