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
			from this graph, every label that did not help to make the model is a test label. A label that is scored is never used as evidence.`,
		UsageText: `ballast evaluate my.model my-graph
			ballast evaluate my.model another-graph --new-graph --decoder map`,
		Flags: f.flags(s, f.decoderFlags(positiveFlag(&f.positive), f.amongFlag())...),
		Action: func(*cli.Context) error {
			prediction, err := f.predict(s)
			if err != nil {
				return err
			}
			e, err := s.evaluate(prediction, f.positive)
			if err != nil {
				return err
			}
			if e == nil && prediction.OtherRows {
				return fmt.Errorf("nothing can be scored, because %w", model.ErrOtherRows)
			} else if e == nil && prediction.Model.Training().Refit {
				return fmt.Errorf("nothing can be scored, because %w", model.ErrRefit)
			} else if e == nil && f.among != nil {
				return fmt.Errorf("%w among %s", learn.ErrNoTestNodes, prediction.Options.Among.Name)
			} else if e == nil {
				return fmt.Errorf("%w; mark some labels as test in the split column, or pass --new-graph if "+
					"the ids only happen to be those of training", learn.ErrNoTestNodes)
			}
			if f.positive != "" && len(e.PerClass) > 2 {
				s.Note("--positive is ignored, because ROC AUC and PR AUC are for two classes")
			}
			unseen := learn.UnseenClasses(prediction)
			return s.result(struct {
				*learn.Evaluation
				UnseenClasses []learn.UnseenClass `json:"unseen_classes"`
			}{e, unseen}, func(p *text.Page) { p.Evaluation(e, unseen) })
		},
	}
}
