package schema

// What is kept of a wide table. No choice depends on a label, or on the order of the rows or columns.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// columnLimits are the most columns of each kind that are used.
type columnLimits struct{ numbers, categories int }

// The limits, which docs/tables.md states.
var (
	edgeLimits       = columnLimits{numbers: 4, categories: 2}
	summarisedLimits = columnLimits{numbers: 16, categories: 8}
	joinedLimits     = columnLimits{numbers: 200, categories: 50}
)

const (
	pairedDates   = 4    // of a table, between which there are gaps
	countedLevels = 3    // of a category, which become numbers that are 0 or 1
	leastShare    = 0.05 // of the rows, for such a level
	enoughValues  = 256  // different ones, beyond which a column is worth no more
)

// countValues counts the cells that are not blank, and their different values up to enoughValues.
func countValues(values []float64) (filled, distinct int) {
	seen := map[float64]bool{}
	for _, value := range values {
		if math.IsNaN(value) {
			continue
		}
		filled++
		if len(seen) < enoughValues {
			seen[value] = true
		}
	}
	return filled, len(seen)
}

// worthOf ranks a column by the bits that it could hold, filled × log2(1 + distinct). So an amount
// comes before a flag, and before a code that few rows have. A column that the user declared comes first.
func worthOf(c *table.Column, filled, distinct int) int {
	if c.Declared {
		return math.MaxInt32
	}
	return int(1e6 * float64(filled) / float64(c.Len()) * math.Log2(float64(1+min(distinct, enoughValues))))
}

// keepBest leaves out the columns of least worth beyond a limit, and returns the rest in the order of their names.
func (r *columnReader) keepBest(columns []rowColumn, limit int) []rowColumn {
	if !r.plan.Fixed && len(columns) > limit {
		columns = naming.Largest(columns, len(columns), func(c rowColumn) (string, int) { return c.Name, c.worth })
		for _, c := range columns[limit:] {
			c.Ignore("only the " + input.Count(limit, "column") + " of its kind that hold most are used; --ignore others to make room")
		}
		columns = slices.Delete(columns, limit, len(columns))
	}
	slices.SortFunc(columns, func(a, b rowColumn) int { return data.CompareNames(a.Name, b.Name) })
	return columns
}

// isSerial reports whether values are whole numbers that never repeat, and lie too close for that to be chance.
// Among n draws from a span, about n² / (2 span) pairs are equal, so ten would be expected.
func isSerial(values []float64) bool {
	if len(values) == 0 || slices.ContainsFunc(values, func(value float64) bool { return value != math.Trunc(value) }) {
		return false
	}
	n := float64(len(values))
	if floats.Max(values)-floats.Min(values) >= n*n/20 {
		return false
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return len(slices.Compact(sorted)) == len(values)
}

// levelsToCount returns the levels of a category that become numbers: a fixed plan's, or the commonest.
func (r *columnReader) levelsToCount(c rowColumn) (levels []string) {
	if r.plan.Fixed {
		for _, s := range r.plan.Specs {
			if s.Column == c.Name && s.Level != "" && !slices.Contains(levels, s.Level) {
				levels = append(levels, s.Level)
			}
		}
		return levels
	}
	counts := make([]int, len(c.levels))
	for _, code := range c.codes {
		if code >= 0 {
			counts[code]++
		}
	}
	sizes := map[string]int{}
	for code, count := range counts {
		if count >= data.FewestRows && float64(count) >= leastShare*float64(len(c.codes)) { // a model names the level
			levels = append(levels, c.levels[code])
			sizes[c.levels[code]] = count
		}
	}
	return naming.Largest(levels, countedLevels, func(level string) (string, int) { return level, sizes[level] })
}

// datePairs returns the pairs of dates whose gaps are numbers, each with the one first that is more often
// the earlier. Of many dates it takes those with the fewest blanks. A fixed plan is offered every pair, both ways.
func datePairs(dates []rowColumn, isFixed bool) (pairs [][2]rowColumn) {
	limit := pairedDates
	if isFixed {
		limit = len(dates)
	}
	dates = naming.Largest(dates, limit, func(c rowColumn) (string, int) { return c.Name, -floats.Count(math.IsNaN, c.values) })
	for i, a := range dates {
		for _, b := range dates[i+1:] {
			earlier, later := 0, 0
			for row, instant := range a.values {
				if instant < b.values[row] {
					earlier++
				} else if instant > b.values[row] {
					later++
				}
			}
			if isFixed || earlier >= max(1, later) {
				pairs = append(pairs, [2]rowColumn{a, b})
			}
			if isFixed || later > earlier {
				pairs = append(pairs, [2]rowColumn{b, a})
			}
		}
	}
	return pairs
}
