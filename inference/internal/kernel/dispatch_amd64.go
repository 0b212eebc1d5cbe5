package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C _gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// accelerate returns the AVX2 twin of a portable kernel, where it can run.
func accelerate(k Kernel) Kernel {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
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
