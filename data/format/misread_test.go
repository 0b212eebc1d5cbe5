package format

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
)

func TestOneDataFrameGivesOneGraph(t *testing.T) {
	for _, reading := range []data.Reading{{}, {Label: "flag", Categorical: []string{"day"}, Ignore: []string{"label", "counts"}}} {
		want, _, err := Read(t.Context(), "", Options{Nodes: "testdata/frame/nodes.csv", Reading: reading})
		if err != nil {
			t.Fatal(err)
		}
		mentions(t, spellNode(want, 0), "10 |half=0.5|price=-12.5|wait=93600.5|embedding0=0.1|embedding1=2|seen: hour=12|zoned: hour=3|clock=34200|owner:00000010-0000-")
		for _, name := range []string{"plain", "millis", "int96", "groups", "parts"} {
			got, _, err := Read(t.Context(), "", Options{Nodes: "testdata/frame/" + name + ".parquet", Reading: reading})
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got.Hash() != want.Hash() {
				t.Errorf("%s gives\n%s\nwant\n%s", name, spell(got), spell(want))
			}
		}
	}
}

func TestNestedColumnsAreReadWholeOrNotAtAll(t *testing.T) {
	nested := files{"nodes.parquet": content(t, "testdata/nested.parquet"), "edges.csv": oneEdge}
	const graph = "a x spark0=0 spark1=0 spark2=0 place.x=1 place.y=2.5; b y spark0=1.5 spark1=0 spark2=2; a-b"
	check(t, []example{
		{name: "named", files: nested, graph: graph, warning: `"visits"|"scores"|row 2: left out column "ragged"`},
		{name: "ignored", files: nested, graph: graph, options: with(data.Reading{Ignore: []string{"visits", "scores", "ragged"}})},
		{name: "as the class", files: nested, options: with(data.Reading{Label: "ragged"}), refusal: "one class, not several"},
	})
}

func TestVectorsInOneCell(t *testing.T) {
	for _, pair := range [][2]string{
		{"1.5,0,-2", "0,4,0"}, {"[1.5, 0, -2]", "[0, 4, 0]"}, {"[ 1.5  0.\n -2. ]", "[0. 4. 0.]"}, {"1.5 0 -2", "0.0 4 0"}, {"1.5;0;-2", "0;4;0"},
		{"tensor([1.5, 0, -2])", "array([0., 4., 0.], dtype=float32)"}, {"{1.5,0,-2}", "{0,4,0}"}, {"(3,[0,2],[1.5,-2.0])", "(3,[1],[4.0])"}, {"[np.float64(1.5), 0, -2]", "(0, 4e0, 0)"},
	} {
		check(t, []example{{name: pair[0], files: withColumn(`"`+pair[0]+`"`, `"`+pair[1]+`"`, ""), note: "vectors",
			graph: "a x v0=1.5 v1=0 v2=-2; b y v0=0 v1=4 v2=0; c x; a-b"}})
	}
	check(t, []example{
		{name: "decimal commas", files: withColumn(`"1,5"`, `"2,25"`), graph: values("1.5", "2.25")},
		{name: "telephones", files: withColumn("555 12 34", "555 43 21"), graph: "a x v:555 12 34; b y v:555 43 21; a-b"},
		{name: "abridged", files: withColumn("[1 2 ... 9]", "[3 4 ... 9]"), graph: "a x; b y; a-b", warning: `line 2|"v"`},
		{name: "a name that is taken", files: tables("id,label,v,v1\na,x,[1 2],7\nb,y,[3 4],8\n", oneEdge), note: "vectors", graph: "a x v1=7 v.0=1 v.1=2; b y v1=8 v.0=3 v.1=4; a-b"},
		{name: "longer than in training", files: withColumn("[1 2]", "[3 4]"), options: predicting(data.Reading{Numeric: []string{"v0"}}), warning: "more than the model reads", note: `does not use the columns "v1"`},
		{name: "uneven at prediction", files: withColumn("[1 2]", "[3 4 5]"), options: predicting(data.Reading{Numeric: []string{"v0", "v1"}}), refusal: "line 3|not all of one length"},
		{name: "by flag", files: withColumn("1;2", "3;4"), options: with(data.Reading{Categorical: []string{"v"}}), graph: "a x v:1;2; b y v:3;4; a-b"},
		{name: "in a table of features", files: tables(threeNodes, oneEdge).plus("features.csv", "id,e\nb,[1 2]\n"), graph: "a x; b y e0=1 e1=2; c x; a-b"},
		{name: "under the heading of a name", files: tables(threeNodes, oneEdge).plus("features.csv", "id,feature\nb,[1 2 3]\n"), refusal: "holds vectors"},
	})
}

