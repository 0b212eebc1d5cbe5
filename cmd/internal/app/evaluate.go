package app

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

func evaluateCommand(s *state) *cli.Command {
	f := modelFlags{options: model.Options{HideTests: true}}
	return &cli.Command{
		Name: "evaluate", ArgsUsage: "MODEL DATA",
		Usage: "Measure a model on the test labels",
		Description: `In data with no split column, the test nodes are those that train drew. If it drew none
			from this graph, every label that did not help to make the model is a test label. A label that is scored is never used as evidence.` + tableAsModel,
		UsageText: `ballast evaluate my.model my-graph
			ballast evaluate my.model another-graph --new-graph --decoder map`,
		Flags: f.flags(s, f.decoderFlags(positiveFlag(&f.positive), f.amongFlag())...),
		Action: func(*cli.Context) error {
			p, err := f.apply(s)
			if err != nil {
				return err
			}
			e, err := s.evaluate(p, f.positive)
			if err != nil {
				return err
			}
			if e == nil && p.WhyNoTests != nil {
				return fmt.Errorf("nothing can be scored, because %w", p.WhyNoTests)
			} else if e == nil && f.among != nil {
				return fmt.Errorf("%w among %s", learn.ErrNoTestNodes, p.Among.Name)
			} else if e == nil {
				return fmt.Errorf("%w; mark some labels as test in the split column, or pass --new-graph if "+
					"the ids only happen to be those of training", learn.ErrNoTestNodes)
			}
			if p.own == nil {
				s.Note("these figures assume that the model behind the predictions never saw the test labels")
			}
			if f.positive != "" && len(e.PerClass) > 2 {
				s.Note("--positive is ignored, because ROC AUC and PR AUC are for two classes")
			}
			return s.result(e, func(p *text.Page) { p.Evaluation(e) })
		},
	}
}
