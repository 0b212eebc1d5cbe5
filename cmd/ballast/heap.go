package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets how far the heap may grow, now and after each collection: by a quarter of what
// is live. A small heap gets more room unless memory is limited, or collecting would take much of the
// time. A large one gets less, since it is a few huge arrays without pointers, and cheap to collect.
func paceCollector() {
	const leastRoom, mostRoom, leastPercent, mostPercent = 48 << 20, 256 << 20, 10, 400
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), 1<<20)
	room := min(live/4, mostRoom)
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		room = max(room, leastRoom)
	}
	debug.SetGCPercent(int(min(max(100*room/live, leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
