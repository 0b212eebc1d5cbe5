package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
)

func TestAValueHasOneSpelling(t *testing.T) {
	categorical := with(data.Reading{Categorical: []string{"v"}})
	labelled := func(labels ...string) files {
		return tables(rows("id,label", len(labels), func(i int) string { return fmt.Sprintf("%c,%s", 'a'+i, labels[i]) }), oneEdge)
	}
	spelledAs := func(s data.Spellings) Options {
		return predicting(data.Reading{Categorical: []string{"v"}, Spellings: s})
	}
	check(t, []example{
		{name: "numbers", files: withColumn("5411.0", "5411", "5411.00", "1e+05"), options: categorical, graph: "a x v:5411; b y v:5411; c x v:5411; d y v:100000; a-b"},
		{name: "truths", files: withColumn("True", "TRUE", "false"), options: categorical, graph: "a x v:true; b y v:true; c x v:false; a-b"},
		{name: "other values", files: withColumn("1.000", "007.0", "1.50", "2.10"), options: categorical, graph: "a x v:1.000; b y v:007.0; c x v:1.50; d y v:2.10; a-b"},
		{name: "classes", files: labelled("1.0", "1", "1.5", "2.0"), graph: "a 1; b 1; c 1.5; d 2.0; a-b"},
		{name: "classes that are truths", files: labelled("True", "true", "False"), graph: "a True; b True; c False; a-b"},
		{name: "flags", files: labelled("1.0", "-1.0", "TRUE", "0"), graph: "a yes; b; c yes; d 0; a-b",
			options: with(data.Reading{Unlabelled: []string{"-1"}, SameClass: map[string]string{"1": "yes", "true": "yes"}})},
		{name: "the rest", files: labelled("True", "False", ""), options: with(data.Reading{UnlabelledAs: "false"}), graph: "a True; b False; c False; a-b", warning: "gave the class"},
		{name: "edge types", files: tables(threeNodes, "source,target,type\na,b,1.0\nb,c,1\n"), graph: "a x; b y; c x; a-b 1; b-c 1"},
		{name: "a model's levels", files: withColumn("7", "true", "8.0", "8"), graph: "a x v:7.0; b y v:True; c x v:8.0; d y v:8; a-b", warning: "kept apart",
			options: spelledAs(data.Spellings{Levels: map[string][]string{"v": {"8", "7.0", "8.0", "True"}}})},
		{name: "a model's classes", files: labelled("true", "2"), graph: "a True; b 2.0; a-b", options: predicting(data.Reading{Spellings: data.Spellings{Classes: []string{"True", "2.0"}}})},
		{name: "links", files: files{"nodes.csv": "id,label,card\na,x,12\nb,y,12.0\n"}, options: with(data.Reading{Link: []string{"card"}}), graph: "a x; b y; a-b card"},
	})
}

// related reads nodes with one related table, whose key is k.
func related(t *testing.T, nodes, other string, reading data.Reading) (*data.Graph, *Report, error) {
	folder := files{"n.csv": nodes, "other.csv": other}.save(t)
	return Read(t.Context(), folder+"/n.csv", Options{Reading: reading, Tables: []Related{{folder + "/other.csv", "k"}}})
}

func TestKeysMatchByValueAndIDsStay(t *testing.T) {
	for _, c := range []struct{ nodes, other, want string }{
		{"id,label,k\na,x,1.0\nb,y,2.0\nc,x,1.0\n", "k,v\n1,5\n2,6\n", "a x other: v=5; b y other: v=6; c x other: v=5"},
		{"k,label\n1,x\n2,y\n", "k,v\n1.0,5\n2.0,6\n", "1 x other: v=5; 2 y other: v=6"},
		{"k,label\n1.0,x\n2.0,y\n2,x\n", "k,v\n1,5\n2.0,6\n2,7\n", "2 x other: v=7; 1.0 x other: v=5; 2.0 y other: v=6"},
	} {
		reading := data.Reading{}
		if strings.HasPrefix(c.nodes, "k") {
			reading.ID = "k"
		}
		if g, _, err := related(t, c.nodes, c.other, reading); err != nil || spell(g) != c.want {
			t.Errorf("%q and %q give %v, want %s", c.nodes, c.other, err, c.want)
		}
	}
}

