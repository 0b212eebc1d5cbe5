package feature

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/coarse"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

func TestFeaturesOfASmallTable(t *testing.T) {
	var b data.Builder
	for copy := range 3 {
		b.AddNode(data.Node{ID: fmt.Sprint(copy, 1), Counts: map[string]float64{"a": 2, "b": 1}, Numbers: map[string]float64{"x": 1}, Categories: map[string]string{"c": "red"}})
		b.AddNode(data.Node{ID: fmt.Sprint(copy, 2), Counts: map[string]float64{"a": 1}, Numbers: map[string]float64{"x": 5}, Categories: map[string]string{"c": "tan"}})
		b.AddNode(data.Node{ID: fmt.Sprint(copy, 3)})
	}
	g := graphtest.Build(t, &b)
	r := Fit(g)
	if want := []string{"a", "b", "x", "x missing", "c=red", "c=tan"}; !slices.Equal(r.Names(), want) {
		t.Fatalf("the features are %q, not %q", r.Names(), want)
	}
	common, rare := 2*(1+math.Log(10./7)), 1+math.Log(10./4)
	length := math.Hypot(common, rare)
	want := []float64{common / length, rare / length, -1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0}
	if got := featureRows(t, r, g).RawMatrix().Data[:len(want)]; !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("the rows are %v, not %v", got, want)
	}
}

// spy is a block that keeps the graph which it is given.
type spy struct {
	oneHotBlock
	seen **data.Graph
}

func (s spy) Bind(g *data.Graph, team *parallel.Team) (Rows, []data.Warning, error) {
	*s.seen = g
	return s.oneHotBlock.Bind(g, team)
}

func TestBlocksAreGivenNoLabels(t *testing.T) {
	var seen *data.Graph
	g := graphtest.Motley(t, 1)
	if _, _, err := Matrix(g, nil, spy{seen: &seen}); err != nil || seen.Labels != nil || seen.Classes != nil || g.Labels == nil {
		t.Errorf("a block saw the labels %v, with the error %v", seen.Labels, err)
	}
}

// Otherwise a new kind of block would cost every older model its certificates.
func TestEmptyBlocksGuaranteeEverything(t *testing.T) {
	for _, block := range (Recipe{}).Blocks() {
		a := block.Guarantees()
		if want := (Guarantees{Name: a.Name, LabelFree: true, Local: true, Complete: true}); a != want {
			t.Errorf("got %+v", a)
		}
	}
}

func TestExtremeColumnsStayFinite(t *testing.T) {
	var b data.Builder
	for node, sign := range slices.Repeat([]float64{-1, 1, 1, 0}, 3) {
		b.AddNode(data.Node{ID: fmt.Sprint(node), Numbers: map[string]float64{"huge": sign * math.MaxFloat64, "tiny": sign * 1e-310, "flat": 7}})
	}
	g := graphtest.Build(t, &b)
	r := Fit(g).WithoutKnots()
	rows := featureRows(t, r, g)
	if row := rows.RawRowView(0); r.Check() != nil || !seq.Finite(rows.RawMatrix().Data...) || row[0] != 0 || math.Abs(row[1]-row[2]) > 0.02 || row[1] > -1 {
		t.Errorf("the first row is %v, with the error %v", row, r.Check())
	}
}

// The certificates rest on these bounds, for rows of any graph.
func TestRowsStayWithinTheRecipesBounds(t *testing.T) {
	random, other := rand.New(rand.NewPCG(1, 1)), graphtest.Motley(t, 2)
	g := graphtest.Motley(t, 1)
	r := Fit(g)
	r.Counts, _ = rules{Rule: coarse.Rule{FewestRows: 1}}.fitCounts(g) // enough for components
	var err error
	r.Components, err = r.FitComponents(g, nil)
	if err != nil || r.Components == nil {
		t.Fatalf("there are no components (%v)", err)
	}
	floats.Scale(5, other.Numbers[0].Values)
	rows, direction, scores := featureRows(t, r, other), make([]float64, r.Size()), make([]float64, other.Nodes())
	for range 200 {
		clear(direction)
		for range 1 + random.IntN(3) {
			direction[random.IntN(len(direction))] = random.NormFloat64()
		}
		for node := range scores {
			scores[node] = floats.Dot(rows.RawRowView(node), direction)
			if norm := 1 + floats.Norm(rows.RawRowView(node), 1); norm > r.NormBound() {
				t.Fatalf("a row's norm is %g, above %g", norm, r.NormBound())
			}
		}
		if spread := slices.Max(scores) - slices.Min(scores); spread > r.Range(direction)*(1+1e-6) {
			t.Fatalf("the scores span %g, above %g", spread, r.Range(direction))
		}
	}
}

func TestFirstComponentSeparatesTwoCommunities(t *testing.T) {
	const nodes, words = 400, 40
	random := rand.New(rand.NewPCG(2, 2))
	var b data.Builder
	for node := range nodes {
		counts := map[string]float64{}
		for range 3 {
			counts[fmt.Sprint([]string{"left", "right"}[node%2], random.IntN(words))]++
			counts[fmt.Sprint("either", random.IntN(words))]++
			b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint(2*random.IntN(nodes/2) + node%2)})
		}
		b.AddNode(data.Node{ID: fmt.Sprint(node), Counts: counts})
	}
	g := graphtest.Build(t, &b)
	r := Fit(g)
	components, err := r.FitComponents(g, nil)
	if err != nil {
		t.Fatal(err)
	}
	left := components[0].Loadings[0] // the shortest name comes first
	for at, count := range r.Counts {
		agreement := components[0].Loadings[at] * left
		if strings.HasPrefix(count.Name, "left") && agreement <= 0 || strings.HasPrefix(count.Name, "right") && agreement >= 0 {
			t.Errorf("%s has the loading %g, and %s has %g", count.Name, components[0].Loadings[at], r.Counts[0].Name, left)
		}
	}
}

// featureRows returns what a recipe makes of a graph, as a dense matrix.
func featureRows(t *testing.T, r Recipe, g *data.Graph) *mat.Dense {
	t.Helper()
	x, _, err := Matrix(g, nil, r.Blocks()...)
	if err != nil {
		t.Fatal(err)
	}
	return graphtest.Dense(x)
}

func TestOnlyTheOrderOfAWildColumnMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	clean := make([]float64, 2000)
	for at := range clean {
		clean[at] = random.NormFloat64()
	}
	forms := map[string][]float64{
		"clean":       clean,
		"heavy tail":  seq.Map(clean, func(x float64) float64 { return math.Exp(3 * x) }),
		"one outlier": append(slices.Clone(clean), math.MaxFloat64),
	}
	for name, values := range forms {
		n := currentRules.fitNumber(data.NumberColumn{Values: values}, false)
		if (n.Quantiles == nil) != (name != "heavy tail") {
			t.Errorf("%s has the quantiles %v", name, n.Quantiles)
		}
		for at, want := range clean {
			if got := n.features(nil, values[at], 1)[0]; math.Abs(want) < 2 && math.Abs(got-want) > 0.15 {
				t.Fatalf("%s: %g became %g", name, want, got)
			}
		}
	}
}
