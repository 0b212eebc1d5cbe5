package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// columnReader reads the columns of a table whose rows are not nodes: the edges, or a related table.
// Under a fixed plan it reads those that the plan mentions; otherwise it chooses them by what they hold.
type columnReader struct {
	plan   aggregate.Plan // only its columns that are made of this table
	limits columnLimits

	mark      byte   // the decimal mark that the columns agree on, or 0
	dateOrder string // that is given, or that some column has shown

	numbers, categories, dates []rowColumn
}

// rowColumn is a column that has been read, with a value or a code for each row.
type rowColumn struct {
	*table.Column
	values []float64 // numbers, or dates in seconds; NaN is a blank
	codes  []int32   // into levels; -1 is a blank
	levels []string
	worth  int // see [worthOf]
}

func (c rowColumn) asNumbers() aggregate.Numbers {
	return aggregate.Numbers{Name: c.Name, Values: c.values}
}

// plannedKinds returns the kind of each column that a plan mentions.
func plannedKinds(plan aggregate.Plan) map[string]table.Role {
	kinds := map[string]table.Role{}
	for _, s := range plan.Specs {
		switch {
		case s.Column == "" || s.Weight:
		case s.From != "":
			kinds[s.Column], kinds[s.From] = table.RoleDate, table.RoleDate
		case s.OfDate():
			kinds[s.Column] = table.RoleDate
		case s.Level != "" || s.Op == aggregate.Distinct || s.Op == aggregate.Levels:
			kinds[s.Column] = table.RoleCategory
		default:
			kinds[s.Column] = table.RoleNumber
		}
	}
	return kinds
}

// read reads a column as the kind that is declared or that its cells show.
func (r *columnReader) read(c *table.Column, s number.Survey) error {
	const fewestWords = 10
	isCode := table.QualifiedID.MatchString(c.Name) || s.Words >= max(fewestWords, s.Numbers/100) // as in 536365, C536379
	switch {
	case c.Kind == table.RoleDate:
		return r.readDates(c)
	case c.Index && !c.Declared && !date.Occur(c):
		c.Ignore("an index")
		return nil
	case c.Kind == table.RoleCategory && (c.Declared || !date.Occur(c)):
		return r.readCategories(c)
	case !c.Declared && s.Numbers+s.Words+s.Truths == 0:
		c.Ignore("empty")
		return nil
	case c.Kind == table.RoleNumber, s.IsNumeric() && !isCode:
		return r.readNumbers(c, s)
	case s.Words >= s.Numbers && date.Occur(c):
		return r.readDates(c)
	}
	err := r.readCategories(c)
	if c.Role == table.RoleCategory && s.IsNumeric() && !table.QualifiedID.MatchString(c.Name) {
		c.Warn("mixed-column", "column %q mixes numbers with words, and was read as categories; if the words mean no value, leave those cells blank", c.Name)
	}
	return err
}

func (r *columnReader) readNumbers(c *table.Column, s number.Survey) error {
	if err := c.Table.Job.Memory.Spend(8 * c.Len()); err != nil {
		return err
	}
	values := make([]float64, c.Len())
	remedy := "correct it, or leave the cell blank"
	if err := s.Read(r.mark, remedy, func(row int, value float64) { values[row] = value }); err != nil {
		return err
	}
	s.WarnOfAmounts()
	filled, distinct := countValues(values)
	switch {
	case c.Declared:
	case distinct == 1 && filled == len(values) && filled > 2:
		c.Ignore("it has one value")
		return nil
	case distinct == min(filled, enoughValues) && isSerial(values):
		c.Ignore("it numbers the rows")
		return nil
	}
	c.Role = table.RoleNumber
	r.numbers = r.keepBest(append(r.numbers, rowColumn{Column: c, values: values, worth: worthOf(c, filled, distinct)}), r.limits.numbers)
	return nil
}

