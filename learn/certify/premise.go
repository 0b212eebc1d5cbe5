package certify

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/learn/eval"
)

var undefined = eval.Number(math.NaN())

// check returns a premise that is known to hold, or to fail for a reason.
func check(name string, holds bool, reason string, values ...any) Premise {
	if holds {
		return Premise{Name: name, Status: Checked}
	}
	return Premise{name, Violated, fmt.Sprintf(reason, values...)}
}

func assume(name, detail string) Premise { return Premise{name, Assumed, detail} }

// unless returns the premise as violated, if there is a reason.
func (p Premise) unless(broken bool, reason string, values ...any) Premise {
	if broken {
		return check(p.Name, false, reason, values...)
	}
	return p
}

func firstViolated(premises []Premise) *Premise {
	if at := slices.IndexFunc(premises, func(p Premise) bool { return p.Status == Violated }); at >= 0 {
		return &premises[at]
	}
	return nil
}

// refusal is a certificate with no bound. One of its premises is violated.
func refusal(premises ...Premise) Certificate {
	return Certificate{
		RiskBound: undefined, Vacuous: true, Premises: premises,
		Claim: "Nothing is certified, because " + firstViolated(premises).Detail + ".",
	}
}

// issue completes a certificate. Its claim is that a quantity, such as "the
// error on these nodes", is at most the risk.
func (s *certifier) issue(risk float64, inputs Inputs, premises []Premise, quantity, assumption string) Certificate {
	if risk > 0.999 { // it would be written as 100%
		risk = max(risk, 1)
	}
	c := Certificate{Premises: premises, Valid: true, Assumption: assumption}
	switch {
	case firstViolated(premises) != nil:
		c = refusal(premises...)
	case risk >= 1:
		c.Claim = fmt.Sprintf("The bound on %s is vacuous: it is %s, and no error rate exceeds 1.", quantity, figureUp(risk))
	default:
		c.Claim = fmt.Sprintf("With %s confidence, %s is at most %s.", confidence(s.options.Delta), quantity, percentUp(risk))
	}
	c.RiskBound = eval.Number(risk)
	c.Vacuous = !(risk < 1)
	c.Inputs = inputs
	return c
}

// given makes a claim open with its condition.
func (c Certificate) given(condition string) Certificate {
	if rest, found := strings.CutPrefix(c.Claim, "With "); found {
		c.Condition = "If " + condition
		c.Claim = c.Condition + ", then with " + rest
	}
	return c
}

const filledInReason = "the nodes with no label were given a class (--unlabelled-as), so the labels are not a fair sample of the truth"

// filledIn reports whether the reader made up some of the labels.
func (s *certifier) filledIn() bool {
	return s.Graph.Reading.UnlabelledAs != "" || s.training.Reading.UnlabelledAs != ""
}

// uniform is the premise that some labels are a fair sample. Uneven is why a check found them not to be, or "".
func (s *certifier) uniform(name, detail, uneven string) Premise {
	return assume(name, detail).unless(uneven != "", "%s", uneven).unless(s.filledIn(), filledInReason)
}

func (s *certifier) observed() Premise {
	return check("no label was filled in", !s.filledIn(), filledInReason)
}

func (s *certifier) local() Premise {
	return check("the model has no neighbour features", s.template.Local(),
		"the model uses its neighbours' features, which the proof does not cover (--no-tune trains without them)")
}

func (s *certifier) converged() Premise {
	return check("inference converged", s.status.Converged, "inference stopped at a residual of %.2g", s.status.Residual)
}
