package schema

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// checkRowIndex catches a row index that was taken for the id although another column names the
// nodes. It only warns if the index was written out and the column may well be a feature.
func (ids *nodeIDs) checkRowIndex(key *table.Column, cs table.Columns) error {
	const enough = 10 // rows; in fewer, classes or counts may look like ids
	rival := ids.otherIDColumn(key, cs)
	if rival == nil {
		return nil
	}
	t := key.Table
	ofNodes := t == ids.set.Nodes[0].Table
	doubt := fmt.Sprintf("the nodes could be named by the row index or by column %q; rename the right one to id", rival.Heading)
	if ofNodes {
		doubt = fmt.Sprintf("the edges could refer to the row index or to column %q; choose with --id %s or --id %s", rival.Heading, key.Flag(), rival.Flag())
	}
	isImplied := key.Heading == "" && key.Type == table.Int // a range in Parquet, which every DataFrame has
	switch {
	case ofNodes && isDistinct(rival), isImplied && key.Len() >= enough:
		return t.Errorf(0, "%s", doubt)
	case key.Len() >= enough:
		t.Warn("doubtful-id", "%s", doubt)
	}
	return nil
}

// warnOfRowIndex is for another table that names the nodes by a row index. That may mean
// the rows of the node table, which matters if their ids are other numbers.
func warnOfRowIndex(key *table.Column, nodes int, idOfRow func(row int) string) {
	if key.Table.Headless || !slices.Contains(table.RowIndexKeys, key.Key) {
		return
	}
	for row := range nodes {
		if id := idOfRow(row); id != strconv.Itoa(row) && number.IsPlain([]byte(id)) {
			key.Table.Warn("row-index", "no column is named id, so its row index was taken for the nodes' ids, not for their rows; give it a column id")
			return
		}
	}
}

// checkReference is checkRowIndex for another table than the nodes'.
func (ids *nodeIDs) checkReference(key *table.Column, cs table.Columns) error {
	if own := ids.set.Nodes.WithRole(table.RoleID); !slices.Contains(table.RowIndexKeys, own.Key) {
		warnOfRowIndex(key, len(ids.Names), func(row int) string { return ids.Names[row] })
	}
	return ids.checkRowIndex(key, cs)
}

// otherIDColumn returns a named column that could hold the ids as well as the key does, if
// that is a row index. A join would fit either, and nothing later would show which was meant.
func (ids *nodeIDs) otherIDColumn(key *table.Column, cs table.Columns) *table.Column {
	if !slices.Contains(table.RowIndexKeys, key.Key) {
		return nil
	}
	var keys []int32
	for _, cell := range key.Texts() {
		keys = append(keys, ids.Find(cell))
	}
	return idCandidates(cs).All(hasName).First(func(c *table.Column) bool { return ids.areReorderedIn(c, keys) })
}

// areReorderedIn reports whether nearly every row of a column names a node of its own,
// and some name another than their key does. A repeat alone is no other order.
func (ids *nodeIDs) areReorderedIn(c *table.Column, keys []int32) bool {
	seen := make([]bool, len(ids.Names))
	distinct, inPlace := 0, 0
	for row, cell := range c.Texts() {
		node := ids.Find(cell)
		if node < 0 {
			continue
		}
		if node == keys[row] {
			inPlace++
		}
		if !seen[node] {
			seen[node] = true
			distinct++
		}
	}
	return distinct*10 >= len(keys)*9 && inPlace < distinct
}
