package certify

import (
	"math"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// The holdout bound is exact, so it should fail nearly as often as delta allows.
func TestHoldoutCoverage(t *testing.T) {
	const trials, delta = 500, 0.2
	whole := chain(400, 1)
	m := made(whole.WithSplits(make([]data.Split, 400)), forChain(0.5))
	var failed, classesFailed float64
	for seed := range uint64(trials) {
		g := dealt(whole, 0, 0, 150, seed)
		p := predict(m, g)
		c := must(sample.FromTests(frommodel.Prediction(p), delta).Holdout())
		if errorOn(p, g, data.NoSplit) > float64(c.RiskBound) {
			failed++
		}
		var confusion [2][2]float64 // by label, then guess
		for _, node := range p.Labelled(data.NoSplit) {
			confusion[p.Labels[node]][p.Predicted[node]]++
		}
		for class, b := range c.PerClass {
			hits := confusion[class][class]
			precision, recall := hits/(hits+confusion[1-class][class]), hits/(hits+confusion[class][1-class])
			if !(b.Precision > 0.5 && b.Recall > 0.5) {
				t.Fatalf("%+v says too little", b)
			}
			if precision < float64(b.Precision) || recall < float64(b.Recall) {
				classesFailed++
				break
			}
		}
	}
	most := trials*delta + 3*math.Sqrt(trials*delta*(1-delta))
	if failed > most || failed < trials*delta/2 || classesFailed > most {
		t.Errorf("in %d trials the bound failed %g times, and those of the classes %g times", trials, failed, classesFailed)
	}
}

// These two are loose enough that no trial should fail. Each trains its own model.
func TestCoverageFromTrainingLabels(t *testing.T) {
	const further = 20
	fresh := chain(20_000, 99)
	for seed := range uint64(4) {
		g := dealt(chain(1000, seed), 501, 0, 0, seed)
		m := must(learn.Train(t.Context(), g, learn.Options{NoTune: true}))
		c, risk := certificate(predict(m, g), PACBayes, Options{Draws: 200, Seed: seed}), 0.0
		in := c.Inputs.(*PACBayesInputs)
		for draw := range uint64(further) {
			options := model.Options{Decoder: model.Gibbs, Sigma: in.Sigma, Tolerance: in.Tolerance, Seed: draw, Evidence: model.EvidenceNone}
			risk += errorOn(must(m.Predict(t.Context(), g, options)), moved(g, data.Train, data.NoSplit), data.NoSplit) / further
		}
		if slack := float64(c.RiskBound) - risk; !c.Valid || slack < 0 || slack > 0.3 {
			t.Errorf("seed %d: the Gibbs error is %g, against %+v", seed, risk, c)
		}

		g = chain(20_000, seed)
		m = must(learn.Train(t.Context(), g, learn.Options{NoTune: true, Lambda: 0.03}))
		c = certificate(predict(m, g), OneGraph, Options{Dependence: 2})
		risk = errorOn(must(m.Predict(t.Context(), fresh, model.Options{Evidence: model.EvidenceNone})), fresh, data.Train)
		if !c.Valid || risk > float64(c.RiskBound) || c.RiskBound > 1.5 {
			t.Errorf("seed %d: the error on a new chain is %g, against %+v", seed, risk, c)
		}
	}
}
