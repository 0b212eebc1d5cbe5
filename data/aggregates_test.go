package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/data/aggregate"
)

// payment is a row of a table to link. A link of -1 and an amount of NaN are blank.
type payment struct {
	id            string
	time, amount  float64
	account, shop int32
}

// randomPayments has many ties and blanks.
func randomPayments(random *rand.Rand, n int) []payment {
	rows := make([]payment, n)
	for i := range rows {
		rows[i] = payment{fmt.Sprint("p", i), float64(random.IntN(n / 3)), random.NormFloat64(), random.Int32N(5) - 1, random.Int32N(7) - 1}
		if random.IntN(6) == 0 {
			rows[i].amount = math.NaN()
		}
	}
	return rows
}

func linked(t *testing.T, rows []payment, timed bool) *Graph {
	t.Helper()
	levels := strings.Fields("a b c d e f")
	g := &Graph{Numbers: []NumberColumn{{Name: "amount"}}}
	account, shop := CategoryColumn{Name: "account", Levels: levels}, CategoryColumn{Name: "shop", Levels: levels}
	for _, row := range rows {
		g.IDs, g.Numbers[0].Values = append(g.IDs, row.id), append(g.Numbers[0].Values, row.amount)
		account.Codes, shop.Codes = append(account.Codes, row.account), append(shop.Codes, row.shop)
		if timed {
			g.Times = append(g.Times, row.time)
		}
	}
	if err := g.Link(account, shop); err != nil {
		t.Fatal(err)
	}
	if _, err := g.Canonicalise(); err != nil {
		t.Fatal(err)
	}
	return g
}

func where[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}

// accountFacts computes a row's aggregates from the rows that it may see, by their definitions.
func accountFacts(own payment, seen []payment, timed bool) map[string]float64 {
	slices.SortFunc(seen, func(a, b payment) int { return int(b.time - a.time) })
	amounts := func(rows []payment) (values []float64) {
		for _, row := range rows {
			values = append(values, row.amount)
		}
		return values
	}
	since := func(rows []payment, back int) float64 {
		if back < 1 || back > len(rows) {
			return math.NaN()
		}
		return own.time - rows[back-1].time
	}
	priced := where(seen, func(p payment) bool { return !math.IsNaN(p.amount) })
	withShop := where(seen, func(p payment) bool { return p.shop >= 0 })
	sameShop := where(withShop, func(p payment) bool { return p.shop == own.shop })
	shops := map[int32]bool{}
	for _, row := range withShop {
		shops[row.shop] = true
	}
	mean := stat.Mean(amounts(priced), nil)
	facts := map[string]float64{"amount less the mean": own.amount - mean, "different values of shop": float64(len(shops)), "share with the same shop": math.NaN()}
	if own.shop >= 0 {
		facts["share with the same shop"] = float64(len(sameShop)) / float64(len(withShop))
	}
	if !timed {
		facts["other rows"], facts["mean amount of the others"] = float64(len(seen)), mean
		return facts
	}
	facts["earlier rows"], facts["mean earlier amount"], facts["deviation of earlier amount"] = float64(len(seen)), mean, math.NaN()
	if len(priced) > 1 {
		facts["deviation of earlier amount"] = stat.PopStdDev(amounts(priced), nil)
	}
	facts["amount less the last"] = own.amount - stat.Mean(amounts(where(priced, func(p payment) bool { return p.time == priced[0].time })), nil)
	facts["time since the first"], facts["time since the last"] = since(seen, len(seen)), since(seen, 1)
	facts["time since the third last"], facts["time since the tenth last"] = since(seen, 3), since(seen, 10)
	facts["time since the same shop"] = since(sameShop, 1)
	return facts
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 || math.IsNaN(a) && math.IsNaN(b) }

func TestGroupAggregatesMatchTheirDefinitions(t *testing.T) {
	rows := randomPayments(rand.New(rand.NewPCG(1, 1)), 150)
	for _, timed := range []bool{true, false} {
		g := linked(t, rows, timed)
		for _, own := range rows {
			node, _ := g.Find(own.id)
			want := accountFacts(own, where(rows, func(p payment) bool {
				return p.account == own.account && p.id != own.id && (!timed || p.time < own.time)
			}), timed)
			if len(g.Aggregates) != 2*len(want) {
				t.Fatalf("the aggregates are %q", namesOf(g.Aggregates))
			}
			for _, column := range g.Aggregates {
				fact, ofAccount := strings.CutPrefix(column.Name, "account: ")
				if own.account < 0 {
					want[fact] = math.NaN()
				}
				if ofAccount && !near(column.Values[node], want[fact]) {
					t.Fatalf("%s of %+v is %v, want %v", column.Name, own, column.Values[node], want[fact])
				}
			}
		}
	}
}

