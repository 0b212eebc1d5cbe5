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
		{"code-turned-float", train + "--nodes before.csv --categorical mcc; evaluate ../model --nodes after.csv", 0, `Accuracy 9\d\.`},
		{"bool-labels", train + "pandas; evaluate ../model polars --positive true", 0, `Accuracy 9\d\.&True`},
		{"bool-labels", train + "polars --positive True; predict ../model pandas", 0, `^id,predicted,confidence,p_true,p_false `},
		{"pandas-integer-category", train + "--nodes nodes.parquet; evaluate ../model --nodes nodes.parquet", 0, `Accuracy 9\d\.`},
		{"timezone", train + "--nodes naive/nodes.parquet; predict ../model --nodes aware/nodes.parquet", 0, `"at", the times are given with a zone, but those of training were given without`},
		{"timezone", train + "--nodes aware/nodes.parquet; predict ../model --nodes naive/nodes.parquet", 0, `"at", the times are given without a zone, but those of training were given with a`},
		{"among-numbers", train + "--nodes de.csv; predict ../model --nodes de.csv --among amt>500", 0, `id,predicted\S*( \S+){186}$`},
		{"among-numbers", train + "--nodes codes.csv --categorical code; predict ../model --nodes codes.csv --among code=007", 0, `id,predicted\S*( \S+){36}$`},
		{"delta-overwritten", "inspect --nodes payments --link card", 1, "a Delta table"},
		{"delta-overwritten", "inspect payments --link card", 1, "a Delta table"},
		{"duckdb-v2", "inspect --nodes v1.parquet", 0, "300 nodes"},
		{"duckdb-v2", "inspect --nodes v2.parquet", 1, `"id" as differences of up to 33 bits&PARQUET_VERSION v1`},
		{"uai-log-potentials", "infer chain.LG --exact", 1, "logarithms"},
		{"two-id-spaces", "inspect g", 0, `warning: \S+ the columns "user_id" and "item_id" seem to number two kinds`},
		{"linqs-tab-edges", "inspect --labels labels.csv --edges Toy.DIRECTED.cites.tab", 1, "--source 2 --target 4"},
		{"linqs-tab-edges", "inspect --labels labels.csv --edges Toy.DIRECTED.cites.tab --source 2 --target 4", 0, "120 nodes"},
		{"link-rounded-by-excel", "inspect pay.csv --link card --time time", 1, `"card", "5.10000E\+15" looks rounded`},
		{"time-seconds-and-millis", "inspect pay.csv --link card --time time", 1, "two units&is in milliseconds&is in seconds"},
		{"leak-for-part-of-a-class", "inspect --nodes nodes.csv", 0, `warning: the column "fraudStep" marks only nodes of the class "1"`},
		{"edge-label-leak", "inspect . --label is_fraud", 0, `warning: the column "fraud_flag" marks only edges of the class "1"`},
		{"amount-dr-cr", "inspect --nodes bank.csv", 0, `nearly numbers, but "8.82 DR" on line 2`},
		{"amount-dr-cr", "inspect --nodes right/bank.csv", 0, "number amount, items"},
		{"date-spellings", "inspect --nodes nodes.csv", 0, `nearly dates, but "2024-04-15 17:31:49 CET"&zone&date at12&"06-Jun-55" was taken to be in the 21st`},
		{"date-and-clock-apart", "inspect pay.csv --link card --time Date", 0, `"Time" holds times of day&number Time`},
		{"binary-ids", train + "--nodes nodes.parquet; predict ../model --nodes nodes.parquet", 0, ` 0000000000000001,&0000000000000020,`},
		{"hive-names", "inspect --nodes nodes", 0, "9 nodes"},
		{"parquet-lz4", "inspect --nodes nodes.parquet", 1, `^ballast: nodes.parquet: column "id" is compressed with Hadoop's LZ4&snappy`},
		{"apoc-one-file", "inspect --nodes all.csv --label kind", 1, "both nodes and relationships"},
		{"psl-truth-values", "inspect g", 1, "truth value&only the rows with 1"},
		{"uai-first-variable-fastest", "infer net.uai --exact", 0, "if its first variable changed fastest"},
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

func TestEdgesAfterTheCutoffMoveNoPrediction(t *testing.T) {
	inCase(t, "edge-after-cutoff")
	runLine(t, "train --nodes nodes.csv --edges edges.csv --time cutoff --no-tune -o model")
	_, want, _ := runLine(t, "predict model --nodes nodes.csv --edges right/edges.csv")
	if status, got, stderr := runLine(t, "predict model --nodes nodes.csv --edges edges.csv"); status != 0 || got != want {
		t.Errorf("the late edges give other predictions, status %d and %q", status, stderr)
	}
}

// A model of format 2 has the levels "5411.0", the classes "True" and "False", durations in microseconds and whole Katakana words.
func TestAReleasedModelKeepsItsPredictions(t *testing.T) {
	inCase(t, "released-spellings")
	want, err := os.ReadFile("predicted.csv")
	if err != nil {
		t.Fatal(err)
	}
	for _, nodes := range []string{"nodes.parquet", "respelled.parquet"} {
		if status, got, stderr := runLine(t, "predict format2.model --nodes "+nodes); status != 0 || got != string(want) {
			t.Errorf("%s gives other predictions, status %d and %q", nodes, status, stderr)
		}
	}
}
