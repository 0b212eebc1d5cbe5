package app

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/page"
	"github.com/ballast-ml/ballast/learn/certify"
)

func reportCommand(s *state) *cli.Command {
	f := modelFlags{heldRuns: 2}
	var output, title string
	var asked certify.Options
	var a audit
	return &cli.Command{
		Name: "report", ArgsUsage: "MODEL DATA -o FILE",
		Usage: "Write a model's report as one HTML page",
		Description: `The page leads with the certified error. It goes on to what can be accepted and what needs
			review, each class, calibration, what the model learned, and MAP against marginal inference.

			It works offline, and holds no script. It names classes, features, edge types and the few nodes
			most in need of review.`,
		UsageText: `ballast report my.model my-graph -o report.html
			ballast report my.model my-graph -o report.html --title "Accounts, May"`,
		Flags: slices.Concat(category("Output",
			stringFlag(&output, "output,o FILE", "the page to write"),
			stringFlag(&title, "title TEXT", "its title (default the name of the data)"),
		), decisionFlags(&asked, positiveFlag(&f.positive), a.filledFlag(), deltaFlag(&asked.Delta)), f.flags(s, f.decoderFlags(f.amongFlag())...)),
		Action: func(*cli.Context) error {
			if kind := strings.ToLower(filepath.Ext(output)); slices.Contains([]string{".pdf", ".png", ".svg", ".docx"}, kind) {
				return usage("the report is HTML, so -o cannot end in %s; a browser can print it as PDF", kind)
			}
			if err := s.claim(output); err != nil {
				return err
			}
			filled, err := a.load(s, f.Encoding)
			if err != nil {
				return err
			}
			prediction, err := f.predict(s)
			if err != nil {
				return err
			}
			r := page.Report{Title: cmp.Or(title, nameOf(s.argument(1)), nameOf(s.argument(0))), Prediction: prediction}
			asked.Positive, asked.Audit = f.positive, filled
			scored, err := s.hidingTests(prediction)
			if err != nil {
				return err
			}
			r.Evaluation, r.Certificates, err = s.test(prediction, scored, asked)
			if err != nil {
				return a.blame(err)
			}
			if err := undecided(r.Certificates); err != nil && s.wantsDecision() {
				return err
			}
			r.Comparison, err = s.compare(scored.Binding, asked.Delta)
			if err != nil {
				return err
			}
			if err := s.replace(output, r.Write); err != nil {
				return err
			}
			if s.json {
				return writeJSON(s.stdout, map[string]string{"output": output})
			}
			if !isStdout(output) {
				s.Note("wrote %s; open it in a browser", output)
			}
			return nil
		},
	}
}

// nameOf returns the last part of a path, so that a page that is passed on does
// not say where its maker keeps things.
func nameOf(path string) string {
	if absolute, err := filepath.Abs(path); path != "" && err == nil {
		return filepath.Base(absolute)
	}
	return ""
}