// ring returns n edges that join the ids from first on in a circle.
func ring(first, n int) string {
	return rows("source,target", n, func(i int) string { return fmt.Sprint(first+i, ",", first+(i+1)%n) })
}

func numbered(first, n int) string {
	return rows("id,label", n, func(i int) string { return fmt.Sprint(first+i, ",c", i%2) })
}

func TestAFolderOfUnusedTablesIsNamed(t *testing.T) {
	check(t, []example{{name: "split", files: tables(threeNodes, oneEdge).plus("split/train.csv", "a\n"), note: `did not use "split"`}})
}

func TestAFolderWithoutTablesIsNotTheEdges(t *testing.T) {
	check(t, []example{{name: "links", files: files{"nodes.csv": threeNodes, "links/index.html": ""}, warning: "no table named edges"}})
}

func TestARowIndexDoesNotHideTheIDs(t *testing.T) {
	reversed := func(header string) string {
		return rows(header, 20, func(i int) string { return fmt.Sprint(i, ",", 19-i, ",", i%2) })
	}
	repeat := strings.Replace(reversed(",user_id,label"), "\n1,18,", "\n1,19,", 1)
	graph := tables(numbered(0, 20), ring(0, 20))
	ages := rows(",age", 20, func(i int) string { return fmt.Sprint(i, ",", i%7) })
	check(t, []example{
		{name: "the index alone", files: tables(reversed(",id,label"), ring(0, 20)).plus("features.csv", ages), warning: "not for their rows"},
		{name: "labels", files: graph.plus("labels.csv", reversed(",account,label")), warning: `row index or by column "account"`},
		{name: "features", files: graph.plus("features.csv", reversed(",account,age")), warning: `row index or by column "account"`},
		{name: "nodes with a repeat", files: tables(repeat, ring(0, 20)), warning: `row index or to column "user_id"`},
		{name: "a range in Parquet", files: graph.plus("labels.parquet", content(t, "testdata/reversed.parquet")), refusal: `row index or by column "account"`},
	})
}

func TestAColumnThatNumbersTheRowsIsNoFeature(t *testing.T) {
	for _, c := range []struct {
		heading     string
		first, step int
		reading     data.Reading
		kept        bool
	}{
		{heading: "RowNumber", first: 1, step: 1},
		{heading: "row_no", first: 19, step: -1},
		{heading: "Sr. No.", first: 1, step: 1},
		{heading: "row_no", step: 1, reading: data.Reading{Numeric: []string{"row_no"}}, kept: true},
		{heading: "row", step: 2, kept: true},
		{heading: "rank", first: 1, step: 1, kept: true},
	} {
		path := filepath.Join(t.TempDir(), "rows.csv")
		table := rows("id,label,"+c.heading, 20, func(i int) string { return fmt.Sprint("n", i, ",", i/10, ",", c.first+c.step*i) })
		if err := os.WriteFile(path, []byte(table), 0o666); err != nil {
			t.Fatal(err)
		}
		g, _, err := Read(t.Context(), "", Options{Nodes: path, Reading: c.reading})
		if err != nil || (len(g.Numbers) == 1) != c.kept {
			t.Errorf("%+v: got the opposite (%v)", c, err)
		}
	}
}

func TestCopiesAreNoLeak(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	table := rows("id,label,a,b,c", 2000, func(i int) string {
		random := rand.New(rand.NewPCG(uint64(i/20), 1))
		return fmt.Sprint(i, ",", random.IntN(2), ",", random.Float64(), ",", random.Float64(), ",", random.Float64())
	})
	if err := os.WriteFile(path, []byte(table), 0o666); err != nil {
		t.Fatal(err)
	}
	_, report, err := Read(t.Context(), "", Options{Nodes: path})
	if err != nil {
		t.Fatal(err)
	}
	if warnings := fmt.Sprint(report.Warnings); strings.Contains(warnings, "reproduces the label") {
		t.Error(warnings)
	}
}

