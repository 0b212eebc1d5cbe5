//go:build amd64 || arm64

// Package control lets tests see the thread's floating-point control register: MXCSR
// on amd64, and FPCR on arm64. Lock the goroutine to its thread first.
package control

// Get returns the register.
func Get() uint32

// Set changes the register.
func Set(value uint32)
