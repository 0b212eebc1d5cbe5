package model

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/scores"
)

func fitScores(t testing.TB, g *data.Graph) *scores.Scores {
	t.Helper()
	learned, err := scores.Fit(t.Context(), g, feature.Fit(g), math.Inf(1), 1, parallel.NewTeam(2))
	if err != nil {
		t.Fatal(err)
	}
	return learned.WithoutMemo()
}

// eachLearner tries the trees with learned messages, and with the linear score.
func eachLearner(t *testing.T, test func(*testing.T, *data.Graph, *scores.Scores)) {
	for _, words := range []bool{false, true} {
		t.Run(fmt.Sprint("words ", words), func(t *testing.T) {
			g := graphtest.Mines(t, 600, words)
			learned := fitScores(t, g)
			if learned.HasMessages() == words {
				t.Fatalf("learned messages: %v", learned.HasMessages())
			}
			test(t, g, learned)
		})
	}
}

func TestLoadedScoresPredictAlikeFromTrainingLabelsAlone(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, learned *scores.Scores) {
		other := graphtest.Flipped(g, func(node int) bool { return g.Splits[node] != data.Train })
		m := scoredModel(t, g, learned)
		loaded, err := Load(bytes.NewReader(saved(t, m)))
		if err != nil || !slices.Equal(predict(t, m, g, Options{}).Marginals, predict(t, loaded, other, Options{Workers: 1}).Marginals) {
			t.Errorf("the marginals changed (%v)", err)
		}
	})
}

// scoredModel has random weights over the scores, and carries a linear model.
func scoredModel(t testing.TB, g *data.Graph, learned *scores.Scores) *Model {
	t.Helper()
	linear := randomModel(t, g).parts
	parts := linear
	parts.Linear = &linear
	parts.Template.Recipe, parts.Template.Hops = feature.Recipe{Scores: learned}, 0
	parts.Omega = linear.Omega[:parts.Template.Size()]
	m, err := New(parts, g)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestScoresAreExplainedExactly(t *testing.T) {
	eachLearner(t, func(t *testing.T, g *data.Graph, learned *scores.Scores) {
		p := predict(t, scoredModel(t, g, learned), g, Options{})
		for _, id := range g.IDs[:6] {
			e, err := p.Explain(t.Context(), id)
			if err != nil {
				t.Fatal(err)
			}
			names := seq.Map(e.Contributions, func(c Contribution) string { return c.Name })
			total := floats.Sum(seq.Map(e.Contributions, func(c Contribution) float64 { return c.LogOdds }))
			if math.Abs(total-e.LogOdds) > 1e-4 || !slices.Contains(names, "near, among neighbours") || strings.Contains(strings.Join(names, ""), "score") {
				t.Errorf("node %s: %q sum to %g, not %g", id, names, total, e.LogOdds)
			}
		}
	})
}

func TestNoLaterNodeReachesAnEarlierOnesPotential(t *testing.T) {
	const cut = 300
	g := graphtest.Mines(t, 600, true)
	for node := range g.Nodes() {
		g.Times = append(g.Times, float64(node))
	}
	scored := scoredModel(t, g, fitScores(t, g))
	other := graphtest.Flipped(g, func(node int) bool { return node >= cut })
	other.Numbers = seq.Map(g.Numbers, func(c data.NumberColumn) data.NumberColumn {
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
	g := graphtest.Mines(t, 600, true)
	m := scoredModel(t, g, fitScores(t, g))
	splits := make([]data.Split, g.Nodes())
	splits[0] = data.Train
	usual, lacking := predict(t, m, g, Options{}).Grounding.Notes, predict(t, m, g.WithSplits(splits), Options{}).Grounding.Notes
	if len(usual) > 0 || len(lacking) != 1 || !strings.Contains(lacking[0].Text, "labelled neighbours") {
		t.Errorf("the notes are %q, and with one label %q", usual, lacking)
	}
}

func TestCodesAreSavedAndExplainedByName(t *testing.T) {
	g := graphtest.Orders(t, true)
	m := scoredModel(t, g, fitScores(t, g))
	loaded, err := Load(bytes.NewReader(saved(t, m)))
	if err != nil {
		t.Fatal(err)
	}
	p := predict(t, loaded, g, Options{})
	e, err := p.Explain(t.Context(), "0")
	if err != nil {
		t.Fatal(err)
	}
	names := seq.Map(e.Contributions, func(c Contribution) string { return c.Name })
	if !slices.Equal(p.Marginals, predict(t, m, g, Options{}).Marginals) || !slices.Contains(names, "item and shop") {
		t.Errorf("the marginals changed, or the terms are %q", names)
	}
}
