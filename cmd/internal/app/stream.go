package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// streamer holds the flags of stream.
type streamer struct {
	ledger, answers, output string
	settings                stream.Settings
	noHold, raw             bool
}

func streamCommand(s *state) *cli.Command {
	var r streamer
	f := modelFlags{testEvidence: true}
	return &cli.Command{
		Name: "stream", ArgsUsage: "MODEL DATA --ledger FILE",
		Usage: "Accept new rows day by day, with a promise that survives drift",
		Description: `Each run takes the answers to earlier reviews, and plans the unlabelled rows that are new.
			It writes id, action and predicted, where the action is accept, wait or review. Some reviews are
			random checks. Rows are accepted only while the checks prove the promise for all that were accepted so far.

			The first few thousand rows wait. The model may be trained again between runs, and a run may be
			repeated. Never delete the ledger or put back an earlier copy: that would draw the checks again.` + tableAsModel,
		UsageText: `ballast stream my.model new.csv --ledger l.json --max-error 0.05 -o today.csv
			ballast stream my.model new.csv --ledger l.json --answers done.csv`,
		Flags: slices.Concat(category("Each run",
			stringFlag(&r.ledger, "ledger FILE", "the record of the stream, which the first run makes"),
			stringFlag(&r.answers, "answers FILE", "the labels of reviewed rows, as id,label"),
			stringFlag(&r.output, "output,o FILE", "the file to write: CSV, or by its name .tsv, .parquet or .xlsx (default standard output)"),
			rawFlag(&r.raw),
		), category("Opening a ledger",
			floatFlag(&r.settings.MaxError, "max-error R", "at most the share R of the accepted rows may be wrong", probability),
			floatFlag(&r.settings.MinRecall, "min-recall P", "accept rows as not of the positive class, so that reviews catch at least the share P of it", probability),
			positiveFlag(&f.positive),
			floatFlag(&r.settings.Check, "check P", fmt.Sprintf("the usual share of rows to check; a larger one accepts sooner (default %g)", stream.DefaultCheck), from(bound.LeastCheck, bound.MostCheck)),
			deltaFlag(&r.settings.Delta),
			floatFlag(&r.settings.Deadline, "deadline DAYS", fmt.Sprintf("after which an unanswered check counts as an error (default %d)", stream.DefaultDeadline), above(0, stream.LongestDeadline)),
			boolFlag(&r.noHold, "no-hold", "accept at once, with no promise, and exit with status 3 while the bound misses the rate"),
		), f.flags(s, f.decoderFlags(f.amongFlag())...)),
		Action: func(*cli.Context) error { return r.run(s, &f) },
	}
}

func (r *streamer) run(s *state, f *modelFlags) error {
	if err := r.prepare(s); err != nil {
		return err
	}
	answers, err := r.readAnswers(s, f.Encoding)
	if err != nil {
		return err
	}
	p, err := f.apply(s)
	if err != nil {
		return err
	}
	_, absent := os.Stat(r.ledger)
	if absent != nil && r.settings.MinRecall > 0 && f.positive == "" && p.own == nil && !slices.Contains(p.Used, data.Train) {
		return usage("--min-recall needs --positive, the class to catch, since no training labels show which is rare")
	}
	r.settings.Positive = f.positive
	var status stream.Status
	input := stream.Input{Settings: r.settings, Predictions: p.Predictions, Answers: answers}
	err = stream.Run(s.ctx, r.ledger, input, func(result *stream.Result) error {
		s.replaced = append(s.replaced, r.ledger)
		status = result.Status
		return r.deliver(s, result)
	})
	if err == nil && status.Alarm {
		return cli.Exit(text.StreamAlarm(status), StatusTooRisky)
	}
	return r.explain(err)
}

