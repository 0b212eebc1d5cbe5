package compare

import (
	"slices"

	"github.com/ballast-ml/ballast/inference"
)

// Work is counted in messages of up to eight classes; the size of a graph is the
// work of one sweep.
const (
	workPerInference = 1e8 // for each point of the sweep
	slowdown         = 16  // of inference in double precision
)

// budget limits the work by the size of the graph.
type budget struct {
	fastSweeps, slowSweeps int
}

func budgetFor(s inference.Structure) budget {
	width := max(1, float64(s.States)/8)
	size := float64(s.Nodes+2*len(s.Source)) * width * width
	share := func(work float64, least, most int) int {
		return int(max(float64(least), min(float64(most), work/size)))
	}
	return budget{
		fastSweeps: share(workPerInference, 60, 2000),
		slowSweeps: share(workPerInference/slowdown, 3, 500),
	}
}

// sweeps returns how many sweeps a warm inference on a field may take.
func (b budget) sweeps(field inference.Field) int {
	for table := range slices.Chunk(field.Tables, field.States*field.States) {
		if slices.Max(table)-slices.Min(table) > inference.MaxFastRange {
			return b.slowSweeps
		}
	}
	return b.fastSweeps
}