func TestDurationsAreSeconds(t *testing.T) {
	for _, pair := range [][2]string{
		{"1 days 02:00:00.500000", "-1 days +23:59:57"}, {`"1 day, 2:00:00.5"`, `"-1 day, 23:59:57"`}, {"26:00:00.5", "-00:00:03"},
		{"P1DT2H0.5S", "-PT3S"}, {"PT26H0.5S", "P-1DT23H59M57S"}, {"INTERVAL '1 02:00:00.5' DAY TO SECOND", "INTERVAL '-0 00:00:03' DAY TO SECOND"},
	} {
		check(t, []example{{name: pair[0], files: withColumn(pair[:]...), graph: values("93600.5", "-3")}})
	}
	for _, writer := range []string{"arrow", "fastparquet", "polars", "duckdb", "spark"} {
		saved := files{"nodes.parquet": content(t, "testdata/writers/"+writer+".parquet"), "edges.csv": "source,target\n0,1\n"}
		check(t, []example{{name: writer, files: saved, graph: "0 0 wait=93600.5; 1 1 wait=3; 0-1"}})
	}
	g, _ := tables(threeNodes, "source,target,call\na,b,00:01:30\nb,c,00:00:10\n").read(t, Options{})
	at := slices.IndexFunc(g.Aggregates, func(c data.NumberColumn) bool { return c.Name == "edges: total call" })
	if at < 0 || g.Aggregates[at].Values[1] != 100 {
		t.Errorf("the durations of the edges give %v", g.Aggregates)
	}
}

func TestWhatAFileDeclaresIsHonoured(t *testing.T) {
	saved := func(name string) files {
		return files{"nodes.parquet": content(t, "testdata/writers/"+name+".parquet"), "edges.csv": oneEdge}
	}
	const coded = "a x code:7; b y code:8; a-b"
	check(t, []example{
		{name: "an index and a category", files: saved("indexed"), graph: coded, note: `"position": it is the table's index`},
		{name: "overruled", files: saved("indexed"), options: with(data.Reading{Numeric: []string{"position", "code"}}), graph: "a x code=7 position=5; b y code=8 position=9; a-b"},
		{name: "an index as the id", files: saved("named"), graph: coded},
		{name: "polars", files: saved("coded"), graph: coded},
	})
	for _, name := range []string{"_c0", "column0", "column00", "V1", "Column1", "field_1", "__null_dask_index__"} {
		nodes := rows(name+",id,label", 60, func(i int) string { return fmt.Sprintf("%d,n%d,%d", 2*i, i, i%2) })
		if g, _ := tables(nodes, "source,target\nn0,n1\n").read(t, Options{}); len(g.Numbers) > 0 {
			t.Errorf("%s is a feature", name)
		}
	}
	if g, _ := tables(rows("V1,id,label", 60, func(i int) string { return fmt.Sprintf("%d,n%d,%d", i%7, i, i%2) }), "source,target\nn0,n1\n").read(t, Options{}); len(g.Numbers) != 1 {
		t.Error("V1 is no feature, though it repeats")
	}
}

func TestFoldersWithALogOfCommitsAreRefused(t *testing.T) {
	for log, name := range map[string]string{
		"_delta_log/0.json": "Delta", "metadata/v1.metadata.json": "Iceberg", ".hoodie/hoodie.properties": "Hudi",
		"_spark_metadata/0": "Spark stream", "delta_0000001_0000001/bucket_00000": "Hive", "snapshot/snapshot-1": "Paimon",
	} {
		folder := files{"t/" + log: "", "t/data/day=1/part-0.csv": cleanNodes}.save(t)
		for _, path := range []string{"/t", "/t/data", "/t/data/day=1"} {
			_, _, err := Read(t.Context(), "", Options{Nodes: folder + path})
			mentions(t, fmt.Sprint(err), name+"|log of commits")
		}
	}
	check(t, []example{
		{name: "found in the folder", files: files{"nodes.csv": cleanNodes, "edges/_delta_log/0.json": "", "edges/ab/part-0.csv": cleanEdges}, refusal: "Delta"},
		{name: "names like Hive's", files: files{"nodes/202401_1.csv": "id,label\na,x\n", "nodes/202402.csv": "id,label\nb,y\n", "edges.csv": oneEdge}, graph: "a x; b y; a-b"},
		{name: "parts with no extension", files: files{"nodes/20240101_1_abc": content(t, "testdata/writers/coded.parquet"), "edges.csv": oneEdge}, graph: "a x code:7; b y code:8; a-b"},
	})
}

