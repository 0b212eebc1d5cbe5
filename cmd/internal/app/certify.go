package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

func certifyCommand(s *state) *cli.Command {
	f := modelFlags{heldRuns: 1}
	var a audit
	var asked certify.Options
	var maxRisk float64
	keep := func(kind certify.Kind) { asked.Kinds = append(asked.Kinds, kind) }
	return &cli.Command{
		Name: "certify", ArgsUsage: "MODEL DATA",
		Usage: "Bound a model's error, with proof",
		Description: `A certificate is a claim with premises, each checked, assumed or violated. The one to act
			on is holdout: it covers what predict writes with the same flags, except --evidence all, and assumes
			that the test labels are a uniform sample. To remove that assumption, draw nodes with --sample, label them, and pass the file to --audit.
			Each rate under Decisions adds a certificate for the column that predict writes with it.

			Choose the flags before you see the result: --delta does not cover the best of several runs.` + tableAsModel,
		UsageText: `ballast certify my.model my-graph --max-risk 0.2
			ballast certify my.model my-graph --max-error 0.02 --among kind=account
			ballast certify my.model my-graph --sample 200 -o audit.csv
			ballast certify my.model my-graph --audit audit.csv
			ballast certify predictions.csv my-graph
			ballast certify my.model my-graph --kind one-graph --dependence 2`,
		Flags: slices.Concat(
			category("Certificates",
				choiceFuncFlag(keep, "kind KIND", kindNames()+" (repeatable; default holdout and the theorems)", append(certify.Kinds(), certify.DecisionKinds()...)...),
				deltaFlag(&asked.Delta),
				floatFlag(&maxRisk, "max-risk X", "exit with status 3 unless an error of at most X, such as 0.2, is certified", above(0, 1)),
				floatFlag(&asked.Dependence, "dependence X", "a known bound on the norm of the dependency matrix; one-graph needs it", from(1, 1e12)),
				intFlag(&asked.Draws, "draws N", fmt.Sprintf("of the random weights, for pac-bayes (default %d)", certify.DefaultDraws), 1, 1e7),
			),
			decisionFlags(&asked, positiveFlag(&f.positive)),
			a.flags(),
			f.flags(s, f.decoderFlags(f.amongFlag())...),
		),
		Action: func(*cli.Context) error {
			if err := a.check(s); err != nil {
				return err
			}
			if slices.Contains(asked.Kinds, certify.PACBayes) {
				asked.Sigma = f.options.Sigma
				f.usesSigma = true
			} else if asked.Draws != 0 {
				return usage("--draws is for --kind pac-bayes")
			}
			if err := asked.Validate(); err != nil {
				return usageError{err}
			}
			filled, err := a.load(s, f.Encoding)
			if err != nil {
				return err
			}
			allEvidence := f.options.Evidence == model.EvidenceAll
			f.provesLinear = slices.ContainsFunc(asked.Kinds, func(k certify.Kind) bool { return k != certify.Holdout && !k.Decides() })
			prediction, err := f.apply(s)
			if err != nil {
				return err
			}
			if allEvidence {
				s.Note("test labels cannot be evidence here, so this covers predict --evidence untested, and not predict --evidence all")
			}
			if a.size > 0 {
				return a.draw(s, prediction.Predictions, &f)
			}
			asked.Positive, asked.Audit = f.positive, filled
			report, err := s.certify(prediction, asked)
			if err != nil {
				return a.blame(err)
			}
			return s.conclude(report, asked.Kinds, maxRisk)
		},
	}
}

// kindNames lists the kinds for the help.
func kindNames() string {
	var names []string
	for _, kind := range certify.Kinds() {
		name := string(kind)
		if kind.Slow() {
			name += " (slow)"
		}
		names = append(names, name)
	}
	return english.WordSeries(names, "or")
}

func deltaFlag(dst *float64) cli.Flag {
	return floatFlag(dst, "delta X", fmt.Sprintf("the chance that a certificate is wrong (default %g)", certify.DefaultDelta), probability)
}

// conclude prints a report, and fails if it misses --max-risk, refuses a holdout
// certificate that was asked for by name, or has no sample for a decision.
func (s *state) conclude(report *certify.Report, named []certify.Kind, maxRisk float64) error {
	result := struct {
		*certify.Report
		Gate *certify.Gate `json:"gate,omitempty"`
	}{Report: report}
	if maxRisk > 0 {
		gate, err := report.Gate(maxRisk)
		if err != nil {
			return err
		}
		result.Gate = &gate
	}
	err := s.result(result, func(p *text.Page) {
		p.Certificates(report)
		if result.Gate != nil && result.Gate.Met {
			p.Gap()
			p.Paragraph("%s", result.Gate.Advice)
		}
	})
	if err == nil && result.Gate != nil && !result.Gate.Met {
		return cli.Exit(result.Gate.Advice, StatusTooRisky)
	}
	if err == nil && slices.Contains(named, certify.Holdout) && !report.Find(certify.Holdout).Valid {
		return errors.New(report.Find(certify.Holdout).Claim)
	}
	return cmp.Or(err, undecided(report))
}
