//go:build !amd64 && !arm64

package treekernel

func accelerated() *Kernels { return nil }
