package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// nodeIDs numbers the nodes of a data set by their rows. Nodes that only other
// tables name come after.
type nodeIDs struct {
	naming.Index
	set      *table.Dataset
	numbered bool // the ids are only the places of the rows in a lone table
}

// readIDs finds the id column and reads it.
func readIDs(set *table.Dataset) (*nodeIDs, error) {
	cs := set.Nodes
	if len(cs) == 0 || cs[0].Len() == 0 && !(set.Predicting && set.AddsNodes) {
		return nil, set.Tables[0].Errorf(0, "there are no nodes; check that the export is complete")
	}
	if err := choose(cs, choice{table.RoleID, "--id", set.Reading.ID, true}); err != nil {
		return nil, err
	}
	for _, name := range keysBesideID(set) {
		if c := cs.Named(name); c != nil {
			c.IsKey = true
		}
	}
	isChosen := cs.WithRole(table.RoleID) != nil
	isLone := len(set.Tables) == 1 && set.Edges == nil
	isNumbered := !isChosen && set.Reading.ID == "" && isLone && lacksID(cs)
	if isNumbered {
		cs = append(slices.Clip(cs), numberRows(cs[0]))
		set.Nodes, isChosen = cs, true
	}
	c, err := claimID(cs)
	if err != nil {
		return nil, err
	}
	ids := &nodeIDs{Index: newIndex(c), set: set}
	for row, id := range c.Texts() {
		if len(id) == 0 {
			return nil, whyNoID(c, cs, row)
		}
		earlier := int(ids.Code(id))
		if earlier != row {
			return nil, c.Errorf(row, "the id %s is repeated from %s %d; %s", input.Quote(id), c.Table.Unit, c.Line(earlier), whyRepeated(cs, id, earlier, row))
		}
	}
	isWord := func(id string) bool { return !number.IsPlain([]byte(id)) }
	isIndex := slices.Contains(table.RowIndexKeys, c.Key) && !slices.ContainsFunc(ids.Names, isWord)
	ids.numbered = isNumbered || isLone && isIndex
	lint.Total(c, ids.Names)
	if !isChosen {
		err = ids.checkRowIndex(c, cs)
	}
	c.Release()
	return ids, err
}

// lacksID reports whether no column is meant as an id. One named like "user_id" is, unless it often repeats.
func lacksID(cs table.Columns) bool {
	candidates := idCandidates(cs).All(func(c *table.Column) bool { return hasName(c) || !isBlank(c) })
	if candidates.Usual(table.RoleID, slices.Concat(table.IDKeys, table.RowIndexKeys)...) != nil {
		return false
	}
	return !slices.ContainsFunc(candidates.All(isQualifiedID), func(c *table.Column) bool {
		seen := newIndex(c)
		for _, cell := range c.Texts() {
			seen.Code(cell)
		}
		return len(seen.Names)*10 > c.Len()*9
	})
}

func isBlank(c *table.Column) bool {
	for _, cell := range c.Texts() {
		if len(cell) > 0 {
			return false
		}
	}
	return true
}

func isQualifiedID(c *table.Column) bool {
	return table.QualifiedID.MatchString(c.Name) && !slices.Contains(table.GraphKeys, c.Key)
}

// numberRows makes the ids of a lone table, to which nothing else refers. They count from 0, as pandas' index does.
func numberRows(beside *table.Column) *table.Column {
	c := beside.Table.Derive("id")
	c.Role, c.Convention = table.RoleID, table.RoleID
	for row := range beside.Len() {
		c.Add([]byte(strconv.Itoa(row)))
	}
	c.Table.Note("no column is named id, so the rows are numbered from 0; --id names one. A model knows its rows by these numbers: add new rows at the end, and give another table with --new-graph")
	return c
}

// newIndex returns an empty index with room for the cells of a column.
func newIndex(c *table.Column) naming.Index {
	return naming.Index{Names: make([]string, 0, c.Len()), Bound: 8*c.Len() + 1<<20}
}

// idCandidates returns the free columns that the user has given no other use.
func idCandidates(cs table.Columns) table.Columns {
	r := cs[0].Table.Job.Reading
	taken := table.NewVocabulary([]string{r.Label, r.Split, r.Example, r.Time}, r.Ignore, r.Numeric, r.Categorical, r.Counts, r.Text, r.Dates, r.Link)
	return cs.Free().All(func(c *table.Column) bool { return !taken[c.Key] && !c.IsKey || c.Convention == table.RoleID })
}

