package format

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-ml/ballast/data"
)

func utf16LE(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

func swap(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func TestSavedFormsMatchTheCleanFile(t *testing.T) {
	var examples []example
	for name, save := range map[string]func(string) string{
		"clean":           func(text string) string { return text },
		"gzip":            gzipped,
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"CRLF":            swap("\n", "\r\n"),
		"CR":              swap("\n", "\r"),
		"no last ending":  strings.TrimSpace,
		"UTF-16 and tabs": func(text string) string { return utf16LE(swap(",", "\t")(text)) },
		"split accents":   swap("é", "e\u0301"),
		"decimal commas":  swap(",", ";", ".", ","),
		"bars":            swap(",", "|"),
		"padding":         swap(",", " ,\u00a0 ", "\n", " \n"),
		"quotes":          func(text string) string { return regexp.MustCompile(`[^,\n]+`).ReplaceAllString(text, `"$0"`) },
		"blank rows":      swap("\n", "\n\n,,\n"),
		"blank columns":   swap("\n", ",,\n"),
		"title":           func(text string) string { return "Accounts, by name and source; 2024\n\n" + text },
		"padded title":    func(text string) string { return "Export by user id,,,,\n" + text },
		"Excel's hint":    func(text string) string { return "sep=;\n" + swap(",", ";")(text) },
		"comments":        func(text string) string { return "# made by hand\n" + text + "# end\n" },
		"header again":    func(text string) string { return text + text[:strings.Index(text, "\n")] },
		"capitals":        swap("id,label,split", "ID,Class,Split", "source,target", "Src,DST", "val", "Validation"),
		"number styles":   swap("1250.25", `"$1,250.25"`, "-2", "(2)", "0.5", "50%", "31.5", "3.15E+1"),
		"NA":              swap("val,,", "val,NA,", "25,\n", "25,NA\n", "e,,,", "e,,NA,"),
	} {
		examples = append(examples, example{name: name, files: tables(save(cleanNodes), save(cleanEdges)), graph: cleanGraph})
	}
	check(t, examples)
}

func TestRowOrderDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shuffle := func(text string) string {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		body := lines[1:]
		random.Shuffle(len(body), func(i, j int) { body[i], body[j] = body[j], body[i] })
		return strings.Join(lines, "\n")
	}
	const edges = "source,target,type,weight\na,b,pays,1\nb,a,pays,3\nb,c,knows,2\nd,z,pays,1\nz,y,knows,1\n"
	const counts = "id,feature,value\na,w,0.1\na,w,1e8\na,w,0.7\nb,v,2\nf,u,1\n"
	hashes := map[string]bool{}
	for range 20 {
		nodes := shuffle(cleanNodes)
		g, _ := tables(nodes, shuffle(edges)).plus("features.csv", shuffle(counts)).read(t, with(data.Reading{AddMissingNodes: true}))
		hashes[g.Hash()] = true
		for row, line := range strings.Split(nodes, "\n")[1:] {
			if id := g.IDs[g.InputOrder[row]]; id != line[:1] {
				t.Fatalf("InputOrder gives %q for the row %q", id, line)
			}
		}
	}
	if len(hashes) != 1 {
		t.Errorf("20 orders gave %d graphs", len(hashes))
	}
}

func TestHeaderConventions(t *testing.T) {
	const (
		nodes    = "id,label,age\na,x,1.5\nb,y,2\nc,x,3\n"
		edges    = "source,target\na,b\nb,c\n"
		want     = "a x age=1.5; b y age=2; c x age=3; a-b; b-c"
		typed    = "a x age=1.5; b y age=2; c x age=3; a-b knows; b-c pays"
		numbered = "0 x age=1.5; 1 y age=2; 2 x age=3; 0-1; 1-2"
	)
	check(t, []example{
		{name: "pandas index beside an id", files: tables(",Unnamed: 0,id,label,age\n0,0,a,x,1.5\n1,1,b,y,2\n2,2,c,x,3\n", ",source,target\n0,a,b\n1,b,c\n"), graph: want},
		{name: "pandas index as the id", files: tables(",label,age\n0,x,1.5\n1,y,2\n2,x,3\n", "source,target\n0,1\n1,2\n"), graph: numbered},
		{name: "pandas without column names", files: tables("id,label,age\n0,x,1.5\n1,y,2\n2,x,3\n", ",0,1\n0,1,2\n1,1,0\n"), graph: numbered},
		{name: "a qualified id before an index", files: tables(",user_id,label,age\n0,2,x,3\n1,0,x,1.5\n2,1,y,2\n", "u1,u2\n0,1\n1,2\n"), graph: numbered},
		{name: "an index and a rival", files: tables(",user,label\n0,2,x\n1,0,x\n2,1,y\n", "source,target\n0,1\n"), refusal: "--id 1|--id user"},
		{name: "an index chosen by position", files: tables(",rank,label\n0,2,x\n1,0,x\n2,1,y\n", "source,target\n0,1\n"), options: with(data.Reading{ID: "1"}),
			graph: "0 x rank=2; 1 x rank=0; 2 y rank=1; 0-1"},
		{name: "networkx", files: tables(cleanNodes, content(t, "testdata/networkx.edgelist")), graph: cleanGraph},
		{name: "R write.csv2", files: tables("\"\";\"name\";\"y\";\"age\"\n\"1\";\"a\";\"x\";1,5\n\"2\";\"b\";\"y\";2\n\"3\";\"c\";\"x\";3\n",
			"\"\";\"V1\";\"V2\"\n\"1\";\"a\";\"b\"\n\"2\";\"b\";\"c\"\n"), graph: want},
		{name: "R, saved twice", files: tables(",X,name,label,age\n1,1,a,x,1.5\n2,2,b,y,2\n3,3,c,x,3\n", edges), graph: want, note: `"X"|--numeric X`},
		{name: "an X that is no index", files: tables("id,label,X\na,x,1\nb,y,3\n", oneEdge), graph: "a x X=1; b y X=3; a-b"},
		{name: "coordinates", files: tables("id,x,y,group\na,0,0,p\nb,0,1,q\n", oneEdge), warning: "coordinate|--label"},
		{name: "R write.table", files: tables("\"name\" \"label\" \"age\"\n\"1\" \"a\" \"x\" 1.5\n\"2\" \"b\" \"y\" 2\n\"3\" \"c\" \"x\" 3\n", "from,to\na,b\nb,c\n"), graph: want},
		{name: "Spark", files: files{"vertices.csv/part-0.csv": "id,label,age\na,x,1.5\n", "vertices.csv/part-1.csv": "id,label,age\nb,y,2\nc,x,3\n",
			"edges.csv": "src,dst,relationship\na,b,knows\nb,c,pays\n"}, graph: typed},
		{name: "Gephi", files: files{"bank [Nodes].csv": "Id,Label,timeset,class,age\na,Ann,,x,1.5\nb,Bo,,y,2\nc,Bo,,x,3\n",
			"bank [Edges].csv": "Source,Target,Type,Id,Label,timeset,Weight\na,b,Undirected,0,,,1\nb,c,Directed,1,,,1\n"}, graph: want, note: "--directed"},
		{name: "Gephi, directed", files: tables(nodes, "Source,Target,Type\na,b,Undirected\nb,c,Directed\n"), options: with(data.Reading{Directed: true}),
			graph: "a x age=1.5; b y age=2; c x age=3; a>b; b>a; b>c"},
		{name: "Neo4j", files: tables("name:ID(P),:LABEL,class,age:float,n:IGNORE\na,P,x,1.5,1\nb,P,y,2,2\nc,Q,x,3,3\n",
			":START_ID(P),:TYPE,:END_ID(P)\na,knows,b\nb,pays,c\n"), graph: typed},
		{name: "Neo4j, node types as classes", files: tables("name:ID,:LABEL,age:float\na,x,1.5\nb,y,2\nc,x,3\n", edges), options: with(data.Reading{Label: ":LABEL"}), graph: want},
		{name: "Neptune", files: tables("~id,~label,class:String,age:Double\na,P,x,1.5\nb,P,y,2\nc,P,x,3\n", "~id,~from,~to,~label\n1,a,b,knows\n2,b,c,pays\n"), graph: typed},
		{name: "SNAP", files: tables(nodes, "# Undirected graph, from a to c\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\na\tb\nb\tc\n"), graph: want},
		{name: "spaces", files: tables(nodes, "% sym\na  b\nb c\n"), graph: want},
		{name: "columns in any order", files: tables("age,label,id\n1.5,x,a\n2,y,b\n3,x,c\n", "target,source\nb,a\nc,b\n"), graph: want},
		{name: "columns by flag", files: tables("who,verdict,age,fold\na,x,1.5,\nb,y,2,\nc,x,3,\n", "payer,how,payee\na,knows,b\nb,pays,c\n"), graph: typed,
			options: with(data.Reading{ID: "WHO", Label: "verdict", Split: "fold", Source: "payer", Target: "payee", EdgeType: "how"})},
		{name: "columns by position", files: tables("id,label\n1,x\n2,y\n3,x\n", "3 1 3\n1 2 2\n"), options: with(data.Reading{Source: "1", Target: "2", EdgeWeight: "3"}),
			graph: "1 x; 2 y; 3 x; 1-2*2; 1-3*3"},
		{name: "a third column without a name", files: tables(nodes, "a b 5\nb c 6\n"), graph: want, warning: "--edge-weight 3"},
		{name: "unknown ends", files: tables(nodes, "payer,how,payee\na,knows,b\n"), refusal: `"payer"|--source`},
		{name: "a flag with a slip", files: tables(nodes, edges), options: with(data.Reading{Label: "lable"}), refusal: `"lable"|--label|"age"`},
		{name: "a column to ignore with a slip", files: tables(nodes, edges), options: with(data.Reading{Ignore: []string{"aeg"}}), refusal: `"aeg"|--ignore`},
		{name: "two columns of one name", files: tables("id,label,x,x\na,p,1,2\nb,q,3,4\n", edges), refusal: `two columns|"x"`},
	})
}

// Without a header, no row may be lost for looking like one.
func TestRowsThatLookLikeHeaders(t *testing.T) {
	const nodes = "id,label\na,x\nb,y\nu,x\nv,y\n"
	check(t, []example{
		{name: "far down", files: tables(nodes, strings.Repeat("a b\n", 10)+"u v\n"), graph: "a x; b y; u x; v y; a-b; u-v"},
		{name: "near the top", files: tables(nodes, "a b\nu v\na u\n"), warning: "line 1 could be a row"},
		{name: "at the top", files: tables(nodes, "u v\na u\n"), warning: "both are nodes"},
		{name: "of ids that only edges name", files: files{"labels.csv": "a,x\nb,y\n", "edges.txt": "p q\nq a\n"}, graph: "a x; b y; p; q; a-q; p-q"},
		{name: "a true header", files: files{"labels.csv": "a,x\nb,y\n", "edges.txt": "left right\nq a\n"}, graph: "a x; b y; q; a-q", note: "for a header"},
	})
}

func TestBrokenFiles(t *testing.T) {
	packed := gzipped(rows("id,label", 5000, func(i int) string { return fmt.Sprint("n", i*7919, ",x") }))
	check(t, []example{
		{name: "gzip cut short", files: tables(packed[:len(packed)-20], ""), refusal: "nodes.csv|cut short"},
		{name: "a short row", files: tables(cleanNodes+"g,fraud\n", cleanEdges), refusal: "nodes.csv, line 8|2 cells, not 5"},
		{name: "a long row", files: tables(cleanNodes+"g,fraud,,1,north,east\n", cleanEdges), refusal: "line 8|quotation marks"},
		{name: "an open quote", files: tables(cleanNodes+"g,\"fraud,,1,north\nh,,,,\n", cleanEdges), refusal: "line 8|never closed"},
		{name: "a workbook", files: tables(zipped(files{"sheet.xml": ""}), ""), refusal: "save the sheet as CSV"},
		{name: "no rows", files: tables("id,label\n", cleanEdges), refusal: "nodes.csv|no nodes"},
		{name: "no header", files: tables("a,x\nb,y\n", cleanEdges), refusal: "Add a header"},
		{name: "no tables", files: files{"accounts.xlsx": ""}, refusal: "accounts.xlsx|--nodes"},
		{name: "two node tables", files: tables(cleanNodes, cleanEdges).plus("nodes.tsv", ""), refusal: "nodes.csv and nodes.tsv|--nodes"},
		{name: "a total in German", files: tables(cleanNodes+"Gesamtergebnis,,,1287.25,\n", cleanEdges), warning: "line 8|total"},
		{name: "a total", files: tables(cleanNodes+"Total,,,1287.25,\n", cleanEdges), warning: "line 8|total"},
	})
}
