package format3

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/model/internal/format2"
)

// Derived says how an aggregate, a part of a date or a joined column is made.
type Derived struct {
	Name    string `json:"name"`
	Over    string `json:"over"`
	Key     string `json:"key,omitempty"`
	OneType bool   `json:"one_type,omitempty"`
	Op      string `json:"op"`
	Column  string `json:"column,omitempty"`
	Weight  bool   `json:"weight,omitempty"`
	From    string `json:"from,omitempty"`
	Level   string `json:"level,omitempty"`
}

// Table says how a related table was read.
type Table struct {
	Name      string   `json:"name"`
	Key       string   `json:"key"`
	ByID      bool     `json:"by_id,omitempty"`
	Columns   []string `json:"columns"`
	Time      string   `json:"time,omitempty"`
	Joined    bool     `json:"joined,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
}

// Format 2 stored only the names of its derived columns. These are the words that it
// had for each operation, with * for a column, so they must never change.
var (
	edgeWords = [][2]string{{"count", "count"}, {"repeats", "repeats"}, {"total", "total *"}, {"mean", "mean *"}, {"least", "least *"}, {"greatest", "greatest *"}}
	dateWords = [][2]string{{"days", "days since 1970"}, {"month", "month"}, {"day_of_month", "day of the month"}, {"weekday", "weekday"}, {"hour", "hour"}}

	groupWords = [][2]string{
		{"other_rows", "other rows"}, {"earlier_rows", "earlier rows"}, {"since_first", "time since the first"}, {"since_last", "time since the last"},
		{"since_third_last", "time since the third last"}, {"since_tenth_last", "time since the tenth last"},
		{"mean_of_others", "mean * of the others"}, {"mean_earlier", "mean earlier *"}, {"deviation_earlier", "deviation of earlier *"},
		{"less_mean", "* less the mean"}, {"less_last", "* less the last"},
		{"distinct", "different values of *"}, {"share_same", "share with the same *"}, {"since_same", "time since the same *"},
	}
)

// upgradeDerived recovers the derived columns from their names. A name that can be read in two
// ways gives both, and the data then has the columns for only one.
func upgradeDerived(f format2.Fit) (derived []Derived) {
	r := f.Training.Reading
	for _, name := range derivedNames(f) {
		add := func(rows Derived, subject string, words [][2]string) {
			fact, found := strings.CutPrefix(name, subject+": ")
			for _, word := range words {
				if column, fits := match(fact, word[1]); found && fits {
					rows.Name, rows.Op, rows.Column = name, word[0], column
					rows.Weight = rows.Over != "group" && column == cmp.Or(r.EdgeWeight, "weight")
					derived = append(derived, rows)
				}
			}
		}
		for _, link := range r.Link {
			add(Derived{Over: "group", Key: link}, link, groupWords)
		}
		for _, direction := range [][2]string{{"undirected", ""}, {"outgoing", "outgoing "}, {"incoming", "incoming "}} {
			over, prefix := direction[0], direction[1]
			add(Derived{Over: over}, prefix+"edges", edgeWords)
			quoted, _ := strconv.QuotedPrefix(strings.TrimPrefix(name, prefix))
			if kind, err := strconv.Unquote(quoted); err == nil {
				add(Derived{Over: over, Key: kind, OneType: true}, prefix+quoted+" edges", edgeWords)
			}
		}
		if end := strings.LastIndex(name, ": "); end >= 0 {
			add(Derived{Over: "date", Key: name[:end]}, name[:end], dateWords)
		}
	}
	return derived
}

// derivedNames falls back on the recipes, since a graph that was built in memory recorded no names.
func derivedNames(f format2.Fit) (names []string) {
	if f.Training.Reading.Derived != nil {
		return f.Training.Reading.Derived
	}
	recipe := f.Template.Recipe
	if recipe.Scores != nil {
		recipe = recipe.Scores.Inputs
	}
	for _, number := range recipe.Aggregates {
		names = append(names, number.Name)
	}
	return names
}

// match returns what stands in a text for the * of a pattern.
func match(text, pattern string) (column string, fits bool) {
	before, after, hasColumn := strings.Cut(pattern, "*")
	if !hasColumn {
		return "", text == pattern
	}
	column, starts := strings.CutPrefix(text, before)
	column, ends := strings.CutSuffix(column, after)
	return column, starts && ends
}
