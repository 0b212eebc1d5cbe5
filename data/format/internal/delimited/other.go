package delimited

// What a text may be instead of a table.

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// documents are told by how they start.
var documents = []struct {
	start  *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*(\[\s*[\[{]|\{\s*"|\[\s*\]\s*$)`), "this is JSON, not a table; save it as CSV or Parquet"},
	{regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|graphml|gexf)`), "this is XML or HTML, not a table; give GraphML as DATA, and save anything else as CSV"},
	{regexp.MustCompile(`(?i)^\s*\*(vertices|network)\s`), "this is a Pajek file, not a table; save the graph as GraphML"},
}

func refuseDocuments(t *table.Table, sample [][]byte) error {
	head := bytes.Join(sample[:min(len(sample), 3)], []byte{'\n'})
	for _, document := range documents {
		if document.start.Match(head) {
			return t.Errorf(0, "%s", document.advice)
		}
	}
	return nil
}

// raggedLayouts says what rows of different lengths may be, by what the table should hold.
var raggedLayouts = map[string]string{
	"edges":  "this is an adjacency list, " + input.OneEdgeToARow,
	"labels": "a row lists several classes, keep one, since a node has one class",
}

// checkStart keeps the first row of a table without a header, and makes sure that no row
// above it is lost as a title or a comment.
func checkStart(t *table.Table, rows []sampleRow, d dialect) error {
	isWord := func(cell string) bool { return cell != "" && !number.IsPlain([]byte(cell)) }
	other := raggedLayouts[t.Holds]
	told := false
	for _, row := range rows {
		switch {
		case row.line >= d.start:
			t.First = row.cells
			return nil
		case told || row.filled < 2:
		case row.marked && len(row.cells) == d.width && d.separator != ' ':
			t.Note("took line %d for a comment; if it is a row, put a header above it", row.line)
			told = true
		case row.marked || other == "":
		case row.filled > d.width && !slices.ContainsFunc(row.cells, isWord):
			return t.Errorf(row.line, "the row has %s, where most have %d; remove it if it is a title. If %s", input.Count(row.filled, "cell"), d.width, other)
		case row.filled > d.width:
			t.Warn("doubtful-title", "skipped line %d as a title, since it has more cells than most. If %s", row.line, other)
			told = true
		}
	}
	return nil
}
