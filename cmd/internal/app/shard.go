package app

// The commands through which the Python package works on shards. The help does not list them.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/shards"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/model"
)

const (
	mostShards   = 100_000
	sampleMemory = 2 << 30
)

// unsharded are the flags that have no meaning on shards.
var unsharded = []string{"nodes", "edges", "features", "labels", "add-labels", "split-index", "encoding"}

func shardFlags(count *int, others ...[]cli.Flag) []cli.Flag {
	flags := slices.Concat(category("Shards", intFlag(count, "shards N", "how many the nodes are dealt into", 1, mostShards)), slices.Concat(others...))
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool { return slices.Contains(unsharded, flag.Names()[0]) })
}

func (s *state) mail() shard.Mail {
	return shard.Mail{Inbox: filepath.Join(s.argument(1), "inbox"), Outbox: filepath.Join(s.argument(1), "outbox")}
}

func (s *state) job(count int, f dataFlags) shards.Job {
	return shards.Job{Work: s.argument(0), Shards: count, Mail: s.mail(), Reading: f.Reading, Console: &s.Console}
}

func shardTrainCommand(s *state) *cli.Command {
	var f dataFlags
	var t trainer
	var count int
	return &cli.Command{
		Name: "shard-train", ArgsUsage: "WORK MAIL --shards N", Hidden: true,
		Usage:     "Take the leader's turn in training on shards",
		UsageText: "ballast shard-train work mail --shards 64 --max-memory 8GiB",
		Flags:     shardFlags(&count, t.flags(), f.flags("Reading"), s.generalFlags(s.seedFlag("for the split, the sample and the folds"), s.workersFlag())),
		Action: func(*cli.Context) error {
			if t.refit {
				return usage("--refit %v; mark every label as train in a split column", model.ErrUnshardable)
			}
			if t.options.Bethe {
				return usage("--entropy bethe %v; train without it", model.ErrUnshardable)
			}
			if err := t.check(); err != nil {
				return err
			}
			budget := cmp.Or(f.MaxMemory, sampleMemory)
			limitHeap(budget)
			answer, sample, err := s.job(count, f).Draw(s.ctx, s.seed, budget-overhead)
			if err == nil && sample != nil {
				answer.Result, err = t.fitSample(s, sample, budget)
			}
			if err != nil {
				return err
			}
			return writeJSON(s.stdout, answer)
		},
	}
}

// sampleOutcome is the result of training on shards.
type sampleOutcome struct {
	fitted
	Sample shards.SampleSizes `json:"sample"`
}

func (t *trainer) fitSample(s *state, sample *shards.Sample, budget int64) (*sampleOutcome, error) {
	if err := t.limit(format.TrainingMemory(sample.Graph), budget); err != nil {
		return nil, err
	}
	m, seconds, err := t.fit(s, sample.Graph)
	if err != nil {
		return nil, err
	}
	m, err = m.WithRoster(sample.Roster, sample.Drawn)
	if err != nil {
		return nil, err
	}
	return &sampleOutcome{newFitted(m, seconds), sample.Sizes}, s.replace(filepath.Join(s.argument(0), "model"), m.Save)
}

func shardPredictCommand(s *state) *cli.Command {
	var task shards.Predicting
	var count int
	f := modelFlags{testEvidence: true}
	return &cli.Command{
		Name: "shard-predict", ArgsUsage: "WORK MAIL --shards N", Hidden: true,
		Usage:     "Take the leader's turn in predicting on shards",
		UsageText: "ballast shard-predict work mail --shards 64 --certify",
		Flags: shardFlags(&count, category("Shards",
			intFlag(&task.Rounds, "rounds N", fmt.Sprintf("the most rounds of inference (default %d)", sharded.DefaultRounds), 1, math.MaxInt16),
			boolFlag(&task.Certify, "certify", "give the holdout certificate"),
			floatFlag(&task.MaxError, "max-error R", "add the column accepted, as predict does", probability),
			deltaFlag(&task.Delta),
		), f.flags(s)),
		Action: func(c *cli.Context) (err error) {
			task.Model, err = f.loadModel(s, filepath.Join(s.argument(0), "model"))
			if err != nil {
				return err
			}
			f.inherit(c, task.Model.Reading())
			task.Options = f.options
			answer, err := s.job(count, f.dataFlags).Predict(s.ctx, task)
			if err != nil {
				return err
			}
			return writeJSON(s.stdout, answer)
		},
	}
}

func shardStepCommand(s *state) *cli.Command {
	var number int
	write := func(path string, p *model.Prediction, made *certify.Decisions) error {
		var columns []decisionColumn
		if made != nil {
			columns = append(columns, marks(made, "accepted", made.Accepted))
		}
		return s.writeOutput(path, predictionTable(frommodel.Prediction(p), slices.Collect(p.Graph.InInputOrder(p.Covers)), columns, true))
	}
	return &cli.Command{
		Name: "shard-step", ArgsUsage: "WORK MAIL --shard N", Hidden: true,
		Usage:     "Carry out the leader's order on one shard",
		UsageText: "ballast shard-step work mail --shard 0",
		Flags:     category("Shards", intFlag(&number, "shard N", "which, from 0", 0, mostShards-1)),
		Action: func(*cli.Context) error {
			s.Quiet = true
			err := shards.Step(s.ctx, s.argument(0), number, s.mail(), write)
			if errors.As(err, new(syscall.Errno)) {
				return cli.Exit(err, StatusTryAgain)
			}
			return err
		},
	}
}
