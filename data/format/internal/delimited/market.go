package delimited

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

func isMatrixMarket(sample [][]byte) bool {
	return len(sample) > 0 && bytes.HasPrefix(bytes.ToLower(bytes.TrimLeft(sample[0], "%")), []byte("matrixmarket"))
}

// openMatrixMarket reads a square matrix, given as a list of its entries, as a table
// of edges: a banner, comments, a line of sizes, and then row, column and perhaps value.
func openMatrixMarket(t *table.Table, lines *input.Lines, sample [][]byte) error {
	banner := strings.Fields(strings.ToLower(string(sample[0])))
	at := slices.IndexFunc(sample, func(line []byte) bool { return len(table.Trim(line)) > 0 && !hasCommentMark(line) })
	var sizes [][]byte
	if at >= 0 {
		sizes = bytes.Fields(sample[at])
	}
	isList := len(banner) == 5 && banner[2] == "coordinate" && banner[3] != "complex" && len(sizes) == 3
	if t.Holds != "edges" || !isList || !bytes.Equal(sizes[0], sizes[1]) || naming.Whole(sizes[0]) < 1 {
		return t.Errorf(0, "this is a Matrix Market file, which is read only as edges, if it is square and in the coordinate format; save it as a table")
	}
	d := dialect{separator: ' ', width: 3}
	if banner[3] == "pattern" {
		d.width = 2
	}
	t.Separator, t.Headless = ' ', true
	t.Matrix = &table.Matrix{Order: naming.Whole(sizes[0]), Symmetric: banner[4] != "general"}
	t.SetColumns(naming.Numbered("", 1, d.width)...)
	for _, c := range t.Columns[2:] {
		c.Convention = table.RoleEdgeWeight
	}
	lines.Replay(sample, at+1)
	t.Scan = func(visit table.Visitor) error {
		err := scan(t, &recordReader{lines: lines, separator: ' '}, d, visit)
		if err == nil && t.Rows != naming.Whole(sizes[2]) {
			t.Warn("entry-count", "this Matrix Market file announces %s entries, but has %d; check that it is complete", input.Quote(sizes[2]), t.Rows)
		}
		return err
	}
	return nil
}
