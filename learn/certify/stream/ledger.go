package stream

import (
	"time"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// Ledger is the state of a stream, from [New] or [Load]. It is not for concurrent use.
type Ledger struct{ state state }

// state is format 1 of a ledger's file. A change to it, or to its parts, needs a new format.
type state struct {
	Settings Settings `json:"settings"`

	Batches int `json:"batches"` // planned so far
	Rows    int `json:"rows"`
	Checks  int `json:"checks"`

	// These count what has been settled.
	Accepted  int           `json:"accepted"`
	Entered   int           `json:"entered"` // unchecked rows that have earned, and are not yet accepted
	Caught    int           `json:"caught"`
	Found     []bound.Found `json:"found"`      // by ascending rate
	MostWrong int           `json:"most_wrong"` // of the accepted rows, as of the last release
	Solvent   bool          `json:"solvent"`    // the opening debt was once paid off

	Timed     bool     `json:"timed"`
	Forgotten horizon  `json:"forgotten"`
	Held      []*batch `json:"held"`      // in the order of their draws
	Delivered bool     `json:"delivered"` // the user has the actions of the last run

	Bins     [bins]tally `json:"bins"`
	Forecast int         `json:"forecast"` // rows before the first release, as the first batch suggested
	History  []Totals    `json:"history"`
}

// batch is the rows that one run planned. It is held until all of them are dealt with.
type batch struct {
	// These are fixed before the coins are tossed.
	Rows    []row    `json:"rows"`    // the least doubtful first
	Offered int      `json:"offered"` // so many rows get a coin, and the rest go to review
	Rate    float64  `json:"rate"`    // of checks
	Budget  float64  `json:"budget"`  // what the batch may lose before it stops
	Classes []string `json:"classes"`
	Model   string   `json:"model"` // its hash

	Key      []byte    `json:"key"`
	Deadline time.Time `json:"deadline"` // for the checks; once the batch is settled, for the other reviews

	// These say how far settling has come.
	Place     int  `json:"place"`
	Unchecked int  `json:"unchecked"` // rows before Place
	Errors    int  `json:"errors"`    // checks before Place whose answers show an error
	Charged   int  `json:"charged"`   // checks that were charged, answered or not
	Stopped   bool `json:"stopped"`   // no more rows enter
	Settled   bool `json:"settled"`
}

type row struct {
	ID    string   `json:"id"`
	Time  float64  `json:"time,omitempty"`
	Class int      `json:"class"` // predicted, as an index into the batch's classes
	Bin   int      `json:"bin"`
	State rowState `json:"state"`
	Label string   `json:"label,omitempty"` // the answer
}

type rowState string

// An offered row is checked, or else goes from offered through entered and accepted to delivered.
const (
	offered   rowState = "offered"
	entered   rowState = "entered"
	accepted  rowState = "accepted"
	delivered rowState = "delivered"
	checked   rowState = "checked"
	referred  rowState = "referred" // to review, as too doubtful or after a stop
)

func (r row) waits() bool { return r.State == offered || r.State == entered }

func (r row) underReview() bool { return r.State == checked || r.State == referred }

func (r row) lacksReview() bool { return r.underReview() && r.Label == "" }

// New opens a ledger in memory. The predictions give the default of Settings.Positive.
func New(settings Settings, p *sample.Predictions) (*Ledger, error) {
	if err := validate(p); err != nil {
		return nil, err
	}
	settings = settings.withDefaults(p)
	if err := settings.validate(); err != nil {
		return nil, err
	}
	return &Ledger{state{Settings: settings}}, nil
}

func (l *Ledger) owed() float64 { return l.state.Settings.bound().Owed(l.state.Found...) }

func (l *Ledger) balance() float64 {
	s := &l.state
	return s.Settings.earned(s.Accepted+s.Entered, s.Caught) - l.owed()
}
