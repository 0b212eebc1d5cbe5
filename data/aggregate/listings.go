package aggregate

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/bucket"
)

// listing says what a row of an edge list adds to the rows before it.
type listing uint8

const (
	dropped  listing = iota // a self loop, or an undirected edge listed again from its other end
	distinct                // the first of its ends and type
	repeated
)

// listings classifies edges that are not yet merged. An undirected edge b-a is
// dropped for each a-b that has the same type and the same value in every column.
func (e Edges) listings(nodes int, columns []Column) []listing {
	type row struct {
		edge, from, to, kind int32
		reversed             bool
	}
	rowOf := func(edge int32) row {
		r := row{edge, e.Source[edge], e.Target[edge], e.typeOf(int(edge)), false}
		if r.from > r.to && !e.Types[r.kind].Directed {
			r.from, r.to, r.reversed = r.to, r.from, true
		}
		return r
	}
	compareEnds := func(a, b row) int { return int(cmp.Or(a.to-b.to, a.kind-b.kind)) }
	compareRows := func(a, b row) int {
		order := compareEnds(a, b)
		for i := 0; order == 0 && i < len(columns); i++ {
			order = cmp.Compare(columns[i].at(a.edge), columns[i].at(b.edge))
		}
		return order
	}
	bySource := bucket.Sort(nodes, func(put func(node, edge int32)) {
		for edge := range int32(len(e.Source)) {
			if r := rowOf(edge); r.from != r.to {
				put(r.from, edge)
			}
		}
	})
	kinds := make([]listing, len(e.Source))
	var rows []row
	for node := range bySource.Len() {
		rows = rows[:0]
		for _, edge := range bySource.At(node) {
			rows = append(rows, rowOf(edge))
		}
		slices.SortFunc(rows, compareRows)
		for start, end := 0, 0; start < len(rows); start = end {
			reversed := 0
			for ; end < len(rows) && (end == start || compareRows(rows[start], rows[end]) == 0); end++ {
				if rows[end].reversed {
					reversed++
				}
			}
			for _, r := range rows[start : start+max(reversed, end-start-reversed)] {
				kinds[r.edge] = repeated
			}
			if start == 0 || compareEnds(rows[start-1], rows[start]) != 0 {
				kinds[rows[start].edge] = distinct
			}
		}
	}
	return kinds
}
