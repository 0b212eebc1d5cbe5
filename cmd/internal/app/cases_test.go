package app

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// inCase makes a copy of one of testdata/cases the working folder.
func inCase(t *testing.T, name string) {
	folder := filepath.Join(t.TempDir(), "case")
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "cases", name))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
}

func runLine(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, messages strings.Builder
	status = Run(t.Context(), "", strings.Fields(line), &out, &messages)
	return status, out.String(), messages.String()
}

// Each case is an input that was once misread. The last of its commands must end with the
// status, and print the parts, which are patterns separated by "&".
func TestCases(t *testing.T) {
	const train = "train --no-tune -o ../model "
	for _, c := range []struct {
		name, lines string
		status      int
		parts       string
	}{
		{"class-respelled", train + "before; predict ../model after", 0, `lacks the class of \d+ labelled nodes: "Fraud"&--same-class Fraud=fraud`},
		{"feature-rescaled", train + "euros; predict ../model cents", 0, `"amount" is far from its range in training`},
		{"unseen-class-table", train + ".; evaluate ../model .", 0, `"rare" \(2\)&Confusion.* rare( \d+)+`},
		{"parquet-float16", train + "single; evaluate ../model half", 0, `Accuracy (9\d|100)\.`},
		{"parquet-decimal-id", "inspect .", 0, "40 nodes, 40 edges&Classes.* 0 20 .* 1 20 "},
		{"parquet-spark-sparse-vector", "inspect .", 0, "7 features&a vector of 6"},
		{"parquet-one-null-embedding", "inspect .", 0, "5 features"},
		{"vector-cell", "inspect .", 0, "3 features"},
		{"features-json-nan", "inspect .", 1, "NaN.*write null"},
		{"parquet-empty-table", "inspect .", 0, "40 nodes, 0 edges"},
		{"parquet-partitioned", "inspect .", 0, "40 nodes&all 40 100.0% 20 0 20 0"},
		{"parquet-pandas-range-index", "inspect .", 0, "40 nodes, 40 edges"},
		{"csv-hash-id", "inspect .", 0, "40 nodes, 40 edges"},
		{"elliptic-layout", "inspect . --unlabelled unknown", 0, `[1-9]\d* edges, 5 features, 2 classes`},
		{"npz-edge-weight", "inspect g.npz", 0, `did not use "edge_type", "edge_weight"`},
		{"npz-index-split", "inspect g.npz", 0, `did not use "idx_test", "idx_train", "idx_val"`},
		{"ogb-proteins", "inspect . --label label0", 0, `did not use "raw/edge-feat.csv.gz", "raw/node_year.csv.gz"`},
		{"neo4j-id-spaces", "inspect .", 1, `id spaces "Person", "Movie"`},
		{"graphml-gephi-layout", "inspect g.graphml --label party", 0, " 0 features&layout and colours"},
		{"matrix-market", "inspect .", 0, "339 edges&row 1 was taken for node 0"},
		{"adjacency-matrix", "inspect .", 1, "square, like an adjacency matrix"},
		{"adjacency-list", "inspect .", 1, "adjacency list"},
		{"multi-label", "inspect .", 1, "several classes"},
		{"json-tables", "inspect --nodes nodes.json --edges edges.json", 1, "this is JSON"},
		{"workbooks", "inspect .", 0, "20 nodes, 9 edges"},
		{"ids-per-graph", "inspect . --graph graph_id", 1, "across all graphs"},
		{"rounded-ids", "inspect .", 1, "looks rounded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inCase(t, c.name)
			var status int
			var stdout, stderr string
			for line := range strings.SplitSeq(c.lines, ";") {
				if status != 0 {
					t.Fatal(stderr)
				}
				status, stdout, stderr = runLine(t, line)
			}
			printed := strings.Join(strings.Fields(stderr+stdout), " ")
			for part := range strings.SplitSeq(c.parts, "&") {
				if status != c.status || !regexp.MustCompile(part).MatchString(printed) {
					t.Errorf("want status %d and %q; got %d and\n%s%s", c.status, part, status, stderr, stdout)
				}
			}
		})
	}
}

func TestEveryTimeUnitGivesTheSamePredictions(t *testing.T) {
	inCase(t, "parquet-time-unit")
	runLine(t, "train ns --no-tune -o model")
	_, want, _ := runLine(t, "predict model ns")
	for _, form := range []string{"us", "csv"} {
		status, got, stderr := runLine(t, "predict model "+form)
		if status != 0 || got != want || stderr != "" {
			t.Errorf("%s gives other predictions, status %d and %q", form, status, stderr)
		}
	}
}
