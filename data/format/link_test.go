package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
)

const payments = "payment_id,label,at,account_id,amount\na,x,3,k,10\nb,y,1,k,20\nc,x,2,,30\nd,y,2,,40\ne,y,2,k,60\n"

// aggregate spells the values of one, or returns "absent".
func aggregateOf(g *data.Graph, name string) string {
	for _, column := range g.Aggregates {
		if column.Name == name {
			return fmt.Sprint(column.Values)
		}
	}
	return "absent"
}

func TestOneTableIsEnough(t *testing.T) {
	options := with(data.Reading{Link: []string{"account_id"}, Time: "at"})
	folder := files{"payments.csv": payments}.save(t)
	for _, path := range []string{folder, filepath.Join(folder, "payments.csv")} {
		g, report, err := Read(t.Context(), path, options)
		if err != nil {
			t.Fatal(err)
		}
		const want = "a x amount=10; b y amount=20; c x amount=30; d y amount=40; e y amount=60; a-b account_id; a-e account_id; b-e account_id"
		if spell(g) != want || len(report.Warnings) > 0 || fmt.Sprint(g.Times) != "[3 1 2 2 2]" {
			t.Errorf("read %s at %v, with the warnings %q", spell(g), g.Times, report.Warnings)
		}
		if got := aggregateOf(g, "account_id: time since the tenth last"); got != "absent" {
			t.Errorf("a blank aggregate was kept: %s", got)
		}
		if got := aggregateOf(g, "account_id: mean earlier amount"); got != "[40 NaN NaN NaN 20]" {
			t.Errorf("the means are %s", got)
		}
	}
	changed := func(old, replacement string) files {
		return files{"nodes.csv": strings.Replace(payments, old, replacement, 1)}
	}
	link := func(name string) Options { return with(data.Reading{Link: []string{name}, ID: "payment_id"}) }
	check(t, []example{
		{name: "no time", files: changed("b,y,1", "b,y,"), options: options, refusal: `line 3|"b" arose`},
		{name: "a word for a time", files: changed("b,y,1", "b,y,early"), options: options, refusal: `line 3|"early"`},
		{name: "no such link", files: changed("", ""), options: link("card"), refusal: `"card"|--link`},
		{name: "by the label", files: changed("", ""), options: link("label"), refusal: "--label"},
		{name: "nothing shared", files: changed("", ""), options: link("amount"), warning: "relates none"},
		{name: "also a feature", files: changed("", ""), options: with(data.Reading{Link: []string{"account_id"}, Categorical: []string{"account_id"}}), refusal: "cannot also be a feature"},
		{name: "an unlisted node", files: tables(payments, "source,target\na,z\n"), options: with(data.Reading{Time: "at", AddMissingNodes: true}), refusal: `"z" arose`},
		{name: "beside edges and within graphs", files: tables("id,label,graph,k\na,x,1,p\nb,y,1,p\nc,x,2,p\nd,y,2,q\n", "source,target,weight\nc,d,2\n"),
			options: with(data.Reading{Link: []string{"k"}}), graph: "a x in 1; b y in 1; c x in 2; d y in 2; a-b k; c-d*2"},
	})
}

func TestAggregatesReadNoLabel(t *testing.T) {
	read := func(labels string) string {
		nodes := rows("id,label,k,v", 6, func(i int) string { return fmt.Sprintf("%d,%c,%d,%d", i, labels[i], i%2, i*i) })
		edges := rows("source,target,amount,label", 5, func(i int) string { return fmt.Sprintf("%d,%d,%d,%c", i, i+1, i, labels[i]) })
		g, _ := tables(nodes, edges).read(t, with(data.Reading{Link: []string{"k"}}))
		return fmt.Sprint(g.Aggregates)
	}
	if first, second := read("010011"), read("111000"); first != second || !strings.Contains(first, "total amount") {
		t.Errorf("the aggregates are\n%s\nand with other labels\n%s", first, second)
	}
}

func TestWideTablesGiveTheSameFewAggregatesLater(t *testing.T) {
	wide := func(rich int) files {
		header := "id,label,k"
		for column := range 30 {
			header += fmt.Sprint(",v", column)
		}
		return files{"nodes.csv": rows(header, 12, func(i int) string {
			cells := slices.Repeat([]string{fmt.Sprint(i%2 + 1)}, 30)
			cells[rich] = fmt.Sprint(i)
			return fmt.Sprintf("%d,%d,%d,%s", i, i%2, i%3, strings.Join(cells, ","))
		})}
	}
	g, _ := wide(25).read(t, with(data.Reading{Link: []string{"k"}}))
	if len(g.Aggregates) != 13 || aggregateOf(g, "k: v25 less the mean") == "absent" {
		t.Errorf("the aggregates are %v", g.Reading.Derived)
	}
	if later, _ := wide(20).read(t, predicting(g.Reading)); !slices.Equal(later.Summary().Aggregates, g.Summary().Aggregates) {
		t.Errorf("later data has %q", later.Summary().Aggregates)
	}
}

