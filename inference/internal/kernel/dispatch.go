//go:build amd64 || arm64

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// accelerate returns the vector twin of a portable kernel, where it can run. Every
// arm64 processor has NEON.
func accelerate(k Kernel) Kernel {
	if runtime.GOARCH == "amd64" && !(cpu.X86.HasAVX2 && cpu.X86.HasFMA) {
		return k
	}
	k.vector = true
	switch {
	case k.Diagonal:
		k.Forward, k.Linear, k.Outer = forwardDiagonal, linearDiagonal, outerDiagonal
	case k.Stride == 2:
		k.Forward, k.Linear, k.Outer = forward2, linear2, outer2
	case k.Stride == 4:
		k.Forward, k.Linear, k.Outer = forward4, linear4, outer4
	case k.Stride == 8:
		k.Forward, k.Linear, k.Outer = forward8, linear8, outer8
	default:
		k.Forward, k.Linear, k.Outer = forwardWide, linearWide, outerWide
	}
	return k
}
