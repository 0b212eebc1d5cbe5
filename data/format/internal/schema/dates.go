package schema

import (
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

const unknownOrder = "in column %q, %s could have the day or the month first; say which with --date-order dmy or --date-order mdy"

// findDates reads a column of no declared kind as dates, and reports whether it holds them.
func (f *featureReader) findDates(c *table.Column) (bool, error) {
	dates := date.Read(c, f.job.Reading.DateOrder)
	if !dates.IsDates() {
		return false, nil
	}
	if dates.Ambiguous != "" && f.job.Reading.DateOrder == "" {
		c.Warn("unknown-date-order", unknownOrder+". Until then it is not read as dates", c.Name, input.Quote(dates.Ambiguous))
		return false, nil
	}
	f.graph.Reading.Dates = withName(f.graph.Reading.Dates, c.Name)
	return true, f.addDates(c, dates)
}

// readDates reads a column that must hold dates.
func (f *featureReader) readDates(c *table.Column) error {
	dates := date.Read(c, f.job.Reading.DateOrder)
	if dates.Strays > 0 && !dates.IsDates() {
		return c.Errorf(dates.StrayRow, "column %q holds dates, but %s is not one; write it as 2024-12-31, or leave the cell blank", c.Name, input.Quote(dates.Stray))
	}
	return f.addDates(c, dates)
}

// settleOrder refuses dates whose order nothing says, and records one that they show.
func (f *featureReader) settleOrder(c *table.Column, dates date.Column) error {
	given := f.job.Reading.DateOrder
	switch {
	case dates.Ambiguous != "" && given == "":
		return c.Table.Errorf(0, unknownOrder, c.Name, input.Quote(dates.Ambiguous))
	case dates.Ambiguous != "" && f.job.Predicting:
		c.Table.Note("in column %q, %s was read by --date-order %s, as given here or in training", c.Name, input.Quote(dates.Ambiguous), given)
	case dates.Order != "" && given != "" && dates.Order != given:
		c.Doubt(table.DateOrders, "the dates do not fit --date-order %s, and were read as %s", given, dates.Order)
	case dates.Order != "" && !slices.Contains(f.dateOrders, dates.Order):
		f.dateOrders = append(f.dateOrders, dates.Order)
	}
	return nil
}

// addDates adds the features of a column of the nodes that holds dates.
func (f *featureReader) addDates(c *table.Column, dates date.Column) error {
	if err := f.settleOrder(c, dates); err != nil {
		return err
	}
	checkDates(c, dates)
	c.Release()
	return f.addDate(c, naming.Pad(dates.Seconds, f.graph.Nodes(), math.NaN()))
}

// addDate adds the parts of a date, which is given by node. Where the nodes' times are dates, its age
// replaces its place in the calendar, since later rows lie beyond every date that training saw.
func (f *featureReader) addDate(c *table.Column, seconds []float64) error {
	if f.joined == "" {
		f.recordClock(c.Name, c)
	} else {
		f.recordClock(data.PartOf(f.joined, c.Name), c)
	}
	parts := date.Parts
	var kept []string
	if f.job.TimesAreDates {
		kept = f.addDays(c, aggregate.Spec{Op: aggregate.Age}, seconds, f.graph.Times)
		if !f.graph.Reading.Derived.Fixed {
			parts = f.recurringParts(c, f.graph.Times)
		}
	}
	ofCalendar, err := f.addParts(c, seconds, parts)
	c.Role, c.Note = table.RoleDate, strings.Join(slices.Concat(kept, ofCalendar), ", ")
	f.dates = append(f.dates, rowColumn{Column: c, values: seconds})
	return err
}

// addGaps adds the days between the dates of a row.
func (f *featureReader) addGaps() error {
	added := 0
	for _, pair := range datePairs(f.dates, f.graph.Reading.Derived.Fixed) {
		from, to := pair[0], pair[1]
		for _, fact := range f.addDays(to.Column, aggregate.Spec{Op: aggregate.Gap, From: from.Name}, from.values, to.values) {
			to.Note += ", " + fact
			added++
		}
	}
	return f.job.Memory.Spend(8 * added * f.graph.Nodes())
}

// addDays offers the days from one instant to another as a feature of a column.
func (f *featureReader) addDays(c *table.Column, spec aggregate.Spec, from, to []float64) (kept []string) {
	days := make([]float64, len(from))
	for node := range days {
		days[node] = (to[node] - from[node]) / date.Day
	}
	return f.offer(c, spec, days)
}

// offer adds a feature of a column's dates if the plan wants it, and then returns its wording.
func (f *featureReader) offer(c *table.Column, spec aggregate.Spec, values []float64) (kept []string) {
	fact := spec.Fact()
	spec.Over, spec.Key = aggregate.Date, c.Name
	if f.joined != "" {
		spec.Over, spec.Key, spec.Column = aggregate.Joined, f.joined, c.Name
	}
	name, wanted := f.graph.Reading.Derived.Offer(spec)
	if !wanted {
		return nil
	}
	f.graph.Numbers = append(f.graph.Numbers, data.NumberColumn{Name: name, Values: values})
	return []string{fact}
}

// addParts adds those of the parts that a model asks for or, in training, that vary. It returns their names.
func (f *featureReader) addParts(c *table.Column, instants []float64, parts []date.Part) (kept []string, err error) {
	for _, part := range parts {
		values := slices.Repeat([]float64{math.NaN()}, f.graph.Nodes())
		for row, seconds := range instants {
			values[row] = part.Of(seconds)
		}
		if f.graph.Reading.Derived.Fixed || part.Op == aggregate.Days || f.job.Predicting || varies(values) {
			kept = append(kept, f.offer(c, aggregate.Spec{Op: part.Op}, values)...)
		}
	}
	return kept, f.job.Memory.Spend(8 * len(kept) * f.graph.Nodes())
}

// recurringParts returns the parts that a date may give under --time. In training those are
// the ones whose cycle occurs twice in the data, since any other would only tell early rows from late.
func (f *featureReader) recurringParts(c *table.Column, times []float64) []date.Part {
	r := f.job.Reading
	if table.NewVocabulary(r.Ignore)[c.Key] || len(times) == 0 {
		return nil
	}
	span := slices.Max(times) - slices.Min(times)
	isChoosing := !r.Derived.Fixed && !f.job.Predicting
	return slices.DeleteFunc(slices.Clone(date.Parts), func(part date.Part) bool { return part.Cycle == 0 || isChoosing && span < 2*part.Cycle })
}

// varies reports whether there are two different values that are not NaN.
func varies(values []float64) bool {
	first := slices.IndexFunc(values, func(value float64) bool { return !math.IsNaN(value) })
	return first >= 0 && slices.ContainsFunc(values, func(value float64) bool { return math.Abs(value-values[first]) > 0 })
}

// readTimes reads when each node arose: a number as it is, a date in seconds since 1970.
func (f *featureReader) readTimes(c *table.Column) (err error) {
	var times []float64
	if s := number.NewSurvey(c); s.IsNumeric() {
		r := f.job.Reading
		if r.Derived.Has(func(s aggregate.Spec) bool {
			return s.Over == aggregate.Date && s.Key == r.Time || s.Op == aggregate.Age
		}) {
			return c.Table.Errorf(0, "column %q held dates in training, and now holds numbers; write a date as 2024-12-31 23:59:59", c.Name)
		}
		times, err = readNumericTimes(c, s, "correct it")
		if err != nil {
			return err
		}
	} else {
		dates := date.Read(c, f.job.Reading.DateOrder)
		if dates.Strays > 0 {
			return c.Errorf(dates.StrayRow, "--time needs numbers or dates, but column %q has %s; write a date as 2024-12-31 23:59:59", c.Name, input.Quote(dates.Stray))
		}
		if err := f.settleOrder(c, dates); err != nil {
			return err
		}
		checkDates(c, dates)
		times, f.job.TimesAreDates = dates.Seconds, true
		c.Name = f.job.Reading.Time // so that a model finds the parts
		kept, err := f.addParts(c, times, f.recurringParts(c, times))
		if err != nil {
			return err
		}
		c.Note = "dates"
		if kept != nil {
			c.Note += "; as features: " + strings.Join(kept, ", ")
		}
		c.Release()
	}
	f.job.Clock = c.Clock
	f.recordClock(timeOfNodes, c)
	f.graph.Times = naming.Pad(times, f.graph.Nodes(), math.NaN())
	if row := slices.IndexFunc(f.graph.Times, math.IsNaN); row >= 0 {
		return c.Errorf(row, "column %q does not say when the node %s arose; fill it in, or remove the row", c.Name, input.Quote(f.graph.IDs[row]))
	}
	if !f.job.Predicting && !varies(times) {
		c.Warn("one-time", "column %q has one time for all nodes, so none is earlier than another, and no aggregate sees another row; leave out --time, or name another column", c.Name)
	}
	return f.job.Memory.Spend(8 * len(times))
}