func TestWrongJoinsAreCaught(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	classes := make([]int, 400)
	for i := range classes {
		classes[i] = random.IntN(2)
	}
	communities := func(offset int) files { // the first and the last node have no edge, so no id is unlisted
		return tables(rows("id,label", 400, func(i int) string { return fmt.Sprint(i, ",c", classes[i]) }),
			rows("source,target", 1000, func(int) string {
				for {
					if a, b := 1+random.IntN(398), 1+random.IntN(398); classes[a] == classes[b] {
						return fmt.Sprint(a+offset, ",", b+offset)
					}
				}
			}))
	}
	check(t, []example{
		{name: "edges from 1", files: tables(numbered(0, 100), ring(1, 100)), refusal: "off by one|names 100 and never 0"},
		{name: "edges from 0", files: tables(numbered(1, 100), ring(0, 100)), refusal: "off by one|names 0 and never 100"},
		{name: "labels from 1", files: tables(numbered(0, 100), ring(0, 100)).plus("labels.csv", numbered(1, 100)), refusal: "labels.csv|off by one"},
		{name: "only the last node is unlisted", files: tables(numbered(0, 99), ring(0, 100)), warning: "dropped 2 edges"},
		{name: "shifted within the range", files: communities(1), warning: "off by one|100% would with -1"},
		{name: "not shifted", files: communities(0)},
		{name: "all spelled otherwise", files: files{"labels.csv": numbered(1, 4), "edges.csv": "source,target\n1.0,2.0\n"}, refusal: `no labelled node has an edge|the listed "1"`},
		{name: "some spelled otherwise", files: files{"labels.csv": threeNodes, "edges.csv": "source,target\na,B\n"}, warning: `"B" does from "b"`},
		{name: "edges among the unlabelled", files: tables(threeNodes+"d,\ne,\n", "source,target\nd,e\n"), warning: "no labelled node has an edge"},
		{name: "rounded ends", files: tables("id,label\n1234567000000000011,x\n7,y\n", "source,target\n1.23457E+18,7\n"), refusal: "rounded"},
		{name: "15 digits kept", files: tables("id,label\n1234567890123450000,x\n1234567890123450000,y\n", ""), refusal: "rounded"},
		{name: "transposed features", files: tables(numbered(0, 4), ring(0, 4)).plus("features.csv", ",0,1,2,3\n0,5,6,7,8\n"), refusal: "transpose"},
		{name: "one-hot labels without ids", files: tables(numbered(0, 4), ring(0, 4)).plus("labels.csv", strings.Repeat("0,1\n1,0\n", 10)), refusal: "taken for the id"},
		{name: "two features without a header", files: tables(numbered(0, 20), ring(0, 20)).plus("features.csv", rows("", 20, func(i int) string { return fmt.Sprint(i, ",", i%3, ",7") })),
			warning: "no node has two rows"},
		{name: "features without ids", files: files{"labels.csv": threeNodes, "edges.csv": oneEdge, "features.csv": "0.5,1,2,3\n0.7,1,2,3\n"}, refusal: "features.csv|never those of"},
	})
}

