// Package exact finds the true marginals, partition function and best
// labelling of a factor graph, by variable elimination. Start with [NewPlan].
//
// Time and memory grow exponentially with the width of the elimination order,
// so a graph that is too wide is refused, before any table is made, with a
// [TooWideError]. Forbidden states and known nodes cost nothing.
package exact

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

const defaultMemory = humanize.GiByte

// Settings limits an elimination. The zero value is the default.
type Settings struct {
	MaxMemory int64 // bytes for the tables; 1 GiB by default
}

// TooWideError describes the best elimination order found. It is not a proof
// that no order would fit.
type TooWideError struct {
	Width   int
	Bytes   float64 // the memory that the order needs
	AtLeast bool    // the order was abandoned, so Width and Bytes understate it
	Limit   int64
}

func (e *TooWideError) Error() string {
	qualifier := ""
	if e.AtLeast {
		qualifier = "at least "
	}
	return fmt.Sprintf("the graph is too wide for exact inference: its elimination width is %s%d and needs %s%s of memory, over the limit of %s; use approximate inference",
		qualifier, e.Width, qualifier, readable(e.Bytes), readable(float64(e.Limit)))
}

func readable(bytes float64) string {
	if !(bytes >= 0 && bytes < humanize.EiByte) {
		return fmt.Sprintf("%.1e bytes", bytes)
	}
	return humanize.IBytesN(uint64(bytes), 3)
}
