// Decoders prints the test accuracy of each training loss with each decoder, on
// the public graphs' published splits.
//
//	go run ./bench/decoders [GRAPH...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/ballast-ml/ballast/bench/internal/markdown"
	"github.com/ballast-ml/ballast/bench/internal/public"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

var decoders = []model.Decoder{model.Marginal, model.MAP, model.Gibbs, model.GibbsMAP, model.Perturb}

func main() {
	flag.Parse()
	ctx := context.Background()
	titles := []string{"graph", "loss"}
	for _, decoder := range decoders {
		titles = append(titles, string(decoder))
	}
	markdown.Head(append(titles, "MAP gap a node")...)
	for _, name := range public.Names("cora", "citeseer", "pubmed", "ocr-letters") {
		g, err := public.Read(ctx, name)
		if err != nil {
			log.Fatal(err)
		}
		for _, loss := range []learn.Loss{learn.Margin, learn.Log, learn.Likelihood, learn.Hinge} {
			cells, err := decode(ctx, g, loss)
			if err != nil {
				log.Fatal(err)
			}
			markdown.Row(append([]string{name, string(loss)}, cells...)...)
			name = ""
		}
	}
}

// decode trains with a loss, and returns each decoder's accuracy and then MAP's gap.
func decode(ctx context.Context, g *data.Graph, loss learn.Loss) (cells []string, err error) {
	m, err := learn.Train(ctx, g, learn.Options{Loss: loss})
	if err != nil {
		return nil, err
	}
	var gap float64
	for _, decoder := range decoders {
		p, err := m.Predict(ctx, g, model.Options{Decoder: decoder})
		if err != nil {
			return nil, err
		}
		e, err := learn.Evaluate(p, "")
		if err != nil {
			return nil, err
		}
		cells = append(cells, fmt.Sprintf("%.1f", 100*e.Accuracy))
		if decoder == model.MAP {
			gap = (p.MAP.UpperBound - p.MAP.Score) / float64(g.Nodes())
		}
	}
	return append(cells, fmt.Sprintf("%.4f", gap)), nil
}
