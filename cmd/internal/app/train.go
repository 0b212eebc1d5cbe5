package app

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// trainer holds the flags that say how to train.
type trainer struct {
	options  learn.Options
	entropy  entropy
	weight   string
	positive string
	delta    float64
}

func trainCommand(s *state) *cli.Command {
	var (
		f      dataFlags
		t      trainer
		output string
	)
	return &cli.Command{
		Name: "train", ArgsUsage: "DATA -o MODEL",
		Usage: "Learn a model from a graph's labels, test it and certify it",
		Description: `Labels in the train split fit the model, those in val tune and calibrate it, and those in
			test measure it. Data with no split column is split 60/20/20 at random.

			Tuning leaves alone whatever a flag sets. The model remembers the reading flags.`,
		UsageText: `ballast train my-graph -o my.model
			ballast train --nodes accounts.csv --edges payments.csv --label status -o m`,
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
			graph, _, err := f.read(s, s.argument(0))
			if err != nil {
				return err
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
	return category("Training", slices.Concat([]cli.Flag{
		boolFlag(&o.NoTune, "no-tune", "make one fit with the defaults"),
		choiceFlag(&t.weight, "class-weight HOW", "balanced gives a rare class as much weight as a common one (default none)", "none", "balanced"),
		neighbours,
		intFlag(&o.Folds, "folds N", "score each of N parts of the labels with the others as evidence; 1 for no evidence in training", 1, 20),
		choiceFlag(&o.Loss, "loss NAME", "margin (the default), log, likelihood or hinge", learn.Margin, learn.Log, learn.Likelihood, learn.Hinge),
		choiceFlag(&o.Penalty, "penalty NAME", "ratio (||w|| / kappa; the default) or theorem6", learn.Ratio, learn.Theorem6),
		floatFlag(&o.Lambda, "lambda X", "the weight of the penalty (default tuned)", above(0, 1e12)),
		floatFlag(&o.Gamma, "gamma X", fmt.Sprintf("the margin (default %g)", learn.DefaultGamma), above(0, 1)),
	}, t.entropy.flags("tuned"), []cli.Flag{
		floatFlag(&o.Kappa, "kappa K", "fix kappa, as Theorem 5 does; needs --radius", from(1e-9, 1e9)),
		floatFlag(&o.Radius, "radius R", "keep every weight within R of 0; needs --kappa", from(1e-9, 1e9)),
	})...)
}

// check completes the options, and refuses flags that contradict each other.
func (t *trainer) check() error {
	o := &t.options
	if err := t.entropy.check(); err != nil {
		return err
	}
	if (o.Kappa == 0) != (o.Radius == 0) {
		return usage("--kappa and --radius go together; leave out both to have kappa learned")
	}
	o.Modulus, o.Bethe = t.entropy.modulus, t.entropy.bethe()
	o.Balanced = t.weight == "balanced"
	if err := o.Validate(); err != nil {
		return usageError{err}
	}
	return nil
}

// run trains a model, saves it unless the output is empty, and then tests it.
func (t *trainer) run(s *state, graph *data.Graph, output string) (*outcome, error) {
	if t.positive != "" && len(graph.Classes) > 0 && !slices.Contains(graph.Classes, t.positive) {
		return nil, usage("--positive: no class is called %q; the classes are %s", t.positive, text.Few(graph.Classes))
	}
	m, seconds, err := t.fit(s, graph)
	if err != nil {
		return nil, err
	}
	for _, warning := range m.Training().Warnings {
		s.Warn("%s", warning)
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

func (t *trainer) fit(s *state, graph *data.Graph) (m *model.Model, seconds float64, err error) {
	task := s.Begin("training")
	defer task.End()
	t.options.Seed, t.options.Workers = s.seed, s.workers
	t.options.Progress = func(p learn.Progress) { task.Report(p.Fraction, p.Activity) }
	started := time.Now()
	m, err = learn.Train(s.ctx, graph, t.options)
	if errors.Is(err, learn.ErrNoLabels) || errors.Is(err, learn.ErrOneClass) {
		err = fmt.Errorf("%w; 'ballast inspect' shows the labels of each split", err)
	}
	return m, time.Since(started).Seconds(), err
}
