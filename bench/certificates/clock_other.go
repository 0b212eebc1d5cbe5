//go:build !unix

package main

import "time"

var started = time.Now()

// processorTime falls back on the wall clock.
func processorTime() time.Duration { return time.Since(started) }