// column returns a graph of 60 nodes with a column v.
func column(cell func(i int) string) files {
	return tables(rows("id,label,v", 60, func(i int) string { return fmt.Sprintf(`%d,%d,"%s"`, i, i*7%11%2, cell(i)) }), "source,target\n0,1\n")
}

func TestAColumnIsNamedForWhatItNearlyIs(t *testing.T) {
	for pattern, nearly := range map[string]string{
		"%d.25 DR|%d.50 CR": "numbers", "%d kg|%d lb": "numbers", "%d.5k|%dM": "numbers", "CR 1,2%02d.50|DR %d.10": "numbers", "<%d.5|>%d.5": "numbers", "1.234,%02d H|%d,10 S": "numbers",
		"2024-04-15 17:31:%02d CET": "dates", "Mon Apr 15 17:31:%02d CEST 2024": "dates", "20240415T1731%02dZ": "dates", "15. März 20%02d": "dates", "2024年04月07日 23時%02d分": "dates", "15APR2024:17:31:%02d": "dates",
		"2024-04-15 17:31:%02d America/New_York": "dates", "Mon Apr 15 2024 17:31:%02d GMT+0200 (Central European Summer Time)": "dates", "15/Apr/2024:17:31:%02d +0200": "dates",
		"5:%02d PM": "durations", "2h %dm 5s": "durations", "1:%02d.456": "durations",
		"T%d": "", "user_%d": "", "Room %d": "", "INV-2024-%04d": "", "10.0.%d.1": "", "%d Main Street, Springfield": "", "%d@example.org": "", "5363%02d|C5364%02d": "",
	} {
		forms := strings.Split(pattern, "|")
		_, report := column(func(i int) string { return fmt.Sprintf(forms[i%len(forms)], i) }).read(t, Options{})
		said := fmt.Sprint(report.Warnings, report.Notes)
		if strings.Contains(said, "values are nearly") != (nearly != "") || nearly != "" && (!strings.Contains(said, "nearly "+nearly) || strings.Contains(said, "different in")) {
			t.Errorf("%s is nearly %q, but the messages are %s", pattern, nearly, said)
		}
	}
	amounts := func(i int) string { return fmt.Sprintf("%d,%d,%d.25 %cR", i%3, (i+1)%3, i, "CD"[i%2]) }
	check(t, []example{{name: "among many edges", files: tables(numbered(0, 3), rows("source,target,amount", 1200, amounts)), warning: `nearly numbers, but "0.25 CR"`}})
	_, report, err := related(t, "k,label\n0,x\n1,y\n2,x\n", rows("k,other,amount", 60, amounts), data.Reading{ID: "k"})
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, fmt.Sprint(report.Warnings), "other.csv|nearly numbers")
}

