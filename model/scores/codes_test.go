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
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
)

// agreement returns the share of the test nodes whose class a learner's score gives.
func agreement(t *testing.T, scores *Scores, g *data.Graph, learner int) float64 {
	rows, right, all := featureRows(t, feature.Recipe{Scores: scores}, g), 0.0, 0.0
	for node, label := range g.Labels {
		if g.Splits[node] == data.Test {
			all++
			right += max(0, math.Copysign(1, rows.At(node, 2*learner+int(label))))
		}
	}
	return right / all
}

func TestPairsOfCodesAreLearnedAndHideEachLabelFromItsNode(t *testing.T) {
	for _, rare := range []bool{false, true} {
		t.Run(fmt.Sprint("rare ", rare), func(t *testing.T) {
			g := graphtest.Orders(t, rare)
			scores := fitScores(t, g, 2)
			if scores.ReadRareCodes() != rare || scores.Check() != nil {
				t.Fatalf("rare codes are read: %v (%v)", scores.ReadRareCodes(), scores.Check())
			}
			withoutEvidence := g.WithSplits(slices.Repeat([]data.Split{data.Test}, g.Nodes()))
			if with, without := agreement(t, scores, g, 0), agreement(t, scores, withoutEvidence, 0); with < 0.9 || without < 0.8 {
				t.Errorf("the trees get %.2f right, and %.2f from their tables alone", with, without)
			}
			if other := graphtest.Flipped(g, func(node int) bool { return g.Splits[node] != data.Train }); !reflect.DeepEqual(scores, fitScores(t, other, 1)) {
				t.Error("the workers or the test labels changed the scores")
			}
			g = g.WithSplits(slices.Repeat([]data.Split{data.Train}, g.Nodes()))
			before := featureRows(t, feature.Recipe{Scores: scores}, g)
			for node := range 8 {
				after := featureRows(t, feature.Recipe{Scores: scores}, graphtest.Flipped(g, func(other int) bool { return other == node }))
				if !slices.Equal(before.RawRowView(node), after.RawRowView(node)) {
					t.Errorf("node %d: its label changed its own row", node)
				}
			}
		})
	}
}

// fans joins each node to four of sixty stars. The stars of even number draw class 0.
func fans(t *testing.T) *data.Graph {
	const stars = 60
	random := rand.New(rand.NewPCG(4, 0))
	var b data.Builder
	for star := range stars {
		b.AddNode(data.Node{ID: fmt.Sprint("star", star)})
	}
	for node := range 500 {
		class := random.IntN(2)
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(class), Split: []data.Split{data.Train, data.Test}[node%2]})
		for range 4 {
			b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint("star", 2*random.IntN(stars/2)+class)})
		}
	}
	b.AddNode(data.Node{ID: "secret"})
	b.AddEdge(data.Edge{Source: "0", Target: "secret"})
	b.AddEdge(data.Edge{Source: "2", Target: "secret"})
	return graphtest.Build(t, &b)
}

func TestWhoTheNeighboursAreIsLearnedForOneGraphAlone(t *testing.T) {
	g := fans(t)
	scores := fitScores(t, g, 2)
	if scores.identity == nil || scores.Check() != nil || scores.identity.ids.Has(data.HashID("secret")) {
		t.Fatalf("the score is absent, is unusable, or has a neighbour of two rows (%v)", scores.Check())
	}
	if right := agreement(t, scores, g, 1); right < 0.97 {
		t.Errorf("the score gets %.2f right", right)
	}

	// The means over neighbours must give what the TF-IDF rows of training did.
	in, _, err := scores.inMemory(feature.TrainingLabels(g), nil)
	if err != nil {
		t.Fatal(err)
	}
	n := scores.identity
	node, _ := g.Find("0")
	words, weights := graphtest.Dense(n.words(in, []int32{int32(node)})), n.logistic[in.foldOf(node)]
	want := float64(weights[len(weights)-2])
	for id, value := range words.RawRowView(0) {
		want += value * float64(weights[2*id])
	}
	if got := n.scores(in, n.exprs(in)).Row(node)[0]; math.Abs(float64(got)-want) > 1e-4 {
		t.Errorf("the score is %g, not %g", got, want)
	}

	elsewhere := mat.Col(nil, 2, featureRows(t, feature.Recipe{Scores: scores.WithoutMembers()}, g.WithSplits(make([]data.Split, g.Nodes()))))
	if slices.Min(elsewhere) != slices.Max(elsewhere) {
		t.Error("the ids count on a new graph")
	}
	g.Omitted = &data.Omitted{}
	if fitScores(t, g, 2).identity != nil {
		t.Error("a sample of a graph got the score")
	}
}