func TestNoLaterRowReachesAnEarlierOne(t *testing.T) {
	rows := randomPayments(rand.New(rand.NewPCG(2, 2)), 120)
	whole := linked(t, rows, true)
	for _, own := range rows {
		past := linked(t, where(rows, func(p payment) bool { return p.time < own.time || p.id == own.id }), true)
		node, _ := whole.Find(own.id)
		then, _ := past.Find(own.id)
		for i, column := range whole.Aggregates {
			if now, was := column.Values[node], past.Aggregates[i].Values[then]; now != was && !(math.IsNaN(now) && math.IsNaN(was)) {
				t.Fatalf("%s of %s is %v, but %v without the rows of its time and later", column.Name, own.id, now, was)
			}
		}
	}
}

func TestLinksIgnoreTheOrderOfRows(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	rows := randomPayments(random, 200)
	for _, timed := range []bool{true, false} {
		want := linked(t, rows, timed).Hash()
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if linked(t, rows, timed).Hash() != want {
			t.Errorf("with times %v, shuffling changed the graph", timed)
		}
	}
}

func TestEachRowIsJoinedToTheThreeBeforeIt(t *testing.T) {
	var rows []payment
	for i, time := range []float64{5, 1, 2, 3, 4} {
		rows = append(rows, payment{id: fmt.Sprint(i), time: time, shop: -1})
	}
	g := linked(t, rows, true)
	if got := fmt.Sprint(g.Edges.Source, g.Edges.Target, g.EdgeTypes); got != "[0 0 0 1 1 1 2 2 3] [2 3 4 2 3 4 3 4 4] [{shop false} {account false}]" {
		t.Errorf("the edges are %s", got)
	}
}

func TestAnOutlierLeavesTheMeanOfTheOthersExact(t *testing.T) {
	g := linked(t, []payment{{id: "a", amount: 1}, {id: "b", amount: 1e100}, {id: "c", amount: 2}}, false)
	at := slices.Index(namesOf(g.Aggregates), "account: mean amount of the others")
	if got := g.Aggregates[at].Values[1]; got != 1.5 {
		t.Errorf("the mean is %v", got)
	}
}

// transfer is a row of an edge table.
type transfer struct {
	from, to, kind int32
	amount         float64
}

func aggregated(t *testing.T, rows []transfer, types []EdgeType, times []float64, derived aggregate.Plan) *Graph {
	t.Helper()
	g := &Graph{IDs: strings.Fields("0 1 2 3 4 5 6 7"), EdgeTypes: slices.Clone(types), Times: slices.Clone(times), Reading: Reading{Derived: derived}}
	amounts := NumberColumn{Name: "amount"}
	for _, row := range rows {
		g.Edges.Source, g.Edges.Target, g.Edges.Type = append(g.Edges.Source, row.from), append(g.Edges.Target, row.to), append(g.Edges.Type, row.kind)
		amounts.Values = append(amounts.Values, row.amount)
	}
	if err := g.AggregateEdges(amounts); err != nil {
		t.Fatal(err)
	}
	if _, err := g.Canonicalise(); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestEdgeAggregatesMatchTheirDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	types := []EdgeType{{"pays", true}, {"knows", false}, {"calls", true}}
	rows := make([]transfer, 200)
	for i := range rows {
		rows[i] = transfer{random.Int32N(8), random.Int32N(8), random.Int32N(3), random.NormFloat64()}
	}
	for _, times := range [][]float64{nil, {3, 1, 4, 1, 5, 9, 2, 6}} {
		g := aggregated(t, rows, types, times, aggregate.Plan{})
		if len(g.Aggregates) != 8*6 { // three directions, and five pairs of a direction and a type
			t.Fatalf("the aggregates are %q", namesOf(g.Aggregates))
		}
		for _, column := range g.Aggregates {
			subject, fact, _ := strings.Cut(column.Name, ": ")
			for node := range int32(8) {
				var amounts []float64
				ends := map[[2]int32]bool{}
				for _, row := range rows {
					kind, other, way := types[row.kind], row.from+row.to-node, ""
					if kind.Directed {
						way = map[bool]string{true: "outgoing ", false: "incoming "}[row.from == node]
					}
					isMeant := subject == way+"edges" || subject == way+`"`+kind.Name+`" edges`
					if isMeant && (row.from == node) != (row.to == node) && (times == nil || times[other] <= times[node]) {
						amounts = append(amounts, row.amount)
						ends[[2]int32{other, row.kind}] = true
					}
				}
				want := map[string]float64{"count": float64(len(ends)), "repeats": float64(len(amounts) - len(ends)), "total amount": floats.Sum(amounts),
					"mean amount": stat.Mean(amounts, nil), "least amount": math.NaN(), "greatest amount": math.NaN()}
				if len(amounts) > 0 {
					want["least amount"], want["greatest amount"] = slices.Min(amounts), slices.Max(amounts)
				}
				if !near(column.Values[node], want[fact]) {
					t.Fatalf("%s of node %d is %v, want %v", column.Name, node, column.Values[node], want[fact])
				}
			}
		}
		other := slices.Clone(rows)
		for _, row := range where(rows, func(row transfer) bool { return !types[row.kind].Directed }) {
			other = append(other, transfer{row.to, row.from, row.kind, row.amount})
		}
		random.Shuffle(len(other), func(i, j int) { other[i], other[j] = other[j], other[i] })
		if aggregated(t, other, types, times, aggregate.Plan{}).Hash() != g.Hash() {
			t.Error("shuffling the edges, and listing the undirected ones from both ends, changed the graph")
		}
	}
}

