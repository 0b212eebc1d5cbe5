package stream

// Planning is a heuristic. Any plan that is fixed before its coins keeps the promise.

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

const (
	bins        = 8   // of doubt, cut at 2^-8, ..., 2^-2
	memory      = 0.7 // the weight that a bin's counts keep after each batch
	priorLabels = 30  // the model's own doubt weighs as much as so many labels

	leastBudget = 4   // in charges
	reserve     = 6   // the balance to aim for, in charges
	patience    = 4   // batches in which to get there
	thrift      = 0.8 // the most that is asked of a batch, as a share of its greatest gain

	keySize = 32
)

// tally counts the recent answers in a bin.
type tally struct {
	Labels float64 `json:"labels"`
	Errors float64 `json:"errors"`
}

func binOf(doubt float64) (bin int) {
	for cut := 0x1p-8; bin < bins-1 && doubt > cut; cut *= 2 {
		bin++
	}
	return bin
}

func (l *Ledger) learn(b *batch, r row) {
	l.state.Bins[r.Bin].Labels++
	if l.isError(b, r) {
		l.state.Bins[r.Bin].Errors++
	}
}

// risk estimates the chance that accepting a row is an error.
func (l *Ledger) risk(a arrival) float64 {
	t := l.state.Bins[a.Bin]
	return (t.Errors + priorLabels*a.doubt) / (t.Labels + priorLabels)
}

// rateFor returns the rate of checks at which an error costs a quarter of the balance, in thousandths.
func rateFor(b bound.Stream, balance float64) float64 {
	if balance <= 0 {
		return bound.MostCheck
	}
	stake := b.Stake()
	rate := math.Expm1(stake) / (math.Exp(stake) - math.Exp(-stake*balance/leastBudget))
	return max(b.Check, min(bound.MostCheck, bound.RoundUp(rate, 3)))
}

// budgetFor lets a batch lose four errors' charges, or half of what the unsettled batches before it may leave.
func budgetFor(charge, balance float64, unsettled int) float64 {
	return max(leastBudget*charge, math.Ldexp(balance, -1-unsettled))
}

// plan orders the rows, and chooses the rate of checks, the rows to offer and the budget.
func (l *Ledger) plan(arrivals []arrival) *batch {
	slices.SortFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.doubt, b.doubt), data.CompareNames(a.ID, b.ID))
	})
	s, balance := l.state.Settings, l.balance()
	b := &batch{Rate: s.Check}
	if l.state.Solvent {
		b.Rate = rateFor(s.bound(), balance)
	}
	gains := l.gains(arrivals, b.Rate)
	wanted := min((reserve*s.bound().Charge(s.Check)-balance)/patience, thrift*slices.Max(gains))
	for count, gain := range gains {
		if gain >= wanted {
			b.Offered = count
		}
	}
	for at, a := range arrivals {
		b.Rows = append(b.Rows, a.row)
		if at >= b.Offered {
			balance += s.perCatch() * l.risk(a)
		}
	}
	b.Budget = budgetFor(s.bound().Charge(b.Rate), balance, len(l.unsettled()))
	if gain := gains[b.Offered]; l.state.Batches == 0 && gain > 0 {
		l.state.Forecast = int(min(math.MaxInt32, math.Ceil(l.owed()/gain)*float64(len(arrivals))))
	}
	for at, t := range l.state.Bins {
		l.state.Bins[at] = tally{memory * t.Labels, memory * t.Errors}
	}
	return b
}

// gains forecasts the change in the balance from offering the first 0, 1, 2, ... rows.
func (l *Ledger) gains(arrivals []arrival, rate float64) []float64 {
	s := l.state.Settings
	charge := s.bound().Charge(rate)
	gains := make([]float64, 1+len(arrivals))
	for _, a := range arrivals {
		gains[0] += s.perCatch() * l.risk(a)
	}
	for at, a := range arrivals {
		risk := l.risk(a)
		gains[at+1] = gains[at] + (1-rate)*(s.MaxError-s.perCatch()*risk) - rate*risk*charge
	}
	return gains
}

// coin is the first 8 bytes of SHA-256(key, id).
func coin(key []byte, id string) uint64 {
	sum := sha256.Sum256(slices.Concat(key, []byte(id)))
	return binary.BigEndian.Uint64(sum[:])
}

func isChecked(key []byte, id string, rate float64) bool { return coin(key, id) < uint64(rate*0x1p64) }

// draw tosses the coins of a planned batch, and adds it to the ledger.
func (l *Ledger) draw(b *batch, p *sample.Predictions, key []byte, now time.Time) {
	s := &l.state
	b.Classes = slices.Clone(p.Classes)
	b.Model = p.Predictor.Hash
	b.Key = key
	b.Deadline = s.Settings.due(now)
	for at := range b.Rows {
		switch r := &b.Rows[at]; {
		case at >= b.Offered:
			r.State = referred
		case isChecked(key, r.ID, b.Rate):
			r.State = checked
			s.Checks++
		case s.Settings.Mode == NoHold:
			r.State = accepted
		default:
			r.State = offered
		}
	}
	if s.Batches == 0 { // the stream starts here, and earlier rows are history
		s.Timed = p.Graph.Times != nil
		s.Forgotten.Time = slices.MinFunc(b.Rows, func(a, b row) int { return cmp.Compare(a.Time, b.Time) }).Time
	}
	s.Batches++
	s.Rows += len(b.Rows)
	s.Held = append(s.Held, b)
}
