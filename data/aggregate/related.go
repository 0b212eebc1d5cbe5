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
	add(values []float64) // of the rows of one time, in any order; it may change them
	read(node int32)      // writes the node's aggregates
}

// timeline lists the rows of each key in the order in which they became known.
type timeline struct {
	rows  bucket.Buckets
	known []float64 // of each key's rows in turn; nil without times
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
	t.replay(rows, t.timeOf, t.newPace())
	for _, column := range table.Columns {
		s := t.newState(column)
		switch {
		case s == nil:
		case table.Times != nil && column.dates != nil:
			t.replay(newTimeline(table.Keys, table.RowKey, t.knownTimes(column.dates)), column.at, s)
		default:
			t.replay(rows, column.at, s)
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
	if known == nil {
		return timeline{rows: rows}
	}
	type entry struct {
		known float64
		row   int32
	}
	line := timeline{rows, make([]float64, 0, len(keyOf))}
	var entries []entry
	for key := range keys {
		entries = entries[:0]
		for _, row := range rows.At(key) {
			entries = append(entries, entry{known[row], row})
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.known, b.known) })
		for i, e := range entries {
			rows.At(key)[i] = e.row
			line.known = append(line.known, e.known)
		}
	}
	return line
}

// next returns how many of the n rows from a place are of the first one's time, if a node sees that time, or else 0.
func (l timeline) next(place, n int, times []float64, node int32) (seen int) {
	if l.known == nil {
		return n
	}
	known := l.known[place : place+n]
	for seen < n && known[seen] < times[node] && known[seen] == known[0] {
		seen++
	}
	return seen
}

// replay goes through each key's nodes and rows in the order of time. A node reads the state before any row
// of its own time, or a later one, is added. A key's values are fetched first, as they lie scattered in memory.
func (t tableMaker) replay(line timeline, at func(row int32) float64, s state) {
	var values []float64
	start := 0
	for key := range t.table.Keys {
		values = values[:0]
		for _, row := range line.rows.At(key) {
			values = append(values, at(row))
		}
		s.reset()
		added := 0
		for _, node := range t.nodes.rows.At(key) {
			for {
				n := line.next(start+added, len(values)-added, t.Times, node)
				if n == 0 {
					break
				}
				s.add(values[added : added+n])
				added += n
			}
			s.read(node)
		}
		start += len(values)
	}
}

func (t tableMaker) timeOf(row int32) float64 {
	if t.table.Times == nil {
		return 0
	}
	return t.table.Times[row]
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
		nodeTimes: t.Times, count: add(EarlierRows), rate: add(Rate), sinceFirst: add(SinceFirst),
		sinceLast: [len(lookbacks)]output{add(SinceLast), add(SinceThirdLast), add(SinceTenthLast)},
	}
}

// newState returns nil if the plan wants nothing of the column.
func (t tableMaker) newState(c Column) state {
	before := len(t.Made)
	var s state
	switch {
	case c.isCode:
		s = &variety{seenIn: make([]int32, c.levels), distinct: t.add(c, Distinct)}
	case t.table.Times != nil:
		s = &amounts{total: t.add(c, Total), mean: t.add(c, Mean),
			meanOfLast: [len(lookbacks)]output{t.add(c, Last), t.add(c, MeanOfLast3), t.add(c, MeanOfLast10)}}
	case c.spec.Level != "":
		s = &amounts{total: t.add(c, Total), mean: t.add(c, Mean)}
	default:
		s = &amounts{total: t.add(c, Total), mean: t.add(c, Mean), least: t.add(c, Least), greatest: t.add(c, Greatest)}
	}
	if len(t.Made) == before {
		return nil
	}
	return s
}
