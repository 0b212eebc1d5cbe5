package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets how far the heap may grow, now and after each collection. A large heap is
// a few huge arrays without pointers, so collecting it often is cheap, and it may grow by a quarter.
// On a small heap that would take a quarter of the time, so it gets more room unless memory is limited.
func paceCollector() {
	const leastPercent, mostPercent, room = 25, 400, 48 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := min(max(100*room/(live[0].Value.Uint64()+1), leastPercent), mostPercent)
	if debug.SetMemoryLimit(-1) < math.MaxInt64 {
		percent = leastPercent
	}
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
