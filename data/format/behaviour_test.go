package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

const (
	threeNodes = "id,label\na,x\nb,y\nc,x\n"
	oneEdge    = "source,target\na,b\n"
)

// withColumn returns nodes a, b, c, ... of classes x and y, with a column v.
func withColumn(cells ...string) files {
	return tables(rows("id,label,v", len(cells), func(i int) string { return fmt.Sprintf("%c,%c,%s", 'a'+i, 'x'+i%2, cells[i]) }), oneEdge)
}

func TestIDsAreText(t *testing.T) {
	const nodes = "id,label\n007,x\n7,y\n1e5,x\n12345678901234567890,y\n12345678901234567891,x\n"
	check(t, []example{
		{name: "kept", files: tables(nodes, "source,target\n007,7\n1e5,12345678901234567891\n"),
			graph: "7 y; 007 x; 1e5 x; 12345678901234567890 y; 12345678901234567891 x; 7-007; 1e5-12345678901234567891"},
		{name: "protected from Excel", files: tables(nodes, "source,target\n=\"007\",7\n"),
			graph: "7 y; 007 x; 1e5 x; 12345678901234567890 y; 12345678901234567891 x; 7-007"},
		{name: "turned into floats", files: tables("id,label\n1,x\n2,y\n", "source,target\n1.0,2.0\n"), refusal: `line 2|"1.0"|the listed "1"`},
		{name: "with an exponent", files: tables(nodes, "source,target\n100000,7\n"), refusal: `the listed "1e5"`},
		{name: "in another case", files: tables(threeNodes, "source,target\nA,b\n"), refusal: `the listed "a"`},
		{name: "from another column", files: tables("id,name,label\n1,a,x\n2,b,y\n3,c,x\n", oneEdge), refusal: "--id name"},
		{name: "repeated", files: tables(threeNodes+"\nb,x\n", oneEdge), refusal: `nodes.csv, line 6|"b"|line 3`},
		{name: "blank", files: tables(threeNodes+",x\n", oneEdge), refusal: "line 5|no id"},
	})
}

func TestEdgesAreMergedAndCounted(t *testing.T) {
	g, report := tables(threeNodes, "source,target\na,b\nb,a\na,b\nc,c\nc,b\n").read(t, Options{})
	if got := spell(g); got != "a x; b y; c x; a-b; b-c" || report.MergedEdges != 2 || report.SelfLoops != 1 {
		t.Errorf("read %s, merging %d and dropping %d", got, report.MergedEdges, report.SelfLoops)
	}
	if edges := report.Files[1]; edges.Holds != "edges" || edges.Rows != 5 || edges.Merged != 2 || edges.Dropped != 1 {
		t.Errorf("the edges are reported as %+v", edges)
	}
	weighted := func(lines string) files { return tables(threeNodes, "source,target,weight\n"+lines) }
	check(t, []example{
		{name: "both directions", files: weighted("a,b,2\nb,a,2\n"), graph: "a x; b y; c x; a-b*2"},
		{name: "directed", files: weighted("a,b,2\nb,a,3\n"), options: with(data.Reading{Directed: true}), graph: "a x; b y; c x; a>b*2; b>a*3"},
		{name: "unequal weights", files: weighted("a,b,2\nb,a,3\n"), graph: "a x; b y; c x; a-b*3", warning: "not added up"},
		{name: "weight 0", files: weighted("a,b,0\nb,c,2\n"), graph: "a x; b y; c x; b-c*2", warning: "1 edge of weight 0"},
		{name: "no weight", files: weighted("a,b,\nb,c,2\n"), graph: "a x; b y; c x; a-b; b-c*2", warning: "weight 1 to 1 edge"},
		{name: "a negative weight", files: weighted("a,b,1\nb,c,-2\n"), refusal: "line 3|--edge-type"},
		{name: "types spelled two ways", files: tables(threeNodes, "source,target,type\na,b,pays\nb,c,Pays.\n"), warning: `"pays" and "Pays."`},
		{name: "across graphs", files: tables("id,label,graph\na,x,1\nb,y,2\n", oneEdge), refusal: "line 2|--ignore graph"},
	})
}

