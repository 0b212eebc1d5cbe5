package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// relatedTable is a table that shares a key with the nodes, on its way to their features.
type relatedTable struct {
	table.Related
	record  data.RelatedTable
	nodeKey *nodeKey
	columns columnReader

	rowKey  []int32 // among the nodes' values of the key; -1 if it is none of them
	matched int     // how many of those values have a row
	repeats bool    // some value of the key has several rows
	times   []float64
}

// addRelated joins or summarises each table in turn, and lets go of its rows.
func addRelated(set *table.Dataset, tables []*relatedTable, g *data.Graph) error {
	for _, t := range tables {
		spent, features := set.Memory.Spent, len(g.Numbers)+len(g.Categories)+len(g.Aggregates)
		if err := t.read(g); err != nil {
			return t.At(0, err)
		}
		if err := t.addFeatures(g); err != nil {
			return t.At(0, err)
		}
		set.Tables = append(set.Tables, t.Table)
		if !g.Reading.Derived.Fixed {
			g.Reading.Tables = append(g.Reading.Tables, t.record)
		}
		*t = relatedTable{}
		set.Memory.Spent = spent
		features = len(g.Numbers) + len(g.Categories) + len(g.Aggregates) - features
		if err := set.Memory.Spend(8 * features * g.Nodes()); err != nil {
			return err
		}
	}
	return nil
}

// read scans the table once, and reads the columns that are of use.
func (t *relatedTable) read(g *data.Graph) error {
	plan := planOf(g.Reading.Derived, t.record.Name)
	if err := t.assignRoles(g, plan); err != nil {
		return err
	}
	if err := t.scan(); err != nil {
		return err
	}
	t.columns = columnReader{plan: plan, limits: summarisedLimits, dateOrder: cmp.Or(t.Job.Reading.DateOrder, t.record.DateOrder)}
	time := t.Columns.WithRole(table.RoleTime)
	if !plan.Fixed {
		t.record.ByID, t.record.Joined = t.nodeKey.codes == nil, time == nil && !t.repeats
	}
	if t.record.Joined {
		t.columns.limits = joinedLimits
	}
	if time != nil {
		if err := t.readTimes(time); err != nil {
			return err
		}
	}
	free := t.Columns.Free()
	surveys := surveyNumbers(free)
	t.columns.mark = number.SharedMark(surveys)
	for i, c := range free {
		if err := t.Job.Context.Err(); err != nil {
			return err
		}
		if err := t.columns.read(c, surveys[i]); err != nil {
			return err
		}
	}
	t.record.DateOrder = t.columns.dateOrder
	if time == nil && !plan.Fixed && t.repeats && g.Times != nil {
		return t.findTimes()
	}
	return nil
}

// assignRoles finds the key and the time by their names, and sets aside the columns that are not to be read.
func (t *relatedTable) assignRoles(g *data.Graph, plan aggregate.Plan) error {
	r, cs := t.Job.Reading, t.Columns
	time := t.record.Time
	if !plan.Fixed && r.Time != "" && cs.Named(r.Time) != nil {
		time = cs.Named(r.Time).Name
	}
	if time != "" && g.Times == nil {
		return fmt.Errorf("the table was timed in training, by its column %q, so the nodes need --time", time)
	}
	if err := applyFlags(cs, choice{table.RoleKey, "--table", t.Key, false}, choice{table.RoleTime, "--time", time, false}); err != nil {
		return err
	}
	if c := cs.WithRole(table.RoleTime); c != nil {
		c.Name, t.record.Time = time, time
	}
	if !plan.Fixed {
		setAsideRelated(cs, g)
		return nil
	}
	for name, kind := range plannedKinds(plan) {
		if c := cs.Free().Named(name); c != nil {
			c.Name, c.Kind, c.Declared = name, kind, true
		}
	}
	for _, c := range cs.Free().All(func(c *table.Column) bool { return !c.Declared }) {
		c.Ignore("the model does not use it")
	}
	return nil
}

// setAsideRelated ignores the columns that hold the answers or only describe the export, and declares the kinds of others.
// Even an earlier row's label is left out, since a test label would then reach a feature.
func setAsideRelated(cs table.Columns, g *data.Graph) {
	r := g.Reading
	answers := table.NewVocabulary(table.SplitKeys, table.MaskKeys, []string{"label", r.Label, r.Split, g.Headings.Label, g.Headings.Split})
	numeric, categorical := table.NewVocabulary(r.Numeric), table.NewVocabulary(r.Categorical)
	for _, c := range cs.Free() {
		switch {
		case answers[c.Key]:
			c.Ignore("it is named as the label or the split is")
		case !hasName(c) || c.List:
			c.Ignore("a list, or a column without a name")
		case numeric[c.Key]:
			c.Kind, c.Declared = table.RoleNumber, true
		case categorical[c.Key]:
			c.Kind, c.Declared = table.RoleCategory, true
		case c.Key == "id" || c.Key == naming.Key(g.Headings.ID) || c.Convention != "" || slices.Contains(table.RowIndexKeys, c.Key):
			c.Ignore("an id, or a row index")
		}
	}
}

