package app

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/page"
	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn/compare"
	"github.com/ballast-ml/ballast/model"
)

// plotWriters are by the extension of the file.
var plotWriters = map[string]func(io.Writer, *compare.Comparison) error{".svg": page.WriteSweepSVG, ".png": page.WriteSweepPNG}

func compareCommand(s *state) *cli.Command {
	var plot string
	var repeats int
	var delta float64
	listed := 5
	f := modelFlags{options: model.Options{HideTests: true}, usesSigma: true, heldRuns: 2}
	return &cli.Command{
		Name: "compare", ArgsUsage: "MODEL DATA",
		Usage: "Set MAP against marginal inference",
		Description: `Should you take the likeliest labelling of the whole graph (MAP), or each node's likeliest
			class (marginal)? This scores both on the test labels, beside random weights (gibbs) and no edges at all
			(local), and ends with a verdict. That rests on certified bounds on their difference, if the
			premises of the holdout certificate hold.

			It also varies kappa, from MAP at 0 to near-uniform marginals. The work at each kappa is limited, and a
			point that did not converge is marked.`,
		UsageText: `ballast compare my.model my-graph
			ballast compare my.model my-graph --plot kappa.svg --list 20
			ballast compare my.model my-graph --repeats 10`,
		Flags: slices.Concat(category("Output",
			stringFlag(&plot, "plot FILE", "draw the sweep of kappa, as .svg or .png"),
			intFlag(&listed, "list N", fmt.Sprintf("how many of the nodes in dispute to show (default %d)", listed), 0, unlimited),
			deltaFlag(&delta),
			intFlag(&repeats, "repeats N", "also train again, with the model's options, on N random splits of the same sizes", 1, 1000),
		), f.flags(s, f.sigmaFlag())),
		Action: func(*cli.Context) error {
			draw := plotWriters[strings.ToLower(filepath.Ext(plot))]
			if plot != "" && draw == nil {
				return usage("--plot must name a file that ends in .svg or .png, not %q", plot)
			}
			if err := s.claim(plot); err != nil {
				return err
			}
			f.trainsAgain = repeats > 0
			binding, err := f.bind(s)
			if err != nil {
				return err
			}
			comparison, repeated, err := s.study(binding, delta, compare.RepeatOptions{Count: repeats, Evidence: f.options.Evidence})
			if err != nil {
				return err
			}
			if draw != nil {
				if err := s.replace(plot, func(w io.Writer) error { return draw(w, comparison) }); err != nil {
					return err
				}
				s.Note("wrote %s", plot)
			}
			result := struct {
				*compare.Comparison
				*compare.Repeats
			}{comparison, repeated}
			return s.result(result, func(p *text.Page) {
				p.Comparison(comparison, listed)
				if repeated != nil {
					p.Repeats(repeated)
				}
			})
		},
	}
}

// study compares the decoders with the model, and on any further splits.
func (s *state) study(binding *model.Binding, delta float64, repeats compare.RepeatOptions) (*compare.Comparison, *compare.Repeats, error) {
	comparison, err := s.compare(binding, delta)
	if err != nil || repeats.Count == 0 {
		return comparison, nil, err
	}
	task := s.Begin("repeating")
	defer task.End()
	repeats.Progress = task.Report
	repeated, err := compare.Repeat(s.ctx, binding, repeats)
	return comparison, repeated, err
}
