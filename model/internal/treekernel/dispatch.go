//go:build amd64 || arm64

package treekernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var vector = Kernels{
	Bin: vectorBin, Route: vectorRoute, AddLeaves: vectorAddLeaves, Softmax: vectorSoftmax, Sketch: vectorSketch,
	Sum: vectorSum, SumAbove: vectorSumAbove, SumAboveOne: vectorSumAboveOne, Histogram: vectorHistogram,
}

// accelerated returns the vector kernels, or nil if they cannot run.
func accelerated() *Kernels {
	if runtime.GOARCH == "amd64" && !(cpu.X86.HasAVX2 && cpu.X86.HasFMA) {
		return nil
	}
	return &vector
}