func TestEdgesToUnlistedNodes(t *testing.T) {
	among := func(listed int) files { return tables(threeNodes, oneEdge+"c,z\n"+strings.Repeat("a,b\n", listed-1)) }
	check(t, []example{
		{name: "5%", files: among(19), graph: "a x; b y; c x; a-b", warning: `1 edge|"z" on line 3|--add-missing-nodes`},
		{name: "more", files: among(18), refusal: `1 of 19 edges|"z" on line 3|--add-missing-nodes`},
		{name: "kept", files: among(1), options: with(data.Reading{AddMissingNodes: true}), graph: "a x; b y; c x; z; a-b; c-z", warning: "added 1 node"},
	})
}

func TestTextColumns(t *testing.T) {
	check(t, []example{
		{name: "categories", files: withColumn("red", "red", "NA", "blue"), graph: "a x v:red; b y v:red; c x; d y v:blue; a-b"},
		{name: "unique", files: withColumn("Ann", "Bo", "Cy"), graph: "a x; b y; c x; a-b", note: `"v"|every row|--categorical v`},
		{name: "digits by flag", files: withColumn("01", "2"), options: with(data.Reading{Categorical: []string{"v"}}), graph: "a x v:01; b y v:2; a-b"},
		{name: "accents written two ways", files: withColumn("é", "e\u0301"), graph: "a x v:é; b y v:é; a-b"},
		{name: "spelled two ways", files: withColumn("red", "Red", "red"), warning: `"red" and "Red"`},
		{name: "a split by another name", files: withColumn("train", "test", "train"), graph: "a x; b y; c x; a-b", warning: "--split v"},
		{name: "advice for a shell", files: tables("id,label,cost $US\na,x,p\nb,y,q\nc,x,r\n", oneEdge), note: "--categorical 'cost $US'"},
		{name: "a slip in the split", files: tables("id,label,split\na,x,train\nb,y,tset\n", oneEdge), refusal: `line 3|"tset"`},
	})
}

func TestNumberColumns(t *testing.T) {
	check(t, []example{
		{name: "missing", files: withColumn("1", "", "NA", "nan", "?", "2"), graph: "a x v=1; b y; c x; d y; e x; f y v=2; a-b"},
		{name: "true and false", files: withColumn("TRUE", "false"), graph: "a x v=1; b y v=0; a-b"},
		{name: "infinite", files: withColumn("1", "-Inf", "2"), refusal: `line 3|"v"|infinite`},
		{name: "overflowing", files: withColumn("1", "1e999", "2"), refusal: "line 3|infinite"},
		{name: "a stray word", files: withColumn("1", "twelve", "2"), refusal: `line 3|"twelve"|--categorical v`},
		{name: "a comma either way", files: withColumn(`"1,234"`, "5"), refusal: "line 2|--decimal"},
		{name: "a comma by flag", files: withColumn(`"1,234"`, "5"), options: with(data.Reading{Decimal: ","}), graph: "a x v=1.234; b y v=5; a-b"},
		{name: "a comma that others settle", files: withColumn(`"1,234"`, "0.5"), graph: "a x v=1234; b y v=0.5; a-b"},
		{name: "a point either way", files: withColumn("1.234", "987"), warning: `"1.234" was read as 1.234|--decimal`},
	})
}

func TestClassesThatMayNotBeMeant(t *testing.T) {
	third := func(class string) files { return tables("id,label\na,fraud\nb,fair\nc,"+class+"\n", oneEdge) }
	check(t, []example{
		{name: "unknown", files: third("unknown"), warning: "--unlabelled=unknown"},
		{name: "a question mark", files: third("?"), warning: "--unlabelled='?'"},
		{name: "minus one", files: third("-1"), warning: "--unlabelled=-1"},
		{name: "unlabelled by flag", files: third("-1"), options: with(data.Reading{Unlabelled: []string{"-1"}}), graph: "a fraud; b fair; c; a-b"},
		{name: "an error in German", files: third("#NV"), graph: "a fraud; b fair; c; a-b", warning: `"#NV"|missing`},
		{name: "a broken reference", files: third("#REF!"), graph: "a fraud; b fair; c; a-b", warning: `"#REF!"|missing`},
		{name: "a hashtag", files: third("#AI"), graph: "a fraud; b fair; c #AI; a-b"},
		{name: "NA", files: third("NA"), graph: "a fraud; b fair; c; a-b", warning: "--same-class NA=NA"},
		{name: "NA beside a blank", files: third("NA\nd,"), graph: "a fraud; b fair; c; d; a-b", note: "--same-class NA=NA"},
		{name: "NA by flag", files: third("NA"), options: with(data.Reading{SameClass: map[string]string{"NA": "NA"}}), graph: "a fraud; b fair; c NA; a-b"},
		{name: "two spellings", files: third("Fraud"), warning: "--same-class Fraud=fraud"},
		{name: "one by flag", files: third("Fraud"), options: with(data.Reading{SameClass: map[string]string{"Fraud": "fraud"}}), graph: "a fraud; b fair; c fraud; a-b"},
	})
}

