package date

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

var clockDigits = regexp.MustCompile(`\d:\d\d(:\d\d(\.\d+)?)?`)

// Period reads a date that a user typed, and returns the seconds since 1970 at which it
// starts and before which it ends. 2024-05 lasts for a month, 2024-05-31 for a day,
// and 2024-05-31 10:00 for a minute. The order of day and month may be empty.
func Period(text, order string) (start, end float64, err error) {
	if first, err := time.Parse("2006", text); err == nil {
		return seconds(first), seconds(first.AddDate(1, 0, 0)), nil
	}
	if first, err := time.Parse("2006-01", text); err == nil {
		return seconds(first), seconds(first.AddDate(0, 1, 0)), nil
	}
	if first, err := time.Parse("2006-01-02T15", strings.Replace(text, " ", "T", 1)); err == nil {
		return seconds(first), seconds(first.Add(time.Hour)), nil
	}
	first, err := instant(text, order)
	if err != nil {
		return 0, 0, err
	}
	start = seconds(first)
	switch clock := clockDigits.FindStringSubmatch(text); {
	case clock == nil:
		return start, start + Day, nil
	case clock[1] == "":
		return start, start + 60, nil
	case clock[2] == "":
		return start, start + 1, nil
	}
	return start, math.Nextafter(start, math.Inf(1)), nil
}

func instant(text, order string) (time.Time, error) {
	read := func(order string) (time.Time, bool) {
		return parse([]byte(text), slices.Concat(plainDays, orderedDays[order]), slices.Clone(clocks))
	}
	if order != "" {
		if found, ok := read(order); ok {
			return found, nil
		}
	}
	dayFirst, dayFits := read(DayFirst)
	monthFirst, monthFits := read(MonthFirst)
	switch {
	case !dayFits && !monthFits:
		return time.Time{}, fmt.Errorf("%q is not a date; write it as 2024-05-31", text)
	case !dayFits:
		return monthFirst, nil
	case monthFits && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("%q could have the day or the month first; write it as 2024-05-31", text)
	}
	return dayFirst, nil
}
