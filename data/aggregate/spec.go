// Package aggregate describes a node by other rows: those of its groups, its edges, and those of related tables.
// It works on plain slices, and reads no label. It is a building block, and may change.
package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Spec says how one derived column is made: an operation on a column, over some rows.
// Model files hold the values of its constants, so those must not change.
type Spec struct {
	// Name is the derived column's. It is for people, and nothing is inferred from it.
	Name string `json:"name"`

	Over Over `json:"over"`

	// Key is the column of the link or of the date, the name of the related table or, if OneType is set, the type of the edges.
	Key     string `json:"key,omitempty"`
	OneType bool   `json:"one_type,omitempty"`

	Op     Op     `json:"op"`
	Column string `json:"column,omitempty"` // empty if the operation needs none
	Weight bool   `json:"weight,omitempty"` // the column is the edges' weights, whatever its heading is now

	From  string `json:"from,omitempty"`  // the value is the days since the date in this column
	Level string `json:"level,omitempty"` // the value is 1 where the column has this level, and otherwise 0
}

// Over says which rows a [Spec] summarises.
type Over string

// The rows that can be summarised.
const (
	Undirected Over = "undirected" // a node's edges
	Outgoing   Over = "outgoing"
	Incoming   Over = "incoming"
	Group      Over = "group"   // the rows that share a value with the node
	Date       Over = "date"    // no other row: a part of the node's own date
	Related    Over = "related" // the rows of another table that have the node's key
	Joined     Over = "joined"  // the only such row
)

// Op is the operation of a [Spec].
type Op string

// The operations on edges.
const (
	Count    Op = "count"
	Repeats  Op = "repeats"
	Total    Op = "total"
	Mean     Op = "mean"
	Least    Op = "least"
	Greatest Op = "greatest"
)

// The operations on a group. With times they read its earlier rows, and otherwise its other rows.
const (
	OtherRows        Op = "other_rows"
	EarlierRows      Op = "earlier_rows"
	SinceFirst       Op = "since_first"
	SinceLast        Op = "since_last"
	SinceThirdLast   Op = "since_third_last"
	SinceTenthLast   Op = "since_tenth_last"
	MeanOfOthers     Op = "mean_of_others"
	MeanEarlier      Op = "mean_earlier"
	DeviationEarlier Op = "deviation_earlier"
	LessMean         Op = "less_mean"
	LessLast         Op = "less_last"
	Distinct         Op = "distinct"
	ShareSame        Op = "share_same"
	SinceSame        Op = "since_same"
)

// The further operations on a related table, which also has some of those above.
const (
	Rows         Op = "rows"
	Rate         Op = "rate"
	Last         Op = "last"
	MeanOfLast3  Op = "mean_of_last_3"
	MeanOfLast10 Op = "mean_of_last_10"
	Value        Op = "value"  // a joined number
	Levels       Op = "levels" // a joined category
)

// The parts of a date.
const (
	Days       Op = "days"
	Month      Op = "month"
	DayOfMonth Op = "day_of_month"
	Weekday    Op = "weekday"
	Hour       Op = "hour"
	Age        Op = "age" // the days from the date to the node's time
	Gap        Op = "gap" // the days from another date of the row
)

// wording is how each operation is shown, with %s for its column.
var wording = map[Op]string{
	Count: "count", Repeats: "repeats", Total: "total %s", Mean: "mean %s", Least: "least %s", Greatest: "greatest %s",

	OtherRows: "other rows", EarlierRows: "earlier rows",
	SinceFirst: "time since the first", SinceLast: "time since the last",
	SinceThirdLast: "time since the third last", SinceTenthLast: "time since the tenth last",
	MeanOfOthers: "mean %s of the others", MeanEarlier: "mean earlier %s", DeviationEarlier: "deviation of earlier %s",
	LessMean: "%s less the mean", LessLast: "%s less the last",
	Distinct: "different values of %s", ShareSame: "share with the same %s", SinceSame: "time since the same %s",

	Rows: "rows", Rate: "rows per unit of time", Last: "last %s", MeanOfLast3: "mean %s of the last 3", MeanOfLast10: "mean %s of the last 10",
	Value: "%s", Levels: "%s",

	Age: "age in days", Gap: "days since %s",
	Days: "days since 1970", Month: "month", DayOfMonth: "day of the month", Weekday: "weekday", Hour: "hour",
}

