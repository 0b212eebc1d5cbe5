package main

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) uint64 {
	return 1024 * uint64(state.SysUsage().(*syscall.Rusage).Maxrss)
}
