// Package date reads columns of dates and timestamps.
package date

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// The orders of a date such as 01/02/2024, as --date-order names them.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

// The layouts of package time: those of a day that mean one thing, those whose
// day and month could be swapped, and those of the clock that may follow.
var (
	plainDays = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
		"Mon, 2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006"}
	orderedDays = map[string][]string{
		DayFirst:   {"2/1/2006", "2.1.2006", "2-1-2006", "2. 1. 2006", "2/1/06", "02.01.06"},
		MonthFirst: {"1/2/2006", "1.2.2006", "1-2-2006", "1. 2. 2006", "1/2/06", "01.02.06"},
	}
	clocks = []string{"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04", "15:04Z07:00",
		"3:04:05PM", "3:04:05PMZ07:00", "3:04:05PMZ0700", "3:04PM", "3:04PMZ07:00"}

	shortYear = regexp.MustCompile(`^\d+[/.]\d+[/.]\d\d( |$)`)
)

// Column is a column that has been read as dates.
type Column struct {
	Seconds []float64 // since 1970 in UTC, for each row; NaN if there is no date

	Dates, Strays int // the cells that are dates, and those that are neither dates nor blank
	StrayRow      int // of the first
	Stray         string

	Order     string // that the cells show, if they show one
	Ambiguous string // a cell that the other order would read otherwise, if the cells show none
	ShortYear string // a cell of three small numbers, whose last was taken for the year
	LateYear  string // a cell whose year of two digits was taken for one from 2040 on

	Zoned, Unzoned int // the times of day that have a zone, and those that have none
}

// Read reads a column, with day and month in the given order unless its cells
// fit the other better. It gives up once over a tenth of the rows are strays.
func Read(c *table.Column, order string) Column {
	read, ordered := readText(c, DayFirst)
	if !ordered && read.Strays == 0 {
		return read
	}
	other, _ := readText(c, MonthFirst)
	switch {
	case other.Dates > read.Dates:
		other.Order = MonthFirst
		return other
	case other.Dates < read.Dates:
		read.Order = DayFirst
		return read
	}
	for row, cell := range c.Texts() {
		if row < min(len(read.Seconds), len(other.Seconds)) && math.Abs(read.Seconds[row]-other.Seconds[row]) > 0 {
			read.Ambiguous, other.Ambiguous = string(cell), string(cell)
			break
		}
	}
	if order == MonthFirst {
		return other
	}
	return read
}

// Occur reports whether a sample of the cells that are not blank has a date. It is far quicker than [Read] on other text.
func Occur(c *table.Column) bool {
	const first, sample = 100, 1000
	days, times := slices.Concat(plainDays, orderedDays[DayFirst], orderedDays[MonthFirst]), slices.Clone(clocks)
	filled := 0
	for _, cell := range c.Texts() {
		if len(cell) == 0 {
			continue
		}
		filled++
		if filled > first && filled%(1+c.Len()/sample) != 0 {
			continue
		}
		if _, ok := parse(cell, days, times); ok {
			return true
		}
	}
	return false
}

// Fits reports whether a cell is a date, with the day or the month first.
func Fits(cell []byte) bool {
	_, ok := parse(cell, slices.Concat(plainDays, orderedDays[DayFirst], orderedDays[MonthFirst]), slices.Clone(clocks))
	return ok
}

// IsDates reports whether there are dates, and at most a tenth of the cells that are not blank are strays.
func (c Column) IsDates() bool { return c.Dates > 0 && c.Strays*9 <= c.Dates }

// readText also reports whether any cell needed the order.
func readText(c *table.Column, order string) (read Column, ordered bool) {
	days, times := slices.Concat(plainDays, orderedDays[order]), slices.Clone(clocks)
	for row, cell := range c.Texts() {
		read.Seconds = append(read.Seconds, math.NaN())
		if naming.MissingNumber(cell) || string(cell) == "NaT" {
			continue
		}
		instant, ok := parse(cell, days, times)
		if ok {
			read.Seconds[row] = seconds(instant)
			read.Dates++
			ordered = ordered || slices.Contains(orderedDays[order], days[0])
			read.noteYear(cell, days[0], instant)
			read.noteZone(cell, times[0], c.Zoned)
			continue
		}
		if read.Strays == 0 {
			read.StrayRow, read.Stray = row, string(cell)
		}
		read.Strays++
		if read.Strays*10 > c.Len() {
			break
		}
	}
	return read, ordered
}

// noteYear keeps the first cell whose year is in doubt, given the layout that fitted it.
func (c *Column) noteYear(cell []byte, layout string, instant time.Time) {
	const late = 2040
	if !strings.HasSuffix(layout, "06") || strings.HasSuffix(layout, "2006") {
		return
	}
	if c.ShortYear == "" && shortYear.Match(cell) {
		c.ShortYear = string(cell)
	}
	if c.LateYear == "" && instant.Year() >= late {
		c.LateYear = string(cell)
	}
}

// noteZone counts a cell's time of day, given the layout that fitted it.
func (c *Column) noteZone(cell []byte, layout string, isStoredZoned bool) {
	hasClock := bytes.IndexByte(cell, ':') >= 0
	switch {
	case isStoredZoned, hasClock && (strings.Contains(layout, "Z") || bytes.HasSuffix(cell, []byte("UTC")) || bytes.HasSuffix(cell, []byte("GMT"))):
		c.Zoned++
	case hasClock:
		c.Unzoned++
	}
}

var tidyClock = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "", "GMT", "", "am", "AM", "pm", "PM")

// parse reads a day, and the clock that may follow it. Without a zone, it is in UTC.
func parse(cell []byte, days, times []string) (time.Time, bool) {
	const shortest, longest = len("1/2/06"), 64
	if len(cell) < shortest || len(cell) > longest {
		return time.Time{}, false
	}
	text := string(cell)
	beforeColon, _, hasClock := strings.Cut(text, ":")
	if !hasClock {
		return parseAny(days, text)
	}
	start := len(strings.TrimRight(beforeColon, "0123456789"))
	day, ok := parseAny(days, strings.TrimRight(text[:start], "T, "))
	if !ok {
		return day, false
	}
	clock, ok := parseAny(times, tidyClock.Replace(text[start:]))
	return day.Add(clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))), ok
}

// parseAny moves the layout that fits to the front, as the next cell will be alike.
func parseAny(layouts []string, text string) (time.Time, bool) {
	for i, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			layouts[0], layouts[i] = layout, layouts[0]
			return parsed, true
		}
	}
	return time.Time{}, false
}

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

// Day is the length of one, in seconds.
const Day = 24 * 60 * 60

// Part is a number that is taken from a date.
type Part struct {
	Op    aggregate.Op
	Cycle float64             // in seconds, after which it repeats; 0 if that is no fixed time
	of    func(time.Time) int // nil for the instant
}

// Parts lists the features of a date. The first is the instant itself.
var Parts = []Part{
	{aggregate.Days, 0, nil},
	{aggregate.Month, 0, func(t time.Time) int { return int(t.Month()) }},
	{aggregate.DayOfMonth, 0, time.Time.Day},
	{aggregate.Weekday, 7 * Day, func(t time.Time) int { return 1 + (int(t.Weekday())+6)%7 }}, // Monday is 1
	{aggregate.Hour, Day, time.Time.Hour},
}

// Of returns the part of an instant in UTC, or NaN for NaN.
func (p Part) Of(seconds float64) float64 {
	if p.of == nil || math.IsNaN(seconds) {
		return seconds / Day
	}
	return float64(p.of(time.Unix(int64(math.Floor(seconds)), 0).UTC()))
}
