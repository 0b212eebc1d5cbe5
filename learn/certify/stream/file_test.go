package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// The fixtures were written by a release, and are never rewritten.
const fixture = "testdata/format1.json"

// The fixture has rows that were let go, accepted rows, an error, and a batch that waits for its checks.
func TestFixtureOpensAndGoesOn(t *testing.T) {
	content := must(os.ReadFile(fixture))
	l := must(Load(bytes.NewReader(content)))
	if !bytes.Equal(saved(l), bytes.ReplaceAll(content, []byte("\r"), nil)) {
		t.Error("the ledger lost something on the way")
	}
	open := step(l, 6, rowsOf(6, 30), nil)
	last := step(l, 7, rowsOf(0, 30), answering(open, "ok"))
	// The error was found at a raised rate, and costs under 2 beside the opening debt of 10 ln 20 = 29.96.
	if open.Planned > 0 || open.Waiting == 0 || last.Old != 30 || last.Accepted != open.Accepted+open.Waiting || last.Rows != 210 || last.MostWrong != 31 {
		t.Errorf("%+v, and then %+v", open.Totals, last.Totals)
	}
}

func untimed(day int) *sample.Predictions {
	p := rowsOf(day, 30)
	p.Graph.Times = nil
	return p
}

// This one promises a recall, holds no rows back, and knows its rows by their ids alone.
func TestFixtureForRecallOpensAndGoesOn(t *testing.T) {
	content := must(os.ReadFile("testdata/format1-recall.json"))
	l := must(Load(bytes.NewReader(content)))
	if !bytes.Equal(saved(l), content) {
		t.Error("the ledger lost something on the way")
	}
	if again := step(l, 4, untimed(0), nil); again.Old != 30 || again.Rows != 120 || again.Caught != 3 || again.Settings.MinRecall != 0.8 || !again.Alarm {
		t.Errorf("got %+v", again.Status)
	}
}

func TestDamageIsRefused(t *testing.T) {
	content := must(os.ReadFile(fixture))
	for at := 0; at < len(content)-3; at += 37 {
		flipped := slices.Clone(content)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{content[:at], flipped} {
			if _, err := Load(bytes.NewReader(damaged)); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotLedger) {
				t.Fatalf("damage at byte %d gives %v", at, err)
			}
		}
	}
	if _, err := Load(bytes.NewReader(bytes.Replace(content, []byte(": 1,"), []byte(": 2,"), 1))); !errors.Is(err, ErrNewer) {
		t.Errorf("format 2 gives %v", err)
	}
	l := must(Load(bytes.NewReader(content)))
	l.state.Held[0].Rows[0].Class = 2
	if _, err := Load(bytes.NewReader(saved(l))); !errors.Is(err, ErrDamaged) {
		t.Errorf("a class out of range gives %v", err)
	}
	var indented bytes.Buffer
	must(0, json.Indent(&indented, content, "", "  "))
	if _, err := Load(bytes.NewReader(bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n")))); err != nil {
		t.Errorf("other white space gives %v", err)
	}
}

func runOn(t *testing.T, path string, in Input, failure error) (result *Result) {
	in.Settings = usual
	err := Run(t.Context(), path, in, func(r *Result) error {
		result = r
		if stored := must(Load(bytes.NewReader(must(os.ReadFile(path))))); !slices.Equal(stored.actions(), r.Actions) {
			t.Error("the result is shown before it is stored")
		}
		return failure
	})
	if err != failure {
		t.Error(err)
	}
	return result
}

func TestFailedOutputLosesNothing(t *testing.T) {
	path, full := filepath.Join(t.TempDir(), "ledger.json"), errors.New("the disk is full")
	unseen := runOn(t, path, Input{Predictions: rowsOf(0, 3000)}, full)
	first := runOn(t, path, Input{Predictions: rowsOf(0, 3000)}, nil)
	if !slices.Equal(first.Actions, unseen.Actions) {
		t.Fatal("the checks were drawn again")
	}
	runOn(t, path, Input{Predictions: rowsOf(1, 10), Answers: answering(first, "ok")}, full)
	next := runOn(t, path, Input{Predictions: rowsOf(2, 10)}, nil)
	if accepted := withAction(next, Accept); len(accepted) < first.Waiting || !slices.Equal(accepted[:first.Waiting], withAction(first, Wait)) {
		t.Errorf("%d of %d accepted rows are listed", len(accepted), first.Waiting)
	}
	if after := runOn(t, path, Input{Predictions: rowsOf(3, 10)}, nil); len(withAction(after, Accept)) > 30 {
		t.Error("rows that were delivered are listed again")
	}
}

func TestRunsAtOnceShareOneDraw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.json")
	results := make([]*Result, 6)
	var group sync.WaitGroup
	for at := range results {
		group.Go(func() { results[at] = runOn(t, path, Input{Predictions: rowsOf(0, 500)}, nil) })
	}
	group.Wait()
	answers := answering(results[0], "ok")
	for at, result := range results {
		if !slices.Equal(result.Actions, results[0].Actions) {
			t.Errorf("run %d drew its own checks", at)
		}
		share := answers[at*len(answers)/len(results) : (at+1)*len(answers)/len(results)]
		group.Go(func() { runOn(t, path, Input{Predictions: rowsOf(0, 500), Answers: share}, nil) })
	}
	group.Wait()
	if left := withAction(runOn(t, path, Input{Predictions: rowsOf(0, 500)}, nil), Review); left != nil {
		t.Errorf("%d answers were lost", len(left))
	}
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	defer must(lock(t.Context(), path))()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(200*time.Millisecond, cancel) // once it waits; any sooner, it may make the file anew while the folder is removed
	if _, err := lock(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
