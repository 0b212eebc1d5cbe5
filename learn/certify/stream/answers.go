package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// Answer is the true class of a row. A label that is blank, or such as "unknown", is no answer yet.
type Answer struct {
	ID, Label string
	Line      int // in its file, for messages; if it is 0, the answers are counted from line 2
}

// AnswerError is an answer that a ledger refuses.
type AnswerError struct {
	Answer
	Err error
}

func (e *AnswerError) Error() string { return fmt.Sprintf("row %d, id %q: %v", e.Line, e.ID, e.Err) }

func (e *AnswerError) Unwrap() error { return e.Err }

// ReadAnswers reads a table with the columns id and label, in any order and among any others.
// Of the options it uses the encoding and the limit on memory.
func ReadAnswers(ctx context.Context, path string, options format.Options) ([]Answer, error) {
	table, err := options.ReadTable(ctx, path, "id", "label")
	if err != nil {
		return nil, err
	}
	var answers []Answer
	line := 1 // the header's, which a Parquet file does not count
	for _, row := range table.Rows {
		line = max(line+1, row.Line)
		answers = append(answers, Answer{ID: row.Cells[0], Label: row.Cells[1], Line: line})
	}
	return answers, nil
}

// matched is a new answer for a held row.
type matched struct {
	place
	label string
}

// match returns the answers that are new. It changes nothing in the ledger.
func (l *Ledger) match(in Input, held index, result *Result) (fresh []matched, err error) {
	g := in.Predictions.Graph
	given := map[*row]string{}
	for number, a := range in.Answers {
		a.Line = cmp.Or(a.Line, number+2)
		at, isHeld := held.places[a.ID]
		if !isHeld {
			a.ID = strings.TrimSpace(a.ID)
			at, isHeld = held.places[a.ID]
		}
		classes := in.Predictions.Classes
		if isHeld {
			classes = at.batch.Classes
		}
		label, err := g.Reading.ClassOf(a.Label, classes)
		switch {
		case err != nil:
			return nil, &AnswerError{a, err}
		case label == "":
			continue
		case !isHeld && l.wasLetGo(g, a.ID):
			result.Late++
			continue
		case !isHeld:
			return nil, &AnswerError{a, errUnknownID}
		}
		held.needed[at.batch] = true
		if earlier := cmp.Or(at.row.Label, given[at.row]); earlier == label {
			continue
		} else if earlier != "" {
			return nil, &AnswerError{a, fmt.Errorf("the label %q contradicts the earlier answer %q, and an answer cannot be changed; take the row out", label, earlier)}
		}
		given[at.row] = label
		fresh = append(fresh, matched{at, label})
		if !at.row.underReview() {
			result.Unasked++
		}
		if !slices.Contains(classes, label) {
			result.Strangers++
		}
	}
	return fresh, nil
}

var errUnknownID = errors.New("the ledger holds no such row; take it out if its batch was finished long ago, or else correct the id, which a spreadsheet may have changed")

// wasLetGo reports whether a row is behind the horizon. With times, a row from before
// the last few batches can be shown to be only if it is in the data.
func (l *Ledger) wasLetGo(g *data.Graph, id string) bool {
	when := l.state.Forgotten.Time
	if node, found := g.Find(id); found {
		when = timeOf(g, node)
	}
	return l.state.Batches > 0 && l.state.Forgotten.covers(id, when)
}

// record stores an answer. One that nobody asked for counts only if its row is later referred.
func (l *Ledger) record(a matched) {
	a.row.Label = a.label
	if !a.row.underReview() {
		return
	}
	l.learn(a.batch, *a.row)
	if a.batch.Settled {
		l.credit(*a.row)
	}
}

// credit counts a reviewed row of a settled batch, if it is a catch.
func (l *Ledger) credit(r row) {
	if s := l.state.Settings; s.forRecall() && r.Label == s.Positive {
		l.state.Caught++
	}
}

// isError reports whether a row's answer shows that accepting it would be an error.
func (l *Ledger) isError(b *batch, r row) bool {
	if s := l.state.Settings; s.forRecall() {
		return r.Label == s.Positive
	}
	return r.Label != "" && r.Label != b.Classes[r.Class]
}
