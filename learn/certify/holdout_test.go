package certify

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

func TestHoldoutSpeaksForTheUnusedNodes(t *testing.T) {
	g := dealt(chain(1000, 1), 200, 100, 300, 1)
	p := predict(made(g, forChain(1), func(p *model.Parts) { p.Training.ClassCounts[1] = 1 }), g)
	report := must(Certify(t.Context(), p, Options{}))
	c := report.Find(report.Headline)
	wrong, _ := mistakes(p, g, data.Test)
	if want := (HoldoutInputs{
		Method: sample.Hypergeometric, Population: 700, Sample: 300, Errors: wrong, ErrorRate: float64(wrong) / 300,
		Decoding: sample.Decoding{Decoder: "marginal", Evidence: "none", Tolerance: 2e-6},
	}); *c.Inputs.(*HoldoutInputs) != want {
		t.Errorf("inputs %+v, want %+v", c.Inputs, want)
	}
	if !c.Valid || c.Vacuous || !near(float64(c.RiskBound), holdoutBound(700, 300, wrong)) || statusOf(c, "uniform") != Assumed ||
		!strings.Contains(c.Claim, "95% confidence, the error on the 400 nodes") || c.ModelHash != p.Model.Hash() || c.DataHash != g.Hash() {
		t.Errorf("got %+v", c)
	}
	p.Predicted = slices.Repeat([]int32{1}, g.Nodes())
	if want := (Baseline{Class: "c1", Error: errorOn(p, g, data.Test)}); *c.Baseline != want {
		t.Errorf("baseline %+v, want %+v", c.Baseline, want)
	}
}

func TestHoldoutWithNoOtherNodes(t *testing.T) {
	g := dealt(chain(500, 1), 200, 0, 300, 1)
	p := predict(made(g, forChain(1)), g)
	c := certificate(p, Holdout, Options{})
	upper := func(wrong, of int, delta float64) float64 {
		return distuv.Beta{Alpha: float64(wrong + 1), Beta: float64(of - wrong)}.Quantile(1 - delta)
	}
	if wrong, _ := mistakes(p, g, data.Test); !near(float64(c.RiskBound), upper(wrong, 300, 0.05)) || !strings.Contains(c.Claim, "does not cover later data") {
		t.Errorf("got %+v", c)
	}
	var confusion [2][2]int // by label, then guess
	for _, node := range p.Labelled(data.Test) {
		confusion[p.Labels[node]][p.Predicted[node]]++
	}
	for class, b := range c.PerClass {
		hits, alarms, misses := confusion[class][class], confusion[1-class][class], confusion[class][1-class]
		if !near(float64(b.Precision), 1-upper(alarms, hits+alarms, 0.05/4)) || !near(float64(b.Recall), 1-upper(misses, hits+misses, 0.05/4)) {
			t.Errorf("got %+v for %v", b, confusion)
		}
	}
}

func TestHoldoutAveragesOverGraphs(t *testing.T) {
	g := chains(slices.Repeat([]int{5, 60}, 15), func(example int) data.Split {
		if example < 10 {
			return data.Train
		}
		return data.Test
	})
	p := predict(made(g, forChain(1)), g)
	mean := 0.0
	for _, node := range p.Labelled(data.Test) {
		if p.Predicted[node] != p.Labels[node] {
			mean += 1 / float64([]int{5, 60}[g.ExampleOf[node]%2]) / 20
		}
	}
	c := certificate(p, Holdout, Options{})
	risk := float64(c.RiskBound)
	if kl := mean*math.Log(mean/risk) + (1-mean)*math.Log((1-mean)/(1-risk)); !c.Valid || risk < mean || !near(kl, math.Log(20)/20) || c.PerClass != nil {
		t.Errorf("got %+v, for a mean error of %g", c, mean)
	}
	leaky := made(g, forChain(1), func(p *model.Parts) { p.Template.Recipe.Inductive = false })
	wantRefusal(t, certificate(predict(leaky, g), Holdout, Options{}), "preprocessing saw the test graphs")

	byNode := dealt(g, 300, 0, 300, 1)
	if in := certificate(predict(made(byNode), byNode), Holdout, Options{}).Inputs.(*HoldoutInputs); in.Method != sample.Hypergeometric {
		t.Errorf("graphs that hold training nodes are not new, yet the inputs are %+v", in)
	}
}

