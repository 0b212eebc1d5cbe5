// Command _gen writes the AVX2 kernels. Each follows its twin in portable.go,
// but as one pass over the block for each step, so that the processor overlaps
// the work of many nodes.
package main

import (
	"os"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	// Loaded for another processor, the package needs none of what is generated.
	os.Setenv("GOARCH", "arm64")
	Package("github.com/ballast-ml/ballast/inference/internal/kernel")
	for _, e := range []*emitter{{name: "2", stride: 2}, {name: "4", stride: 4}, {name: "8", stride: 8}, {name: "Wide"}, {name: "Diagonal", diagonal: true}} {
		e.forward()
		e.linear()
		e.outer()
	}
	Generate()
}
