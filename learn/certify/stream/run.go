package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/ballast-ml/ballast/data/format"
)

// LockSuffix is added to a ledger's path to name the empty file that runs lock.
const LockSuffix = ".lock"

// ErrNoLedger means that a run has neither a ledger nor the settings to open one.
var ErrNoLedger = errors.New("there is no such ledger; to open one, give --max-error or --min-recall")

// Run does one [Ledger.Step] on the file at path, which it opens if there is none. It waits for
// any other run, and has the ledger on disk before it passes the result to deliver. So no rerun,
// crash or second process draws again. If deliver fails or is never reached, the next run lists
// the same accepted rows. A refused input leaves the file as it was.
func Run(ctx context.Context, path string, in Input, deliver func(*Result) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil { // so that all its names share one lock
		path = resolved
	}
	unlock, err := lock(ctx, path+LockSuffix)
	if err != nil {
		return err
	}
	defer unlock()
	l, err := open(path, in)
	if err != nil {
		return err
	}
	result, err := l.Step(in, time.Now(), rand.Reader)
	if err != nil {
		return err
	}
	if err := l.store(path); err != nil {
		return err
	}
	if err := deliver(result); err != nil {
		return err
	}
	l.Delivered()
	return l.store(path)
}

// lock waits for a lock that the system frees when its process ends.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	type outcome struct {
		unlock func()
		err    error
	}
	locked := make(chan outcome)
	go func() {
		unlock, err := lockedfile.MutexAt(path).Lock()
		select {
		case locked <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case o := <-locked:
		return o.unlock, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func open(path string, in Input) (*Ledger, error) {
	file, err := os.Open(path)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && in.Settings.MaxError == 0 && in.Settings.MinRecall == 0:
		return nil, fmt.Errorf("%s: %w", path, ErrNoLedger)
	case absent:
		return New(in.Settings, in.Predictions)
	case err != nil:
		return nil, err
	}
	defer file.Close()
	l, err := Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// store also syncs the folder, or a power cut could bring back the ledger from before the draw.
func (l *Ledger) store(path string) error {
	if err := format.Replace(path, l.Save); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can
		folder.Close()
	}
	return nil
}
