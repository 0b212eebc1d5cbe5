package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// repeatedRows builds a table in which row i stands times(i) times. A copy's id ends in a dash and a number.
func repeatedRows(t *testing.T, rows int, row func(*rand.Rand, int) Node, times func(i int) int) *Graph {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	var b Builder
	for i := range rows {
		node := row(random, i)
		example := node.Example
		for copied := range times(i) {
			node.ID = fmt.Sprint(i, "-", copied)
			if example != "" {
				node.Example = fmt.Sprint(example, "-", copied)
			}
			b.AddNode(node)
		}
	}
	g, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func coin(random *rand.Rand) string { return []string{"a", "b"}[random.IntN(2)] }

func measured(random *rand.Rand, _ int) Node {
	draw := func() float64 { return math.Round(1000*random.NormFloat64()) / 1000 }
	return Node{Label: coin(random), Numbers: map[string]float64{"x": draw(), "y": draw(), "z": draw()}}
}

func coded(columns, levels int) func(*rand.Rand, int) Node {
	return func(random *rand.Rand, _ int) Node {
		node := Node{Label: coin(random), Categories: map[string]string{}}
		for column := range columns {
			node.Categories[fmt.Sprint("c", column)] = fmt.Sprint(random.IntN(levels))
		}
		return node
	}
}

func worded(random *rand.Rand, _ int) Node {
	node := Node{Label: coin(random), Counts: map[string]float64{}}
	for range 8 {
		node.Counts[fmt.Sprint("w", random.IntN(300))] = 1
	}
	return node
}

func inGraphs(random *rand.Rand, i int) Node {
	node := measured(random, i)
	node.Example = fmt.Sprint(i / 5)
	return node
}

func rowOf(id string) string { return strings.Split(id, "-")[0] }

func TestCopiesAreFoundAndCountedOnce(t *testing.T) {
	const rows = 1500
	plans := map[string]func(int) int{
		"exported twice": func(int) int { return 2 },
		"oversampled":    func(i int) int { return 1 + 7*min(1, i/5%10/9) },
	}
	for kind, row := range map[string]func(*rand.Rand, int) Node{"numbers": measured, "codes": coded(12, 4), "words": worded, "graphs": inGraphs} {
		for plan, times := range plans {
			g := repeatedRows(t, rows, row, times)
			originals, counted, sides := g.Copies(), map[string]int{}, map[int32]Split{}
			for node, split := range g.RandomSplit(0) {
				if originals == nil || rowOf(g.IDs[originals[node]]) != rowOf(g.IDs[node]) {
					t.Fatalf("%s, %s: the node %s has no original of its own row", kind, plan, g.IDs[node])
				}
				if split != Copy {
					counted[rowOf(g.IDs[node])]++
				}
				if g.ExampleOf == nil {
					continue
				}
				if side, seen := sides[g.ExampleOf[node]]; seen && side != split {
					t.Fatalf("%s: a graph is in two splits", plan)
				}
				sides[g.ExampleOf[node]] = split
			}
			for row := range rows {
				if counted[fmt.Sprint(row)] != 1 {
					t.Fatalf("%s, %s: row %d counts %d times", kind, plan, row, counted[fmt.Sprint(row)])
				}
			}
		}
	}
}

func TestRowsAlikeByChanceAreNoCopies(t *testing.T) {
	// A town decides four columns, so its rows agree far more often than independent ones would.
	towns := func(count int, label func(*rand.Rand, int) string, further int) func(*rand.Rand, int) Node {
		return func(random *rand.Rand, i int) Node {
			town := random.IntN(count)
			node := coded(further, 3)(random, i)
			node.Label = label(random, town)
			node.Numbers = map[string]float64{"postcode": float64(town), "latitude": math.Sin(float64(town)), "longitude": math.Cos(float64(town)), "people": float64(7 * town)}
			return node
		}
	}
	byChance := func(random *rand.Rand, _ int) string { return coin(random) }
	byTown := func(_ *rand.Rand, town int) string { return fmt.Sprint(town % 2) }
	for kind, row := range map[string]func(*rand.Rand, int) Node{
		"no features":             func(random *rand.Rand, _ int) Node { return Node{Label: coin(random)} },
		"two codes":               coded(2, 3),
		"eight codes":             coded(8, 4),
		"one wide code":           coded(1, 5000),
		"towns":                   towns(500, byChance, 0),
		"towns that decide class": towns(500, byTown, 2),
		"a few such towns":        towns(5, byTown, 1),
	} {
		if repeatedRows(t, 3000, row, func(int) int { return 1 }).Copies() != nil {
			t.Errorf("%s: found copies", kind)
		}
	}
}

func TestCopiesAreFoundBesideRowsThatAreAlikeByChance(t *testing.T) {
	const rows = 2000
	withDefaults := func(value float64, ages int) func(*rand.Rand, int) Node {
		return func(random *rand.Rand, i int) Node {
			node := measured(random, i)
			if i%3 == 0 {
				node.Numbers = map[string]float64{"x": value, "y": value, "z": value}
			}
			node.Numbers["age"] = float64(random.IntN(ages))
			return node
		}
	}
	coarse := func(random *rand.Rand, _ int) Node {
		return Node{Numbers: map[string]float64{"score": float64(random.IntN(100)), "age": float64(random.IntN(60)), "plan": float64(1 + random.IntN(4))}}
	}
	for kind, row := range map[string]func(*rand.Rand, int) Node{
		"zeros": withDefaults(0, 60), "defaults": withDefaults(-1, 60), "one row of defaults": withDefaults(-1, 1), "few columns": coarse,
	} {
		tenthIsRare := func(random *rand.Rand, i int) Node {
			node := row(random, i)
			node.Label = fmt.Sprint(i%10 == 1)
			return node
		}
		g := repeatedRows(t, rows, tenthIsRare, func(i int) int { return map[bool]int{true: 8, false: 1}[i%10 == 1] })
		setAside := 0
		for _, split := range g.RandomSplit(0) {
			if split == Copy {
				setAside++
			}
		}
		if copies := g.Nodes() - rows; setAside < copies*98/100 || setAside > copies*102/100 {
			t.Errorf("%s: set aside %d nodes, and there are %d copies", kind, setAside, copies)
		}
	}
}

func TestRowsOfZerosAreNoCopies(t *testing.T) {
	idle := func(random *rand.Rand, i int) Node {
		if i%3 == 0 {
			return Node{Label: "a", Numbers: map[string]float64{"x": 0, "y": 0, "z": 0}}
		}
		return measured(random, i)
	}
	if repeatedRows(t, 2000, idle, func(int) int { return 1 }).Copies() != nil {
		t.Error("found copies")
	}
}

func TestAnAddedLabelOnACopyOfATestRowDoesNotTrain(t *testing.T) {
	g := repeatedRows(t, 300, measured, func(int) int { return 2 })
	for node, id := range g.IDs {
		if strings.HasSuffix(id, "-1") {
			g.Labels[node] = Unlabelled
		}
	}
	want := g.RandomSplit(0)
	tested := slices.Index(want, Test)
	added, err := g.WithAddedLabels(map[string]string{rowOf(g.IDs[tested]) + "-1": g.Classes[g.Labels[tested]]})
	if err != nil || !slices.Equal(added.RandomSplit(0), want) {
		t.Errorf("the split changed (%v)", err)
	}
}

func TestLinksOweNothingToTheOrderOfTheIDs(t *testing.T) {
	const rows = 2000
	for _, times := range [][]float64{nil, make([]float64, rows)} {
		g := &Graph{Classes: []string{"a", "b"}, Times: times}
		shops := CategoryColumn{Name: "shop", Levels: []string{"0", "1", "2", "3"}}
		for row := range rows {
			g.IDs = append(g.IDs, fmt.Sprint(row))
			g.Labels = append(g.Labels, int32(2*row/rows))
			shops.Codes = append(shops.Codes, int32(row%4))
		}
		if err := g.Link(shops); err != nil {
			t.Fatal(err)
		}
		if homophily := *g.homophily(); math.Abs(homophily-0.5) > 0.05 {
			t.Errorf("%.2f of the edges stay inside a class, where chance gives half", homophily)
		}
	}
}

// Model files hold fingerprints, so a change to them would disown every stored row.
func TestFingerprintsAreStable(t *testing.T) {
	g := repeatedRows(t, 1, func(*rand.Rand, int) Node {
		return Node{Numbers: map[string]float64{"x": 1.5, "left out": 2}, Categories: map[string]string{"plan": "pro"}, Counts: map[string]float64{"word": 2}}
	}, func(int) int { return 1 })
	g.Times = []float64{86400}
	if got := g.Fingerprints(func(feature string) bool { return feature != "left out" })[0]; got != 0x564f0bd24ac0bfb4 {
		t.Errorf("got %#x", got)
	}
}