func (r *columnReader) readCategories(c *table.Column) error {
	levels := naming.Index{Bound: 1 << 20}
	codes := slices.Repeat([]int32{-1}, c.Len())
	filled := 0
	for row, cell := range c.Texts() {
		if !naming.Missing(cell) {
			codes[row] = levels.Value(cell)
			filled++
		}
	}
	defer c.Release()
	distinct := len(levels.Names)
	switch {
	case c.Declared:
	case distinct <= 1 && (filled == 0 || filled == len(codes)):
		c.Ignore("it has one value")
		return nil
	case hardlyRepeats(distinct, filled):
		c.Ignore(cmp.Or(lint.Nearly(c, "left out"), differentInEveryRow))
		return nil
	case looksLikeSplit(levels.Names):
		c.Ignore("it looks like a split")
		return nil
	}
	if isVaried(distinct, filled) {
		lint.Nearly(c, "read as categories")
	}
	c.Role, c.Note = table.RoleCategory, input.Count(distinct, "value")
	column := rowColumn{Column: c, codes: codes, levels: levels.Names, worth: worthOf(c, filled, distinct)}
	r.categories = r.keepBest(append(r.categories, column), r.limits.categories)
	return c.Table.Job.Memory.Spend(4*len(codes) + levelCost*distinct)
}

// levelCost is the bytes that are charged for a name in an index.
const levelCost = 64

// readDates reads a column as categories instead if it turns out to hold few dates.
func (r *columnReader) readDates(c *table.Column) error {
	dates := date.Read(c, r.dateOrder)
	switch {
	case !c.Declared && !dates.IsDates():
		return r.readCategories(c)
	case dates.Strays > 0 && !dates.IsDates():
		return c.Errorf(dates.StrayRow, "column %q holds dates, but %s is not one; write it as 2024-12-31, or leave the cell blank", c.Name, input.Quote(dates.Stray))
	case dates.Ambiguous != "" && r.dateOrder == "":
		return c.Table.Errorf(0, unknownOrder, c.Name, input.Quote(dates.Ambiguous))
	}
	checkDates(c, dates)
	r.dateOrder = cmp.Or(r.dateOrder, dates.Order)
	c.Role = table.RoleDate
	c.Release()
	r.dates = append(r.dates, rowColumn{Column: c, values: dates.Seconds})
	return c.Table.Job.Memory.Spend(8 * c.Len())
}

// summaries returns what is to be summarised of the columns that were read.
func (r *columnReader) summaries() (columns []aggregate.Column) {
	for _, c := range r.numbers {
		columns = append(columns, aggregate.NumberOf(c.asNumbers()))
	}
	for _, c := range r.categories {
		category := aggregate.Category{Name: c.Name, Levels: len(c.levels), Codes: c.codes}
		columns = append(columns, aggregate.CodesOf(category))
		for _, level := range r.levelsToCount(c) {
			columns = append(columns, aggregate.IndicatorOf(category, level, int32(slices.Index(c.levels, level))))
		}
	}
	paired := map[*table.Column]bool{}
	for _, pair := range datePairs(r.dates, r.plan.Fixed) {
		columns = append(columns, aggregate.GapOf(pair[0].asNumbers(), pair[1].asNumbers()))
		paired[pair[0].Column], paired[pair[1].Column] = true, true
	}
	for _, c := range r.dates {
		if c.Role == table.RoleDate && paired[c.Column] {
			c.Note = "its gaps to the other dates are summarised"
		} else if c.Role == table.RoleDate {
			c.Ignore("a date is summarised only by its gap to another")
		}
	}
	return columns
}

// withoutLater blanks each date that has not passed by its own time. It returns how many there were.
func withoutLater(dates, times []float64) (blanked int) {
	for i, instant := range dates {
		if aggregate.KnownAt(instant) >= times[i] {
			dates[i] = math.NaN()
			blanked++
		}
	}
	return blanked
}
