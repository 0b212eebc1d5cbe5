package stream

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Totals count a stream from its start.
type Totals struct {
	Batches int `json:"batches"`
	Rows    int `json:"rows"`

	Accepted  int `json:"accepted"`   // rows that the bound covers
	MostWrong int `json:"most_wrong"` // of those; for recall, members of the positive class
	Uncovered int `json:"uncovered"`  // without a hold, accepted rows whose batches are not settled
	Waiting   int `json:"waiting"`

	Checks  int `json:"checks"`
	Charged int `json:"charged"` // checks that were wrong or overdue
	Caught  int `json:"caught"`  // for recall, the confirmed members of the positive class in settled batches
}

// ErrorBound is the most that the error of the accepted rows can be. It is NaN if there are none.
func (t Totals) ErrorBound() float64 { return float64(t.MostWrong) / float64(t.Accepted) }

// RecallBound is the least that caught / (caught + accepted members) can be. It is NaN if both counts are 0.
func (t Totals) RecallBound() float64 { return float64(t.Caught) / float64(t.Caught+t.MostWrong) }

// Status is what a ledger certifies now.
type Status struct {
	Settings Settings `json:"settings"`
	Totals
	Balance float64 `json:"balance"` // in errors; rows are released only when it is at least 0

	// Alarm is true if the bound misses the rate, which can happen only without a hold.
	Alarm bool `json:"alarm"`

	// Forecast is about how many rows must pass before the balance first reaches 0, if the
	// probabilities of the first batch are right. It is 0 if they give no hope of that.
	Forecast int `json:"forecast"`

	Claim    string          `json:"claim"`
	Premises []claim.Premise `json:"premises"`
}

// Status returns the totals and the claim.
func (l *Ledger) Status() Status {
	s := Status{Settings: l.state.Settings, Totals: l.totals(), Balance: l.balance(), Forecast: l.state.Forecast}
	earned := s.Settings.earned(s.Accepted, s.Caught)
	s.Alarm = s.Settings.Mode == NoHold && s.MostWrong > bound.Part(earned, 1)
	s.Claim = s.claim()
	s.Premises = []claim.Premise{
		claim.Holds("the checks were drawn at random, after each batch was planned"),
		claim.Assume("the answers are true", "a reviewer who passes a wrong prediction hides an error"),
		claim.Assume("the ledger was never deleted or put back to an earlier copy", "a second draw for the same rows is a further look, which delta does not cover"),
	}
	return s
}

func (l *Ledger) totals() Totals {
	s := &l.state
	t := Totals{Batches: s.Batches, Rows: s.Rows, Accepted: s.Accepted, MostWrong: s.MostWrong, Checks: s.Checks, Caught: s.Caught}
	for _, f := range s.Found {
		t.Charged += f.Errors
	}
	for _, b := range s.Held {
		for _, r := range b.Rows {
			if r.waits() {
				t.Waiting++
			} else if !b.Settled && !r.underReview() {
				t.Uncovered++
			}
		}
	}
	return t
}

func (s Status) claim() string {
	holds := s.Settings.Mode == Hold
	switch {
	case s.Accepted == 0 && holds:
		return "No row has been accepted yet."
	case s.Accepted == 0:
		return fmt.Sprintf("Nothing is certified yet of the %s accepted without a hold.", words.Count(s.Uncovered, "row"))
	}
	which := "so far"
	if !holds {
		which = "in settled batches"
	}
	promise := fmt.Sprintf("at most %s of the %s accepted %s are ", words.Whole(s.MostWrong), words.Count(s.Accepted, "row"), which)
	if s.Settings.forRecall() {
		promise += fmt.Sprintf("%q, beside %s that reviews caught (a recall of at least %s)", s.Settings.Positive, words.Whole(s.Caught), words.PercentDown(s.RecallBound()))
	} else {
		promise += fmt.Sprintf("wrong (%s)", words.PercentUp(s.ErrorBound()))
	}
	text := claim.Promise("", s.Settings.Delta, promise)
	if holds {
		return text
	}
	text += fmt.Sprintf(" Without a hold, nothing keeps that figure to %s.", words.Rate(s.Settings.MaxError+s.Settings.MinRecall))
	if s.Uncovered > 0 {
		text += fmt.Sprintf(" It leaves out %s accepted since.", words.Count(s.Uncovered, "row"))
	}
	return text
}

// History returns the totals after evenly spaced batches, and after the last.
func (l *Ledger) History() []Totals { return slices.Clone(l.state.History) }

const longestHistory = 100

// remember adds to the history, and thins it to keep the ledger's size bounded.
func (l *Ledger) remember(now Totals) {
	stride := 1
	for now.Batches > stride*longestHistory {
		stride *= 2
	}
	kept := slices.DeleteFunc(l.state.History, func(t Totals) bool { return t.Batches == now.Batches || t.Batches%stride != 0 })
	l.state.History = append(kept, now)
}
