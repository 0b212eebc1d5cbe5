package model

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// mines returns a ring on which each node joins the next two, and counts its
// neighbours of class 1. With words, a node also has some that hint at its class.
func mines(t testing.TB, nodes int, words bool) *data.Graph {
	random := rand.New(rand.NewPCG(1, 0))
	labels := make([]int, nodes)
	for node := range labels {
		labels[node] = random.IntN(3) / 2
	}
	var b data.Builder
	for node, label := range labels {
		near := 0
		for _, step := range []int{1, 2} {
			near += labels[(node+step)%nodes] + labels[(node+nodes-step)%nodes]
			b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint((node + step) % nodes), Type: fmt.Sprint(step), Directed: step == 2, Weight: 1 + random.Float64()})
		}
		counts := map[string]float64{}
		for words && len(counts) < 5 {
			counts[fmt.Sprint("word", 10*label+random.IntN(60))]++
		}
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Label: fmt.Sprint(label), Split: []data.Split{data.Train, data.Train, data.Validation, data.Test}[random.IntN(4)],
			Numbers: map[string]float64{"near": float64(near), "noise": random.NormFloat64()}, Counts: counts,
		})
	}
	return build(t, &b)
}

func fitScores(t testing.TB, g *data.Graph, workers int) *Scores {
	t.Helper()
	scores, err := FitScores(t.Context(), g, FitRecipe(g), math.Inf(1), 1, parallel.NewTeam(workers))
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

// scoredModel has random weights over the scores, and carries a linear model.
func scoredModel(t testing.TB, g *data.Graph, scores *Scores) *Model {
	t.Helper()
	linear := randomModel(t, g).parts
	parts := linear
	parts.Linear = &linear
	parts.Template.Recipe, parts.Template.Hops = Recipe{Scores: scores}, 0
	parts.Omega = linear.Omega[:parts.Template.Size()]
	m, err := New(parts, g)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// eachLearner tries the trees with learned messages, and with the linear score.
func eachLearner(t *testing.T, test func(*testing.T, *data.Graph, *Scores)) {
	for _, words := range []bool{false, true} {
		t.Run(fmt.Sprint("words ", words), func(t *testing.T) {
			g := mines(t, 600, words)
			scores := fitScores(t, g, 2)
			if !scores.ReadLabels() || (scores.passes != nil) == words || (scores.logistic != nil) != words {
				t.Fatalf("labels %v, %d passes, %d linear scores", scores.ReadLabels(), len(scores.passes), len(scores.logistic))
			}
			test(t, g, scores)
		})
	}
}

func flipped(g *data.Graph, flips func(node int) bool) *data.Graph {
	other := *g
	other.Labels = slices.Clone(g.Labels)
	for node := range other.Labels {
		if flips(node) {
			other.Labels[node] = 1 - other.Labels[node]
		}
	}
	return &other
}

func TestNoLabelReachesItsOwnNodesFeatures(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, scores *Scores) {
		// Labels that were not trained on can be evidence too.
		g = g.WithSplits(slices.Repeat([]data.Split{data.Train}, g.Nodes()))
		before := featureRows(t, Recipe{Scores: scores}, g)
		for node := range 8 {
			after := featureRows(t, Recipe{Scores: scores}, flipped(g, func(other int) bool { return other == node }))
			if !slices.Equal(before.RawRowView(node), after.RawRowView(node)) || mat.Equal(before, after) {
				t.Errorf("node %d: its label must change others' rows, and not its own", node)
			}
		}
	})
}

// Learners that had seen a node's label would score it well, though the labels are noise.
func TestATrainingNodesScoreIsOutOfFold(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	g := mines(t, 1000, true)
	for node := range g.Labels {
		g.Labels[node] = random.Int32N(2)
	}
	scores := fitScores(t, g, 2)
	agreement := func(scores *Scores) float64 {
		rows, right, all := featureRows(t, Recipe{Scores: scores}, g), 0.0, 0.0
		for node, label := range g.Labels {
			if g.Splits[node] == data.Train {
				all++
				right += max(0, math.Copysign(1, rows.At(node, 2+int(label))))
			}
		}
		return right / all
	}
	if own, others := agreement(scores), agreement(scores.withoutMembers()); own > 0.56 || others < 0.6 {
		t.Errorf("its own fold's learners agree with %.2f of the labels, and the others' with %.2f", own, others)
	}
}

func TestScoresDependOnTrainingLabelsAloneAndNotOnWorkers(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, scores *Scores) {
		other := flipped(g, func(node int) bool { return g.Splits[node] != data.Train })
		if !reflect.DeepEqual(scores, fitScores(t, other, 1)) {
			t.Error("the scores changed")
		}
		m := scoredModel(t, g, scores)
		loaded, err := Load(bytes.NewReader(saved(t, m)))
		if err != nil || !slices.Equal(predict(t, m, g, Options{}).Marginals, predict(t, loaded, other, Options{Workers: 1}).Marginals) {
			t.Errorf("the marginals changed (%v)", err)
		}
	})
}

func TestScoresAreExplainedExactly(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, scores *Scores) {
		p := predict(t, scoredModel(t, g, scores), g, Options{})
		for _, id := range g.IDs[:6] {
			e, err := p.Explain(t.Context(), id)
			if err != nil {
				t.Fatal(err)
			}
			names := each(e.Contributions, func(c Contribution) string { return c.Name })
			total := floats.Sum(each(e.Contributions, func(c Contribution) float64 { return c.LogOdds }))
			if math.Abs(total-e.LogOdds) > 1e-4 || !slices.Contains(names, "near, among neighbours") || strings.Contains(strings.Join(names, ""), "score") {
				t.Errorf("node %s: %q sum to %g, not %g", id, names, total, e.LogOdds)
			}
		}
	})
}

func TestNoLaterNodeReachesAnEarlierOnesPotential(t *testing.T) {
	const cut = 300
	g := mines(t, 600, true)
	for node := range g.Nodes() {
		g.Times = append(g.Times, float64(node))
	}
	scored := scoredModel(t, g, fitScores(t, g, 2))
	other := flipped(g, func(node int) bool { return node >= cut })
	other.Numbers = each(g.Numbers, func(c data.NumberColumn) data.NumberColumn {
		return data.NumberColumn{Name: c.Name, Values: slices.Concat(c.Values[:cut], c.Values[:cut])}
	})
	for _, m := range []*Model{scored, scored.Linear()} {
		before, after := predict(t, m, g, Options{}).Field().Node, predict(t, m, other, Options{}).Field().Node
		if !slices.Equal(before[:2*cut], after[:2*cut]) || slices.Equal(before, after) {
			t.Error("later nodes must change their own potentials, and no earlier ones")
		}
	}
}

func TestScoresThatLackLabelledNeighboursSaySo(t *testing.T) {
	g := mines(t, 600, true)
	m := scoredModel(t, g, fitScores(t, g, 2))
	splits := make([]data.Split, g.Nodes())
	splits[0] = data.Train
	usual, lacking := predict(t, m, g, Options{}).Grounding.Notes, predict(t, m, g.WithSplits(splits), Options{}).Grounding.Notes
	if len(usual) > 0 || len(lacking) != 1 || !strings.Contains(lacking[0], "labelled neighbours") {
		t.Errorf("the notes are %q, and with one label %q", usual, lacking)
	}
}

func TestOnlyTheOrderOfAWildColumnMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	clean := make([]float64, 2000)
	for at := range clean {
		clean[at] = random.NormFloat64()
	}
	forms := map[string][]float64{
		"clean":       clean,
		"heavy tail":  each(clean, func(x float64) float64 { return math.Exp(3 * x) }),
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
