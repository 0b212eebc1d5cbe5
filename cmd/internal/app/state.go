package app

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// state is what every command shares: its streams, its command line, the general
// flags and the files that it will write.
type state struct {
	text.Console // Note, Warn and Begin, on standard error

	ctx    context.Context
	stdout io.Writer // for tables and JSON
	screen io.Writer // the same stream, for a text.Page, which escapes by itself

	command *cli.Command // once it is known
	parsed  *cli.Context // once the command line is parsed
	typed   []string     // the command line, if it asks for completion

	json    bool
	seed    uint64
	workers int

	outputs  []string // claimed, and so not to be read
	replaced []string // written so far
}

// argument returns one of the command's arguments, or "" if it was left out.
func (s *state) argument(at int) string { return s.parsed.Args().Get(at) }

// firstGiven returns the first of the named flags that the command line has, if any.
func (s *state) firstGiven(names ...string) string {
	if at := slices.IndexFunc(names, s.parsed.IsSet); at >= 0 {
		return names[at]
	}
	return ""
}

// generalFlags returns --json and --quiet, after any others.
func (s *state) generalFlags(others ...cli.Flag) []cli.Flag {
	return category("General", append(others,
		boolFlag(&s.json, "json", "print the result as one JSON object"),
		boolFlag(&s.Quiet, "quiet,q", "no progress, notes or colour; warnings remain"),
	)...)
}

func (s *state) seedFlag(help string) cli.Flag {
	return parsedFlag("seed N", help+" (default 0)", func(value string) (err error) {
		s.seed, err = strconv.ParseUint(value, 10, 64)
		if err != nil {
			return fmt.Errorf("must be a whole number from 0 to %d", uint64(math.MaxUint64))
		}
		return nil
	})
}

func (s *state) workersFlag() cli.Flag {
	return intFlag(&s.workers, "workers N", "cores to compute on; changes no result (default all)", 1, 4096)
}

// result prints a command's result: the value under --json, and otherwise a page.
func (s *state) result(value any, compose func(*text.Page)) error {
	if s.json {
		return writeJSON(s.stdout, value)
	}
	page := text.Page{Styled: !s.Quiet && text.CanStyle(s.screen)}
	compose(&page)
	_, err := io.WriteString(s.screen, page.String())
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// orEmpty makes a list [] in JSON, where nil would be null.
func orEmpty[Item any](list []Item) []Item { return append([]Item{}, list...) }

// warnUnlessConverged is for every run of marginal inference whose result is shown.
func (s *state) warnUnlessConverged(status inference.Status) {
	if !status.Converged {
		s.Warn("inference did not converge: after %s the residual is %s, so the probabilities are approximate",
			words.Count(status.Sweeps, "sweep"), words.Figure(status.Residual))
	}
}

// warnUnlessMAPConverged is the same for MAP inference. The labelling may be nil.
func (s *state) warnUnlessMAPConverged(labelling *inference.Labelling) {
	if labelling != nil && !labelling.Converged {
		s.Warn("MAP inference did not converge: after %s the best labelling may score up to %s more",
			words.Count(labelling.Sweeps, "sweep"), words.FigureUp(labelling.UpperBound-labelling.Score))
	}
}
