package certify

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/provenance"
)

// withGraph returns the same prediction, on a graph that was changed.
func withGraph(p *model.Prediction, change func(*data.Graph)) *model.Prediction {
	q, g := copied(p), *p.Graph
	change(&g)
	q.Graph = &g
	return q
}

// withColumn adds a column that the model does not read.
func withColumn(p *model.Prediction, name string, value func(node int) float64) *model.Prediction {
	column := data.NumberColumn{Name: name}
	for node := range p.Labels {
		column.Values = append(column.Values, value(node))
	}
	return withGraph(p, func(g *data.Graph) { g.Numbers = append(slices.Clone(g.Numbers), column) })
}

func TestALopsidedSampleIsRefusedWithItsGroup(t *testing.T) {
	base := untested()
	uniform := sampled(base, 400, 1, nil)
	early := func(node int) bool { return node < 2700 }
	day := func(node int) float64 { return float64(node) }
	codes := make([]int32, len(base.Labels))
	for node := range 400 {
		codes[node] = 1
	}
	drawn := func(draw provenance.TestSetChange) *model.Prediction {
		p := copied(uniform)
		p.Draw = &draw
		return p
	}
	later := copied(uniform)
	later.Later[later.Labelled(data.Test)[0]] = true
	for words, p := range map[string]*model.Prediction{
		"by confidence":            sampled(base, 300, 1, func(node int) bool { return base.Confidence(node) > 0.95 }),
		`predicted as "c`:          sampled(sampled(base, 200, 1, nil), 150, 2, func(node int) bool { return base.Predicted[node] == 1 && node%2 == 0 }),
		`highest tenth by "day"`:   withColumn(sampled(base, 400, 1, early), "day", day),
		`whose "checked" is blank`: withColumn(uniform, "checked", func(node int) float64 { return []float64{math.NaN(), 0, 0, float64(node)}[uniform.Splits[node]] }),
		`whose "plan" is`: withGraph(sampled(base, 400, 1, func(node int) bool { return node >= 400 }), func(g *data.Graph) {
			g.Categories = []data.CategoryColumn{{Name: "plan", Levels: []string{"a", "b"}, Codes: codes}}
		}),
		"the split is by time":   drawn(provenance.TestSetChange{ByTime: true}),
		"has lost the labels":    drawn(provenance.TestSetChange{Lost: 1}),
		"which are new":          drawn(provenance.TestSetChange{Grown: true}),
		"arrived after training": later,
		"have been removed":      drawn(provenance.TestSetChange{Pool: 4000, Tests: 440, Removed: 60, RemovedTests: 40}),
	} {
		report := must(Certify(t.Context(), p, Options{Kinds: []Kind{Holdout}, MaxError: 0.1}))
		for _, c := range report.Certificates {
			wantRefusal(t, &c, words)
			if statusOf(&c, "uniform sample") != Violated || !strings.Contains(c.Claim, "certify --sample") {
				t.Errorf("got %+v", c)
			}
		}
		if must(report.Gate(1)).Met {
			t.Errorf("%s: the limit is met", words)
		}
	}
}

func TestAUniformSampleIsSeldomRefused(t *testing.T) {
	base, refused := withColumn(untested(), "weekday", func(node int) float64 { return float64(node % 7) }), 0
	for seed := range uint64(500) {
		p := sampled(base, 20+int(seed), seed, nil)
		if sample.FromTests(frommodel.Prediction(p), DefaultDelta).WhyUndecidable() != "" {
			refused++
		}
	}
	if refused > 2 {
		t.Errorf("refused %d samples of 500", refused)
	}
}

func TestAQuotaIsRefusedOnlyWhereChanceCannotExplainIt(t *testing.T) {
	base := untested()
	p := base
	for class := range int32(2) {
		p = sampled(p, 100, 1, func(node int) bool { return base.Labels[node] == class })
	}
	for trained, refused := range map[[2]int]bool{{45, 55}: false, {900, 100}: true} {
		plain := frommodel.Prediction(p)
		plain.Predictor.ClassCounts = trained[:]
		if reason := must(Probabilities(plain, Options{})).Find(Holdout).Reason(); strings.Contains(reason, "exactly 100 test labels") != refused {
			t.Errorf("with the training labels %v: %q", trained, reason)
		}
	}
}

func TestGraphsWithoutLabelsAreNoticed(t *testing.T) {
	// Half of the graphs are split by node, and the rest have no labels.
	g := chains(slices.Repeat([]int{20}, 40), func(int) data.Split { return data.NoSplit })
	g.Splits = make([]data.Split, g.Nodes())
	for node := range g.Nodes() / 2 {
		g.Splits[node] = []data.Split{data.Train, data.Test}[node%2]
	}
	wantRefusal(t, certificate(predict(made(g, forChain(1)), g), Holdout, Options{}), "graphs that have training labels")

	// The split is by graph, and only small graphs are labelled.
	g = chains(slices.Concat(slices.Repeat([]int{5}, 40), slices.Repeat([]int{15}, 30)), func(example int) data.Split {
		return []data.Split{data.Train, data.Test, data.NoSplit, data.NoSplit}[example/20]
	})
	wantRefusal(t, certificate(predict(made(g, forChain(1)), g), Holdout, Options{}), "the graphs whose number of nodes")
}

func TestTheLatestNodesAreNoSampleOfFurtherOnes(t *testing.T) {
	p := withGraph(sampled(untested(), 3000, 1, nil), func(g *data.Graph) {
		g.Times = make([]float64, g.Nodes())
		for node, split := range g.Splits {
			g.Times[node] = -float64(split)
		}
	})
	wantRefusal(t, certificate(p, Holdout, Options{}), "the split is by time")
	times := p.Graph.Times
	p.Graph.Times = nil
	wantRefusal(t, certificate(withColumn(p, "day", func(node int) float64 { return times[node] }), Holdout, Options{}), `the order of "day"`)
}

func TestALopsidedTrainingSampleIsRefused(t *testing.T) {
	g := chain(600, 1)
	splits := make([]data.Split, g.Nodes())
	for node, x := range g.Numbers[0].Values {
		if math.Abs(x) > 1.5 {
			splits[node] = data.Train
		}
	}
	g = g.WithSplits(splits)
	wantRefusal(t, certificate(predict(made(g, forChain(1)), g), PACBayes, Options{Draws: 4}), "the training nodes were not picked at random")
}