// claimID returns the id column: the one chosen, one of a usual name, the only
// one named like "user_id" that never repeats, or else a row index.
func claimID(cs table.Columns) (*table.Column, error) {
	candidates := idCandidates(cs)
	c := cmp.Or(cs.WithRole(table.RoleID), candidates.Usual(table.RoleID, table.IDKeys...))
	if c == nil {
		qualified := candidates.All(isQualifiedID)
		distinct := qualified.All(isDistinct)
		rowIndex := candidates.Usual(table.RoleID, table.RowIndexKeys...)
		indexes := candidates.All(func(c *table.Column) bool { return c.Index })
		switch {
		case len(distinct) == 1:
			c = distinct[0]
		case len(distinct) == 0 && rowIndex != nil:
			c = rowIndex
		case len(qualified) == 1: // its repeat or blank is reported with its line
			c = qualified[0]
		case len(indexes) == 1 && isDistinct(indexes[0]):
			c = indexes[0]
		default:
			return nil, cs[0].Table.Errorf(0, "no column is named id; choose one of %s with --id", cs)
		}
	}
	c.Role = table.RoleID
	return c, nil
}

// ClaimReference returns the column by which another table names the nodes.
func ClaimReference(t *table.Table) (*table.Column, error) {
	if c := t.Columns.Free().Named(t.Job.Reading.ID); c != nil && t.Job.Reading.ID != "" {
		c.Role = table.RoleID
	}
	return claimID(t.Columns)
}

// isDistinct reports whether every row has a value of its own.
func isDistinct(c *table.Column) bool {
	seen := newIndex(c)
	for row, cell := range c.Texts() {
		if len(cell) == 0 || int(seen.Code(cell)) != row {
			return false
		}
	}
	return true
}

// references resolves the node ids in the rows of one table, and counts those
// that name no node.
type references struct {
	ids   *nodeIDs
	table *table.Table

	named []bool // for each node that was listed before this table

	line    int // of the first id that was not listed
	id      string
	several bool // another was not listed either
}

func newReferences(ids *nodeIDs, t *table.Table) references {
	return references{ids: ids, table: t, named: make([]bool, len(ids.Names))}
}

// node returns the node with this id, or -1.
func (r *references) node(line int, id []byte) int32 {
	if node := r.ids.Find(id); node >= 0 {
		if int(node) < len(r.named) {
			r.named[node] = true
		}
		return node
	}
	if r.line == 0 {
		r.line, r.id = line, string(id)
	}
	r.several = r.several || r.id != string(id)
	if !r.ids.set.AddsNodes || naming.Missing(id) && !r.ids.set.ListedEnds {
		return -1
	}
	r.table.AddedNodes++
	r.table.Job.Memory.Spent += input.NodeCost // checked with the row
	return r.ids.Code(id)
}

// areHeadings reports whether cells of a table without a known header are words
// that name no node, as those of a header would be.
func (r *references) areHeadings(cells ...[]byte) bool {
	return r.table.Headless && !slices.ContainsFunc(cells, func(cell []byte) bool { return number.IsPlain(cell) || r.ids.Find(cell) >= 0 })
}

// reportUnlisted warns of the rows that were dropped, or refuses if there are too many.
func (r *references) reportUnlisted(noun string) error {
	if r.line == 0 {
		return nil
	}
	t := r.table
	if err := cmp.Or(r.checkOffset(), r.checkOverlap()); err != nil {
		return err
	}
	if t.AddedNodes > 0 && r.countNamed() > 0 {
		lint.Added(t, &r.ids.Index, len(r.named))
	}
	first := fmt.Sprintf("the first is %s on %s %d%s", input.Quote(r.id), t.Unit, r.line, lint.NearMiss(r.id, r.ids.Names, r.ids.set.Nodes))
	if t.AddedNodes > 0 && t.Job.Reading.AddMissingNodes {
		t.Warn(input.AddedNodes, "added %s that the node table does not list; %s", input.Count(t.AddedNodes, "node"), first)
	}
	if t.Headless && t.Holds != "edges" {
		first += ", and " + firstIsID
	}
	if t.Dropped*20 > t.Rows {
		return t.Errorf(r.line, "%s of %s name a node that is not listed, which is over 5%%; %s. Choose the right column with --id, or keep them with --add-missing-nodes",
			humanize.Comma(int64(t.Dropped)), input.Count(t.Rows, noun), first)
	}
	if t.Dropped > 0 {
		t.Warn("unlisted-nodes", "dropped %s with a node that is not listed; %s. --add-missing-nodes keeps them", input.Count(t.Dropped, noun), first)
	}
	return nil
}
