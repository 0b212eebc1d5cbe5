package format

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
)

const (
	reviews = "id,label,customer,time\na,x,k,2024-03-01 12:00\nb,y,k,2024-03-05 00:00\nc,x,m,2024-03-05 00:00\nd,y,,2024-03-05 00:00\n"
	orders  = "customer,time,amount\nk,2024-02-28,10\nk,2024-03-01,30\nk,2024-03-05,500\nz,2024-01-01,7\n"
	people  = "customer,town,joined,closed\nk,Ayr,2024-02-20,2024-03-03\nm,Ayr,2024-03-01,\nz,Ely,2024-01-01,\n"
)

var byTime = with(data.Reading{Time: "time"})

// readRelated reads nodes.csv, with the tables that are named as FILE:KEY.
func (f files) readRelated(t *testing.T, options Options, related ...string) (*data.Graph, *Report, error) {
	folder := f.save(t)
	for _, name := range related {
		file, key, _ := strings.Cut(name, ":")
		options.Tables = append(options.Tables, Related{filepath.Join(folder, file), key})
	}
	return Read(t.Context(), filepath.Join(folder, "nodes.csv"), options)
}

func (f files) related(t *testing.T, options Options, related ...string) *data.Graph {
	t.Helper()
	g, _, err := f.readRelated(t, options, related...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// hasColumns checks numbers and aggregates by their values, which may be "absent".
func hasColumns(t *testing.T, g *data.Graph, want map[string]string) {
	t.Helper()
	all := data.Graph{Aggregates: slices.Concat(g.Numbers, g.Aggregates)}
	for name, values := range want {
		if got := aggregateOf(&all, name); got != values {
			t.Errorf("%s is %s, want %s", name, got, values)
		}
	}
}

func TestTablesAreSummarisedOrJoined(t *testing.T) {
	shop := files{"nodes.csv": reviews, "orders.csv": orders, "people.csv": people}
	g := shop.related(t, byTime, "orders.csv:customer", "people.csv:customer")
	hasColumns(t, g, map[string]string{
		"orders: earlier rows": "[1 2 0 NaN]", "orders: last amount": "[10 30 NaN NaN]", "orders: mean amount of the last 3": "[10 20 NaN NaN]",
		"people: joined: age in days": "[10.5 14 4 NaN]", "people: joined: days since 1970": "absent",
		"people: closed: age in days": "[NaN 2 NaN NaN]", "people: closed: days since joined": "[NaN 12 NaN NaN]",
	})
	if len(g.Categories) != 1 || g.Categories[0].Name != "people: town" || g.Edges.Len() != 0 {
		t.Errorf("the categories are %v, with %d edges", g.Categories, g.Edges.Len())
	}
	hasColumns(t, shop.related(t, with(data.Reading{Ignore: []string{"time"}}), "orders.csv:customer"), map[string]string{
		"orders: rows": "[3 3 0 NaN]", "orders: total amount": "[540 540 0 NaN]", "orders: least amount": "[10 10 NaN NaN]",
	})
	shop["orders.csv"] = strings.Replace(orders, "time", "placed", 1)
	hasColumns(t, shop.related(t, byTime, "orders.csv:customer"), map[string]string{"orders: earlier rows": "[1 2 0 NaN]"})
}

func TestJoinedRowsOfTheFutureAreWarnedOf(t *testing.T) {
	for table, want := range map[string]bool{
		"customer,cancelled,fee\nk,2024-04-01,5\nm,2024-04-02,9\n": true,
		"customer,time,fee\nk,2024-04-01,5\nm,2024-04-02,9\n":      false,
		people: false,
	} {
		_, report, err := files{"nodes.csv": reviews, "t.csv": table}.readRelated(t, byTime, "t.csv:customer")
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(fmt.Sprint(report.Warnings), "may leak the future"); got != want {
			t.Errorf("the warnings of %q are %v", table, report.Warnings)
		}
	}
}

func TestNoAggregateNamesARareLevel(t *testing.T) {
	visits := "customer,ward\nk,general\nk,general\nm,general\nm,isolation\n"
	g := files{"nodes.csv": reviews, "t.csv": visits}.related(t, Options{}, "t.csv:customer")
	hasColumns(t, g, map[string]string{"t: total ward=general": "[2 2 1 NaN]", "t: total ward=isolation": "absent"})
}

func TestLaterDataGetsTheSameColumns(t *testing.T) {
	visits := "customer,time\nk,2024-01-01\nk,2024-01-02\n"
	shop := files{"nodes.csv": reviews, "orders.csv": orders, "people.csv": people, "visits.csv": visits}
	g := shop.related(t, byTime, "visits.csv:customer", "orders.csv:customer", "people.csv:customer")
	renamed := files{"nodes.csv": reviews, "1.csv": orders, "2.csv": people, "3.csv": visits}
	if later := renamed.related(t, Options{}.ForModel(g.Reading), "1.csv:customer", "2.csv:customer", "3.csv:customer"); later.Hash() != g.Hash() {
		t.Errorf("under other names and in another order, the tables give %v", later.Aggregates)
	}
	renamed["1.csv"] = "customer,time,amount\n"
	later := renamed.related(t, Options{}.ForModel(g.Reading), "1.csv:customer", "2.csv:customer", "3.csv:customer")
	hasColumns(t, later, map[string]string{"orders: earlier rows": "[0 0 0 NaN]", "orders: last amount": "[NaN NaN NaN NaN]"})
}

func TestFaultsOfTablesAreNamed(t *testing.T) {
	trained := func(table string) Options {
		return Options{}.ForModel(files{"nodes.csv": reviews, "t.csv": table}.related(t, byTime, "t.csv:customer").Reading)
	}
	for _, c := range []struct {
		options          Options
		table, key, want string
	}{
		{byTime, orders, "client", `no header names the column "client"`},
		{byTime, orders, "amount", `no column "amount", which is the key`},
		{byTime, "customer,n\nq,1\n", "customer", `"customer" matches no node`},
		{byTime, "customer,n\nK,1\nm,2\n", "customer", `"K" for "k"`},
		{byTime, "customer,n\n", "customer", "no rows"},
		{byTime, "customer,a,b\nk,2024-01-01,2024-01-02\nk,2024-01-01,2024-01-03\n", "customer", "say which is the time"},
		{byTime, "customer,time\nk,2024-01-01\nk,\n", "customer", "line 3"},
		{byTime, "customer,time\nk,5\n", "customer", "the nodes' times are dates"},
		{with(data.Reading{Label: "label"}), "label,n\nx,1\ny,2\n", "label", "cannot be the key"},
		{trained(orders), "", "", "--table FILE:customer"},
		{trained(orders), "customer,time\nk,2024-01-01\n", "customer", `lacks "amount"`},
		{trained(people), people + "k,Ely,2024-01-01,\n", "customer", "it never repeated"},
	} {
		var related []string
		if c.key != "" {
			related = []string{"t.csv:" + c.key}
		}
		_, _, err := files{"nodes.csv": reviews, "t.csv": c.table}.readRelated(t, c.options, related...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %s", err, c.want)
		}
	}
}

// The nodes' own table is given as a related one, so every row of it holds a label.
func TestNoLabelReachesAFeatureThroughATable(t *testing.T) {
	for _, time := range []string{"", "time"} {
		for _, key := range []string{"id", "customer"} {
			features := func(seed uint64) string {
				random := rand.New(rand.NewPCG(seed, 0))
				nodes := rows("id,Churned,split,customer,time,amount", 60, func(i int) string {
					return fmt.Sprintf("%d,%d,%s,c%d,%d,%d", i, random.IntN(2), []string{"train", "test"}[random.IntN(2)], i%7, i/3, i*i%11)
				})
				g := files{"nodes.csv": nodes}.related(t, with(data.Reading{Label: "churned", Time: time}), "nodes.csv:"+key)
				return fmt.Sprint(g.Numbers, g.Categories, g.Aggregates)
			}
			if first := features(1); first != features(2) || !strings.Contains(first, "nodes: ") {
				t.Errorf("with the key %s and the time %q, the labels change %s", key, time, first)
			}
		}
	}
}

func TestCopiesOfNodesWithoutFeatures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	spent := make([]string, 300)
	for i := range spent {
		spent[i] = fmt.Sprintf("%.2f,%.2f", 100*random.Float64(), 10*random.Float64())
	}
	read := func(copies int) *data.Graph {
		n := len(spent) + copies
		return files{
			"nodes.csv":  rows("id,label", n, func(i int) string { return fmt.Sprintf("n%d,c%d", i, i%len(spent)%2) }),
			"orders.csv": rows("id,amount,tax", 2*n, func(i int) string { return fmt.Sprintf("n%d,%s", i/2, spent[i/2%len(spent)]) }),
		}.related(t, Options{}, "orders.csv:id")
	}
	for _, want := range []int{0, 50} {
		found := 0
		for node, original := range read(want).Copies() {
			if int(original) != node {
				found++
			}
		}
		if found != want {
			t.Errorf("found %d copies, want %d", found, want)
		}
	}
}

func TestFingerprintsKnowTheKeyAndNoRelatedRow(t *testing.T) {
	prints := func(table string) []uint64 {
		return files{"nodes.csv": reviews, "t.csv": table}.related(t, byTime, "t.csv:customer").Fingerprints(func(string) bool { return true })
	}
	got := prints(people)
	if got[1] == got[2] || !slices.Equal(got, prints(strings.Replace(people, "k,Ayr", "k,Rye", 1))) {
		t.Errorf("two customers of one time look alike, or a move changes a row: %v", got)
	}
}

func TestDatesBecomeAgesAndGaps(t *testing.T) {
	visits := tables("id,label,time,booked,called\na,x,2024-03-11,2024-03-01,2024-03-09\nb,y,2024-04-02,2024-04-01 12:00,2024-04-03\n", "source,target\n")
	g, _ := visits.read(t, byTime)
	hasColumns(t, g, map[string]string{
		"booked: age in days": "[10 0.5]", "called: age in days": "[2 -1]", "booked: hour": "[0 12]", "called: days since booked": "[8 1.5]",
		"booked: days since 1970": "absent", "booked: month": "absent",
	})
	untimed, _ := visits.read(t, Options{})
	old := untimed.Reading // as a model that was trained before there were ages
	old.Time, old.Dates = "time", []string{"booked"}
	old.Derived.Specs = slices.DeleteFunc(old.Derived.Specs, func(s aggregate.Spec) bool { return s.Name != "booked: days since 1970" })
	g, _ = visits.read(t, Options{}.ForModel(old))
	hasColumns(t, g, map[string]string{"booked: days since 1970": "[19783 19814.5]", "booked: age in days": "absent"})
}

func TestEdgeColumnsAreChosenByWhatTheyHold(t *testing.T) {
	claims := rows("source,target,c1,c2,c3,c4,reimbursed,ward,source_label,in,out", 40, func(i int) string {
		codes := ",,,"
		if i%5 == 0 {
			codes = fmt.Sprintf("%d,%[1]d,%[1]d,%[1]d", 4000+i)
		}
		return fmt.Sprintf("a,%c,%s,%d,w%d,x%[4]d,2024-01-01,2024-01-0%d", 'b'+i%2, codes, i/2*10, i%2, 2+2*(i%2))
	})
	claimed := tables("id,label\na,x\nb,y\nc,x\n", claims)
	g, _ := claimed.read(t, Options{})
	hasColumns(t, g, map[string]string{
		"edges: mean reimbursed": "[95 95 95]", "edges: mean c4": "absent", "edges: mean days from in to out": "[2 1 3]",
		"edges: different values of ward": "[2 1 1]", "edges: mean ward=w1": "[0.5 0 1]", "edges: different values of source_label": "absent",
	})
	if later, _ := claimed.read(t, Options{}.ForModel(g.Reading)); later.Hash() != g.Hash() {
		t.Errorf("later data has %q", later.Summary().Aggregates)
	}
}

func TestWideTablesAreCapped(t *testing.T) {
	heading := "customer"
	for column := range 40 {
		heading += fmt.Sprintf(",v%d", column)
	}
	wide := rows(heading, 90, func(i int) string {
		row := "k"
		for column := range 40 {
			row += fmt.Sprintf(",%d", i%(column+2))
		}
		return row
	})
	g := files{"nodes.csv": reviews, "t.csv": wide}.related(t, Options{}, "t.csv:customer")
	if len(g.Aggregates) != 1+16*4 || aggregateOf(g, "t: mean v24") == "absent" || aggregateOf(g, "t: mean v23") != "absent" {
		t.Errorf("the aggregates are %q", g.Summary().Aggregates)
	}
}
