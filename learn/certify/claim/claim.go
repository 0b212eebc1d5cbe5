// Package claim holds what every certificate is made of: premises, a bound, and the sentence
// that states it. It is a building block; may change.
package claim

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Undefined stands for a bound that cannot be computed.
var Undefined = eval.Number(math.NaN())

// Premise is a condition of a certificate.
type Premise struct {
	Name   string `json:"name"` // a short statement, such as "the test nodes are a uniform sample"
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"` // why it is violated, or what would break it
}

// Status says what is known of a premise.
type Status string

// The statuses.
const (
	Checked  Status = "checked"
	Assumed  Status = "assumed"
	Violated Status = "violated"
)

// Holds returns a premise that is known to hold.
func Holds(name string) Premise { return Premise{Name: name, Status: Checked} }

// Check returns a premise that is known to hold, or to fail for a reason.
func Check(name string, holds bool, reason string, values ...any) Premise {
	if holds {
		return Holds(name)
	}
	return Premise{name, Violated, fmt.Sprintf(reason, values...)}
}

// Assume returns a premise that cannot be checked. The detail says what would break it.
func Assume(name, detail string) Premise { return Premise{name, Assumed, detail} }

// Unless returns the premise as violated, if it is broken.
func (p Premise) Unless(broken bool, reason string, values ...any) Premise {
	if broken {
		return Check(p.Name, false, reason, values...)
	}
	return p
}

func violated(p Premise) bool { return p.Status == Violated }

// AnyViolated reports whether some premise is violated.
func AnyViolated(premises []Premise) bool { return slices.ContainsFunc(premises, violated) }

// Reason returns the detail of the first violated premise, or "".
func Reason(premises []Premise) string {
	if at := slices.IndexFunc(premises, violated); at >= 0 {
		return premises[at].Detail
	}
	return ""
}

// Statement is a bound with its premises, and its claim in words.
type Statement struct {
	RiskBound eval.Number
	Valid     bool // no premise is violated
	Vacuous   bool // RiskBound is 1 or more, or undefined
	Premises  []Premise
	Inputs    any // the numbers that gave the bound; nil if there is none

	Text      string // what is certified, or why nothing is
	Condition string // the clause that opens Text, such as "If the test nodes were picked at random"; may be empty
	Assumes   string // what the user must vouch for, to follow "assumes that"; empty unless Valid
}

// Assumption returns what the user must vouch for, as a sentence about a subject such as "This".
func (s Statement) Assumption(subject string) string {
	if s.Assumes == "" {
		return ""
	}
	return subject + " assumes that " + s.Assumes
}

// Refusal is a statement with no bound. One of its premises must be violated.
func Refusal(premises ...Premise) Statement {
	return Statement{RiskBound: Undefined, Vacuous: true, Premises: premises, Text: Nothing(Reason(premises))}
}

// Nothing is the sentence that refuses a certificate for a reason.
func Nothing(reason string) string { return "Nothing is certified, because " + reason + "." }

// Promise is the sentence that makes a promise, such as "the error is at most 5%", under a condition that may be empty.
func Promise(condition string, delta float64, promise string) string {
	opening := "With"
	if condition != "" {
		opening = condition + ", then with"
	}
	return fmt.Sprintf("%s %s confidence, %s.", opening, words.Confidence(delta), promise)
}

// Bound says that an error rate is at most Risk, except with the chance Delta.
type Bound struct {
	Quantity    string // the error rate, such as "the error on these nodes"
	Risk, Delta float64

	// These are as in a [Statement].
	Premises           []Premise
	Inputs             any
	Condition, Assumes string
}

// Statement words the bound, or refuses it if a premise is violated.
func (b Bound) Statement() Statement {
	risk := b.Risk
	if risk > 0.999 { // it would be written as 100%
		risk = max(risk, 1)
	}
	s := Statement{Premises: b.Premises, Valid: true, Assumes: b.Assumes}
	switch {
	case AnyViolated(b.Premises):
		s = Refusal(b.Premises...)
	case risk >= 1:
		s.Text = fmt.Sprintf("The bound on %s is vacuous: it is %s, and no error rate exceeds 1.", b.Quantity, words.FigureUp(risk))
	default:
		s.Condition = b.Condition
		s.Text = Promise(b.Condition, b.Delta, b.Quantity+" is at most "+words.PercentUp(risk))
	}
	s.RiskBound = eval.Number(risk)
	s.Vacuous = !(risk < 1)
	s.Inputs = b.Inputs
	return s
}

// AgainstLimit says whether the bound of some kind meets a limit. It leaves the sentence open.
func AgainstLimit(kind string, risk, limit float64) string {
	if risk > 1 {
		return fmt.Sprintf("The %s bound is vacuous, so it misses the limit of %s", kind, words.Rate(limit))
	}
	verb := "misses"
	if risk <= limit {
		verb = "meets"
	}
	return fmt.Sprintf("The %s bound of %s %s the limit of %s", kind, words.PercentUp(risk), verb, words.Rate(limit))
}

// LimitNotMet is the sentence for a limit that no bound can be judged against, for a reason.
func LimitNotMet(limit float64, reason string) string {
	return "The limit of " + words.Rate(limit) + " is not met, because " + reason + "."
}
