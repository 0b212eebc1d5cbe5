//go:build amd64 || arm64

package product

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// accelerated returns the vector twin of portableRows, or nil if it cannot run. The
// generator in inference/internal/kernel/_gen writes it.
func accelerated() addRows {
	if runtime.GOARCH == "amd64" && !(cpu.X86.HasAVX2 && cpu.X86.HasFMA) {
		return nil
	}
	return vectorRows
}
