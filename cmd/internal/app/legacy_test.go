package app

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Each model in testdata/released is the first release's, trained on the case of its name, which
// that release misread. Beside it is what the release predicted. Neither is ever rewritten.
func TestOldModelsKeepTheirReading(t *testing.T) {
	for name, data := range map[string]string{
		"parquet-time-unit": "ns", "parquet-float16": "half", "parquet-decimal-id": ". --add-missing-nodes", "parquet-spark-sparse-vector": ".",
		"vector-cell": ".", "neo4j-id-spaces": ".", "adjacency-matrix": ".", "matrix-market": ". --edges edges.mtx", "graphml-gephi-layout": "g.graphml",
	} {
		t.Run(name, func(t *testing.T) {
			released, _ := filepath.Abs(filepath.Join("testdata", "released", name))
			inCase(t, name)
			saved, _ := os.ReadFile(released + ".model")
			if err := os.WriteFile("../model", saved, 0o666); err != nil {
				t.Fatal(err)
			}
			then, _ := os.ReadFile(released + ".csv")
			_, now, stderr := runLine(t, "predict ../model "+data)
			want, _ := csv.NewReader(strings.NewReader(string(then))).ReadAll()
			got, _ := csv.NewReader(strings.NewReader(now)).ReadAll()
			if len(got) != len(want) || len(want) < 2 || strings.Contains(stderr, "in training") {
				t.Fatalf("%d rows, not %d: %s", len(got), len(want), stderr)
			}
			for at, row := range want {
				p, _ := strconv.ParseFloat(row[3], 64)
				q, _ := strconv.ParseFloat(got[at][3], 64)
				if row[0] != got[at][0] || math.Abs(p-q) > 1e-3 || at == 0 && row[3] != got[at][3] {
					t.Fatalf("got %q, want %q", got[at], row)
				}
			}
		})
	}
}
