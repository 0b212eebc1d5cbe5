package certify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/provenance"
)

// rows returns labelled rows with the ids from first on, of which a fifth are fraud.
func rows(first, count int) (nodes []data.Node) {
	random := rand.New(rand.NewPCG(uint64(first), 7))
	for i := range count {
		label, shift := "ok", 0.0
		if random.Float64() < 0.2 {
			label, shift = "fraud", 2
		}
		numbers := map[string]float64{"x": shift + random.NormFloat64(), "y": random.NormFloat64(), "z": random.NormFloat64()}
		nodes = append(nodes, data.Node{ID: fmt.Sprint(first + i), Label: label, Numbers: numbers})
	}
	return nodes
}

// edited returns the nodes after a change to each.
func edited(nodes []data.Node, change func(at int, node *data.Node)) []data.Node {
	nodes = slices.Clone(nodes)
	for at := range nodes {
		change(at, &nodes[at])
	}
	return nodes
}

func hideAll(_ int, node *data.Node) { node.Label, node.Split = "", data.NoSplit }

func hideHalf(at int, node *data.Node) {
	if at%2 == 1 {
		hideAll(at, node)
	}
}

func splitInTurn(at int, node *data.Node) {
	node.Split = []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test}[at%5]
}

func renumber(at int, node *data.Node) { node.ID = fmt.Sprint(at) }

func graphOf(nodes ...[]data.Node) *data.Graph {
	var b data.Builder
	for _, node := range slices.Concat(nodes...) {
		b.AddNode(node)
	}
	return must(b.Build())
}

func trained(t *testing.T, g *data.Graph) *model.Model {
	return must(learn.Train(t.Context(), g, learn.Options{NoTune: true}))
}

func TestAppendedNodesAreNeverCovered(t *testing.T) {
	drawn := edited(rows(0, 2000), hideHalf)
	for name, old := range map[string][]data.Node{"drawn": drawn, "given": edited(edited(rows(0, 2000), splitInTurn), hideHalf)} {
		m := trained(t, graphOf(old))
		for _, removed := range []int{0, 1} { // one new node must not hide one that is gone
			g := graphOf(old[:2000-removed], edited(rows(5000, 1), hideAll))
			report := must(Certify(t.Context(), predict(m, g), Options{MinRecall: 0.5}))
			in := report.Find(Holdout).Inputs.(*HoldoutInputs)
			if report.Decisions.Covered[g.Nodes()-1] || in.Appended != 1 || in.Departed != removed || in.Population != 1200-removed {
				t.Errorf("%s split, %d removed: %+v", name, removed, in)
			}
		}
	}
	whole := rows(0, 1000)
	grown := graphOf(whole, edited(rows(5000, 10), hideAll))
	wantRefusal(t, certificate(predict(trained(t, graphOf(whole)), grown), Holdout, Options{}), "10 nodes that came after")
	m := trained(t, graphOf(drawn))
	wantRefusal(t, certificate(predict(m, graphOf(drawn, edited(rows(5000, 1), hideAll))), PACBayes, Options{Draws: 2}), "came after the training nodes")
}

func TestNewNodesAreCoveredIfTheyWereSampledToo(t *testing.T) {
	batch := func(first int) []data.Node { return edited(edited(rows(first, 2000), splitInTurn), hideHalf) }
	m := trained(t, graphOf(batch(0)))
	c := certificate(predict(m, graphOf(batch(0), batch(5000))), Holdout, Options{})
	if in := c.Inputs.(*HoldoutInputs); !c.Valid || in.Population != 2400 {
		t.Errorf("got %+v", in)
	}
	fewTested := graphOf(batch(0), batch(5000)[:10], edited(rows(9000, 2000), hideAll))
	wantRefusal(t, certificate(predict(m, fewTested), Holdout, Options{}), "that are new since training")
}

func TestAModelOfShardsRefusesAnyOtherNodes(t *testing.T) {
	old := edited(edited(rows(0, 2000), splitInTurn), hideHalf)
	g := graphOf(old)
	m := must(trained(t, g).WithRoster(provenance.NewRoster(g), false))
	if c := certificate(predict(m, g), Holdout, Options{}); !c.Valid {
		t.Error(c.Claim)
	}
	swapped := graphOf(old[:1999], edited(rows(5000, 1), hideAll))
	wantRefusal(t, certificate(predict(m, swapped), Holdout, Options{}), "cannot tell which are new")
}

