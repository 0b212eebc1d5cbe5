package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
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
func (e experiment) generalisation(ctx context.Context) error {
	fresh, err := chain(e.largest, freshSeed)
	if err != nil {
		return err
	}
	var bySize, byLambda []row
	for nodes := shortestChain; nodes <= e.largest; nodes *= 10 {
		means, err := e.average(ctx, nodes, 0, fresh)
		if err != nil {
			return err
		}
		bySize = append(bySize, row{float64(nodes), means})
	}
	printTable("n", bySize, risk, gap, contraction, oneGraph, published, repaired)
	for _, lambda := range []float64{1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1} {
		means, err := e.average(ctx, max(shortestChain, e.largest/10), lambda, fresh)
		if errors.Is(err, learn.ErrCollapsed) {
			fmt.Printf("At lambda = %g: %v.\n\n", lambda, err)
			break
		} else if err != nil {
			return err
		}
		byLambda = append(byLambda, row{lambda, means})
	}
	printTable("lambda", byLambda, kappa, measured, contraction, risk, gap, oneGraph, published, repaired)

	sizes, sizesErr := linePanel("Bounds against the size of the one example", "nodes", bySize, published, oneGraph, risk, gap)
	theorem, theoremErr := linePanel("Theorem 6, on a scale of its own", "nodes", bySize, repaired, published)
	stability, stabilityErr := linePanel("Stability against the penalty", "lambda", byLambda, contraction, measured, kappa)
	bounds, boundsErr := linePanel("Bounds against the penalty", "lambda", byLambda, published, oneGraph, risk, gap)
	if err := cmp.Or(sizesErr, theoremErr, stabilityErr, boundsErr); err != nil {
		return err
	}
	return cmp.Or(e.save("generalisation.png", sizes, theorem), e.save("lambda.png", stability, bounds))
}

// average returns the mean figures of several independent chains.
func (e experiment) average(ctx context.Context, nodes int, lambda float64, fresh *data.Graph) (means [figures]float64, err error) {
	const repeats = 3
	for seed := range uint64(repeats) {
		t, onFresh, err := e.tryChain(ctx, nodes, seed, lambda, fresh, certify.OneGraph, certify.Theorem6)
		if err != nil {
			return means, err
		}
		for figure, value := range [figures]float64{
			kappa: t.Model.Kappa(), measured: float64(t.Stability.Measured), contraction: float64(t.Stability.Contraction),
			risk: onFresh, gap: math.Abs(onFresh - errorOn(t.Prediction, data.Train)), oneGraph: t.bound(certify.OneGraph),
			published: float64(t.Find(certify.Theorem6).AsPublished), repaired: t.bound(certify.Theorem6),
		} {
			means[figure] += value / repeats
		}
	}
	return means, nil
}

// printTable prints some of the figures of each row.
func printTable(setting string, rows []row, columns ...int) {
	fmt.Printf("| %s |", setting)
	for _, column := range columns {
		fmt.Printf(" %s |", figureNames[column])
	}
	fmt.Printf("\n|--:|%s\n", strings.Repeat("--:|", len(columns)))
	for _, r := range rows {
		fmt.Printf("| %.10g |", r.setting)
		for _, column := range columns {
			fmt.Printf(" %.3g |", r.figures[column])
		}
		fmt.Println()
	}
	fmt.Println()
}
