package stream

// Settling carries the proof. Whether a row enters must not depend on its own coin or a later one,
// so batches are settled in the order of their draws, and rows in the order of their plan.

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// unsettled returns the last batches, which wait for an answer to a check.
func (l *Ledger) unsettled() []*batch {
	first := slices.IndexFunc(l.state.Held, func(b *batch) bool { return !b.Settled })
	if first < 0 {
		return nil
	}
	return l.state.Held[first:]
}

// settle goes as far as the answers allow. It returns the number of checks that it found overdue.
func (l *Ledger) settle(now time.Time) (lapsed int) {
	batches := l.unsettled()
	if batches == nil {
		l.release() // a late catch may have paid the debt
	}
	for _, b := range batches {
		for ; b.Place < b.Offered && l.affords(b, b.Errors); b.Place++ {
			r := &b.Rows[b.Place]
			if r.lacksReview() && now.Before(b.Deadline) {
				return lapsed
			} else if r.lacksReview() {
				lapsed++
			}
			l.pass(b, r)
		}
		l.finish(b, now)
		l.release()
	}
	return lapsed
}

// affords reports whether a batch that has met so many errors has the budget for one more.
func (l *Ledger) affords(b *batch, errors int) bool {
	s := l.state.Settings
	return s.Mode == NoHold || float64(errors+1)*s.bound().Charge(b.Rate) <= b.Budget+s.earned(b.Unchecked, errors)
}

// pass enters an unchecked row, or charges for a check that is not known to be right.
//
// Rows stop entering once the charges have used the budget. If some charges were for missing
// answers, the true answers might have let the batch go on, to meet further errors. So the charging
// goes on, within the budget, until the answered errors alone would stop the batch. Withholding
// an answer therefore never lets more rows in, and never lowers the charges.
func (l *Ledger) pass(b *batch, r *row) {
	affordable := l.affords(b, b.Charged)
	b.Stopped = b.Stopped || !affordable
	if r.State != checked {
		b.Unchecked++
		if !b.Stopped {
			l.enter(r)
		}
		return
	}
	wrong := l.isError(b, *r)
	if wrong {
		b.Errors++
	}
	if affordable && (wrong || !slices.Contains(b.Classes, r.Label)) {
		b.Charged++
		l.charge(b.Rate)
	}
}

func (l *Ledger) enter(r *row) {
	l.state.Entered++
	if r.State == offered { // without a hold it is accepted already
		r.State = entered
	}
}

func (l *Ledger) charge(rate float64) {
	s := &l.state
	at, found := slices.BinarySearchFunc(s.Found, rate, func(f bound.Found, rate float64) int { return cmp.Compare(f.Rate, rate) })
	if !found {
		s.Found = slices.Insert(s.Found, at, bound.Found{Rate: rate})
	}
	s.Found[at].Errors++
}

// finish refers the rows that did not enter, and credits the batch's catches.
func (l *Ledger) finish(b *batch, now time.Time) {
	b.Settled = true
	b.Stopped = b.Stopped || b.Place < b.Offered
	b.Deadline = l.state.Settings.due(now)
	for at := range b.Rows {
		r := &b.Rows[at]
		if r.State == offered {
			r.State = referred
			if r.Label != "" {
				l.learn(b, *r)
			}
		}
		if r.underReview() {
			l.credit(*r)
		}
	}
}

// release accepts the rows that have entered, if the balance allows it or there is no hold.
func (l *Ledger) release() {
	s := &l.state
	solvent := l.balance() >= 0
	s.Solvent = s.Solvent || solvent
	if s.Entered == 0 || !solvent && s.Settings.Mode == Hold {
		return
	}
	s.Accepted += s.Entered
	s.Entered = 0
	s.MostWrong = min(s.Accepted, int(l.owed()))
	for _, b := range s.Held {
		for at := range b.Rows {
			if b.Rows[at].State == entered {
				b.Rows[at].State = accepted
			}
		}
	}
}
