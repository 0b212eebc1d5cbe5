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
		parts := duration.FindStringSubmatch(string(old[row]))
		if parts == nil {
			return nil
		}
		days, _ := strconv.Atoi(parts[1])
		clock, _ := time.ParseDuration("0" + parts[2] + "h0" + parts[3] + "m0" + parts[4] + "s")
		return table.AppendFloat(nil, (float64(days)*float64(24*time.Hour)+float64(clock))/float64(time.Second))
	})
	c.Type = table.Float64
	return true
}
