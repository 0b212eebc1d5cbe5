//go:build !amd64 && !arm64

package kernel

func accelerate(k Kernel) Kernel { return k }