func TestOtherShapesAreNamed(t *testing.T) {
	nodes := numbered(0, 4)
	const matrix = "0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n"
	market := func(kind, entries string) string { return "%%MatrixMarket matrix " + kind + "\n% made up\n" + entries }
	check(t, []example{
		{name: "a matrix", files: tables(nodes, matrix), refusal: "adjacency matrix"},
		{name: "a matrix from pandas", files: tables(threeNodes, ",a,b,c\na,0,1,0\nb,1,0,0\nc,0,0,0\n"), refusal: "adjacency matrix"},
		{name: "a rectangle", files: tables(nodes, strings.Repeat("0,1,0,0,1,1,0,0\n", 20)), refusal: "matrix"},
		{name: "edge_index", files: tables(nodes, "0,1,2,3,0,1\n1,2,3,0,2,3\n"), refusal: "far wider"},
		{name: "square by chance", files: tables(nodes, matrix), options: with(data.Reading{Source: "1", Target: "2"}), warning: "only two"},
		{name: "an adjacency list, longest first", files: tables(nodes, "0 1 2 3\n1 2\n2 3\n"), refusal: "line 1|adjacency list"},
		{name: "an adjacency list of names", files: tables(threeNodes, "a b c\nb c\nc a\n"), warning: "line 1|adjacency list"},
		{name: "neighbours in one cell", files: tables(nodes, "source,target\n0,1 2\n"), refusal: "adjacency list"},
		{name: "Matrix Market from 0", files: tables(nodes, market("coordinate real general", "4 4 2\n1 2 0.5\n4 3 1\n")), graph: "0 c0; 1 c1; 2 c0; 3 c1; 0-1*0.5; 2-3", note: "node 0"},
		{name: "Matrix Market from 1", files: tables(numbered(1, 2), market("coordinate pattern symmetric", "2 2 1\n2 1\n")),
			options: with(data.Reading{Directed: true}), graph: "1 c0; 2 c1; 1>2; 2>1"},
		{name: "Matrix Market beside names", files: tables(threeNodes, market("coordinate pattern general", "3 3 1\n2 1\n")), refusal: "Matrix Market|0 to 2"},
		{name: "Matrix Market, dense", files: tables(nodes, market("array real general", "2 2\n0\n1\n1\n0\n")), refusal: "Matrix Market"},
		{name: "JSON lines", files: tables(nodes, `{"source": 0, "target": 1}`+"\n"), refusal: "this is JSON"},
		{name: "node-link JSON", files: files{"graph.json": `{"nodes": []}`}, refusal: "graph.json is JSON"},
		{name: "edges in a workbook", files: files{"nodes.csv": nodes, "edges.ods": ""}, warning: "edges.ods is a workbook"},
		{name: "a class that is never alone", files: tables(threeNodes+"d,x|z\n", oneEdge), warning: `several classes`},
		{name: "classes in one cell", files: tables(threeNodes+"d,x;y\n", oneEdge), warning: `"x;y"|several classes`},
		{name: "classes in two rows", files: tables(threeNodes+"a,y\n", oneEdge), refusal: "one class, not several"},
		{name: "a quoted cell beyond the limit", files: tables(threeNodes+`d,"`+strings.Repeat(strings.Repeat("x", 1<<20)+"\n", input.MaxLineBytes>>20+1)+`"`, oneEdge),
			refusal: "line 5|longer than the limit of 16 MiB"},
	})
}

func TestWhatIsNotUsedIsNamed(t *testing.T) {
	base := tables(threeNodes, oneEdge)
	check(t, []example{
		{name: "another table", files: base.plus("edges2.csv", oneEdge).plus("README.txt", ""), note: `did not use "edges2.csv"`},
		{name: "a table of splits", files: base.plus("splits.csv", ""), warning: `did not use "splits.csv"`},
		{name: "a column of the edges", files: tables(threeNodes, "source,target,memo\na,b,rent\n"), note: `"memo"`},
		{name: "a file among parts", files: files{"nodes.csv/part-0.csv": threeNodes, "nodes.csv/more.csv": "", "edges.csv": oneEdge}, warning: `"more.csv"`},
		{name: "folders without an extension", files: files{"nodes/part-0.csv": threeNodes, "edges/part-0.csv": oneEdge}, graph: "a x; b y; c x; a-b"},
		{name: "a short row that starts as a comment does", files: tables("id,label,v\na,x,1\nb,y,2\n#c,x\n", oneEdge), warning: "1 line for comments|line 4"},
		{name: "whole classes as floats", files: tables("id,label\na,1.0\nb,0.0\nc,\n", oneEdge), graph: "a 1; b 0; c; a-b", note: "--same-class 1.0=1.0"},
		{name: "classes that are versions", files: tables("id,label\na,1.0\nb,1.1\n", oneEdge), graph: "a 1.0; b 1.1; a-b"},
	})
}

func TestOutputsThatWouldBeReadAreKnown(t *testing.T) {
	folder := tables(threeNodes, oneEdge).save(t)
	for name, want := range map[string]bool{"predicted_labels.csv": true, "nodes.parquet": true, "top features.tsv": true, "new_nodes.csv": false, "predictions.csv": false} {
		if got := WouldRead(filepath.Join(folder, name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWrittenParquetIsReadBack(t *testing.T) {
	table := Output{Rows: 2, Columns: []OutputColumn{
		{Name: "id", Text: func(row int) string { return []string{"=007", "é"}[row] }},
		{Name: "z, first", Number: func(row int) float64 { return []float64{0.25, math.NaN()}[row] }},
		{Name: "a", Bool: func(row int) (bool, bool) { return row == 0, true }},
	}}
	var file strings.Builder
	if _, err := WriteTable(&file, "nodes.parquet", table); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "nodes.parquet")
	if err := os.WriteFile(path, []byte(file.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	g, report, err := Read(t.Context(), "", Options{Nodes: path, Predicting: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := spell(g); got != "é a=0; =007 a=1 z, first=0.25" || report.Files[0].Columns[1].Name != "z, first" {
		t.Errorf("read %s from %v", got, report.Files)
	}
}