func TestUsedLabelsCannotCertify(t *testing.T) {
	g := dealt(chain(400, 1), 100, 50, 100, 1)
	m := made(g, forChain(1))
	one := g.WithSplits(slices.Clone(g.Splits))
	one.Splits[slices.Index(g.Splits, data.Train)] = data.Test
	filled := *g
	filled.Reading.UnlabelledAs = "c0"
	for words, p := range map[string]*model.Prediction{
		"calibrated on 100 nodes":     predict(m, moved(g, data.Train, data.Test)),
		"calibrated on 50 nodes":      predict(m, moved(g, data.Validation, data.Test)),
		"calibrated on 1 node of":     predict(m, one),
		"100 test labels as evidence": must(m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceAll})),
		"--unlabelled-as":             predict(m, &filled),
	} {
		report := must(Certify(t.Context(), p, Options{}))
		wantRefusal(t, report.Find(Holdout), words)
		if report.Headline != "" || must(report.Gate(1)).Met || report.Find(Holdout).PerClass != nil {
			t.Errorf("%s: something is still certified in %+v", words, report)
		}
	}

	// A node that was used stays outside the population, whatever its split is now.
	for want, edited := range map[HoldoutInputs]*data.Graph{
		{Population: 250, Sample: 100}: moved(g, data.Train, data.NoSplit),
		{Population: 250, Sample: 250}: g.WithSplits(nil),
	} {
		if in := certificate(predict(m, edited), Holdout, Options{}).Inputs.(*HoldoutInputs); in.Population != want.Population || in.Sample != want.Sample {
			t.Errorf("got %+v, want %+v", in, want)
		}
	}
	declared := must(m.Predict(t.Context(), one, model.Options{NewGraph: true}))
	if c := certificate(declared, Holdout, Options{}); !c.Valid || statusOf(c, "not trained") != Assumed {
		t.Errorf("on a graph declared new: %+v", c)
	}
}

func TestHoldoutNeedsTestNodes(t *testing.T) {
	g := chain(50, 1)
	p := predict(made(g), g)
	if _, err := Certify(t.Context(), p, Options{Kinds: []Kind{Holdout}}); !errors.Is(err, learn.ErrNoTestNodes) {
		t.Errorf("asked for by name: %v", err)
	}
	wantRefusal(t, must(Certify(t.Context(), p, Options{})).Find(Holdout), "no labelled node is in the test split")
}

func TestANewClassIsAnError(t *testing.T) {
	g := dealt(chain(300, 1), 100, 0, 100, 1)
	renamed := *g
	renamed.Classes = []string{"c0", "c2"}
	p := predict(made(g, forChain(1)), &renamed)
	wrong, _ := mistakes(p, &renamed, data.Test)
	if in := certificate(p, Holdout, Options{}).Inputs.(*HoldoutInputs); in.Errors != wrong || wrong < 30 {
		t.Errorf("got %+v, want %d errors", in, wrong)
	}
}

func TestHoldoutNamesItsPredictions(t *testing.T) {
	g := dealt(chain(300, 1), 100, 0, 100, 1)
	options := model.Options{Decoder: model.Gibbs, Sigma: 0.3, Seed: 7, Evidence: model.EvidenceTrain, Tolerance: 0.001}
	c := certificate(must(made(g, forChain(1)).Predict(t.Context(), g, options)), Holdout, Options{})
	in := c.Inputs.(*HoldoutInputs)
	if got := (model.Options{Decoder: model.Decoder(in.Decoder), Sigma: in.Sigma, Seed: *in.Seed, Evidence: model.Evidence(in.Evidence), Tolerance: in.Tolerance}); got != options ||
		!strings.Contains(c.Claim, "the error of --decoder gibbs --sigma 0.3 --seed 7 on the 100 nodes") {
		t.Errorf("got %+v and %q", got, c.Claim)
	}
}

func TestFewRemainingNodesAreFlagged(t *testing.T) {
	g := dealt(chain(400, 1), 99, 0, 300, 1)
	p := predict(made(g, forChain(1)), g)
	report := must(Certify(t.Context(), p, Options{}))
	wrong, _ := mistakes(p, g, data.Test)
	want := must(bound.ClopperPearson(300, wrong, 0.05))
	for _, text := range []string{report.Find(Holdout).Claim, must(report.Gate(1)).Advice} {
		if !strings.Contains(text, "only 1 node") || !strings.Contains(text, words.PercentUp(want)) {
			t.Errorf("got %q, want the bound %g for new nodes", text, want)
		}
	}
}

func TestLabelsInNoSplitOnlyWarn(t *testing.T) {
	g := dealt(chain(600, 1), 100, 0, 200, 1)
	m, flipped := made(g, forChain(1)), *g
	flipped.Labels = slices.Clone(g.Labels)
	for node, split := range g.Splits {
		if split == data.NoSplit {
			flipped.Labels[node] = 1 - g.Labels[node]
		}
	}
	honest, refuted := must(Certify(t.Context(), predict(m, g), Options{})), must(Certify(t.Context(), predict(m, &flipped), Options{}))
	if honest.Warning != "" || !strings.Contains(refuted.Warning, "the 5% chance") || refuted.Find(Holdout).Claim != honest.Find(Holdout).Claim {
		t.Errorf("got %+v and %+v", honest, refuted)
	}
}
