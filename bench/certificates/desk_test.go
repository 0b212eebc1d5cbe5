package main

import (
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/stream"
)

// One run of the experiment, whose score is kept apart from the ledger's own.
func TestLedgerOutlivesABreak(t *testing.T) {
	s := desk{}.work(stream.Settings{MaxError: 0.05}, generateStream(sudden, 0), 0)
	if s.broken || s.falseBound || s.wrong == 0 || s.Accepted < s.Rows/4 {
		t.Errorf("%d wrong, with %+v", s.wrong, s.Totals)
	}
}
