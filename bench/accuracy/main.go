// Accuracy prints the test scores of Ballast and three baselines on the public
// graphs: on the published split, and over random splits of the same sizes.
//
//	go run ./bench/accuracy [-python PYTHON] [GRAPH...]
package main

import (
	"flag"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/bench/internal/gcn"
	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
)

// method returns a test accuracy, or for two classes a ROC AUC.
type method func(*data.Graph) float64

func main() {
	defer lab.Report()
	splits := flag.Int("splits", 10, "how many random splits")
	flag.Parse()
	titles := []string{"graph", "split", "Ballast", "logistic regression", "label propagation"}
	methods := []method{ballast, regression, propagation}
	if *gcn.Python != "" {
		titles = append(titles, "GCN")
		methods = append(methods, gcn.Score)
	}
	lab.Head(titles...)
	for _, name := range lab.Names("cora", "citeseer", "pubmed", "minesweeper", "actor", "ocr-letters") {
		printRows(name, methods, *splits)
	}
}

func printRows(name string, methods []method, splits int) {
	g := lab.Read(name)
	published := []string{name, "published"}
	random := []string{"", fmt.Sprint(splits, " random")}
	for _, score := range methods {
		published = append(published, fmt.Sprintf("%.1f", 100*score(g)))
		var scores []float64
		for seed := range splits {
			scores = append(scores, score(reshuffled(g, uint64(seed))))
		}
		mean, deviation := stat.MeanStdDev(scores, nil)
		random = append(random, fmt.Sprintf("%.1f ± %.1f", 100*mean, 100*deviation))
	}
	lab.Row(published...)
	if splits > 1 {
		lab.Row(random...)
	}
}
