package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/plot"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// outcome is a trial's true risk, and its certified bound.
type outcome struct{ risk, bound float64 }

// coverage counts how often each certificate fails. Every trial draws its own
// data and trains its own model.
func (e experiment) coverage() {
	fresh := chain(100_000, freshSeed)
	others := make([]outcome, e.trials)
	kinds := []struct {
		kind   certify.Kind
		trials int
		run    func(uint64) outcome
	}{
		{certify.Holdout, 5 * e.trials, e.holdout}, // the only one whose failures are common enough to count
		{certify.PACBayes, e.trials, func(seed uint64) (o outcome) {
			o, others[seed] = e.pacBayes(seed)
			return o
		}},
		{"others_bound", e.trials, func(seed uint64) outcome { return others[seed] }},
		{certify.OneGraph, e.trials, func(seed uint64) outcome { return e.oneGraph(seed, fresh) }},
	}
	lab.Head("kind", "trials", "failed", "mean risk", "mean bound", "mean slack")
	var panels []*plot.Plot
	for _, k := range kinds {
		slack := make([]float64, k.trials)
		var failed, risk, bound float64
		for seed := range slack {
			o := k.run(uint64(seed))
			slack[seed] = o.bound - o.risk
			risk += o.risk
			bound += o.bound
			if o.risk > o.bound {
				failed++
			}
		}
		n := float64(k.trials)
		fmt.Printf("| `%s` | %d | %.1f%% | %.3f | %.3f | %.3f |\n", k.kind, k.trials, 100*failed/n, risk/n, bound/n, (bound-risk)/n)
		if slices.Contains(certify.Kinds(), k.kind) {
			panels = append(panels, slackPanel(fmt.Sprintf("%s: %.0f of %d failed", k.kind, failed, k.trials), slack))
		}
	}
	e.save("coverage.png", panels...)
	e.decisions()
	e.workflows()
	e.streams()
}

// holdout has 200 training and 300 test nodes. Its risk is the error on the other 500.
func (e experiment) holdout(seed uint64) outcome {
	g := lab.Must(synth.Blocks(synth.Options{Size: 1000, Dims: 3, Degree: 4, Seed: seed}))
	splits := slices.Concat(slices.Repeat([]data.Split{data.Train}, 200), slices.Repeat([]data.Split{data.Test}, 300), make([]data.Split, 500))
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(splits), func(i, j int) { splits[i], splits[j] = splits[j], splits[i] })
	t := e.try(g.WithSplits(splits), 0, certify.Options{Kinds: []certify.Kind{certify.Holdout}})
	return outcome{risk: errorOn(t.Prediction, data.NoSplit), bound: t.bound(certify.Holdout)}
}

// pacBayes trains on 1,000 of 2,000 nodes. Its risk is the error on all of them,
// of the decoder that the claim names, over further draws; and that on the others.
func (e experiment) pacBayes(seed uint64) (o, others outcome) {
	const draws, further = 200, 30
	g := lab.Must(synth.Grid(synth.Options{Size: 2000, Dims: 3, Homophily: 0.6, Signal: 2, Train: 0.5, Seed: seed}))
	t := e.try(g, 0, certify.Options{Kinds: []certify.Kind{certify.PACBayes}, Draws: draws, Seed: seed})
	o.bound = t.bound(certify.PACBayes)
	in := t.Find(certify.PACBayes).Inputs.(*certify.PACBayesInputs)
	for draw := range uint64(further) {
		p := lab.Must(t.Model.Predict(lab.Context, g, model.Options{
			Decoder: model.Gibbs, Sigma: in.Sigma, Tolerance: in.Tolerance, Seed: further*seed + draw, Evidence: model.EvidenceNone, Workers: e.workers,
		}))
		o.risk += (errorOn(p, data.Train) + errorOn(p, data.Test)) / 2 / further
		others.risk += errorOn(p, data.Test) / further
	}
	others.bound = in.OthersBound
	return o, others
}

// oneGraph trains on one chain. Its risk is the error on another.
func (e experiment) oneGraph(seed uint64, fresh *data.Graph) outcome {
	const nodes, lambda = 50_000, 0.01
	t, risk := e.tryChain(nodes, seed, lambda, fresh, certify.OneGraph)
	return outcome{risk: risk, bound: t.bound(certify.OneGraph)}
}