func TestTooFewClasses(t *testing.T) {
	marked := tables("id,label\na,fraud\nb,\n", oneEdge)
	check(t, []example{
		{name: "no column", files: tables("id,age\na,1\nb,2\n", oneEdge), refusal: `"age"|--label`},
		{name: "two columns", files: tables("id,label,class\na,x,p\nb,y,q\n", oneEdge), refusal: `"label", "class"|--label`},
		{name: "a caption", files: tables("id,label\na,A\nb,B\nc,C\nd,D\ne,E\n", oneEdge), refusal: "caption|--label"},
		{name: "an empty column", files: tables("id,label\na,\nb,\n", oneEdge), refusal: "no labels"},
		{name: "one class", files: marked, refusal: `"fraud"|--unlabelled-as CLASS`},
		{name: "the rest by flag", files: marked, options: with(data.Reading{UnlabelledAs: "fair"}), graph: "a fraud; b fair; a-b", warning: "not a uniform sample"},
		{name: "none, to predict", files: tables("id\na\nb\n", oneEdge), options: Options{Predicting: true}, graph: "a; b; a-b"},
	})
}

func TestFeaturesThatGiveAwayTheLabel(t *testing.T) {
	nodes := func(cell func(i int) string) files {
		return tables(rows("id,label,v", 120, func(i int) string { return fmt.Sprintf("%d,c%d,%s", i, i%2, cell(i)) }), "0,1\n")
	}
	innocent := nodes(func(i int) string { return fmt.Sprint(i / 2 % 7) })
	check(t, []example{
		{name: "a number", files: nodes(func(i int) string { return fmt.Sprint(i%2*1000 + i) }), warning: `"v" alone|--ignore v`},
		{name: "a category", files: nodes(func(i int) string { return []string{"paid", "lost"}[i%2] }), warning: `"v" alone`},
		{name: "a word", files: innocent.plus("features.csv", rows("id,feature", 60, func(i int) string { return fmt.Sprint(2*i, ",refund") })), warning: `"refund" alone`},
		{name: "none", files: innocent},
	})
}

func TestSeparateTables(t *testing.T) {
	base := tables(threeNodes, oneEdge)
	check(t, []example{
		{name: "long features", files: base.plus("features.csv", "id,feature,value\nc,w,2\na,v,0.5\n"), graph: "a x v#0.5; b y; c x w#2; a-b"},
		{name: "wide features", files: base.plus("features.csv", "id,p,q\nc,1,red\na,2,red\n"), graph: "a x p=2 q:red; b y; c x p=1 q:red; a-b"},
		{name: "labels", files: base.plus("labels.csv", "id,verdict\nc,p\na,q\n"), graph: "a q; b; c p; a-b", note: "gives way"},
		{name: "labels that disagree", files: base.plus("labels.csv", "id,label\nc,p\na,q\nc,q\n"), refusal: "labels.csv, line 4|line 2"},
	})
}

func TestReportGivesEachColumnsRole(t *testing.T) {
	_, report := tables(cleanNodes, cleanEdges).read(t, Options{})
	want := []Column{{Name: "id", Role: RoleID}, {Name: "label", Role: RoleLabel}, {Name: "split", Role: "split"}, {Name: "age", Role: "number", Note: "1 missing"}, {Name: "region", Role: "category", Note: "3 values"}}
	if got := report.Files[0]; !slices.Equal(got.Columns, want) || got.Rows != 6 {
		t.Errorf("the nodes are reported as %+v", got)
	}
}
