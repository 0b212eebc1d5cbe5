package stream

// Which rows are new, and which the ledger can let go.

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// grace is how many finished batches the horizon stays behind.
const grace = 5

// horizon stands for the rows that were let go: all that are earlier than Time, and the others by
// the hashes of their ids. Rows without times all have the time 0.
//
// Time follows the least of the median times of the last few batches. So a row that comes a few
// batches late is still new, and a few rows that are dated far ahead do not make all others old.
type horizon struct {
	Time float64 `json:"time"`
	IDs  hashSet `json:"ids"` // of the rows at Time

	Ahead   hashSet   `json:"ahead,omitempty"`   // of the rows after Time
	Times   []float64 `json:"times,omitempty"`   // one for each of Ahead
	Medians []float64 `json:"medians,omitempty"` // of the last batches that were let go
}

func (h horizon) covers(id string, when float64) bool {
	if when < h.Time {
		return true
	}
	hash := hashOf(id)
	_, at := slices.BinarySearch(h.IDs, hash)
	_, after := slices.BinarySearch(h.Ahead, hash)
	return at || after
}

// add takes in the rows of a batch, and moves the horizon on.
func (h *horizon) add(rows []row) {
	type mark struct {
		hash uint64
		time float64
	}
	var marks []mark
	for _, r := range rows {
		marks = append(marks, mark{hashOf(r.ID), r.Time})
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.time, b.time) })
	h.Medians = append(h.Medians, marks[(len(marks)-1)/2].time)
	h.Medians = h.Medians[max(0, len(h.Medians)-grace):]
	if least := slices.Min(h.Medians); len(h.Medians) == grace && least > h.Time {
		h.Time, h.IDs = least, nil
	}

	for at, hash := range h.Ahead {
		marks = append(marks, mark{hash, h.Times[at]})
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.hash, b.hash) })
	h.Ahead, h.Times = nil, nil
	for _, m := range marks {
		if m.time == h.Time {
			h.IDs = append(h.IDs, m.hash)
		} else if m.time > h.Time {
			h.Ahead, h.Times = append(h.Ahead, m.hash), append(h.Times, m.time)
		}
	}
	slices.Sort(h.IDs)
}

func (h horizon) isValid() bool {
	return slices.IsSorted(h.IDs) && slices.IsSorted(h.Ahead) && len(h.Times) == len(h.Ahead)
}

// hashSet is the sorted hashes of ids. It is stored in base 64.
type hashSet []uint64

func hashOf(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

func (s hashSet) MarshalText() ([]byte, error) {
	packed, err := binary.Append(nil, binary.BigEndian, []uint64(s))
	return base64.StdEncoding.AppendEncode([]byte{}, packed), err
}

func (s *hashSet) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(packed)%8 != 0 {
		return errors.New("the hashes of the ids cannot be read")
	}
	*s = make(hashSet, len(packed)/8)
	_, err = binary.Decode(packed, binary.BigEndian, []uint64(*s))
	return err
}

// place is where a held row is.
type place struct {
	batch *batch
	row   *row
}

// index finds the held rows by id. It marks the batches that a run's input depends on, since a
// rerun must find them too.
type index struct {
	places map[string]place
	needed map[*batch]bool
}

func (l *Ledger) index() index {
	held := index{map[string]place{}, map[*batch]bool{}}
	for _, b := range l.state.Held {
		for at := range b.Rows {
			held.places[b.Rows[at].ID] = place{b, &b.Rows[at]}
		}
	}
	return held
}

// arrival is a new row, with the model's probability that accepting it is an error.
type arrival struct {
	row
	doubt float64
}

// arrivals returns the rows that have no label and were never planned.
func (l *Ledger) arrivals(p *sample.Predictions, held index, result *Result) (fresh []arrival) {
	g := p.Graph
	positive := slices.Index(p.Classes, l.state.Settings.Positive)
	for node, id := range g.IDs {
		if !isUnlabelled(p, node) || p.Among.Nodes != nil && !p.Among.Nodes[node] {
			continue
		}
		when := timeOf(g, node)
		if at, isHeld := held.places[id]; isHeld {
			if when > at.row.Time { // once let go, it would pass for new
				held.needed[at.batch] = true
			}
			continue
		}
		if l.state.Batches > 0 && l.state.Forgotten.covers(id, when) {
			result.Old++
			continue
		}
		a := arrival{row: row{ID: id, Time: when}}
		if l.state.Settings.forRecall() {
			a.Class, a.doubt = clearing(p, node, positive)
		} else {
			a.Class, a.doubt = predicting(p, node)
		}
		a.Bin = binOf(a.doubt)
		fresh = append(fresh, a)
	}
	return fresh
}

// isUnlabelled is also true of the class that the reader gives to rows without a label.
func isUnlabelled(p *sample.Predictions, node int) bool {
	label := p.Labels[node]
	filler := p.Graph.Reading.UnlabelledAs
	return label == data.Unlabelled || filler != "" && label >= 0 && p.Classes[label] == filler
}

func timeOf(g *data.Graph, node int) float64 {
	if g.Times == nil {
		return 0
	}
	return g.Times[node]
}

// predicting returns a node's predicted class, and the probability of any other.
func predicting(p *sample.Predictions, node int) (class int, doubt float64) {
	if p.Probabilities == nil {
		return int(p.Predicted[node]), max(0, 1-p.Confidences[node])
	}
	chances := p.ProbabilitiesOf(node)
	class = floats.MaxIdx(chances)
	if p.Predicted != nil {
		class = int(p.Predicted[node])
	}
	return class, max(0, 1-chances[class])
}

// clearing returns a node's likeliest class but the positive one, and the probability of the positive one.
func clearing(p *sample.Predictions, node, positive int) (class int, doubt float64) {
	chances := p.ProbabilitiesOf(node)
	class = -1
	for other, chance := range chances {
		if other != positive && (class < 0 || chance > chances[class]) {
			class = other
		}
	}
	return class, chances[positive]
}

// forget lets go of what the user has been told: the accepted rows, and the batches with nothing left to do.
// It returns the number of overdue reviews that went with them.
func (l *Ledger) forget(held index, now time.Time) (dropped int) {
	l.state.Held = slices.DeleteFunc(l.state.Held, func(b *batch) bool {
		done := b.Settled && !held.needed[b]
		overdue := !now.Before(b.Deadline)
		unanswered := 0
		for at, r := range b.Rows {
			if r.State == accepted {
				b.Rows[at].State = delivered
			}
			if r.waits() || r.lacksReview() && !overdue {
				done = false
			}
			if r.lacksReview() {
				unanswered++
			}
		}
		if done {
			l.state.Forgotten.add(b.Rows)
			dropped += unanswered
		}
		return done
	})
	return dropped
}
