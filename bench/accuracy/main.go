// Accuracy prints the test scores of Ballast and three baselines on the public
// graphs: on the published split, and over random splits of the same sizes.
//
//	go run ./bench/accuracy [-python PYTHON] [GRAPH...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/bench/internal/gcn"
	"github.com/ballast-ml/ballast/bench/internal/markdown"
	"github.com/ballast-ml/ballast/bench/internal/public"
	"github.com/ballast-ml/ballast/data"
)

// method returns a test accuracy, or for two classes a ROC AUC.
type method func(context.Context, *data.Graph) (float64, error)

func main() {
	splits := flag.Int("splits", 10, "how many random splits")
	flag.Parse()
	names := public.Names("cora", "citeseer", "pubmed", "minesweeper", "actor", "ocr-letters")
	titles := []string{"graph", "split", "Ballast", "logistic regression", "label propagation"}
	methods := []method{ballast, regression, propagation}
	if *gcn.Python != "" {
		titles = append(titles, "GCN")
		methods = append(methods, gcn.Score)
	}
	markdown.Head(titles...)
	for _, name := range names {
		if err := printRows(context.Background(), name, methods, *splits); err != nil {
			log.Fatal(err)
		}
	}
}

func printRows(ctx context.Context, name string, methods []method, splits int) error {
	g, err := public.Read(ctx, name)
	if err != nil {
		return err
	}
	graphs := []*data.Graph{g}
	for seed := range splits {
		graphs = append(graphs, reshuffled(g, uint64(seed)))
	}
	published := []string{name, "published"}
	random := []string{"", fmt.Sprint(splits, " random")}
	for _, score := range methods {
		scores := make([]float64, len(graphs))
		for at, graph := range graphs {
			scores[at], err = score(ctx, graph)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		mean, deviation := stat.MeanStdDev(scores[1:], nil)
		published = append(published, fmt.Sprintf("%.1f", 100*scores[0]))
		random = append(random, fmt.Sprintf("%.1f ± %.1f", 100*mean, 100*deviation))
	}
	markdown.Row(published...)
	if splits > 1 {
		markdown.Row(random...)
	}
	return nil
}
