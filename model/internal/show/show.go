// Package show words a graph's numbers for people: dates as dates, and lengths of time with their units.
package show

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
)

// Blank stands for a missing value.
const Blank = "blank"

const day = 24 * 60 * 60

// Name returns what to call a column. One that counts days loses that unit, since [Value] chooses its own.
func Name(g *data.Graph, column string) string {
	spec, _ := g.Reading.Derived.Find(column)
	date := spec.Key
	if spec.Over == aggregate.Joined {
		date = data.PartOf(spec.Key, spec.Column)
	}
	switch spec.Op {
	case aggregate.Days:
		return date
	case aggregate.Age:
		return data.PartOf(date, "how long before")
	case aggregate.Gap:
		return data.PartOf(date, "how long after "+spec.From)
	}
	return column
}

// Value words a value of a column. A number of the data's own gets so many digits, and a derived one at most four.
func Value(g *data.Graph, column string, x float64, digits int) string {
	spec, isDerived := g.Reading.Derived.Find(column)
	switch unit := secondsPerUnit(g, column); {
	case math.IsNaN(x):
		return Blank
	case unit > 0:
		return duration(x * unit)
	case spec.Op == aggregate.Days:
		return date(x)
	case spec.Op == aggregate.Month:
		return time.Month(x).String()
	case spec.Op == aggregate.Weekday:
		return time.Weekday(int(x) % 7).String() // Monday is 1
	case spec.Op == aggregate.Hour:
		return fmt.Sprintf("%02.0f:00", x)
	case spec.Op == aggregate.Rate && g.Units.Time > 0:
		return Number(x*day/g.Units.Time, 3) + " a day"
	case isDerived && spec.Op != aggregate.Value:
		return Number(x, min(4, digits))
	}
	return Number(x, digits)
}

// secondsPerUnit is 0 unless a column holds lengths of time in a known unit.
func secondsPerUnit(g *data.Graph, column string) float64 {
	spec, isDerived := g.Reading.Derived.Find(column)
	switch spec.Op {
	case aggregate.SinceFirst, aggregate.SinceLast, aggregate.SinceThirdLast, aggregate.SinceTenthLast, aggregate.SinceSame:
		return g.Units.Time
	case aggregate.Age, aggregate.Gap:
		return day
	case aggregate.Distinct, aggregate.ShareSame:
		return 0
	}
	if isDerived {
		column = spec.Column
	}
	switch {
	case spec.From != "":
		return day
	case slices.Contains(g.Units.Durations, column):
		return 1
	}
	return 0
}

// Number writes the whole part of a number in full, and otherwise so many digits.
func Number(x float64, digits int) string {
	size := math.Abs(x)
	if size < 1e15 && (x == math.Trunc(x) || size >= math.Pow10(digits-1)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// date gives the time of day too, unless that is midnight.
func date(days float64) string {
	seconds := int64(math.Round(days * day))
	layout := "2006-01-02 15:04"
	if seconds%day == 0 {
		layout = time.DateOnly
	}
	return time.Unix(seconds, 0).UTC().Format(layout)
}

// duration uses the largest unit that the length has two of, as in "90 seconds" and "3.7 days".
func duration(seconds float64) string {
	name, amount := "second", seconds
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"minute", 60}, {"hour", 60 * 60}, {"day", day}, {"year", 365.25 * day}} {
		if size := math.Abs(seconds); size >= 2*unit.seconds || size == unit.seconds {
			name, amount = unit.name, seconds/unit.seconds
		}
	}
	if math.Abs(amount) != 1 {
		name = english.PluralWord(2, name, "")
	}
	return Number(amount, 2) + " " + name
}