// scan gathers the cells of the columns that may be of use, and finds each row's key.
func (t *relatedTable) scan() error {
	key := t.Columns.WithRole(table.RoleKey)
	kept := t.Columns.All(func(c *table.Column) bool { return c.Role == "" || c.Role == table.RoleTime })
	values := naming.Index{Bound: 1 << 24, Speller: naming.NewSpeller(t.nodeKey.values.Names)}
	err := t.Each(func(line int, row table.Row) error {
		const rowCost = 24 // for its key, its place in the order of time, and when it is known
		size, code, known := rowCost, int32(-1), int32(len(values.Names))
		if cell := row.Text(key); !naming.Missing(cell) {
			code = values.Value(cell)
		}
		switch {
		case code == known:
			size += levelCost
		case code >= 0 && t.record.Joined:
			return fmt.Errorf("the key %q has %s again, but in training it never repeated and the table was joined; keep one row for each", t.Key, input.Quote(row.Text(key)))
		case code >= 0:
			t.repeats = true
		}
		t.rowKey = push(t.rowKey, code)
		for _, c := range kept {
			c.Add(row[c.Position])
			size += 1 + len(row[c.Position])
		}
		t.Lines.Add(line)
		return t.Job.Memory.Spend(size)
	})
	if err != nil {
		return err
	}
	return cmp.Or(lint.RoundedValues(key, values.Names), t.matchKeys(values.Names, t.rowKey))
}

// readTimes reads the column that is known to say when each row arose.
func (t *relatedTable) readTimes(c *table.Column) error {
	times, order, err := parseTimes(c, t.columns.dateOrder, "correct it")
	if err != nil {
		return err
	}
	c.Release()
	t.columns.dateOrder = cmp.Or(t.columns.dateOrder, order)
	if t.Job.TimesAreDates {
		t.columns.dates = append(t.columns.dates, rowColumn{Column: c, values: times})
	}
	return t.setTimes(c, times)
}

// findTimes takes the only column of dates for the time.
func (t *relatedTable) findTimes() error {
	found := t.Columns.All(func(c *table.Column) bool { return c.Role == table.RoleDate })
	switch {
	case len(found) == 0:
		t.Warn("untimed-table", "no column says when each row arose, so every node sees all the rows of its key, even later ones; if one does, name it %q", t.Job.Reading.Time)
		return nil
	case len(found) > 1:
		return fmt.Errorf("the columns %s hold dates; say which is the time of a row by naming it %q, or leave the others out with --ignore", found, t.Job.Reading.Time)
	case !t.Job.TimesAreDates:
		return fmt.Errorf(datesAmongNumbers, found[0].Name, "give both tables one kind of time")
	}
	c := t.columns.dates[0]
	c.Role, t.record.Time = table.RoleTime, c.Name
	return cmp.Or(checkBesideNodes(c.Column), t.setTimes(c.Column, c.values))
}

func (t *relatedTable) setTimes(c *table.Column, times []float64) error {
	if row := slices.IndexFunc(times, math.IsNaN); row >= 0 {
		return c.Errorf(row, "column %q does not say when this row arose; fill it in, or remove the row", c.Name)
	}
	t.times = slices.Grow(times, 1) // not nil, even if there are no rows
	return nil
}

// addFeatures joins or summarises the columns that were read, and tells which it did.
func (t *relatedTable) addFeatures(g *data.Graph) error {
	keys := len(t.nodeKey.values.Names)
	use := "all the rows of each node's key are summarised"
	if t.record.Joined {
		use = "its columns are joined to the nodes"
	} else if t.times != nil {
		use = fmt.Sprintf("the rows that are strictly earlier than each node, by column %q, are summarised", t.record.Time)
	}
	t.Columns.WithRole(table.RoleKey).Note = fmt.Sprintf("has rows for %s of the nodes' %s", humanize.Comma(int64(t.matched)), input.Count(keys, "value"))
	if !t.Job.Predicting {
		t.Note("%s", use)
	}
	if t.record.Joined {
		return t.join(g)
	}
	columns := t.columns.summaries()
	const mostOfColumn = 5 // aggregates
	if err := t.Job.Memory.Spend(8 * mostOfColumn * (len(columns) + 1) * g.Nodes()); err != nil {
		return err
	}
	maker := aggregate.Maker{Plan: &g.Reading.Derived, Nodes: g.Nodes(), Times: g.Times}
	maker.AddTable(aggregate.Table{
		Name: t.record.Name, Keys: keys, NodeKey: t.nodeKey.codesOf(g.Nodes()), RowKey: t.rowKey,
		Times: t.times, Dated: t.Job.TimesAreDates, Columns: columns,
	})
	for _, column := range maker.Made {
		g.Aggregates = append(g.Aggregates, data.NumberColumn(column))
	}
	return nil
}
