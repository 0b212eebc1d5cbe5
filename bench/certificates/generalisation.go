package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify"
)

const shortestChain = 1000

// The figures of a model trained on one chain.
const (
	kappa = iota
	measured
	contraction
	risk
	gap // between the errors on a new chain and on the training chain, in size
	oneGraph
	published
	repaired
	figures
)

var figureNames = [figures]string{"kappa", "measured stability", "contraction bound", "risk", "gap", "one-graph", "Theorem 6 as published", "Theorem 6 repaired"}

// row holds the mean figures at one setting.
type row struct {
	setting float64
	figures [figures]float64
}

// generalisation trains on single chains of growing length, and then on one
// length with a growing penalty.
func (e experiment) generalisation() {
	fresh := chain(e.largest, freshSeed)
	var bySize, byLambda []row
	for nodes := shortestChain; nodes <= e.largest; nodes *= 10 {
		bySize = append(bySize, row{float64(nodes), e.average(nodes, 0, fresh)})
	}
	printTable("n", bySize, risk, gap, contraction, oneGraph, published, repaired)
	e.save("generalisation.png",
		linePanel("Bounds against the size of the one example", "nodes", bySize, published, oneGraph, risk, gap),
		linePanel("Theorem 6, on a scale of its own", "nodes", bySize, repaired, published))

	for _, lambda := range []float64{1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1} {
		byLambda = append(byLambda, row{lambda, e.average(max(shortestChain, e.largest/10), lambda, fresh)})
	}
	printTable("lambda", byLambda, kappa, measured, contraction, risk, gap, oneGraph, published, repaired)
	e.save("lambda.png",
		linePanel("Stability against the penalty", "lambda", byLambda, contraction, measured, kappa),
		linePanel("Bounds against the penalty", "lambda", byLambda, published, oneGraph, risk, gap))
}

// average returns the mean figures of several independent chains.
func (e experiment) average(nodes int, lambda float64, fresh *data.Graph) (means [figures]float64) {
	const repeats = 3
	for seed := range uint64(repeats) {
		t, onFresh := e.tryChain(nodes, seed, lambda, fresh, certify.OneGraph, certify.Theorem6)
		for figure, value := range [figures]float64{
			kappa: t.Model.Kappa(), measured: float64(t.Stability.Measured), contraction: float64(t.Stability.Contraction),
			risk: onFresh, gap: math.Abs(onFresh - errorOn(t.Prediction, data.Train)), oneGraph: t.bound(certify.OneGraph),
			published: float64(t.Find(certify.Theorem6).AsPublished), repaired: t.bound(certify.Theorem6),
		} {
			means[figure] += value / repeats
		}
	}
	return means
}

// printTable prints some of the figures of each row.
func printTable(setting string, rows []row, columns ...int) {
	titles := []string{setting}
	for _, column := range columns {
		titles = append(titles, figureNames[column])
	}
	lab.Head(titles...)
	for _, r := range rows {
		cells := []string{humanize.Commaf(r.setting)}
		for _, column := range columns {
			cells = append(cells, fmt.Sprintf("%.3g", r.figures[column]))
		}
		lab.Row(cells...)
	}
}
