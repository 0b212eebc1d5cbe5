package table

import (
	"fmt"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// Warn records a warning about the column, which starts with its table's path.
func (c *Column) Warn(code input.Code, format string, args ...any) {
	c.Table.Job.WarnAbout(c.Name, code, "%v", c.Table.Errorf(0, format, args...))
}

// Doubt is a warning that thousands of a table's columns may share.
type Doubt struct {
	code  input.Code
	topic string // completes "further columns have doubtful"
}

// The doubts.
var (
	DecimalMarks = Doubt{"decimal-mark", "decimal marks"}
	Units        = Doubt{"unit", "units"}
	Currencies   = Doubt{"currencies", "currencies"}
	Dashes       = Doubt{"dashes", "dashes"}
	DateOrders   = Doubt{"date-order", "date orders"}
	Years        = Doubt{"short-year", "years"}
	Dates        = Doubt{"unreadable-dates", "dates"}
	Zones        = Doubt{"zone", "time zones"}
	Kinds        = Doubt{"nearly", "kinds of values"}
)

// Doubt warns of the first few columns that have a doubt, and says once that there are more.
func (c *Column) Doubt(d Doubt, format string, args ...any) {
	const most = 5
	warned := c.Table.Job.Warned
	warned[d.code]++
	if warned[d.code] <= most {
		c.Warn(d.code, "in column %q, %s", c.Name, fmt.Sprintf(format, args...))
	} else if warned[d.code] == most+1 {
		c.Table.Warn(d.code, "further columns have doubtful %s, starting with %q", d.topic, c.Name)
	}
}
