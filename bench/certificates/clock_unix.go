//go:build unix

package main

import (
	"syscall"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	lab.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
