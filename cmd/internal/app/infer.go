package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/uai"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/eval"
)

// inferrer holds the flags of infer.
type inferrer struct {
	task, evidence, output string
	exact, bethe           bool
	modulus                float64
	settings               inference.Settings
	limits                 exact.Settings
}

func inferCommand(s *state) *cli.Command {
	r := &inferrer{task: "mar"}
	return &cli.Command{
		Name: "infer", ArgsUsage: "FILE.uai",
		Usage: "Run inference alone on a pairwise model in the UAI format",
		Description: `The result is in the UAI format too, where PR is a logarithm to base 10. With --json every
			logarithm is natural.`,
		UsageText: `ballast infer grid.uai
			ballast infer grid.uai --task map --evidence grid.uai.evid --json`,
		Flags: slices.Concat(
			category("Task",
				choiceFlag(&r.task, "task NAME", "mar (marginals; the default), map (the likeliest assignment) or pr (the partition function)", "mar", "map", "pr"),
				stringFlag(&r.evidence, "evidence FILE", "observed variables, in the UAI format"),
				stringFlag(&r.output, "output,o FILE", "a file for the result in the UAI format (default standard output)"),
			),
			category("Message passing", append(entropyFlags(&r.bethe, &r.modulus, fmt.Sprint(learn.DefaultModulus)),
				floatFlag(&r.settings.Tolerance, "tolerance X", "the residual at which to stop (default 2e-6); for map, the gap for each variable", probability),
				intFlag(&r.settings.MaxSweeps, "max-sweeps N", "when to give up (default 5000; for map, 1000)", 1, unlimited),
			)...),
			category("Variable elimination",
				boolFlag(&r.exact, "exact", "find the exact answer, if the graph is narrow enough"),
				sizeFlag(&r.limits.MaxMemory, "max-memory SIZE", "for its tables (default 1GiB)"),
			),
			s.generalFlags(s.workersFlag()),
		),
		Action: func(c *cli.Context) error { return r.run(s, c.Args().First()) },
	}
}

func (r *inferrer) run(s *state, path string) error {
	if r.bethe && r.modulus != 0 {
		return errBetheModulus
	}
	if err := s.claim(r.output); err != nil {
		return err
	}
	if name := s.firstGiven("entropy", "modulus"); name != "" && (r.exact || r.task == "map") {
		s.Warn("--%s is ignored, because only approximate marginals use an entropy", name)
	}
	network, err := r.read(s, path)
	if err != nil {
		return err
	}
	solve := r.marginals
	if r.task == "map" {
		solve = r.assignment
	}
	result, write, err := solve(s, network)
	if errors.As(err, new(*exact.TooWideError)) {
		return fmt.Errorf("%s: %w; leave out --exact, or raise --max-memory", path, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if r.output != "" || !s.json {
		err = s.replace(r.output, write)
	}
	if err == nil && s.json {
		return writeJSON(s.stdout, result)
	}
	return err
}

func (r *inferrer) read(s *state, path string) (*uai.Model, error) {
	defer s.Begin("reading").End()
	network, err := load(s, path, uai.Read)
	if err != nil || r.evidence == "" {
		return network, err
	}
	return load(s, r.evidence, func(file io.Reader) (*uai.Model, error) { return network, network.ReadEvidence(file) })
}

// marginals returns the result for --json, and a function that writes it in the UAI format.
func (r *inferrer) marginals(s *state, network *uai.Model) (any, func(io.Writer) error, error) {
	defer s.Begin("inferring").End()
	started := time.Now()
	found, err := r.solve(s, network)
	if err != nil {
		return nil, nil, err
	}
	seconds := time.Since(started).Seconds()
	marginals := orEmpty(network.Trim(found.Marginals))
	s.warnUnlessConverged(found.Status)
	write := func(w io.Writer) error { return uai.WriteMarginals(w, marginals) }
	if r.task == "pr" {
		write = func(w io.Writer) error { return uai.WritePartition(w, found.LogPartition) }
	}
	return struct {
		Marginals    [][]float64 `json:"marginals"`
		LogPartition eval.Number `json:"log_partition"`
		inference.Status
		Seconds float64 `json:"seconds"`
	}{marginals, eval.Number(found.LogPartition), found.Status, seconds}, write, nil
}

func (r *inferrer) solve(s *state, network *uai.Model) (inference.Result, error) {
	r.settings.Workers = s.workers
	switch {
	case r.exact:
		found, err := exact.Marginals(s.ctx, network.BetheField(), r.limits)
		return inference.Result{Status: inference.Status{Converged: true}, Marginals: found.Marginals, LogPartition: found.LogPartition}, err
	case r.bethe:
		return inference.Marginals(s.ctx, network.BetheField(), r.settings)
	}
	field, err := network.Field(cmp.Or(r.modulus, learn.DefaultModulus))
	if err != nil {
		return inference.Result{}, err
	}
	return inference.Marginals(s.ctx, field, r.settings)
}

// assignment is like marginals, for --task map.
func (r *inferrer) assignment(s *state, network *uai.Model) (result any, write func(io.Writer) error, err error) {
	defer s.Begin("inferring").End()
	var found inference.Labelling
	started := time.Now()
	if r.exact {
		found, err = exact.MAP(s.ctx, network.BetheField(), r.limits)
	} else {
		found, err = inference.MAP(s.ctx, network.BetheField(), inference.MAPSettings{Tolerance: r.settings.Tolerance, MaxSweeps: r.settings.MaxSweeps})
	}
	if err != nil {
		return nil, nil, err
	}
	seconds := time.Since(started).Seconds()
	s.warnUnlessMAPConverged(&found)
	if found.Converged && !found.Optimal && !s.json {
		s.Note("this assignment scores %.6g, and the best may score up to %s more", found.Score, text.FigureUp(found.UpperBound-found.Score))
	}
	write = func(w io.Writer) error { return uai.WriteMAP(w, found.States) }
	return struct {
		Assignment []int32     `json:"assignment"`
		Score      eval.Number `json:"score"`
		UpperBound eval.Number `json:"upper_bound"`
		Optimal    bool        `json:"optimal"`
		Converged  bool        `json:"converged"`
		Sweeps     int         `json:"sweeps"`
		Seconds    float64     `json:"seconds"`
	}{orEmpty(found.States), eval.Number(found.Score), eval.Number(found.UpperBound), found.Optimal, found.Converged, found.Sweeps, seconds}, write, nil
}
