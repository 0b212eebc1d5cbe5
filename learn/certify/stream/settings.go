package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// The defaults of [Settings], and the longest deadline in days.
const (
	DefaultCheck    = 0.1
	DefaultDelta    = 0.05
	DefaultDeadline = 7
	LongestDeadline = 3650
)

// Mode says whether rows wait for their checks.
type Mode string

// The modes.
const (
	Hold   Mode = "hold"    // rows wait until the bound meets the rate; the default
	NoHold Mode = "no-hold" // rows are accepted at once, and the bound is only an alarm
)

// Settings are fixed when a ledger is opened. Give either MaxError or MinRecall.
type Settings struct {
	MaxError  float64 `json:"max_error,omitempty"`  // the share of the accepted rows that may be wrong
	MinRecall float64 `json:"min_recall,omitempty"` // the share of the positive class that reviews must catch
	Positive  string  `json:"positive,omitempty"`   // for MinRecall; by default the rarest class in training

	Check    float64 `json:"check"`    // the usual rate of checks
	Delta    float64 `json:"delta"`    // the chance that the promise is ever broken
	Deadline float64 `json:"deadline"` // days until an unanswered check counts as an error
	Mode     Mode    `json:"mode"`
}

func (s Settings) withDefaults(p *sample.Predictions) Settings {
	if class := data.FindClass(p.Classes, s.Positive); class >= 0 {
		s.Positive = p.Classes[class]
	}
	s.Check = cmp.Or(s.Check, DefaultCheck)
	s.Delta = cmp.Or(s.Delta, DefaultDelta)
	s.Deadline = cmp.Or(s.Deadline, DefaultDeadline)
	s.Mode = cmp.Or(s.Mode, Hold)
	if s.forRecall() && s.Positive == "" && p.Predictor.ClassCounts != nil {
		rarest, _ := p.PositiveClass("") // only a name can be wrong
		s.Positive = p.Classes[rarest]
	}
	return s
}

func (s Settings) validate() error {
	rate := s.MaxError + s.MinRecall
	switch {
	case (s.MaxError != 0) == s.forRecall():
		return errors.New("a ledger makes one promise: give either --max-error or --min-recall")
	case !(rate > 0 && rate < 1):
		return fmt.Errorf("the promised rate is %g, outside (0, 1)", rate)
	case s.forRecall() && s.Positive == "":
		return errors.New("--min-recall needs --positive, the class to catch")
	case !s.forRecall() && s.Positive != "":
		return errors.New("--positive is for --min-recall")
	case !(s.Deadline > 0 && s.Deadline <= LongestDeadline):
		return fmt.Errorf("the deadline is %g days, outside (0, %d]", s.Deadline, LongestDeadline)
	case s.Mode != Hold && s.Mode != NoHold:
		return fmt.Errorf("no mode is called %q", s.Mode)
	}
	return s.bound().Validate()
}

// ErrSettings means that a run asks for other settings than its ledger has.
var ErrSettings = errors.New("a ledger's settings cannot change")

// match refuses any given setting that differs.
func (s Settings) match(given Settings) error {
	if data.FindClass([]string{s.Positive}, given.Positive) == 0 {
		given.Positive = s.Positive
	}
	return cmp.Or(
		unchanged("--max-error", s.MaxError, given.MaxError), unchanged("--min-recall", s.MinRecall, given.MinRecall),
		unchanged("--positive", s.Positive, given.Positive), unchanged("--check", s.Check, given.Check),
		unchanged("--delta", s.Delta, given.Delta), unchanged("--deadline", s.Deadline, given.Deadline),
		unchanged("the mode", s.Mode, given.Mode),
	)
}

func unchanged[Value comparable](name string, stored, given Value) error {
	const remedy = "leave the flag out, or open another ledger"
	var unset Value
	switch {
	case given == unset || given == stored:
		return nil
	case stored == unset:
		return fmt.Errorf("%w: this one was opened without %s; %s", ErrSettings, name, remedy)
	}
	return fmt.Errorf("%w: this one has %s %v, not %v; %s", ErrSettings, name, stored, given, remedy)
}

// fit refuses predictions that cannot rank rows for a promise of recall.
func (s Settings) fit(p *sample.Predictions) error {
	switch {
	case !s.forRecall():
		return nil
	case !slices.Contains(p.Classes, s.Positive):
		return fmt.Errorf("the ledger is to catch the class %q, and the model has only %q", s.Positive, p.Classes)
	case p.Probabilities == nil || len(p.Classes) < 2:
		return errors.New("--min-recall needs the probabilities of two or more classes")
	}
	return nil
}

func (s Settings) forRecall() bool { return s.MinRecall != 0 }

func (s Settings) bound() bound.Stream { return bound.Stream{Check: s.Check, Delta: s.Delta} }

// perCatch is what a confirmed member of the positive class earns: (1 - P) / P for a recall of P.
func (s Settings) perCatch() float64 {
	if !s.forRecall() {
		return 0
	}
	return (1 - s.MinRecall) / s.MinRecall
}

// earned is the income from unchecked rows or from catches, whichever the promise counts.
func (s Settings) earned(unchecked, caught int) float64 {
	return s.MaxError*float64(unchecked) + s.perCatch()*float64(caught)
}

func (s Settings) due(now time.Time) time.Time {
	return now.Add(time.Duration(s.Deadline * float64(24*time.Hour))).UTC()
}
