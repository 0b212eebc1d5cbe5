package app

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// trainer holds the flags that say how to train.
type trainer struct {
	options  learn.Options
	positive string
	delta    float64
	refit    bool
}

func trainCommand(s *state) *cli.Command {
	var f dataFlags
	var t trainer
	var output string
	return &cli.Command{
		Name: "train", ArgsUsage: "DATA -o MODEL",
		Usage: "Learn a model from a graph's labels, test it and certify it",
		Description: `Labels in the train split fit the model, those in val tune and calibrate it, and those in
			test measure it. Data with no split column is split 60/20/20 at random or, with --time, by time,
			and the model remembers its test nodes.

			Tuning leaves alone whatever a flag sets. The model remembers the reading flags.`,
		UsageText: `ballast train my-graph -o my.model
			ballast train --nodes accounts.csv --edges payments.csv --label status -o m
			ballast train my-graph --add-labels reviewed.csv -o better.model`,
		Flags: slices.Concat(
			category("Output",
				stringFlag(&output, "output,o MODEL", "the file to save the model in"),
				positiveFlag(&t.positive),
				deltaFlag(&t.delta),
			),
			t.flags(),
			f.flags("Reading"),
			s.generalFlags(s.seedFlag("for a random split and for the folds"), s.workersFlag()),
		),
		Action: func(*cli.Context) error {
			if err := t.check(); err != nil {
				return err
			}
			if isStdout(output) {
				return usage("the summary takes standard output, so -o must name a file")
			}
			if err := s.claim(output); err != nil {
				return err
			}
			graph, report, err := f.read(s, s.argument(0))
			if err != nil {
				return err
			}
			if f.MaxMemory > 0 { // not the machine's, on which the model would then depend
				if err := t.limit(report.EstimatedMemory, f.MaxMemory); err != nil {
					return err
				}
			}
			o, err := t.run(s, graph, output)
			if err != nil {
				return err
			}
			return s.result(o, func(p *text.Page) {
				p.Summary(o.summary)
				p.Gap()
				p.Line("Saved %s. To label the nodes:", output)
				p.Line("  ballast predict %s %s -o predictions.csv", shellescape.Quote(output), shellescape.QuoteCommand(f.repeat(s.argument(0))))
			})
		},
	}
}

func (t *trainer) flags() []cli.Flag {
	o := &t.options
	neighbours := boolFlag(&o.NeighbourFeatures, "neighbour-features", "add the mean of the neighbours' features")
	neighbours.Action = func(_ *cli.Context, on bool) error {
		if !on {
			return usage(`--neighbour-features cannot be set to "false": tuning may add them anyway, and --no-tune trains without them`)
		}
		return nil
	}
	weigh := func(how string) { o.Balanced = how == "balanced" }
	return category("Training", slices.Concat([]cli.Flag{
		boolFlag(&o.NoTune, "no-tune", "make one linear fit with the defaults"),
		boolFlag(&t.refit, "refit", "test as usual, then fit the chosen setting again on every label, and save that"),
		boolFlag(&o.Linear, "linear", "learn no scores by boosted trees: give the model of plain weights"),
		choiceFuncFlag(weigh, "class-weight HOW", "balanced gives a rare class as much weight as a common one (default none)", "none", "balanced"),
		neighbours,
		intFlag(&o.Folds, "folds N", "score each of N parts of the labels with the others as evidence; 1 for no evidence in training", 1, 20),
		choiceFlag(&o.Loss, "loss NAME", "margin (the default), log, likelihood or hinge", learn.Margin, learn.Log, learn.Likelihood, learn.Hinge),
		choiceFlag(&o.Penalty, "penalty NAME", "ratio (||w|| / kappa; the default) or theorem6", learn.Ratio, learn.Theorem6),
		floatFlag(&o.Lambda, "lambda X", "the weight of the penalty (default tuned)", above(0, 1e12)),
		floatFlag(&o.Gamma, "gamma X", fmt.Sprintf("the margin (default %g)", learn.DefaultGamma), above(0, 1)),
	}, entropyFlags(&o.Bethe, &o.Modulus, "tuned"), []cli.Flag{
		floatFlag(&o.Kappa, "kappa K", "fix kappa, as Theorem 5 does; needs --radius", from(1e-9, 1e9)),
		floatFlag(&o.Radius, "radius R", "keep every weight within R of 0; needs --kappa", from(1e-9, 1e9)),
	})...)
}

// entropyFlags choose the entropy of marginal inference, in train and in infer.
func entropyFlags(bethe *bool, modulus *float64, defaultModulus string) []cli.Flag {
	keep := func(name string) { *bethe = name == "bethe" }
	return []cli.Flag{
		choiceFuncFlag(keep, "entropy NAME", "convex (the default), or bethe, which is exact on trees but has no guarantee", "convex", "bethe"),
		floatFlag(modulus, "modulus X", "how strongly concave the convex entropy is (default "+defaultModulus+")", above(0, 1)),
	}
}

var errBetheModulus = usage("--entropy bethe has no --modulus; leave out one of them")

func (t *trainer) check() error {
	if t.options.Bethe && t.options.Modulus != 0 {
		return errBetheModulus
	}
	if (t.options.Kappa == 0) != (t.options.Radius == 0) {
		return usage("--kappa and --radius go together; leave out both to have kappa learned")
	}
	if err := t.options.Validate(); err != nil {
		return usageError{err}
	}
	return nil
}

// limit refuses a graph whose plainest fit needs too much memory, and gives tuning what is left.
func (t *trainer) limit(need, most int64) error {
	need += overhead
	if need >= most {
		return fmt.Errorf("training needs about %s of memory with the program itself; raise --max-memory, or use a part of the data", humanize.IBytes(uint64(need)))
	}
	t.options.SpareMemory = most - need
	return nil
}

