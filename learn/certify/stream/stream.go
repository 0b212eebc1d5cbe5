// Package stream certifies rows that arrive batch by batch, whatever the drift. With probability
// 1 - delta, at every time, at most a chosen share of all the rows accepted so far is wrong.
//
// A [Ledger] checks some rows of each batch at random. Unchecked rows earn, errors that are found
// cost, and rows are accepted only while the balance is not negative. The package needs only
// predictions, and imports no model. [Run] keeps a ledger in a file.
package stream

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// Input is what one run brings to a ledger.
type Input struct {
	// Settings open a ledger. Later they may be left zero, and any that is given must match.
	Settings Settings

	// Predictions hold the new rows, which have no label, and perhaps their history.
	Predictions *sample.Predictions

	Answers []Answer
}

// Action says what to do with a row.
type Action string

// The actions.
const (
	Accept Action = "accept" // act on the prediction
	Wait   Action = "wait"   // a later run will accept the row, or send it to review
	Review Action = "review" // someone is to label the row
)

// Row is the action on one row.
type Row struct {
	ID     string `json:"id"`
	Action Action `json:"action"`

	// Predicted is the class as it was when the row was planned. It is empty under Review, so that it sways no one.
	Predicted string `json:"predicted,omitempty"`
}

// Result is the outcome of a run.
type Result struct {
	Status

	// Actions are for the rows that are newly accepted, that wait, or that lack their review.
	// They are in order of batch and id, which does not show the checks.
	Actions []Row `json:"actions,omitzero"`

	Planned int `json:"planned"` // new rows
	Old     int `json:"old"`     // unlabelled rows that were passed over, as planned before or behind the ledger's horizon

	Lapsed    int `json:"lapsed"`    // checks that this run found unanswered after their deadline
	Late      int `json:"late"`      // answers for rows that the ledger has let go
	Unasked   int `json:"unasked"`   // new answers for rows that were not under review
	Strangers int `json:"strangers"` // new answers with a class that the model lacked

	// Dropped counts the overdue reviews that this run let go. Their rows were neither accepted nor answered.
	Dropped int `json:"dropped,omitempty"`
}

// Step does one run in memory: it takes the answers, settles what it can, and plans the new rows.
// The same input again gives the same actions. After an error the ledger is as it was.
//
// No one must be able to foresee random, and the ledger must be stored before anyone sees the
// result. [Run] sees to both. Once the actions are safe with the user, call [Ledger.Delivered].
func (l *Ledger) Step(in Input, now time.Time, random io.Reader) (*Result, error) {
	if err := l.admit(in); err != nil {
		return nil, err
	}
	result := &Result{}
	held := l.index()
	answers, err := l.match(in, held, result)
	if err != nil {
		return nil, err
	}
	arrivals := l.arrivals(in.Predictions, held, result)
	if l.state.Batches == 0 && len(arrivals) == 0 {
		return nil, errors.New("every row has a label, so there is nothing to open a ledger with; leave the labels of the new rows blank")
	}
	key := make([]byte, keySize)
	if _, err := io.ReadFull(random, key); err != nil {
		return nil, err
	}

	if l.state.Delivered && len(answers)+len(arrivals) > 0 {
		result.Dropped = l.forget(held, now)
	}
	l.state.Delivered = false
	for _, a := range answers {
		l.record(a)
	}
	result.Lapsed = l.settle(now)
	if len(arrivals) > 0 {
		b := l.plan(arrivals)
		l.draw(b, in.Predictions, key, now)
		l.settle(now)
	}
	result.Planned = len(arrivals)
	result.Status = l.Status()
	result.Actions = l.actions()
	l.remember(result.Totals)
	return result, nil
}

// Delivered records that the user has the last result. Until then, every run lists its accepted rows again.
func (l *Ledger) Delivered() { l.state.Delivered = true }

// admit refuses an input that does not fit the ledger.
func (l *Ledger) admit(in Input) error {
	if err := l.state.Settings.match(in.Settings); err != nil {
		return err
	}
	p := in.Predictions
	if err := validate(p); err != nil {
		return err
	}
	switch timed := p.Graph.Times != nil; {
	case p.Graph.Numbered:
		return errors.New("a ledger knows a row by its id, and these rows have none; add a column id, or name one with --id")
	case l.state.Batches > 0 && timed && !l.state.Timed:
		return errors.New("the ledger was opened without --time, and these rows have times; use a model that was trained without it, or leave it out for a table of predictions, or open another ledger")
	case l.state.Timed && !timed:
		return errors.New("the ledger tells new rows by their time, and these rows have none; use a model that was trained with --time, or give that flag with a table of predictions")
	}
	return l.state.Settings.fit(p)
}

func validate(p *sample.Predictions) error {
	if p == nil {
		return errors.New("a stream needs predictions")
	}
	return p.Validate()
}

func (l *Ledger) actions() []Row {
	rows := []Row{}
	for _, b := range l.state.Held {
		first := len(rows)
		for _, r := range b.Rows {
			switch {
			case r.State == accepted:
				rows = append(rows, Row{r.ID, Accept, b.Classes[r.Class]})
			case r.waits():
				rows = append(rows, Row{r.ID, Wait, b.Classes[r.Class]})
			case r.lacksReview():
				rows = append(rows, Row{ID: r.ID, Action: Review})
			}
		}
		slices.SortFunc(rows[first:], func(a, b Row) int { return data.CompareNames(a.ID, b.ID) })
	}
	return rows
}
