package data

import (
	"slices"

	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// RelatedTable records how training read a table that shares a key with the nodes.
// Later data brings the table again, and it is recognised by its key and its columns.
type RelatedTable struct {
	Name    string   `json:"name"` // with which the names of its features begin
	Key     string   `json:"key"`
	ByID    bool     `json:"by_id,omitempty"` // the key is the nodes' id
	Columns []string `json:"columns"`         // all that it had

	Time      string `json:"time,omitempty"`   // the column that says when each row arose, if any does
	Joined    bool   `json:"joined,omitempty"` // a key has one row, whose cells are features of its nodes
	DateOrder string `json:"date_order,omitempty"`
}

// joinedFeatures returns the names of the numbers and categories that come from related tables.
func (g *Graph) joinedFeatures() map[string]bool {
	joined := map[string]bool{}
	for _, s := range g.Reading.Derived.Specs {
		if s.Over == aggregate.Joined {
			joined[s.Name] = true
		}
	}
	return joined
}

// standIns returns the columns that tell nodes apart if they have no features of their own: how many
// related rows each has, and the totals of those rows. The other aggregates largely follow from these.
func (g *Graph) standIns() []NumberColumn {
	if len(g.Numbers)+len(g.Categories)+len(g.Counts.Names) > len(g.joinedFeatures())+g.partsOfTime() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Aggregates), func(column NumberColumn) bool {
		s, _ := g.Reading.Derived.Find(column.Name)
		isSum := s.Op == aggregate.Rows || s.Op == aggregate.EarlierRows || s.Op == aggregate.Total
		return s.Over != aggregate.Related || !isSum || s.Level != ""
	})
}

// partsOfTime counts the features that are made of the nodes' times alone, such as the weekday.
func (g *Graph) partsOfTime() int {
	return len(g.Reading.Derived.Only(func(s aggregate.Spec) bool { return s.Over == aggregate.Date && s.Key == g.Reading.Time }).Specs)
}

// OncePerKey returns one of the nodes for each key if a column is joined from a related table, since a key's
// nodes all repeat one row of that table. For any other column it returns the nodes as they are.
func (g *Graph) OncePerKey(column string, nodes []int32) []int32 {
	spec, _ := g.Reading.Derived.Find(column)
	table := slices.IndexFunc(g.Reading.Tables, func(t RelatedTable) bool { return t.Name == spec.Key })
	if spec.Over != aggregate.Joined || spec.Op == aggregate.Age || table < 0 {
		return nodes
	}
	columns := slices.Concat(g.Keys, g.Links, g.Categories)
	key := slices.IndexFunc(columns, func(c CategoryColumn) bool { return naming.Key(c.Name) == naming.Key(g.Reading.Tables[table].Key) })
	if key < 0 { // it is the id
		return nodes
	}
	seen := map[int32]bool{}
	return slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool {
		code := columns[key].Codes[node]
		repeated := seen[code]
		seen[code] = true
		return repeated
	})
}
