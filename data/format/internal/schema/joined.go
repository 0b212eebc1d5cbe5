package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// join gives each node the cells of its key's only row as features, or blanks if there is none.
func (t *relatedTable) join(g *data.Graph) error {
	columns := t.columns
	if err := t.Job.Memory.Spend(8 * (len(columns.numbers) + len(columns.categories) + len(columns.dates)) * g.Nodes()); err != nil {
		return err
	}
	rowOf := t.rowsOfNodes(g.Nodes())
	offer := func(c rowColumn, op aggregate.Op) (name string, wanted bool) {
		return g.Reading.Derived.Offer(aggregate.Spec{Over: aggregate.Joined, Key: t.record.Name, Op: op, Column: c.Name})
	}
	for _, c := range columns.numbers {
		if name, wanted := offer(c, aggregate.Value); wanted {
			g.Numbers = append(g.Numbers, data.NumberColumn{Name: name, Values: pick(c.values, rowOf, math.NaN())})
		}
	}
	for _, c := range columns.categories {
		levels, codes := usedLevels(c.levels, pick(c.codes, rowOf, -1))
		if why := whyNotCategories(len(levels), math.MaxInt32); why != "" && !c.Declared {
			c.Ignore(why)
		} else if name, wanted := offer(c, aggregate.Levels); wanted {
			g.Categories = append(g.Categories, data.CategoryColumn{Name: name, Levels: levels, Codes: codes})
		}
	}
	if t.Job.TimesAreDates && !t.Job.Predicting {
		t.warnOfLaterRows(rowOf, g.Times)
	}
	features := featureReader{job: t.Job, graph: g, joined: t.record.Name}
	for _, c := range columns.dates {
		dates := pick(c.values, rowOf, math.NaN())
		if t.Job.TimesAreDates { // a date such as that of closing an account would tell the future
			if blanked := withoutLater(dates, g.Times); blanked > 0 && !t.Job.Predicting {
				t.Note("column %q is blank for %s, by whose time its date had not passed", c.Name, input.Count(blanked, "node"))
			}
		}
		if err := features.addDate(c.Column, dates); err != nil {
			return err
		}
	}
	return features.addGaps()
}

// warnOfLaterRows warns if nodes get the cells of rows none of whose dates had passed.
// Such a row may be a later event, as a cancellation is, and even its presence then tells the future.
func (t *relatedTable) warnOfLaterRows(rowOf []int32, times []float64) {
	if len(t.columns.numbers)+len(t.columns.categories) == 0 {
		return
	}
	early, name := 0, ""
	for node, row := range rowOf {
		first, column := math.Inf(1), ""
		for _, c := range t.columns.dates {
			if row >= 0 && c.values[row] < first {
				first, column = c.values[row], c.Name
			}
		}
		if column != "" && aggregate.KnownAt(first) >= times[node] {
			early, name = early+1, cmp.Or(name, column)
		}
	}
	if early > 0 {
		t.Warn("later-rows", "for %s, no date of the joined row had passed, yet its other cells are features, which may leak the future; if column %q says when a row arose, name it %q",
			input.Count(early, "node"), name, t.Job.Reading.Time)
	}
}

// rowsOfNodes returns the row that has each node's key, or -1.
func (t *relatedTable) rowsOfNodes(nodes int) []int32 {
	rowOfKey := slices.Repeat([]int32{-1}, len(t.nodeKey.values.Names))
	for row, key := range t.rowKey {
		if key >= 0 {
			rowOfKey[key] = int32(row)
		}
	}
	return pick(rowOfKey, t.nodeKey.codesOf(nodes), -1)
}

// pick returns the values at some places, with a blank for a place of -1.
func pick[T any](values []T, places []int32, blank T) []T {
	picked := slices.Repeat([]T{blank}, len(places))
	for i, place := range places {
		if place >= 0 {
			picked[i] = values[place]
		}
	}
	return picked
}

// usedLevels leaves out the levels that no code refers to, and renumbers the codes in place.
func usedLevels(levels []string, codes []int32) ([]string, []int32) {
	var used []string
	place := slices.Repeat([]int32{-1}, len(levels))
	for _, code := range codes {
		if code >= 0 && place[code] < 0 {
			place[code] = int32(len(used))
			used = append(used, levels[code])
		}
	}
	naming.Renumber(codes, place)
	return used, codes
}
