package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/solve"
	"github.com/ballast-ml/ballast/inference/uai"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// inferrer holds the flags of infer.
type inferrer struct {
	task, evidence, output string
	exact, bethe           bool
	options                solve.Options
}

func inferCommand(s *state) *cli.Command {
	r := &inferrer{task: "mar"}
	return &cli.Command{
		Name: "infer", ArgsUsage: "FILE.uai",
		Usage: "Run inference alone on a model in the UAI format",
		Description: `The model is a MARKOV or a BAYES network, with factors over any number of variables. The
			result is in the UAI format too, where PR is a logarithm to base 10. With --json every logarithm is natural.

			The answer is exact where that is cheap. Otherwise it is an approximation, and a warning says so.`,
		UsageText: `ballast infer grid.uai
			ballast infer grid.uai --task map --evidence grid.uai.evid --json`,
		Flags: slices.Concat(
			category("Task",
				choiceFlag(&r.task, "task NAME", "mar (marginals; the default), map (the likeliest assignment) or pr (the partition function)", "mar", "map", "pr"),
				choiceFlag(&r.options.Method, "method NAME", "exact, bethe, convex, or auto (the default): exact where that is cheap, else bethe, or convex if that does not settle",
					solve.Auto, solve.Convex, solve.Bethe, solve.Exact),
				stringFlag(&r.evidence, "evidence FILE", "observed variables, in the UAI format"),
				stringFlag(&r.output, "output,o FILE", "a file for the result in the UAI format (default standard output)"),
			),
			category("Message passing", append(entropyFlags(&r.bethe, &r.options.Modulus, fmt.Sprint(learn.DefaultModulus)),
				floatFlag(&r.options.Tolerance, "tolerance X", "the residual at which to stop (default 2e-6); for map, the gap for each variable", probability),
				intFlag(&r.options.MaxSweeps, "max-sweeps N", "when to give up (default 5000; for map, 1000)", 1, unlimited),
			)...),
			category("Variable elimination",
				boolFlag(&r.exact, "exact", "find the exact answer, if the graph is narrow enough"),
				sizeFlag(&r.options.MaxMemory, "max-memory SIZE", "for its tables (default 1GiB)"),
			),
			s.generalFlags(s.workersFlag()),
		),
		Action: func(c *cli.Context) error { return r.run(s, c.Args().First()) },
	}
}

// chooseMethod reconciles --method with --exact, --entropy and --modulus, which also name one.
func (r *inferrer) chooseMethod(s *state) error {
	o := &r.options
	name := s.firstGiven("entropy", "modulus")
	named := solve.Auto
	switch {
	case r.exact:
		named = solve.Exact
	case r.task == "map": // which uses no entropy
	case r.bethe:
		named = solve.Bethe
	case name != "":
		named = solve.Convex
	}
	o.Method, o.Workers = cmp.Or(o.Method, named), s.workers
	switch {
	case r.bethe && o.Modulus != 0:
		return errBetheModulus
	case r.exact && o.Method != solve.Exact:
		return usage("--exact and --method %s name different methods; leave out one of them", o.Method)
	case name != "" && (o.Method == solve.Exact || r.task == "map"):
		s.Warn("--%s is ignored, because only approximate marginals use an entropy", name)
	case name != "" && o.Method != named:
		return usage("--method %s does not go with that --%s; leave out one of them", o.Method, name)
	}
	return nil
}

