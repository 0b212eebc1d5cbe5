package stream

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// A ledger's file is one JSON object: the format, the SHA-256 of the state without white space, and the state.
const (
	fileFormat = 1
	fileLayout = "{\"ballast_ledger\": %d, \"sha256\": \"%x\", \"state\":\n%s\n}\n"
)

var header = regexp.MustCompile(`^\s*\{\s*"ballast_ledger"\s*:\s*(\d+)`)

// Reasons for which [Load] refuses a file.
var (
	ErrNotLedger = errors.New("not a Ballast ledger")
	ErrNewer     = errors.New("the ledger was written by a newer Ballast")
	ErrDamaged   = errors.New("the ledger is truncated or altered")
)

// Save writes the ledger.
func (l *Ledger) Save(w io.Writer) error {
	content, err := json.Marshal(l.state)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, fileLayout, fileFormat, sha256.Sum256(content), content)
	return err
}

// Load reads a ledger that this or any earlier release saved.
func Load(r io.Reader) (*Ledger, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(64)
	if err != nil && err != io.EOF {
		return nil, err
	}
	found := header.FindSubmatch(start)
	if found == nil {
		return nil, ErrNotLedger
	}
	if version, _ := strconv.Atoi(string(found[1])); version > fileFormat {
		return nil, fmt.Errorf("%w: its format is %s, and this release reads up to %d", ErrNewer, found[1], fileFormat)
	} else if version < 1 {
		return nil, ErrNotLedger
	}
	whole, err := io.ReadAll(buffered)
	if err != nil {
		return nil, err
	}
	l := &Ledger{}
	if err := l.state.decode(whole); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return l, nil
}

func (s *state) decode(whole []byte) error {
	var file struct {
		Sum   string          `json:"sha256"`
		State json.RawMessage `json:"state"`
	}
	var content bytes.Buffer
	if json.Unmarshal(whole, &file) != nil || json.Compact(&content, file.State) != nil {
		return errors.New("its JSON is incomplete")
	}
	if file.Sum != fmt.Sprintf("%x", sha256.Sum256(content.Bytes())) {
		return errors.New("its checksum does not match")
	}
	if err := json.Unmarshal(content.Bytes(), s); err != nil {
		return err
	}
	return s.validate()
}

func (s *state) validate() error {
	if err := s.Settings.validate(); err != nil {
		return err
	}
	if min(s.Batches, s.Rows, s.Checks, s.Accepted, s.Entered, s.Caught, s.MostWrong) < 0 || !s.Forgotten.isValid() {
		return errors.New("its totals are out of range")
	}
	rates := slices.Clone(s.Found)
	for _, b := range s.Held {
		if b == nil || len(b.Rows) == 0 || b.Place < 0 || b.Place > b.Offered || b.Offered > len(b.Rows) || slices.ContainsFunc(b.Rows, b.misfits) {
			return errors.New("a batch does not fit its rows")
		}
		rates = append(rates, bound.Found{Rate: b.Rate})
	}
	return s.Settings.bound().Validate(rates...)
}

func (b *batch) misfits(r row) bool {
	known := r.waits() || r.underReview() || r.State == accepted || r.State == delivered
	return !known || r.Class < 0 || r.Class >= len(b.Classes) || r.Bin < 0 || r.Bin >= bins
}