// prepare checks the flags and the files to write, before the long work.
func (r *streamer) prepare(s *state) error {
	if r.settings.MaxError > 0 && r.settings.MinRecall > 0 {
		return usage("a ledger makes one promise: give either --max-error or --min-recall")
	}
	if r.noHold {
		r.settings.Mode = stream.NoHold
	} else if s.parsed.IsSet("no-hold") {
		r.settings.Mode = stream.Hold
	}
	info, err := os.Stat(r.ledger)
	switch {
	case isStdout(r.ledger) || err == nil && !info.Mode().IsRegular():
		return usage("--ledger must name an ordinary file")
	case errors.Is(err, os.ErrNotExist) && s.firstGiven("max-error", "min-recall") == "":
		return usage("%s: %v", r.ledger, stream.ErrNoLedger)
	case samePlace(r.output, r.ledger) || samePlace(r.output, r.ledger+stream.LockSuffix):
		return usage("%s belongs to the ledger; name another file for the output", r.output)
	}
	if err := s.claim(r.ledger); err != nil {
		return err
	}
	return s.claim(r.output)
}

// samePlace is sameFile for files that may not exist yet.
func samePlace(first, second string) bool {
	return sameFile(first, second) || filepath.Base(first) == filepath.Base(second) && sameFile(filepath.Dir(first), filepath.Dir(second))
}

func (r *streamer) readAnswers(s *state, encoding string) ([]stream.Answer, error) {
	if r.answers == "" {
		return nil, nil
	}
	if err := s.protect(r.answers); err != nil {
		return nil, err
	}
	return stream.ReadAnswers(s.ctx, r.answers, format.Options{Encoding: encoding})
}

// explain adds the file at fault, or the remedy.
func (r *streamer) explain(err error) error {
	switch {
	case errors.As(err, new(*stream.AnswerError)):
		return fmt.Errorf("%s: %w", r.answers, err)
	case errors.Is(err, stream.ErrSettings):
		return usage("%s: %v", r.ledger, err)
	case errors.Is(err, stream.ErrDamaged), errors.Is(err, stream.ErrNotLedger):
		return fmt.Errorf("%w; use an exact copy of the ledger as the last run left it, or open another under a new name", err)
	}
	return err
}

func (r *streamer) deliver(s *state, result *stream.Result) error {
	tellOfRun(s, result)
	if s.json && r.output == "" {
		return writeJSON(s.stdout, result)
	}
	rows := result.Actions
	err := s.writeOutput(r.output, format.Output{Rows: len(rows), Raw: r.raw, Columns: []format.OutputColumn{
		{Name: "id", Text: func(at int) string { return rows[at].ID }},
		{Name: "action", Text: func(at int) string { return string(rows[at].Action) }},
		{Name: "predicted", Text: func(at int) string { return rows[at].Predicted }},
	}})
	if err != nil {
		return err
	}
	if r.output == "" || isStdout(r.output) {
		s.Note("%s", result.Claim)
		return nil
	}
	summary := struct {
		stream.Result
		Output string `json:"output"`
	}{*result, r.output}
	summary.Actions = nil
	return s.result(summary, func(p *text.Page) { p.Stream(result, r.output) })
}

// tellOfRun gives the price of a new ledger, and says what the run passed over or charged for.
func tellOfRun(s *state, result *stream.Result) {
	if result.Batches == 1 && result.Planned > 0 {
		s.Note("%s", text.StreamPrice(result.Status))
	}
	if result.Old > 0 && result.Planned == 0 {
		s.Warn("no row is new: the ledger passed over %s, for an id that it has planned or a time before those of its finished batches", words.Count(result.Old, "unlabelled row"))
	} else if result.Old > 0 {
		s.Note("passed over %s, for an id that the ledger has planned or a time before those of its finished batches", words.Count(result.Old, "unlabelled row"))
	}
	if result.Lapsed > 0 {
		s.Warn("the deadline passed for %s; a check without an answer counts as an error", words.Count(result.Lapsed, "check"))
	}
	if result.Dropped > 0 {
		s.Warn("the ledger no longer lists %s whose review is overdue; such a row was neither accepted nor answered, and the promise does not cover it", words.Count(result.Dropped, "row"))
	}
	if result.Strangers > 0 {
		s.Warn("the answers give %s a class that the model lacks, which counts as an error in a check; if that is another spelling, use --same-class from now on", words.Count(result.Strangers, "row"))
	}
	if result.Unasked > 0 {
		s.Note("the answers label %s not under review; such labels are no checks, and change no action", words.Count(result.Unasked, "row"))
	}
	if result.Late > 0 {
		s.Note("passed over the answers for %s whose batches are finished", words.Count(result.Late, "row"))
	}
}
