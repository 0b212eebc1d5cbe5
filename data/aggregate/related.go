package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/bucket"
)

// Table is a table whose rows share a key with the nodes.
type Table struct {
	Name string

	Keys    int     // how many different ones the nodes have
	NodeKey []int32 // by node; -1 is a blank
	RowKey  []int32 // by row; -1 if no node has it

	Times   []float64 // by row; nil if every node sees all the rows of its key
	Dated   bool      // the times are dates; see [KnownAt]
	Columns []Column
}

// state is what some rows of one key have shown so far.
type state interface {
	reset()
	add(rows []int32) // of one time, in any order
	read(node int32)  // writes the node's aggregates
}

// timeline lists the rows of each key in the order in which they became known.
type timeline struct {
	rows  bucket.Buckets
	known []float64 // by row; nil without times
}

// tableMaker makes the aggregates of one related table.
type tableMaker struct {
	*Maker
	table Table
	nodes timeline
}

// AddTable describes each node by the rows of its key: those that are strictly earlier
// if the table has times, which the nodes must then have too. A node with no key gets blanks.
func (m *Maker) AddTable(table Table) {
	t := tableMaker{m, table, newTimeline(table.Keys, table.NodeKey, m.Times)}
	rows := newTimeline(table.Keys, table.RowKey, t.knownTimes(nil))
	t.replay(rows, t.newPace())
	for _, column := range table.Columns {
		s := t.newState(column)
		switch {
		case s == nil:
		case table.Times != nil && column.dates != nil:
			t.replay(newTimeline(table.Keys, table.RowKey, t.knownTimes(column.dates)), s)
		default:
			t.replay(rows, s)
		}
	}
}

// knownTimes returns when each row's time has passed, and its dates too.
func (t tableMaker) knownTimes(dates [][]float64) []float64 {
	if t.table.Times == nil || !t.table.Dated {
		return t.table.Times
	}
	known := make([]float64, len(t.table.Times))
	for row, time := range t.table.Times {
		known[row] = KnownAt(time)
		for _, column := range dates {
			if !math.IsNaN(column[row]) {
				known[row] = max(known[row], KnownAt(column[row]))
			}
		}
	}
	return known
}

func newTimeline(keys int, keyOf []int32, known []float64) timeline {
	rows := bucket.Sort(keys, func(put func(key, row int32)) {
		for row, key := range keyOf {
			if key >= 0 {
				put(key, int32(row))
			}
		}
	})
	for key := 0; known != nil && key < keys; key++ {
		slices.SortFunc(rows.At(key), func(a, b int32) int { return cmp.Compare(known[a], known[b]) })
	}
	return timeline{rows, known}
}

// next returns how many of some rows are of the first one's time, if a node sees that time, or else 0.
func (l timeline) next(rows []int32, times []float64, node int32) (n int) {
	if l.known == nil {
		return len(rows)
	}
	for n < len(rows) && l.known[rows[n]] < times[node] && l.known[rows[n]] == l.known[rows[0]] {
		n++
	}
	return n
}

// replay goes through each key's nodes and rows in the order of time.
// A node reads the state before any row of its own time, or a later one, is added.
func (t tableMaker) replay(line timeline, s state) {
	for key := range t.table.Keys {
		s.reset()
		rows := line.rows.At(key)
		for _, node := range t.nodes.rows.At(key) {
			for n := line.next(rows, t.Times, node); n > 0; n = line.next(rows, t.Times, node) {
				s.add(rows[:n])
				rows = rows[n:]
			}
			s.read(node)
		}
	}
}

func (t tableMaker) add(c Column, op Op) output {
	return t.column(c.describe(Spec{Over: Related, Key: t.table.Name}, op), math.NaN())
}

func (t tableMaker) newPace() *pace {
	add := func(op Op) output { return t.add(Column{}, op) }
	if t.table.Times == nil {
		return &pace{count: add(Rows)}
	}
	return &pace{
		rowTimes: t.table.Times, nodeTimes: t.Times, count: add(EarlierRows), rate: add(Rate), sinceFirst: add(SinceFirst),
		sinceLast: [len(lookbacks)]output{add(SinceLast), add(SinceThirdLast), add(SinceTenthLast)},
	}
}

// newState returns nil if the plan wants nothing of the column.
func (t tableMaker) newState(c Column) state {
	before := len(t.Made)
	var s state
	switch {
	case c.isCode:
		s = &variety{column: c, seenIn: make([]int32, c.levels), distinct: t.add(c, Distinct)}
	case t.table.Times != nil:
		s = &amounts{column: c, total: t.add(c, Total), mean: t.add(c, Mean),
			meanOfLast: [len(lookbacks)]output{t.add(c, Last), t.add(c, MeanOfLast3), t.add(c, MeanOfLast10)}}
	case c.spec.Level != "":
		s = &amounts{column: c, total: t.add(c, Total), mean: t.add(c, Mean)}
	default:
		s = &amounts{column: c, total: t.add(c, Total), mean: t.add(c, Mean), least: t.add(c, Least), greatest: t.add(c, Greatest)}
	}
	if len(t.Made) == before {
		return nil
	}
	return s
}
