package schema

// Times can be compared only if they are written alike: within a column, between tables, and with those of training.

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// The ways of writing dates. Model files hold these words and those of timeUnits, so they must not change.
const (
	withZone    = "with a zone"
	withoutZone = "without a zone"
	daysAlone   = "as days alone"
)

// timeUnits holds the ranges in which numbers are present-day times.
var timeUnits = []struct {
	least, greatest float64
	name            string
	seconds         float64 // in one unit; 0 if a counter could well be in the range
}{
	{1e4, 1e5, "in a spreadsheet's days", 0}, {1.9e7, 2.1e7, "written as yyyymmdd", 0}, {1e8, 1e10, "in seconds", 1}, {1e11, 1e13, "in milliseconds", 1e-3},
	{1.9e13, 2.1e13, "written as yyyymmddhhmmss", 0}, {1e14, 1e16, "in microseconds", 1e-6}, {1e17, 1e19, "in nanoseconds", 1e-9},
}

// checkDates records how a column's dates are written, and warns of what is doubtful in them.
func checkDates(c *table.Column, dates date.Column) {
	switch {
	case dates.Zoned > 0:
		c.Clock = withZone
	case dates.Unzoned > 0:
		c.Clock = withoutZone
	case dates.Dates > 0:
		c.Clock = daysAlone
	}
	if dates.Zoned > 0 && dates.Unzoned > 0 {
		c.Doubt(table.Zones, "took %s without a zone to be in UTC, though others have a zone; if they are local times, give them theirs", input.Count(dates.Unzoned, "time"))
	}
	if dates.Strays > 0 {
		c.Doubt(table.Dates, "took %s for missing; the first is %s on %s %d", input.Count(dates.Strays, "unreadable date"), input.Quote(dates.Stray), c.Table.Unit, c.Line(dates.StrayRow))
	}
	if dates.ShortYear != "" {
		c.Doubt(table.Years, "the last number of %s was taken for the year; four digits would leave no doubt", input.Quote(dates.ShortYear))
	} else if dates.LateYear != "" {
		c.Doubt(table.Years, "%s was taken to be in the 21st century; four digits would leave no doubt", input.Quote(dates.LateYear))
	}
}

// readNumericTimes reads times that are plain numbers. It refuses two units, since rows would then be out of order.
func readNumericTimes(c *table.Column, s number.Survey, remedy string) ([]float64, error) {
	if err := lint.RoundedTimes(c); err != nil {
		return nil, err
	}
	times := make([]float64, c.Len())
	if err := s.Read(0, remedy, func(row int, value float64) { times[row] = value }); err != nil {
		return nil, err
	}
	least, greatest, named := -1, -1, 0 // of the times that have a unit
	for row, time := range times {
		if unitOf(time) == "" {
			continue
		}
		named++
		if least < 0 || time < times[least] {
			least = row
		}
		if greatest < 0 || time > times[greatest] {
			greatest = row
		}
	}
	isBetween := func(time float64) bool { return time > times[least] && time < times[greatest] && unitOf(time) == "" }
	if 10*named <= 9*len(times) || slices.ContainsFunc(times, isBetween) { // a counter, which may have any size
		return times, nil
	}
	c.Clock = unitOf(times[least])
	if other := unitOf(times[greatest]); other != c.Clock {
		return nil, c.Errorf(greatest, "column %q has times in two units: %.0f is %s, but %.0f on %s %d is %s; give all of them in one unit",
			c.Name, times[greatest], other, times[least], c.Table.Unit, c.Line(least), c.Clock)
	}
	return times, nil
}

func unitOf(time float64) string {
	for _, unit := range timeUnits {
		if unit.least <= time && time < unit.greatest {
			return unit.name
		}
	}
	return ""
}

// unitsOf records what the tables have shown of their lengths of time.
func unitsOf(set *table.Dataset, times []float64) (units data.Units) {
	if set.TimesAreDates {
		units.Time = 1
	}
	for _, unit := range timeUnits {
		if unit.name == set.Clock && !areStamps(times) {
			units.Time = unit.seconds
		}
	}
	for _, t := range set.Tables {
		for _, c := range t.Columns.All(func(c *table.Column) bool { return c.Duration }) {
			units.Durations = append(units.Durations, c.Name)
		}
	}
	return units
}

// areStamps reports whether numbers all spell an hour or a minute, as 2024012511 does, and so only look like counts since 1970.
func areStamps(times []float64) bool {
	return !slices.ContainsFunc(times, func(number float64) bool {
		const layout = "200601021504"
		digits := strconv.FormatFloat(number, 'f', 0, 64)
		_, err := time.Parse(layout[:min(len(layout), len(digits))], digits)
		return err != nil
	})
}

// timeOfNodes is the key of the nodes' time among the clocks, whatever its column is called.
const timeOfNodes = "--time"

// recordClock keeps a column's way of writing times for the model, or compares it with that of training.
func (f *featureReader) recordClock(key string, c *table.Column) {
	r := &f.graph.Reading
	then, now := f.job.Reading.Clocks[key], c.Clock
	switch {
	case now == "":
	case !f.job.Predicting:
		clocks := map[string]string{}
		maps.Copy(clocks, r.Clocks)
		clocks[key] = now
		r.Clocks = clocks
	case then == "" || then == now:
	case then == withZone || now == withZone:
		c.Doubt(table.Zones, "the times are given %s, but those of training were given %s. A time with a zone is moved to UTC and one without stays as it is, "+
			"so the hours and weekdays may not be those that the model learned; write them as in training", now, then)
	case then != daysAlone && now != daysAlone:
		c.Doubt(table.Units, "the times are %s, but those of training were %s; write them as in training", now, then)
	}
}

// checkBesideNodes compares the times of the edges or of a related table with those of the nodes. If
// they are written otherwise, a node may see rows that are later than itself.
func checkBesideNodes(c *table.Column) error {
	own, nodes := c.Clock, c.Table.Job.Clock
	switch both := []string{own, nodes}; {
	case own == nodes || slices.Contains(both, "") || slices.Contains(both, daysAlone):
	case slices.Contains(both, withZone):
		c.Doubt(table.Zones, "the times are given %s, but the nodes' are given %s. Those without were taken to be in UTC; if they are local times, a node may see later rows, so give them their zone", own, nodes)
	default:
		return c.Table.Errorf(0, "the times in column %q are %s, but the nodes' are %s; give both in one unit", c.Name, own, nodes)
	}
	return nil
}

var timeOfDay = regexp.MustCompile(`^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?\s*([AaPp][Mm])?$`)

// warnOfClockApart finds times of day that stand beside the days of --time, as in many banks' exports.
func warnOfClockApart(days *table.Column, others table.Columns) {
	if days.Clock != daysAlone || days.Table.Job.Predicting {
		return
	}
	for _, c := range others {
		row, cell := lint.FirstOfMost(c, timeOfDay.Match)
		if row >= 0 && !c.Declared {
			c.Warn("clock-apart", "column %q holds times of day, such as %s, but --time %s has the day alone, so all rows of a day count as simultaneous; "+
				"if the two belong together, join them in one column", c.Name, input.Quote(cell), days.Flag())
			return
		}
	}
}
