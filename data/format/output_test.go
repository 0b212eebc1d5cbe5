package format

import (
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestWriteTable(t *testing.T) {
	table := Output{Rows: 3, Digits: 3, Columns: []OutputColumn{
		{Name: "id", Text: func(row int) string { return []string{"=a", "b", "c"}[row] }},
		{Name: "p", Number: func(row int) float64 { return []float64{0.123456789, -2, math.NaN()}[row] }},
		{Name: "accepted", Bool: func(row int) (bool, bool) { return row == 0, row < 2 }},
	}}
	text := [][]string{{"=a", "0.123", "true"}, {"b", "-2", "false"}, {"c", "", ""}}
	stored := [][]string{{"=a", "0.123456789", "true"}, text[1], text[2]}
	for _, c := range []struct {
		name, start string
		guarded     int
		cells       [][]string
	}{
		{"t.csv", "id,p,accepted\n'=a,", 1, text},
		{"t.TSV", "id\tp\t", 1, text},
		{"t.csv.gz", "\x1f\x8b", 1, text},
		{"t.parquet", "PAR1", 0, stored},
		{"t.pq.gz", "\x1f\x8b", 0, stored},
	} {
		var written strings.Builder
		guarded, err := WriteTable(&written, c.name, table)
		if err != nil || guarded != c.guarded || !strings.HasPrefix(written.String(), c.start) {
			t.Fatalf("%s starts with %.20q, with %d cells guarded: %v", c.name, written.String(), guarded, err)
		}
		path := filepath.Join(files{c.name: written.String()}.save(t), c.name)
		read, err := Options{}.ReadTable(t.Context(), path, "id", "p", "accepted")
		if err != nil {
			t.Fatal(err)
		}
		var cells [][]string
		for _, row := range read.Rows {
			cells = append(cells, row.Cells)
		}
		if !reflect.DeepEqual(cells, c.cells) {
			t.Errorf("%s holds %q, want %q", c.name, cells, c.cells)
		}
	}

	var written strings.Builder
	table.Raw, table.Digits = true, 0
	if guarded, err := WriteTable(&written, "", table); err != nil || guarded > 0 || !strings.Contains(written.String(), "\n=a,0.123456789,") {
		t.Errorf("the raw table is %q: %v", written.String(), err)
	}
	table.Columns[1].Name = "id"
	if _, err := WriteTable(&written, "t.parquet", table); err == nil {
		t.Error("no error for two columns of one name")
	}
}
