package certify

import (
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

func TestRespelledIDsLeaveFreshnessAssumed(t *testing.T) {
	g := dealt(chain(400, 1), 100, 50, 100, 1)
	g.Splits[slices.Index(g.Splits, data.Train)], g.Splits[399] = g.Splits[399], data.Train
	m := made(g, forChain(1))
	if c := certificate(predict(m, g), Holdout, Options{}); statusOf(c, "not trained") != Checked || strings.Contains(c.Assumption, "never saw") {
		t.Errorf("with the same ids: %+v", c)
	}
	respelled := *g
	respelled.IDs = slices.Clone(g.IDs)
	respelled.IDs[399] += "0"
	for words, p := range map[string]*model.Prediction{
		"lacks 1 of the 150 ids": predict(m, &respelled),
		"declared new":           must(m.Predict(t.Context(), g, model.Options{NewGraph: true})),
	} {
		if c := certificate(p, Holdout, Options{}); !c.Valid || statusOf(c, "not trained") != Assumed || !strings.Contains(c.Assumption, words) {
			t.Errorf("got %+v, want an assumption with %q", c, words)
		}
	}
}

func TestAStrayNodeCannotSwitchToABoundByNode(t *testing.T) {
	g := chains(slices.Repeat([]int{20}, 10), func(example int) data.Split { return []data.Split{data.Train, data.Test}[example/5] })
	stray := func(split data.Split) *data.Graph {
		splits := slices.Clone(g.Splits)
		splits[len(splits)-1] = split
		return g.WithSplits(splits)
	}
	m, few := made(g, forChain(1)), Options{Draws: 2, Sigma: 0.1}
	for _, kind := range []Kind{Holdout, PACBayes} {
		wantRefusal(t, certificate(predict(m, stray(data.Train)), kind, few), `the graph "109" holds both`)
		if c := certificate(predict(m, stray(data.NoSplit)), kind, few); !c.Valid || !strings.Contains(c.Claim, "new graph") {
			t.Errorf("with a node in no split: %+v", c)
		}
		byNode := dealt(g, 81, 0, 60, 1)
		if c := certificate(predict(made(byNode), byNode), kind, few); !c.Valid || strings.Contains(c.Claim, "new graph") {
			t.Errorf("with a split by node: %+v", c)
		}
	}
	given := must(m.Predict(t.Context(), stray(data.NoSplit), model.Options{Evidence: model.EvidenceUntested}))
	wantRefusal(t, certificate(given, Holdout, few), `"109" holds both test nodes and evidence`)
}