func TestLinksKeysAndTimesAreCheckedAsIDsAre(t *testing.T) {
	linked := with(data.Reading{Link: []string{"v"}})
	timed := with(data.Reading{Time: "v"})
	each := func(format string) files { return column(func(i int) string { return fmt.Sprintf(format, i%10) }) }
	check(t, []example{
		{name: "an exponent", files: each("4.0000%dE+15"), options: linked, refusal: "looks rounded"},
		{name: "floats", files: each("1.234567890123456%de+18"), options: linked, refusal: "looks rounded"},
		{name: "fifteen digits", files: each("40000007490102%d0"), options: linked, warning: "looks rounded"},
		{name: "all digits", files: each("400000074901027%d"), options: linked},
		{name: "all digits and an exponent", files: each("5.41%d000000000000000e+03"), options: linked},
		{name: "lost zeros", files: column(func(i int) string { return []string{"0012", "12"}[i%2] }), options: linked, warning: "kept apart"},
		{name: "rounded times", files: each("1.7083%dE+12"), options: timed, refusal: "the order of the rows is lost"},
		{name: "times with all digits", files: each("1.70838947%de+09"), options: timed},
		{name: "days among seconds", files: column(func(i int) string { return fmt.Sprint([]int{45000, 1708389475}[i%2] + i) }), options: timed, refusal: "in seconds|spreadsheet's days"},
		{name: "two units and a placeholder", files: column(func(i int) string { return fmt.Sprint([]int{1708389475, 1708389475000}[i%2]*min(i, 1) - 1) }), options: timed, refusal: "two units"},
		{name: "digits of a day and of a moment", files: column(func(i int) string { return []string{"20240101", "20240101001500"}[i%2] }), options: timed, refusal: "yyyymmddhhmmss"},
		{name: "a long counter", files: column(func(i int) string { return fmt.Sprint(5_000_000_000 + i*90_000_000_000) }), options: timed},
		{name: "a counter", files: column(func(i int) string { return fmt.Sprint(i * 5_000_000_000) }), options: timed},
		{name: "another unit than in training", files: each("170838947%d000"), options: predicting(data.Reading{Time: "v", Clocks: map[string]string{"--time": "in seconds"}}), warning: "in milliseconds, but those of training were in seconds"},
		{name: "zones in part", files: column(func(i int) string { return "2024-04-15 17:31" + []string{"", "+02:00"}[i%2] }), warning: "30 times without a zone"},
		{name: "edges in another unit", files: tables("id,label,v\na,x,1708389475000\nb,y,1708389476000\n", "source,target,v\na,b,1708389499\n"), options: timed, refusal: "in seconds, but the nodes' are in milliseconds"},
		{name: "edges with a zone", files: tables("id,label,v\na,x,2024-04-15 17:31\nb,y,2024-04-16 17:31\n", "source,target,v\na,b,2024-04-15 17:31 UTC\n"), options: timed, warning: "with a zone, but the nodes' are given without"},
	})
	const nodes = "id,label,k,time\na,x,4000000749010278,1708389475000\nb,y,4000000749010278,1708389476000\n"
	_, _, err := related(t, nodes, "k,v\n4.00000E+15,1\n", data.Reading{})
	mentions(t, fmt.Sprint(err), "other.csv|looks rounded")
	_, _, err = related(t, nodes, "k,time\n4000000749010278,1708389499\n", data.Reading{Time: "time"})
	mentions(t, fmt.Sprint(err), "other.csv|in seconds, but the nodes' are in milliseconds")
}

func TestAColumnThatOnlyOneClassHas(t *testing.T) {
	isFraud := func(i int) bool { return i%10 == 0 }
	marked := func(has func(i int) bool, value, otherwise string) files {
		return tables(rows("id,label,v", 1000, func(i int) string {
			cell := otherwise
			if has(i) {
				cell = strings.ReplaceAll(value, "#", fmt.Sprint(i%28+1))
			}
			return fmt.Sprintf("%d,%v,%s", i, isFraud(i), cell)
		}), "source,target\n0,1\n")
	}
	some := func(i int) bool { return i%30 == 0 }
	const leak = `the column "v" marks only nodes of the class "true"|--ignore v`
	check(t, []example{
		{name: "a number", files: marked(some, "#", ""), warning: leak},
		{name: "beside a placeholder", files: marked(some, "#", "-1"), warning: leak},
		{name: "a flag", files: marked(some, "True", "False"), warning: leak},
		{name: "a date", files: marked(some, "2024-02-#", ""), warning: leak},
		{name: "a category", files: marked(some, "stolen", "none"), warning: leak},
		{name: "words", files: marked(some, "card was stolen on day #", ""), options: with(data.Reading{Text: []string{"v"}}), warning: leak},
		{name: "a blank", files: marked(some, "", "7"), warning: leak},
		{name: "a link", files: marked(some, "case #", ""), options: with(data.Reading{Link: []string{"v"}}), warning: `the column "v" marks only|leave it out`},
		{name: "one of a few values", warning: leak, files: tables(rows("id,label,v", 1000, func(i int) string {
			return fmt.Sprintf("%d,%v,%s", i, isFraud(i), []string{"chargeback", "settled", "pending"}[min(i%30, 1+i%7%2)])
		}), "source,target\n0,1\n")},
		{name: "a strong feature", files: marked(func(i int) bool { return some(i) || i%300 == 1 }, "1", "0")},
		{name: "too few to tell", files: marked(func(i int) bool { return i%250 == 0 }, "1", "0")},
		{name: "a part of the common class", files: marked(func(i int) bool { return i%20 == 1 }, "1", "0")},
	})
	nodes := rows("k,label", 1000, func(i int) string { return fmt.Sprintf("%d,%v", i, isFraud(i)) })
	for want, other := range map[string]string{
		`the column "flag" of the table "other"`: rows("k,flag", 3000, func(i int) string { return fmt.Sprintf("%d,%v", i%1000, i < 1000 && some(i)) }),
		`the table "other" marks only nodes`:     rows("k", 60, func(i int) string { return fmt.Sprint(i / 2 * 30) }),
	} {
		_, report, err := related(t, nodes, other, data.Reading{ID: "k"})
		if err != nil {
			t.Fatal(err)
		}
		mentions(t, fmt.Sprint(report.Warnings), want)
	}
}