func TestManyTypesGiveFewAggregatesAndLaterDataTheSame(t *testing.T) {
	var types []EdgeType
	var rows []transfer
	for kind := range int32(500) {
		types = append(types, EdgeType{fmt.Sprint("t", kind), true})
		rows = append(rows, transfer{kind % 7, 7, kind, 1}, transfer{7, 1, kind, 1}, transfer{7, 2, kind, 1})
	}
	first := aggregated(t, append(rows, transfer{7, 0, 321, 1}), types, nil, aggregate.Plan{})
	names := namesOf(first.Aggregates)
	if len(names) > 60 || !slices.Contains(names, `outgoing "t321" edges: total amount`) {
		t.Errorf("the aggregates are %q", names)
	}
	later := aggregated(t, []transfer{{0, 1, 0, 1}}, []EdgeType{{"new", true}}, nil, first.Reading.Derived.Fix())
	if !slices.Equal(namesOf(later.Aggregates), names) {
		t.Fatalf("later data has %q", namesOf(later.Aggregates))
	}
	if counts := later.Aggregates[slices.Index(names, `outgoing "t321" edges: count`)].Values; floats.Sum(counts) != 0 {
		t.Errorf("an absent type is counted as %v", counts)
	}
}

func TestAStoredNameOutlivesItsWording(t *testing.T) {
	plan := aggregate.Plan{Fixed: true, Specs: []aggregate.Spec{{Name: "money out", Over: aggregate.Outgoing, Op: aggregate.Total, Column: "amount"}}}
	g := aggregated(t, []transfer{{0, 1, 0, 2}, {0, 2, 0, 3}}, []EdgeType{{"pays", true}}, nil, plan)
	if len(g.Aggregates) != 1 || g.Aggregates[0].Name != "money out" || g.Aggregates[0].Values[0] != 5 {
		t.Errorf("the aggregates are %v", g.Aggregates)
	}
}

func TestHashCoversWhatTheEdgesDoNotSay(t *testing.T) {
	nodes := []Node{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	if plain := mustBuild(t, nodes, []Edge{{Source: "a", Target: "b"}, {Source: "b", Target: "a"}}); plain.Aggregates != nil {
		t.Errorf("a plain graph has %q", namesOf(plain.Aggregates))
	}
	edges := []Edge{{Source: "a", Target: "b", Type: "pays", Directed: true, Weight: 0.1}, {Source: "c", Target: "b"}}
	g := mustBuild(t, nodes, edges)
	bare, timed := *g, *g
	bare.Aggregates, timed.Times = nil, []float64{1, 2, 3}
	if len(g.Aggregates) == 0 || g.Hash() != bare.Hash() {
		t.Error("aggregates that follow from the edges changed the hash")
	}
	if timed.Hash() == g.Hash() || mustBuild(t, nodes, append(edges, edges[1])).Hash() == g.Hash() {
		t.Error("times or a repeat left the hash alone")
	}
	timed.Times[1] = math.NaN()
	bare.Aggregates = []NumberColumn{{"short", []float64{1}}}
	if timed.Validate() == nil || bare.Validate() == nil {
		t.Error("a missing time or a short aggregate was accepted")
	}
}

func TestSplitByTime(t *testing.T) {
	for _, c := range []struct {
		times []float64
		want  string
	}{
		{[]float64{9, 0, 8, 1, 7, 2, 6, 3, 5, 4}, "[test train test train val train val train train train]"},
		{[]float64{1, 1, 1, 1, 1, 2, 2, 3, 3, 3}, "[train train train train train val val test test test]"},
		{[]float64{1, 2, 3, 3, 3, 3, 3, 3, 3, 3}, "[train val test test test test test test test test]"},
	} {
		g := &Graph{IDs: make([]string, 10), Labels: make([]int32, 10), Times: c.times}
		if got := fmt.Sprint(g.RandomSplit(1)); got != c.want {
			t.Errorf("the times %v are split as %s", c.times, got)
		}
	}
}
