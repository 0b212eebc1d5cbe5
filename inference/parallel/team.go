// Package parallel shares short loops between cores.
//
// A sweep of message passing meets at a barrier every few microseconds, which
// is less than a sleeping goroutine takes to wake. So a team's helpers poll
// for work, and end by themselves when none comes.
//
// This is a building block; may change.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a helper polls before it ends.
const patience = 500 * time.Microsecond

// Team runs one loop at a time; it is not for concurrent use. It needs no
// closing. A nil Team runs every loop on the calling goroutine.
type Team struct {
	awake      []atomic.Bool // by worker; worker 0 is the caller
	body       func(worker, task int)
	unclaimed  atomic.Uint64 // the tasks from the low half up to the high half
	unfinished atomic.Int64
}

// NewTeam returns a team of that many workers; 0 or less means one a core.
func NewTeam(workers int) *Team {
	const most = 256
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return &Team{awake: make([]atomic.Bool, min(workers, most))}
}

// Workers returns the size of the team.
func (t *Team) Workers() int {
	if t == nil {
		return 1
	}
	return len(t.awake)
}

// Run calls body once for each task in [0, tasks), and returns when all have
// ended. Calls with the same worker never overlap, so it can index scratch space.
func (t *Team) Run(tasks int, body func(worker, task int)) {
	if t.Workers() == 1 || tasks <= 1 {
		for task := range tasks {
			body(0, task)
		}
		return
	}
	t.body = body
	t.unfinished.Store(int64(tasks))
	t.unclaimed.Store(uint64(tasks) << 32)
	for worker := 1; worker < min(tasks, len(t.awake)); worker++ {
		if t.awake[worker].CompareAndSwap(false, true) {
			go t.help(worker)
		}
	}
	t.work(0)
	for polls := 1; t.unfinished.Load() > 0; polls++ {
		if polls%4096 == 0 {
			runtime.Gosched()
		}
	}
}

// Ranges cuts [0, length) into pieces of a fixed size and runs body on each.
// The pieces do not depend on the team, so neither do sums taken over them.
func (t *Team) Ranges(length, size int, body func(from, to int)) {
	t.Run((length+size-1)/size, func(_, piece int) {
		body(piece*size, min(length, (piece+1)*size))
	})
}

func (t *Team) help(worker int) {
	defer t.awake[worker].Store(false)
	for last := time.Now(); time.Since(last) < patience; runtime.Gosched() {
		worked := false
		for range 4096 {
			worked = t.work(worker) || worked
		}
		if worked {
			last = time.Now()
		}
	}
}

// work claims tasks until none is left. Even workers start from the front and
// odd ones from the back, so that each tends to get the same data every loop.
func (t *Team) work(worker int) (worked bool) {
	done := 0
	for {
		span := t.unclaimed.Load()
		front, back := uint32(span), uint32(span>>32)
		if front == back {
			break
		}
		task, rest := front, span+1
		if worker%2 == 1 {
			task, rest = back-1, span-1<<32
		}
		if t.unclaimed.CompareAndSwap(span, rest) {
			t.body(worker, int(task))
			done++
		}
	}
	if done > 0 {
		t.unfinished.Add(-int64(done))
	}
	return done > 0
}