func oversampled(nodes []data.Node) []data.Node {
	all := slices.Clone(nodes)
	for copied := range 4 {
		frauds := slices.DeleteFunc(slices.Clone(nodes), func(node data.Node) bool { return node.Label != "fraud" })
		all = append(all, edited(frauds, func(_ int, node *data.Node) { node.ID += fmt.Sprint("-", copied) })...)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func TestCopiesCountOnceOrAreRefused(t *testing.T) {
	all := oversampled(rows(0, 1000))
	g := graphOf(all)
	m := trained(t, g)
	p := must(m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceUntested}))
	c := certificate(p, Holdout, Options{})
	if in := c.Inputs.(*HoldoutInputs); !c.Valid || in.Sample != 200 || in.Copies != len(all)-1000 || m.LabelsUsed() != 800 {
		t.Errorf("with a drawn split: %+v", in)
	}
	for _, node := range p.Labelled(data.Copy) {
		if p.Evidence[node] >= 0 {
			t.Fatalf("the copy %s is evidence", g.IDs[node])
		}
	}

	given := edited(all, splitInTurn)
	p = predict(trained(t, graphOf(given)), graphOf(given))
	wantRefusal(t, certificate(p, Holdout, Options{}), "are copies")
	rowsSeen, want := map[string]bool{}, 0
	for _, split := range []data.Split{data.Train, data.Validation, data.Test} {
		for _, node := range p.Labelled(split) {
			row, _, _ := strings.Cut(p.Graph.IDs[node], "-")
			if rowsSeen[row] && split == data.Test {
				want++
			}
			rowsSeen[row] = true
		}
	}
	if got := must(learn.Evaluate(p, "")).Copied; got != want {
		t.Errorf("counted %d copied test nodes, not %d", got, want)
	}

	withUnlabelled := graphOf(given, edited(rows(5000, 1000), hideAll))
	wantRefusal(t, certificate(predict(trained(t, withUnlabelled), withUnlabelled), Holdout, Options{}), "were not picked at random")

	// The test rows are in a file of their own.
	m = trained(t, graphOf(edited(all[:1400], func(at int, node *data.Node) { node.Split = data.Train })))
	for nodes, valid := range map[*data.Graph]bool{graphOf(all[1400:]): false, graphOf(rows(5000, 400)): true} {
		if c := certificate(must(m.Predict(t.Context(), nodes, model.Options{NewGraph: true})), Holdout, Options{}); c.Valid != valid {
			t.Errorf("in another file: %s", c.Claim)
		}
	}
}

func TestIDsAtOtherRowsAreNotTrusted(t *testing.T) {
	for _, numbered := range []bool{true, false} {
		table := func(nodes ...[]data.Node) *data.Graph {
			g := graphOf(edited(slices.Concat(nodes...), renumber))
			g.Numbered = numbered
			return g
		}
		nodes := slices.Concat(rows(0, 500), edited(rows(500, 500), hideAll))
		m := trained(t, table(nodes))
		sorted := slices.SortedFunc(slices.Values(nodes), func(a, b data.Node) int { return int(1e6 * (a.Numbers["y"] - b.Numbers["y"])) })
		p := must(m.Predict(t.Context(), table(sorted), model.Options{Evidence: model.EvidenceTrain}))
		wantRefusal(t, certificate(p, Holdout, Options{}), "stand at other rows")
		if _, err := learn.Evaluate(p, ""); !errors.Is(err, model.ErrOtherRows) || slices.Max(p.Evidence) >= 0 {
			t.Errorf("numbered %v: scored (%v), or took evidence", numbered, err)
		}
		wantRefusal(t, certificate(predict(m, table(sorted[:400])), Holdout, Options{}), "stand at other rows")
		corrected := slices.Clone(nodes)
		corrected[3].Numbers = map[string]float64{"x": 0, "y": 0, "z": 0}
		if c := certificate(predict(m, table(corrected, edited(rows(2000, 5), hideAll))), Holdout, Options{}); statusOf(c, "not trained") != Checked || !c.Valid {
			t.Errorf("numbered %v, with a correction and rows at the end: %s", numbered, c.Claim)
		}
		if numbered {
			wantRefusal(t, certificate(predict(m, table(nodes[:500], edited(rows(2000, 500), hideAll))), Holdout, Options{}), "500 nodes that came after")
		}
	}
}

func TestAPopulationCannotHideASplitByTime(t *testing.T) {
	g := graphOf(edited(rows(0, 1000), func(at int, node *data.Node) {
		node.Split = []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test}[at/200]
	}))
	population := func(member func(node int) bool) model.Options {
		among := &model.Population{Name: "some"}
		for node := range g.Nodes() {
			among.Nodes = append(among.Nodes, member(node))
		}
		return model.Options{Among: among}
	}
	days := make([]float64, g.Nodes())
	for node := range days {
		days[node] = float64(node)
	}
	for words, times := range map[string][]float64{"the split is by time": days, "does not treat the nodes among some like the rest": nil} {
		g.Times = times
		p := must(trained(t, g).Predict(t.Context(), g, population(func(node int) bool { return node >= 800 })))
		c := certificate(p, Holdout, Options{})
		wantRefusal(t, c, words)
		if fact := fmt.Sprintf("their error is %.1f%%", 100*errorOn(p, g, data.Test)); !strings.Contains(c.Claim, fact) || strings.Contains(c.Claim, "further nodes") {
			t.Errorf("the claim %q lacks %q", c.Claim, fact)
		}
	}
	g.Times = nil
	if c := certificate(must(trained(t, g).Predict(t.Context(), g, population(func(node int) bool { return node%3 == 0 }))), Holdout, Options{}); !c.Valid {
		t.Errorf("with a population that cuts across the split: %s", c.Claim)
	}
}

func TestAcceptingSaysWhatItDoesToTheRarestClass(t *testing.T) {
	g := graphOf(edited(rows(0, 8000), hideHalf))
	p := predict(trained(t, g), g)
	c := must(Decide(p, Options{MaxError: 0.1})).Find(Selective)
	in := c.Inputs.(*DecisionInputs)
	want := sample.RareClass{Class: "fraud"}
	for _, node := range p.Labelled(data.Test) {
		if g.Classes[g.Labels[node]] != "fraud" {
			continue
		}
		want.Sampled++
		if p.Class(int(node)) != "fraud" && p.Confidence(int(node)) >= float64(in.Threshold) {
			want.WronglyAccepted++
		}
	}
	if want.WronglyAccepted == 0 || *in.Rarest != want || !strings.Contains(c.Claim, fmt.Sprintf("%d of %d nodes", want.WronglyAccepted, want.Sampled)) {
		t.Errorf("got %+v in %q, want %+v", in.Rarest, c.Claim, want)
	}
}
