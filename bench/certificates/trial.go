package main

import (
	"fmt"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// A class repeats along a chain with probability 0.75, so the transition rows
// differ by c = 0.5 and the dependence norm is at most 1 / (1 - c).
const stay, dependence = 0.75, 2

// freshSeed is that of the chain which stands for new data. No trial has it.
const freshSeed = 1 << 40

// chain returns a fully labelled chain with two classes and one noisy feature.
func chain(nodes int, seed uint64) *data.Graph {
	return lab.Must(synth.Chain(synth.Options{Size: nodes, Classes: 2, Homophily: stay, Dims: 1, Signal: 2.4, Train: 1, Seed: seed}))
}

// trial is a model's prediction on its own training graph, with its certificates.
type trial struct {
	*model.Prediction
	*certify.Report
}

// try trains without tuning, and makes sure that the first kind asked for has a bound.
// The check of uniformity refuses one honest sample in a thousand at most; that bound still counts.
func (e experiment) try(g *data.Graph, lambda float64, options certify.Options) (t trial) {
	m := lab.Train(g, learn.Options{NoTune: true, Lambda: lambda, Workers: e.workers})
	t.Prediction = lab.Must(m.Predict(lab.Context, g, model.Options{Evidence: model.EvidenceNone, Workers: e.workers}))
	t.Report = lab.Must(certify.Certify(lab.Context, t.Prediction, options))
	if c := t.Find(options.Kinds[0]); !c.RiskBound.Defined() {
		lab.Check(fmt.Errorf("%s: %s", c.Kind, c.Claim))
	}
	return t
}

func (t trial) bound(kind certify.Kind) float64 { return float64(t.Find(kind).RiskBound) }

// errorOn returns the share of a split that is predicted wrongly.
func errorOn(p *model.Prediction, split data.Split) float64 {
	nodes := p.Labelled(split)
	wrong := 0
	for _, node := range nodes {
		if p.Predicted[node] != p.Labels[node] {
			wrong++
		}
	}
	return float64(wrong) / float64(len(nodes))
}

// tryChain trains on a new chain, and also returns the model's error on the fresh one.
func (e experiment) tryChain(nodes int, seed uint64, lambda float64, fresh *data.Graph, kinds ...certify.Kind) (t trial, risk float64) {
	t = e.try(chain(nodes, seed), lambda, certify.Options{Kinds: kinds, Dependence: dependence})
	p := lab.Must(t.Model.Predict(lab.Context, fresh, model.Options{Evidence: model.EvidenceNone, NewGraph: true, Workers: e.workers}))
	return t, errorOn(p, data.Train)
}
