package number

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// The ways in which programs write a duration. A sign before the days is theirs alone, as in pandas' "-1 days +19:30:00".
var (
	daysAndClock  = regexp.MustCompile(`^(?:(-?\d{1,6}) days?,? ?)?(?:([-+]?\d{1,6}):(\d\d):(\d\d(?:\.\d+)?))?$`)
	isoDuration   = regexp.MustCompile(`^(-?)P(?:(-?\d{1,6})D)?(?:T((?:-?[\d.]+[HMS])+))?$`)
	sparkInterval = regexp.MustCompile(`^INTERVAL '(-?)(\d+) ([\d:.]+)' DAY TO SECOND$`)
)

// InSeconds turns a column of durations or times of day, such as "2 days 01:30:00", "49:30:00"
// or "P2DT1H30M", into seconds. It reports whether the column is one.
func InSeconds(c *table.Column) bool {
	for _, cell := range c.Texts() {
		if !naming.MissingNumber(cell) && string(cell) != "NaT" && !IsDuration(cell) {
			return false
		}
	}
	c.Rewrite(c.Len(), func(row int, old [][]byte) []byte {
		seconds, ok := parseDuration(string(old[row]))
		if !ok {
			return nil
		}
		return table.AppendFloat(nil, seconds)
	})
	c.Type, c.Duration = table.Float64, true
	return true
}

// IsDuration reports whether a cell is a duration or a time of day.
func IsDuration(cell []byte) bool {
	_, ok := parseDuration(string(cell))
	return ok
}

var clockParts = regexp.MustCompile(`-?[\d.]+[HMS]`)

func parseDuration(text string) (seconds float64, ok bool) {
	sign, days, clock := "", "", []string(nil)
	if parts := sparkInterval.FindStringSubmatch(text); parts != nil {
		sign, text = parts[1], parts[2]+" days "+parts[3]
	}
	if parts := daysAndClock.FindStringSubmatch(text); parts != nil {
		days = parts[1]
		if parts[2] != "" {
			clock = []string{parts[2] + "h" + parts[3] + "m" + parts[4] + "s"}
		}
	} else if parts := isoDuration.FindStringSubmatch(text); parts != nil {
		sign, days, clock = parts[1], parts[2], clockParts.FindAllString(parts[3], -1)
	}
	count, _ := strconv.Atoi(days)
	nanoseconds := float64(count) * float64(24*time.Hour)
	for _, part := range clock {
		length, err := time.ParseDuration(strings.ToLower(part))
		if err != nil {
			return 0, false
		}
		nanoseconds += float64(length)
	}
	if sign != "" {
		nanoseconds = -nanoseconds
	}
	return nanoseconds / float64(time.Second), days != "" || clock != nil
}
