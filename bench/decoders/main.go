// Decoders prints the test accuracy of each training loss with each decoder, on
// the public graphs' published splits.
//
//	go run ./bench/decoders [GRAPH...]
package main

import (
	"flag"
	"fmt"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

var decoders = []model.Decoder{model.Marginal, model.MAP, model.Gibbs, model.GibbsMAP, model.Perturb}

func main() {
	defer lab.Report()
	flag.Parse()
	titles := []string{"graph", "loss"}
	for _, decoder := range decoders {
		titles = append(titles, string(decoder))
	}
	lab.Head(append(titles, "MAP gap a node")...)
	for _, name := range lab.Names("cora", "citeseer", "pubmed", "ocr-letters") {
		g := lab.Read(name)
		for _, loss := range []learn.Loss{learn.Margin, learn.Log, learn.Likelihood, learn.Hinge} {
			lab.Row(append([]string{name, string(loss)}, decode(g, loss)...)...)
			name = ""
		}
	}
}

// decode trains with a loss, and returns each decoder's accuracy and then MAP's gap.
func decode(g *data.Graph, loss learn.Loss) (cells []string) {
	m := lab.Train(g, learn.Options{Loss: loss})
	var gap float64
	for _, decoder := range decoders {
		p := lab.Must(m.Predict(lab.Context, g, model.Options{Decoder: decoder}))
		cells = append(cells, fmt.Sprintf("%.1f", 100*lab.Must(learn.Evaluate(p, "")).Accuracy))
		if decoder == model.MAP {
			gap = (p.MAP.UpperBound - p.MAP.Score) / float64(g.Nodes())
		}
	}
	return append(cells, fmt.Sprintf("%.4f", gap))
}