// OfEdges reports whether it summarises edges.
func (s Spec) OfEdges() bool { return s.Over == Undirected || s.Over == Outgoing || s.Over == Incoming }

// OfTable reports whether it is made of a related table.
func (s Spec) OfTable() bool { return s.Over == Related || s.Over == Joined }

// OfDate reports whether it is made of one row's date.
func (s Spec) OfDate() bool {
	return slices.Contains([]Op{Days, Month, DayOfMonth, Weekday, Hour, Age, Gap}, s.Op)
}

// IsFeature reports whether it stands among a node's own features, and not among its aggregates.
func (s Spec) IsFeature() bool { return s.Over == Date || s.Over == Joined }

// Known reports whether this release can make the column.
func (s Spec) Known() bool {
	return wording[s.Op] != "" && (s.OfEdges() || s.OfTable() || s.Over == Group || s.Over == Date)
}

// Subject words the rows, as in `outgoing "pays" edges`.
func (s Spec) Subject() string {
	if !s.OfEdges() {
		return s.Key
	}
	subject := "edges"
	if s.OneType {
		subject = fmt.Sprintf("%q edges", s.Key)
	}
	if s.Over != Undirected {
		subject = string(s.Over) + " " + subject
	}
	return subject
}

// Fact words the operation, as in "mean earlier amount".
func (s Spec) Fact() string {
	operand := s.Column
	switch {
	case s.Op == Gap:
		operand = s.From
	case s.From != "":
		operand = "days from " + s.From + " to " + s.Column
	case s.Level != "":
		operand = s.Column + "=" + s.Level
	}
	fact := strings.Replace(wording[s.Op], "%s", operand, 1)
	if s.Over == Joined && s.OfDate() {
		return s.Column + ": " + fact
	}
	return fact
}

// identity leaves out what only people read.
func (s Spec) identity() Spec {
	s.Name = ""
	if s.Weight {
		s.Column = ""
	}
	return s
}

// Plan lists a graph's derived columns. Reading the training data chooses them and fixes the
// plan, which the model stores, so that later data gets the same columns under the same names.
type Plan struct {
	Fixed bool
	Specs []Spec
}

// Offer returns the name under which a column is to be made, if it is. An open plan takes every column.
func (p *Plan) Offer(s Spec) (name string, wanted bool) {
	if !p.Fixed {
		s.Name = s.Subject() + ": " + s.Fact()
		p.Specs = append(slices.Clip(p.Specs), s)
		return s.Name, true
	}
	for _, listed := range p.Specs {
		if listed.identity() == s.identity() {
			return listed.Name, true
		}
	}
	return "", false
}

// Has reports whether some column of the plan passes a test.
func (p Plan) Has(test func(Spec) bool) bool { return slices.ContainsFunc(p.Specs, test) }

// Only returns the plan with just the columns that pass a test.
func (p Plan) Only(test func(Spec) bool) Plan {
	p.Specs = slices.DeleteFunc(slices.Clone(p.Specs), func(s Spec) bool { return !test(s) })
	return p
}

// Find returns the column with a name.
func (p Plan) Find(name string) (s Spec, found bool) {
	at := slices.IndexFunc(p.Specs, func(s Spec) bool { return s.Name == name })
	if at < 0 {
		return Spec{}, false
	}
	return p.Specs[at], true
}

// Fix returns the plan fixed, with its columns in the order of their names.
func (p Plan) Fix() Plan {
	return Plan{true, slices.SortedStableFunc(slices.Values(p.Specs), func(a, b Spec) int { return naming.Compare(a.Name, b.Name) })}
}