// fit trains a model, and shows its progress and its warnings.
func (t *trainer) fit(s *state, graph *data.Graph) (m *model.Model, seconds float64, err error) {
	return t.timed(s, "training", func() (*model.Model, error) { return learn.Train(s.ctx, graph, t.options) })
}

func (t *trainer) timed(s *state, activity string, train func() (*model.Model, error)) (m *model.Model, seconds float64, err error) {
	task := s.Begin(activity)
	t.options.Seed, t.options.Workers = s.seed, s.workers
	t.options.Progress = func(p learn.Progress) { task.Report(p.Fraction, p.Activity) }
	started := time.Now()
	m, err = train()
	seconds = time.Since(started).Seconds()
	task.End()
	if errors.Is(err, learn.ErrNoLabels) || errors.Is(err, learn.ErrOneClass) {
		return nil, 0, fmt.Errorf("%w; 'ballast inspect' shows the labels of each split", err)
	} else if err != nil {
		return nil, 0, err
	}
	for _, warning := range m.Training().Warnings {
		s.Warn("%s", warning)
	}
	return m, seconds, nil
}

// run trains a model, saves it unless the output is empty, and then tests it.
func (t *trainer) run(s *state, graph *data.Graph, output string) (*outcome, error) {
	if t.positive != "" && len(graph.Classes) > 0 && data.FindClass(graph.Classes, t.positive) < 0 {
		return nil, usage("--positive: no class is called %q; the classes are %s", t.positive, text.Few(graph.Classes))
	}
	t.options.KeepScores = true
	m, seconds, err := t.fit(s, graph)
	if err != nil {
		return nil, err
	}
	if t.refit {
		return t.runRefit(s, m, graph, seconds, output)
	}
	if output != "" {
		if err := s.replace(output, m.Save); err != nil {
			return nil, err
		}
	}
	debug.FreeOSMemory()
	o, err := t.assess(s, m, graph, seconds)
	if err != nil && output != "" {
		err = fmt.Errorf("%s is saved, but could not be tested: %w", output, err)
	}
	return o, err
}

// runRefit tests a model, and saves in its place one that is fitted on every label. The outcome has
// the test figures of the first, and all else of the second.
func (t *trainer) runRefit(s *state, earlier *model.Model, graph *data.Graph, seconds float64, output string) (*outcome, error) {
	tested, err := t.assess(s, earlier, graph, seconds)
	if err != nil {
		return nil, err
	}
	m, more, err := t.timed(s, "refitting", func() (*model.Model, error) { return learn.Refit(s.ctx, earlier, graph, t.options) })
	if err != nil {
		return nil, err
	}
	if err := s.replace(output, m.Save); err != nil {
		return nil, err
	}
	o, err := t.assess(s, m, graph, seconds+more)
	if err != nil {
		return nil, fmt.Errorf("%s is saved, but could not be applied: %w", output, err)
	}
	o.Refit, o.Test = true, tested.Test
	o.summary.Test, o.summary.Earlier = tested.Test, tested.summary.Prediction
	return o, nil
}

// fitted is what training alone shows of a model.
type fitted struct {
	Kappa      eval.Number `json:"kappa"`
	WeightNorm eval.Number `json:"weight_norm"`
	Lambda     eval.Number `json:"lambda"`
	Gamma      eval.Number `json:"gamma"`
	MarginLoss eval.Number `json:"margin_loss"`
	Objective  eval.Number `json:"objective"`
	StopReason string      `json:"stop_reason"`
	Converged  bool        `json:"converged"`
	Seconds    float64     `json:"seconds"`

	Chosen   model.Trial     `json:"chosen"`
	Trials   []model.Trial   `json:"trials"`
	Coupling *model.Coupling `json:"coupling,omitempty"`
	Warnings []string        `json:"warnings"`
}

func newFitted(m *model.Model, seconds float64) fitted {
	record := m.Training()
	return fitted{
		Kappa: eval.Number(m.Kappa()), WeightNorm: eval.Number(m.WeightNorm()),
		Lambda: eval.Number(record.Lambda), Gamma: eval.Number(record.Gamma),
		MarginLoss: eval.Number(record.MarginLoss), Objective: eval.Number(record.Objective),
		StopReason: string(record.StopReason), Converged: record.Converged, Seconds: seconds,
		Chosen: record.Chosen, Trials: orEmpty(record.Trials), Coupling: record.Coupling, Warnings: orEmpty(record.Warnings),
	}
}

// outcome is the result of train and of demo.
type outcome struct {
	fitted
	Test  *learn.Evaluation `json:"test"`
	Refit bool              `json:"refit,omitempty"` // the test is of the fit before the one that was saved
	*certify.Report

	summary text.Summary
}

// assess tests and certifies a new model exactly as evaluate and certify would.
func (t *trainer) assess(s *state, m *model.Model, graph *data.Graph, seconds float64) (*outcome, error) {
	binding, err := s.bind(m, graph, model.Options{})
	if err != nil {
		return nil, err
	}
	s.warnOfLaterTraining(binding)
	prediction, err := s.predict(binding)
	if err != nil {
		return nil, err
	}
	test, report, err := s.test(prediction, prediction, certify.Options{Delta: t.delta, Positive: t.positive})
	if err != nil {
		return nil, err
	}
	return &outcome{
		fitted: newFitted(m, seconds), Test: test, Report: report,
		summary: text.Summary{Prediction: prediction, Seconds: seconds, Test: test, Report: report, Positive: t.positive},
	}, nil
}
