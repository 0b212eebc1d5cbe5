package aggregate

import "math"

const day = 24 * 60 * 60

// Column is something that each row of an edge table, or of a related table, has to be summarised.
type Column struct {
	spec   Spec                    // says only which column is meant
	at     func(row int32) float64 // NaN is a blank
	isCode bool                    // the values are codes below levels, and only their variety counts
	levels int
	dates  [][]float64 // the value is not known until these have passed
}

// NumberOf returns a column of numbers as they are.
func NumberOf(c Numbers) Column {
	return Column{spec: Spec{Column: c.Name}, at: func(row int32) float64 { return c.Values[row] }}
}

// GapOf returns the days from one date to another. Both are in seconds.
func GapOf(from, to Numbers) Column {
	days := func(row int32) float64 { return (to.Values[row] - from.Values[row]) / day }
	return Column{spec: Spec{Column: to.Name, From: from.Name}, at: days, dates: [][]float64{from.Values, to.Values}}
}

// CodesOf returns a column whose different values are counted.
func CodesOf(c Category) Column {
	code := func(row int32) float64 {
		if c.Codes[row] < 0 {
			return math.NaN()
		}
		return float64(c.Codes[row])
	}
	return Column{spec: Spec{Column: c.Name}, at: code, isCode: true, levels: c.Levels}
}

// IndicatorOf returns a column that is 1 where a category has a level, and 0 where it has another.
// The code is the level's, or -1 if no row has it.
func IndicatorOf(c Category, level string, code int32) Column {
	indicator := func(row int32) float64 {
		switch {
		case c.Codes[row] < 0:
			return math.NaN()
		case c.Codes[row] == code:
			return 1
		}
		return 0
	}
	return Column{spec: Spec{Column: c.Name, Level: level}, at: indicator}
}

// OfEdges returns the column of some edges, given the row from which each was read.
func (c Column) OfEdges(rows []int32) Column {
	at := c.at
	c.at = func(edge int32) float64 { return at(rows[edge]) }
	c.dates = nil
	return c
}

// describe returns the Spec of an operation on the column, over the rows that a Spec names.
func (c Column) describe(rows Spec, op Op) Spec {
	s := c.spec
	s.Over, s.Key, s.OneType, s.Op = rows.Over, rows.Key, rows.OneType, op
	return s
}

// KnownAt returns the last instant at which a date, in seconds since 1970, may still lie ahead.
// That is the date itself or, if it has no time of day, the end of its day.
func KnownAt(date float64) float64 {
	if date != math.Floor(date/day)*day {
		return date
	}
	return math.Nextafter(date+day, date)
}
