package app

import (
	"cmp"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// predictor holds the flags of predict.
type predictor struct {
	modelFlags
	output string
	top    int
	raw    bool
}

func predictCommand(s *state) *cli.Command {
	f := &predictor{modelFlags: modelFlags{testEvidence: true}}
	return &cli.Command{
		Name: "predict", ArgsUsage: "MODEL DATA",
		Usage: "Write each node's class and probabilities",
		Description: `The result is CSV with a row for each node, in the order of the input: id, predicted,
			confidence, and p_CLASS for each class. The data needs no labels.`,
		UsageText: `ballast predict my.model my-graph -o predictions.csv
			ballast predict my.model my-graph --top 20 --positive fraud`,
		Flags: slices.Concat(category("Output",
			stringFlag(&f.output, "output,o FILE", "the CSV file to write (default standard output)"),
			intFlag(&f.top, "top N", "only the N unlabelled nodes likeliest to be of the positive class, likeliest first", 1, unlimited),
			positiveFlag(&f.positive),
			rawFlag(&f.raw),
		), f.flags(s, f.decoderFlags()...)),
		Action: func(*cli.Context) error { return f.run(s) },
	}
}

func (f *predictor) run(s *state) error {
	if err := s.claim(f.output); err != nil {
		return err
	}
	p, err := f.predict(s)
	if err != nil {
		return err
	}
	if p.Options.Evidence == model.EvidenceAll {
		s.Warn("no certificate covers these predictions, because --evidence all leaves no label to test them with; " +
			"those of --evidence untested can be certified")
	}
	nodes := p.Graph.InputOrder
	if f.top > 0 {
		nodes, err = f.likeliest(s, p)
		if err != nil {
			return err
		}
	}
	if s.json && f.output == "" {
		return s.replace("", func(w io.Writer) error { return writePredictionsJSON(w, p, nodes) })
	}
	if err := s.writeTable(f.output, f.raw, predictionRows(p, nodes)); err != nil {
		return err
	}
	return s.wrote(f.output, len(nodes), "prediction")
}

// likeliest returns the unlabelled nodes with the highest probability of the
// positive class. Equals stay in the order of their ids.
func (f *predictor) likeliest(s *state, p *model.Prediction) ([]int32, error) {
	positive, err := learn.PositiveClass(p.Model, f.positive)
	if err != nil {
		return nil, err
	}
	var nodes []int32
	for node, label := range p.Graph.Labels {
		if label == data.Unlabelled || p.Graph.Classes[label] == f.Reading.UnlabelledAs {
			nodes = append(nodes, int32(node))
		}
	}
	classes := p.Model.Classes()
	if nodes == nil {
		s.Warn("--top ranks the nodes that have no label, and every node has one")
	} else if f.positive == "" {
		s.Note("ranked by the probability of %q, the rarest class; --positive names another", classes[positive])
	}
	chance := func(node int32) float64 { return p.Probabilities[int(node)*len(classes)+positive] }
	slices.SortFunc(nodes, func(a, b int32) int { return cmp.Or(cmp.Compare(chance(b), chance(a)), cmp.Compare(a, b)) })
	return nodes[:min(f.top, len(nodes))], nil
}
