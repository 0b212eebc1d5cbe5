package schema

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// recogniseTables gives each related table its record: a new one or, under a fixed plan, that of training.
func recogniseTables(set *table.Dataset) ([]*relatedTable, error) {
	var tables []*relatedTable
	for _, given := range set.Related {
		if given.Headless || given.Columns.Named(given.Key) == nil {
			return nil, given.Errorf(0, "no header names the column %q, which --table gives as the key%s", given.Key, headingsIfAny(given.Table))
		}
		tables = append(tables, &relatedTable{Related: given})
	}
	if set.Reading.Derived.Fixed {
		return tables, matchTables(tables, set.Reading)
	}
	taken := table.NewVocabulary(set.Reading.Link, []string{"edges", "outgoing edges", "incoming edges"}) // other aggregates begin so
	for _, t := range tables {
		name := stem(t.Path)
		for n := 2; taken[naming.Key(name)]; n++ {
			name = stem(t.Path) + " " + strconv.Itoa(n)
		}
		taken[naming.Key(name)] = true
		t.record = data.RelatedTable{Name: name, Key: t.Key}
		for _, c := range t.Columns {
			t.record.Columns = append(t.record.Columns, c.Name)
		}
	}
	return tables, nil
}

func headingsIfAny(t *table.Table) string {
	if t.Headless || len(t.Columns) == 0 {
		return ""
	}
	return "; the columns are " + t.Columns.String()
}

// stem returns "orders" for "shop/orders.csv.gz".
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	if path == input.Stdin {
		name = ""
	}
	return cmp.Or(strings.ToValidUTF8(strings.TrimSuffix(name, filepath.Ext(name)), ""), "table")
}

// planOf returns the part of a plan that is made of one related table.
func planOf(plan aggregate.Plan, name string) aggregate.Plan {
	return plan.Only(func(s aggregate.Spec) bool { return s.OfTable() && s.Key == name })
}

// neededColumns returns those of a table that a model cannot do without.
func neededColumns(stored data.RelatedTable, plan aggregate.Plan) []string {
	kinds := plannedKinds(planOf(plan, stored.Name))
	if stored.Time != "" {
		kinds[stored.Time] = table.RoleTime
	}
	return slices.Sorted(maps.Keys(kinds))
}

// lacking returns those of some columns that the table does not have.
func (t *relatedTable) lacking(columns []string) []string {
	has := map[string]bool{}
	for _, c := range t.Columns {
		has[c.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return has[naming.Key(name)] })
}

// matchTables pairs the tables with those of training that have the same key and no column that they lack.
// The pairs whose columns differ least come first, then those of one name, and then the order of the flags decides.
func matchTables(tables []*relatedTable, r data.Reading) error {
	type pair struct {
		stored, given, distance int
		isRenamed               bool
	}
	var pairs []pair
	for i, stored := range r.Tables {
		for j, t := range tables {
			if naming.Key(t.Key) == naming.Key(stored.Key) && len(t.lacking(neededColumns(stored, r.Derived))) == 0 {
				distance := 2*len(t.lacking(stored.Columns)) + len(t.Columns) - len(stored.Columns)
				pairs = append(pairs, pair{i, j, distance, stem(t.Path) != stored.Name})
			}
		}
	}
	rank := func(p pair) int {
		if p.isRenamed {
			return 2*p.distance + 1
		}
		return 2 * p.distance
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return rank(a) - rank(b) })
	found := make([]bool, len(r.Tables))
	for _, p := range pairs {
		t := tables[p.given]
		if found[p.stored] || t.record.Name != "" {
			continue
		}
		found[p.stored], t.record = true, r.Tables[p.stored]
		if p.isRenamed && len(tables) > 1 {
			t.Note("taken for the table %q of training", t.record.Name)
		}
	}
	spare := slices.DeleteFunc(slices.Clone(tables), func(t *relatedTable) bool { return t.record.Name != "" })
	if at := slices.Index(found, false); at >= 0 {
		return lacksTable(r.Tables[at], r.Derived, spare)
	}
	if len(spare) > 0 {
		return spare[0].Errorf(0, "training had no such --table with the key %q; leave it out, or train again with it", spare[0].Key)
	}
	return nil
}

// lacksTable words the error for a table of training that is none of those given.
func lacksTable(stored data.RelatedTable, plan aggregate.Plan, spare []*relatedTable) error {
	needed := neededColumns(stored, plan)
	text := fmt.Sprintf("the model needs the table %q, with the key %q", stored.Name, stored.Key)
	if len(needed) > 0 {
		text += " and the columns " + input.List(needed)
	}
	for _, t := range spare {
		if lacking := t.lacking(needed); len(lacking) > 0 {
			return fmt.Errorf("%s; --table %s lacks %s", text, t.Path, input.List(lacking))
		}
	}
	return fmt.Errorf("%s; give it with --table FILE:%s", text, stored.Key)
}