func (r *inferrer) run(s *state, path string) error {
	if err := r.chooseMethod(s); err != nil {
		return err
	}
	if err := s.claim(r.output); err != nil {
		return err
	}
	network, err := r.read(s, path)
	if err != nil {
		return err
	}
	for _, warning := range network.Warnings {
		s.Warn("%s: %s", path, warning)
	}
	answer := r.marginals
	if r.task == "map" {
		answer = r.assignment
	}
	result, write, err := answer(s, network.Graph)
	if errors.As(err, new(*exact.TooWideError)) {
		remedy := "use --method auto"
		if r.exact {
			remedy = "leave out --exact"
		}
		return fmt.Errorf("%s: %w; %s, or raise --max-memory", path, err, remedy)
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

func (r *inferrer) read(s *state, path string) (*uai.Network, error) {
	defer s.Begin("reading").End()
	if strings.EqualFold(filepath.Ext(strings.TrimSuffix(path, ".gz")), ".LG") {
		return nil, fmt.Errorf("%s: a .LG file holds the logarithms of its tables, and does not say their base; raise that base to each entry, and save the result as .uai", path)
	}
	network, err := load(s, path, uai.ReadNetwork)
	if err != nil || r.evidence == "" {
		return network, err
	}
	return load(s, r.evidence, func(file io.Reader) (*uai.Network, error) { return network, network.ReadEvidence(file) })
}

// marginals returns the result for --json, and a function that writes it in the UAI format.
func (r *inferrer) marginals(s *state, g factor.Graph) (any, func(io.Writer) error, error) {
	defer s.Begin("inferring").End()
	find := solve.Marginals
	if r.task == "pr" {
		find = solve.Partition
	}
	started := time.Now()
	found, method, err := find(s.ctx, g, r.options)
	if err != nil {
		return nil, nil, err
	}
	seconds := time.Since(started).Seconds()
	s.warnUnlessConverged(found.Status)
	if method != solve.Exact {
		r.qualify(s, "this is an approximation (%s belief propagation), which can be far from the truth even when it converges%s", entropyNames[method], r.advice(s, g, method))
	} else if r.options.Method == solve.Auto {
		s.Note("this result is exact")
	}
	write := func(w io.Writer) error { return uai.WriteMarginals(w, found.Marginals) }
	if r.task == "pr" {
		write = func(w io.Writer) error { return uai.WritePartition(w, found.LogPartition) }
	}
	return struct {
		Marginals    [][]float64 `json:"marginals"`
		LogPartition eval.Number `json:"log_partition"`
		inference.Status
		Seconds float64      `json:"seconds"`
		Method  solve.Method `json:"method"`
		Exact   bool         `json:"exact"`
	}{found.Marginals, eval.Number(found.LogPartition), found.Status, seconds, method, method == solve.Exact}, write, nil
}

// assignment is like marginals, for --task map.
func (r *inferrer) assignment(s *state, g factor.Graph) (any, func(io.Writer) error, error) {
	defer s.Begin("inferring").End()
	started := time.Now()
	found, method, err := solve.MAP(s.ctx, g, r.options)
	if err != nil {
		return nil, nil, err
	}
	seconds := time.Since(started).Seconds()
	s.warnUnlessMAPConverged(&found)
	if found.Converged && !found.Optimal {
		r.qualify(s, "this is an approximation: the assignment scores %.6g, and the best may score up to %s more%s", found.Score, words.FigureUp(found.UpperBound-found.Score), r.advice(s, g, method))
	} else if found.Optimal && r.options.Method == solve.Auto {
		s.Note("this assignment is proved to be the best")
	}
	write := func(w io.Writer) error { return uai.WriteMAP(w, found.States) }
	return struct {
		Assignment []int32      `json:"assignment"`
		Score      eval.Number  `json:"score"`
		UpperBound eval.Number  `json:"upper_bound"`
		Optimal    bool         `json:"optimal"`
		Converged  bool         `json:"converged"`
		Sweeps     int          `json:"sweeps"`
		Seconds    float64      `json:"seconds"`
		Method     solve.Method `json:"method"`
	}{found.States, eval.Number(found.Score), eval.Number(found.UpperBound), found.Optimal, found.Converged, found.Sweeps, seconds, method}, write, nil
}

// qualify says that a result is approximate. That is a warning, which --quiet keeps, unless the user chose an approximation.
func (r *inferrer) qualify(s *state, format string, args ...any) {
	if r.options.Method == solve.Auto {
		s.Warn(format, args...)
	} else {
		s.Note(format, args...)
	}
}

var entropyNames = map[solve.Method]string{solve.Convex: "convex", solve.Bethe: "loopy"}

// advice ends the note on an approximation with a better method, if there is one.
func (r *inferrer) advice(s *state, g factor.Graph, used solve.Method) string {
	const mostFactors = 200_000 // beyond which planning an elimination takes seconds
	if r.options.Method == solve.Auto {
		if used == solve.Convex {
			return "; the model is too wide for a cheap exact answer, and loopy belief propagation did not settle"
		}
		return "; the model is too wide for a cheap exact answer"
	}
	if !s.Quiet && len(g.Factors) <= mostFactors {
		plan, _ := solve.CheapPlan(s.ctx, g, r.options.MaxMemory) // an error leaves nothing to advise
		if plan != nil {
			return fmt.Sprintf("; --exact is within reach, at an elimination width of %d", plan.Width())
		}
	}
	if used == solve.Convex {
		return "; --method auto is usually nearer"
	}
	return ""
}
