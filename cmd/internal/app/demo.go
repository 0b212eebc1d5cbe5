package app

import (
	"math/rand/v2"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

func demoCommand(s *state) *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "Train, test and certify on a generated graph",
		Description: `The demo hides most of the labels, certifies the error on those nodes, and then
			compares the certificate with the truth. It reads and writes no file.`,
		UsageText: `ballast demo
			ballast demo --seed 7`,
		Flags: s.generalFlags(s.seedFlag("for the graph"), s.workersFlag()),
		Action: func(*cli.Context) error {
			truth, err := synth.Blocks(synth.Options{Size: 5000, Train: 0.1, Validation: 0.1, Seed: s.seed})
			if err != nil {
				return err
			}
			graph := hideLabels(truth, 0.75, s.seed)
			o, err := new(trainer).run(s, graph, "")
			if err != nil {
				return err
			}
			hidden, wrong := 0, 0
			for node, label := range graph.Labels {
				if label == data.Unlabelled {
					hidden++
					if o.summary.Prediction.Class(node) != truth.Classes[truth.Labels[node]] {
						wrong++
					}
				}
			}
			rate := float64(wrong) / float64(hidden)
			return s.result(struct {
				*outcome
				HiddenError float64 `json:"hidden_error"`
			}{o, rate}, func(p *text.Page) {
				p.Summary(o.summary)
				p.Entry("The truth", "This graph was generated, so the %s are known: %s of those nodes were predicted wrongly.",
					words.Count(hidden, "hidden label"), words.Percent(rate))
				p.Gap()
				p.Line("Next, with your own nodes.csv and edges.csv in a folder:")
				p.Line("  ballast train my-graph -o my.model")
			})
		},
	}
}

// hideLabels returns a graph in which each test node has lost its label and its
// split with a given chance, so that those left are a uniform sample.
func hideLabels(g *data.Graph, chance float64, seed uint64) *data.Graph {
	const stream = 0x68696465 // differs from the generators' streams
	random := rand.New(rand.NewPCG(seed, stream))
	hidden := g.WithSplits(slices.Clone(g.Splits))
	hidden.Labels = slices.Clone(g.Labels)
	for node, split := range g.Splits {
		if split == data.Test && random.Float64() < chance {
			hidden.Labels[node] = data.Unlabelled
			hidden.Splits[node] = data.NoSplit
		}
	}
	return hidden
}
