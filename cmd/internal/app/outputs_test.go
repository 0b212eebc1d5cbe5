package app

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/ballast-ml/ballast/data/format"
)

func TestATableIsWrittenAsItsNameSays(t *testing.T) {
	inCase(t, "vector-cell")
	runLine(t, "train . --no-tune -o ../model")
	same := func(a, b format.Row) bool { // Parquet keeps all digits, and text six
		p, _ := strconv.ParseFloat(a.Cells[2], 64)
		q, _ := strconv.ParseFloat(b.Cells[2], 64)
		return slices.Equal(a.Cells[:2], b.Cells[:2]) && p > 0 && math.Abs(p-q) <= 1e-5*p
	}
	var want []format.Row
	for name, start := range map[string]string{"p.csv": "id,predicted", "p.TSV": "id\tpredicted", "p.csv.gz": "\x1f\x8b", "p.parquet": "PAR1"} {
		status, _, stderr := runLine(t, "predict ../model . -o ../"+name)
		written, _ := os.ReadFile("../" + name)
		table, err := format.Options{}.ReadTable(t.Context(), "../"+name, "id", "predicted", "p_fraud")
		if status != 0 || err != nil || !strings.HasPrefix(string(written), start) {
			t.Fatalf("%s starts with %.20q: %s%v", name, written, stderr, err)
		}
		if want != nil && !slices.EqualFunc(table.Rows, want, same) {
			t.Errorf("%s holds other predictions", name)
		}
		want = table.Rows
	}
	written, _ := os.ReadFile("../p.parquet")
	file, err := parquet.OpenFile(strings.NewReader(string(written)), int64(len(written)))
	if err != nil || file.Root().Column("confidence").Type().Kind() != parquet.Double {
		t.Errorf("the confidence is not a number (%v)", err)
	}
}

func TestAnOutputCannotSpoilTheFolder(t *testing.T) {
	inCase(t, "vector-cell")
	runLine(t, "train . --no-tune -o ../model")
	status, _, stderr := runLine(t, "predict ../model . -o predicted_labels.csv")
	if _, absent := os.Stat("predicted_labels.csv"); status != StatusUsage || absent == nil || !strings.Contains(stderr, "predictions.csv") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestATableCanComeFromStandardInput(t *testing.T) {
	inCase(t, "vector-cell")
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	for line, want := range map[string]string{
		"inspect --nodes nodes.csv --edges - --workers 1": "120 nodes, 339 edges",
		"inspect . --edges - --labels -":                  "standard input: it can hold only one table",
	} {
		edges, err := os.Open("edges.csv")
		if err != nil {
			t.Fatal(err)
		}
		defer edges.Close()
		os.Stdin = edges
		if _, stdout, stderr := runLine(t, line); !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s gives %s%s", line, stdout, stderr)
		}
	}
}
