package app

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/page"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/stream"
)

func reportCommand(s *state) *cli.Command {
	f := modelFlags{heldRuns: 2}
	var output, title string
	var asked certify.Options
	var a audit
	return &cli.Command{
		Name: "report", ArgsUsage: "MODEL DATA -o FILE",
		Usage: "Write a model's report as one HTML page",
		Description: `With a rare class, or with --positive, the page leads with how much of that class is caught and missed, and
			lists the top suspects with their reasons. Otherwise it leads with the certified error. It goes on to what can be
			accepted, each class, and the columns that matter. The parts for specialists are folded away.

			It works offline, and holds no script. It names classes, columns and edge types. It shows typical values of
			the columns, and the ids of ten nodes with the values behind their reasons.

			Given a ledger of stream in place of MODEL and DATA, it draws the bound, the share accepted and the checks over time.`,
		UsageText: `ballast report my.model my-graph -o report.html
			ballast report my.model my-graph -o report.html --title "Accounts, May"
			ballast report ledger.json -o stream.html`,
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
			if ledger, err := s.ledgerArgument(); err != nil {
				return err
			} else if ledger != nil {
				return s.writePage(output, page.Ledger{Title: cmp.Or(title, nameOf(s.argument(0))), Status: ledger.Status(), History: ledger.History()}.Write)
			}
			filled, err := a.load(s, f.Encoding)
			if err != nil {
				return err
			}
			prediction, err := f.predict(s)
			if err != nil {
				return err
			}
			r := page.Report{Title: cmp.Or(title, nameOf(s.argument(1)), nameOf(s.argument(0))), Positive: f.positive, Prediction: prediction}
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
			return s.writePage(output, func(w io.Writer) error { return r.Write(s.ctx, w) })
		},
	}
}

// ledgerArgument returns the ledger that stands in place of MODEL, or nil if that is no ledger.
func (s *state) ledgerArgument() (*stream.Ledger, error) {
	if info, err := os.Stat(s.argument(0)); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return nil, nil
	}
	ledger, err := load(s, s.argument(0), stream.Load)
	if errors.Is(err, stream.ErrNotLedger) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	isForModel := func(name string) bool {
		return !slices.Contains([]string{"output", "o", "title", "json", "quiet", "q"}, name)
	}
	if s.argument(1) != "" || slices.ContainsFunc(s.parsed.LocalFlagNames(), isForModel) {
		return nil, usage("a ledger is drawn as it stands, so it takes no DATA, and only the flags -o and --title")
	}
	return ledger, nil
}

func (s *state) writePage(output string, write func(io.Writer) error) error {
	if err := s.replace(output, write); err != nil {
		return err
	}
	if s.json {
		return writeJSON(s.stdout, map[string]string{"output": output})
	}
	if !isStdout(output) {
		s.Note("wrote %s; open it in a browser", output)
	}
	return nil
}

// nameOf returns the last part of a path, so that a page that is passed on does
// not say where its maker keeps things.
func nameOf(path string) string {
	if absolute, err := filepath.Abs(path); path != "" && err == nil {
		return filepath.Base(absolute)
	}
	return ""
}
