package number

import (
	"regexp"
	"strconv"
	"time"

	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

var duration = regexp.MustCompile(`^(-?\d{1,6}) days?(?:,? \+?(\d\d?):(\d\d):(\d\d(?:\.\d+)?))?$`)

// InSeconds turns a column of durations as pandas writes them, such as
// "2 days 01:30:00", into seconds. It reports whether the column is one.
func InSeconds(c *table.Column) bool {
	for _, cell := range c.Texts() {
		if !naming.MissingNumber(cell) && !duration.Match(cell) {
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
	c.Type = table.Float64
	return true
}

func parseDuration(text string) (seconds float64, ok bool) {
	parts := duration.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	days, _ := strconv.Atoi(parts[1])
	clock, _ := time.ParseDuration("0" + parts[2] + "h0" + parts[3] + "m0" + parts[4] + "s")
	return (float64(days)*float64(24*time.Hour) + float64(clock)) / float64(time.Second), true
}