func TestEndsThatAreNoNodes(t *testing.T) {
	users := rows("user_id,label", 100, func(i int) string { return fmt.Sprintf("%d,%d", i, i*7%11%2) })
	pairs := func(header string, others int) string {
		return rows(header, 400, func(i int) string { return fmt.Sprintf("%d,%d", i%100, (i*i/7+i)%others) })
	}
	const twoKinds = `"user_id" and "item_id" seem to number two kinds`
	check(t, []example{
		{name: "fewer items", files: tables(users, pairs("user_id,item_id", 60)), warning: twoKinds},
		{name: "as many items", files: tables(users, pairs("user_id,item_id", 100)), warning: twoKinds},
		{name: "more items", files: tables(users, pairs("user_id,item_id", 170)), refusal: "not listed|" + twoKinds},
		{name: "a role within a word", files: tables(users, pairs("userId,vendorId", 60)), warning: "two kinds"},
		{name: "friends", files: tables(users, pairs("user_id,friend_id", 60))},
		{name: "two users", files: tables(users, pairs("user_id,blocked_user_id", 60))},
		{name: "numbered edges", files: tables(users, rows("", 400, func(i int) string { return fmt.Sprint(i, i%100, i*7%100) })), refusal: "--source 2 --target 3"},
		{name: "a weighted chain", files: tables(users, rows("", 99, func(i int) string { return fmt.Sprint(i, i+1, 1+i%3) })), warning: "--edge-weight 3|--source 2"},
	})
}

func TestLowHomophilyIsNoShift(t *testing.T) {
	g, err := synth.Blocks(synth.Options{Size: 3000, Classes: 4, Homophily: 0.02, Signal: 0.7, Degree: 10})
	if err != nil {
		t.Fatal(err)
	}
	nodes := rows("id,label", g.Nodes(), func(i int) string { return g.IDs[i] + "," + g.Classes[g.Labels[i]] })
	edges := rows("source,target", g.Edges.Len(), func(e int) string { return g.IDs[g.Edges.Source[e]] + "," + g.IDs[g.Edges.Target[e]] })
	check(t, []example{{name: "generated", files: tables(nodes, edges)}})
}

// FuzzCells varies the cells of one column, which may be a feature, a link or the time.
func FuzzCells(f *testing.F) {
	for i, seed := range []string{"8.82 DR", "P1DT2H0.5S", "2024-04-15 05:31:49 PM +01:00", "5.1E+15", "テスト用の", "INTERVAL '1 02:00:00.5' DAY TO SECOND", "1708389475", "06-Jun-55"} {
		f.Add(seed, "5411.0", uint8(i<<6))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, first, second string, flags uint8) {
		nodes := rows("id,label,age,region,v", 24, func(i int) string {
			cell := `"` + strings.NewReplacer("1", fmt.Sprint(i), `"`, `""`).Replace([]string{first, first, second}[i%3]) + `"`
			return fmt.Sprintf("%d,%d,%s,%[3]s,%[3]s", i, i%2, cell)
		})
		files{"nodes.csv": nodes, "edges.csv": strings.Replace(nodes, "id,label", "source,target", 1)}.saveIn(t, folder)
		survives(t, folder, "", flags)
	})
}
