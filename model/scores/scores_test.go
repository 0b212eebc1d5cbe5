package scores

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/codec"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

func fitScores(t testing.TB, g *data.Graph, workers int) *Scores {
	t.Helper()
	scores, err := Fit(t.Context(), g, feature.Fit(g), math.Inf(1), 1, parallel.NewTeam(workers))
	if err != nil {
		t.Fatal(err)
	}
	return scores.WithoutMemo()
}

func TestTheMemoHasWhatScoringWouldGive(t *testing.T) {
	for name, g := range map[string]*data.Graph{"messages": graphtest.Mines(t, 600, false), "words": graphtest.Mines(t, 600, true), "codes": graphtest.Orders(t, true)} {
		kept, err := Fit(t.Context(), g, feature.Fit(g), math.Inf(1), 1, parallel.NewTeam(2))
		if err != nil {
			t.Fatal(err)
		}
		if !kept.remembers(feature.TrainingLabels(g)) {
			t.Errorf("%s: the graph of training is not remembered", name)
		}
		fewerEdges := *g
		fewerEdges.Edges = data.Edges{}
		flipped := graphtest.Flipped(g, func(node int) bool { return node%3 == 0 })
		for at, other := range []*data.Graph{g, g.WithSplits(make([]data.Split, g.Nodes())), flipped, &fewerEdges} {
			if !mat.Equal(featureRows(t, feature.Recipe{Scores: kept}, other), featureRows(t, feature.Recipe{Scores: kept.WithoutMemo()}, other)) {
				t.Errorf("%s: the memo changes the features of graph %d", name, at)
			}
		}
	}
}

// eachLearner tries the trees with learned messages, and with the linear score.
func eachLearner(t *testing.T, test func(*testing.T, *data.Graph, *Scores)) {
	for _, words := range []bool{false, true} {
		t.Run(fmt.Sprint("words ", words), func(t *testing.T) {
			g := graphtest.Mines(t, 600, words)
			scores := fitScores(t, g, 2)
			if !scores.ReadLabels() || (scores.passes != nil) == words || (scores.logistic != nil) != words {
				t.Fatalf("labels %v, %d passes, %d linear scores", scores.ReadLabels(), len(scores.passes), len(scores.logistic))
			}
			test(t, g, scores)
		})
	}
}

func TestNoLabelReachesItsOwnNodesFeatures(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, scores *Scores) {
		// Labels that were not trained on can be evidence too.
		g = g.WithSplits(slices.Repeat([]data.Split{data.Train}, g.Nodes()))
		before := featureRows(t, feature.Recipe{Scores: scores}, g)
		for node := range 8 {
			after := featureRows(t, feature.Recipe{Scores: scores}, graphtest.Flipped(g, func(other int) bool { return other == node }))
			if !slices.Equal(before.RawRowView(node), after.RawRowView(node)) || mat.Equal(before, after) {
				t.Errorf("node %d: its label must change others' rows, and not its own", node)
			}
		}
	})
}

// Learners that had seen a node's label would score it well, though the labels are noise.
func TestATrainingNodesScoreIsOutOfFold(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	g := graphtest.Mines(t, 1000, true)
	for node := range g.Labels {
		g.Labels[node] = random.Int32N(2)
	}
	scores := fitScores(t, g, 2)
	agreement := func(scores *Scores) float64 {
		rows, right, all := featureRows(t, feature.Recipe{Scores: scores}, g), 0.0, 0.0
		for node, label := range g.Labels {
			if g.Splits[node] == data.Train {
				all++
				right += max(0, math.Copysign(1, rows.At(node, 2+int(label))))
			}
		}
		return right / all
	}
	if own, others := agreement(scores), agreement(scores.WithoutMembers()); own > 0.56 || others < 0.6 {
		t.Errorf("its own fold's learners agree with %.2f of the labels, and the others' with %.2f", own, others)
	}
}

func TestScoresDependOnTrainingLabelsAloneAndNotOnWorkers(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, scores *Scores) {
		other := graphtest.Flipped(g, func(node int) bool { return g.Splits[node] != data.Train })
		if !reflect.DeepEqual(scores, fitScores(t, other, 1)) {
			t.Error("the scores changed")
		}
	})
}

// featureRows returns what a recipe makes of a graph, as a dense matrix.
func featureRows(t *testing.T, r feature.Recipe, g *data.Graph) *mat.Dense {
	t.Helper()
	x, _, err := feature.Matrix(g, nil, r.Blocks()...)
	if err != nil {
		t.Fatal(err)
	}
	return graphtest.Dense(x)
}

// Format 2 stored no plan. Its models had the columns that training would choose for the same graph.
func TestFormat2GetsThePlanOfItsColumns(t *testing.T) {
	eachLearner(t, func(t *testing.T, _ *data.Graph, scores *Scores) {
		stored := scores.Encode()
		var old format2.Model
		old.Template.Recipe.Scores = &format2.Scores{
			Inputs: stored.Inputs, Spread: stored.Plan.Aggregated, Plain: stored.Plan.Plain, Edges: true, Shares: stored.Shares,
			Relations: []format2.Relation{{Weighted: true}, {Type: "1"}, {Type: "2", Direction: "in"}, {Type: "2", Direction: "out"}},
		}
		if got, err := codec.DecodePlan(format3.Upgrade(old).Scores.Plan); err != nil || !reflect.DeepEqual(got, scores.plan) {
			t.Errorf("the plan is %+v, not %+v", got, scores.plan)
		}
		scores.plan.Groups = scores.plan.Groups[1:]
		if scores.Check() == nil {
			t.Error("a plan with too few columns was accepted")
		}
	})
}