func TestEdgeColumns(t *testing.T) {
	const edges = "source,target,weight,amount,memo,tx_id\na,b,1,$5,rent,1\na,b,1,7,rent,2\nb,c,0,100,gift,3\nc,a,1,,gift,4\n"
	g, _ := tables(threeNodes, edges).read(t, with(data.Reading{Directed: true}))
	for name, want := range map[string]string{
		"outgoing edges: total amount": "[12 0 0]", "incoming edges: greatest amount": "[NaN 7 NaN]", "outgoing edges: count": "[1 0 1]",
		"incoming edges: repeats": "[0 1 0]", "outgoing edges: total tx_id": "absent", "outgoing edges: total weight": "absent",
	} {
		if got := aggregateOf(g, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if again, _ := tables(threeNodes, edges).read(t, predicting(g.Reading)); again.Hash() != g.Hash() {
		t.Error("prediction reads the training data as another graph")
	}
	if none, _ := tables(threeNodes, edges).read(t, predicting(data.Reading{Derived: aggregate.Plan{Fixed: true}})); none.Aggregates != nil {
		t.Errorf("a reading that wants no aggregates gets %q", none.Summary().Aggregates)
	}
	check(t, []example{
		{name: "gone at prediction", files: tables(threeNodes, oneEdge), options: predicting(g.Reading), warning: "for 10 aggregates|amount"},
		{name: "a stray word", files: tables(threeNodes, "source,target,amount\na,b,1\nb,c,2\na,c,lots\n"), graph: "a x; b y; c x; a-b; a-c; b-c", warning: `line 4|"lots"`},
	})
}

func TestWrittenTablesKeepTimesAndAggregates(t *testing.T) {
	want, _ := files{"nodes.csv": payments}.read(t, with(data.Reading{Link: []string{"account_id"}, Time: "at"}))
	folder := t.TempDir()
	if err := WriteGraph(t.Context(), folder, want); err != nil {
		t.Fatal(err)
	}
	got, _, err := Read(t.Context(), folder, with(data.Reading{Time: "at"}))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Times, want.Times) {
		t.Errorf("the times are %v", got.Times)
	}
	mentions(t, spellNode(got, 0), "account_id: mean earlier amount=40")
}

func TestALoneTableNeedsNoID(t *testing.T) {
	options := with(data.Reading{Link: []string{"k"}})
	g, report := files{"nodes.csv": "label,k,shop_id\nx,p,7\ny,q,7\ny,p,7\n"}.read(t, options)
	mentions(t, spell(g), "0 x shop_id=7; 1 y shop_id=7; 2 y shop_id=7; 0-2 k")
	mentions(t, strings.Join(report.Notes, "\n"), "numbered from 0|--new-graph")
	oneRepeat := rows("tx_id,label,k", 30, func(i int) string { return fmt.Sprintf("%d,%d,p", max(i, 1), i%2) })
	check(t, []example{
		{name: "an id with a repeat", files: files{"nodes.csv": oneRepeat}, options: options, refusal: `"1" is repeated`},
		{name: "trailing commas", files: files{"nodes.csv": "label,k,\nx,p,\ny,p,\n"}, options: options, graph: "0 x; 1 y; 0-1 k"},
		{name: "only features", files: files{"nodes.csv": "v,w\n1,2\n3,4\n"}, options: predicting(data.Reading{Numeric: []string{"v", "w"}}), warning: "no table named edges"},
		{name: "beside edges", files: tables("label,k\nx,p\ny,p\n", "source,target\n0,1\n"), options: options, refusal: "--id"},
	})
}

func TestOneTableWithoutLinksIsToldHowToBeRead(t *testing.T) {
	t.Chdir(files{"my posts.csv": cleanNodes}.save(t))
	_, _, err := Read(t.Context(), "my posts.csv", Options{})
	mentions(t, fmt.Sprint(err), "--link COLUMN|--nodes 'my posts.csv'")
	if _, _, err := Read(t.Context(), "", Options{Nodes: "my posts.csv"}); err != nil {
		t.Error(err)
	}
}

func TestATimeGivesThePartsThatRecur(t *testing.T) {
	until := func(last string) files {
		return files{"nodes.csv": "id,label,k,At\na,x,p,2024-01-01 09:00\nb,y,p," + last + "\n"}
	}
	timed := data.Reading{Link: []string{"k"}, Time: "at"}
	ignored := timed
	ignored.Ignore = []string{"at"}
	g, _ := until("2024-02-03 23:00").read(t, with(timed))
	check(t, []example{
		{name: "weeks", files: until("2024-02-03 23:00"), options: with(timed), graph: "a x at: hour=9 at: weekday=1; b y at: hour=23 at: weekday=6; a-b k"},
		{name: "days", files: until("2024-01-04 23:00"), options: with(timed), graph: "a x at: hour=9; b y at: hour=23; a-b k"},
		{name: "hours", files: until("2024-01-01 23:00"), options: with(timed), graph: "a x; b y; a-b k"},
		{name: "ignored", files: until("2024-02-03 23:00"), options: with(ignored), graph: "a x; b y; a-b k"},
		{name: "numbers later", files: files{"nodes.csv": "id,k,at\na,p,45336.6\n"}, options: predicting(g.Reading), refusal: "held dates in training"},
		{name: "as in training", files: until("2024-01-01 09:00"), options: predicting(g.Reading), graph: "a x at: hour=9 at: weekday=1; b y at: hour=9 at: weekday=1; a-b k"},
	})
}

func TestOneTimeOrdersNothing(t *testing.T) {
	nodes := rows("id,label,k,at", 20, func(i int) string { return fmt.Sprintf("%d,%d,p,5", i, i%2) })
	g, report := files{"nodes.csv": nodes}.read(t, with(data.Reading{Link: []string{"k"}, Time: "at"}))
	mentions(t, fmt.Sprint(report.Warnings), "one time for all nodes")
	untimed := *g
	untimed.Times = nil
	if g.SplitsByTime() || !slices.Equal(g.RandomSplit(1), untimed.RandomSplit(1)) {
		t.Error("the split is not the random one")
	}
}
