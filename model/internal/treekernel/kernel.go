// Package treekernel is the inner loops of growing and scoring trees. Each has a portable
// version, which defines it, and a vector twin that inference/internal/kernel/_gen writes.
// The twins check no bounds.
package treekernel

import "os"

const (
	// Vector is how many floats a row of scores is padded to a multiple of. That multiple is its stride.
	Vector = 8

	// Tile is how many rows are routed at once. A tile holds their bins by column, and then by row.
	Tile = 128

	// MostNodes is the size of the largest tree whose nodes a byte can number.
	MostNodes = 256

	// Group is how many columns have their splits summed at once.
	Group = 16

	// Buckets is how many bins a column of a histogram has.
	Buckets = 33

	// LeastExponent is where softmax stops following a score down, well above the subnormal numbers.
	LeastExponent = -60
)

// A sketch is one vector: a row's residual in three directions, its curvature, a count of 1,
// and zeros; or a sum of those. These are its places.
const (
	Directions = 3
	Curvature  = 3
	Count      = 4
)

// Step is an inner node of a tree. Each of its bytes is repeated to fill a word.
type Step struct {
	offset          uint32 // of the column in a tile
	node, jump, bin uint32 // the right child is node + jump
}

// NewStep sends the rows at a node to left if their bin in the column is at most bin,
// and otherwise to left + 1.
func NewStep(node, left, bin uint8, column int) Step {
	const repeat = 0x01010101
	return Step{uint32(column * Tile), repeat * uint32(node), repeat * uint32(left+1-node), repeat * uint32(bin)}
}

// Kernels is one version of every loop.
type Kernels struct {
	// Bin sets the bins of a tile's values, as [BinOf] does.
	Bin func(bins []int32, values, cuts []float32)

	// Route sets the leaf of each row of a tile. The steps have each parent before its children.
	Route func(leaves, tile []uint8, steps []Step)

	// AddLeaves adds values[leaf * classes:][:stride] to the scores of each row of a tile.
	// So the padding of the scores takes what follows a leaf's values, and those need room after the last.
	AddLeaves func(scores, values []float32, leaves []uint8, classes, stride int)

	// Softmax sets the probabilities of so many rows of scores, whose padding must be very negative.
	Softmax func(dst, scores []float32, rows, stride int)

	// Sketch sets the sketches of so many rows of residuals r = p - onehot(y). The basis has a row
	// for each direction. The curvature is the sum of p (1 - p) / 2, and p (1 - p) = |r| (1 - |r|).
	Sketch func(dst, residuals, basis []float32, rows, stride int)

	// Sum adds the sum of some rows r to dst, and that of |r| (1 - |r|) to dst[stride:].
	Sum func(dst, values []float32, rows []int32, stride int)

	// SumAbove and SumAboveOne try a split of each of the first Group columns of bins, whose rows have
	// so many bytes. They add to dst[place * Group + column] the sketches of the rows whose bin is
	// above the column's threshold. SumAboveOne leaves out every direction but the first.
	SumAbove, SumAboveOne func(dst, sketches []float32, bins []uint8, thresholds, rows []int32, rowBytes int)

	// Histogram adds the sketches of some rows to dst, which is by column and bucket.
	Histogram func(dst, sketches []float32, bins []uint8, rows []int32, columns, rowBytes int)
}

// Choose returns the fastest kernels that can run, unless BALLAST_KERNEL asks for the portable ones.
func Choose() *Kernels {
	if vector := accelerated(); vector != nil && os.Getenv("BALLAST_KERNEL") != "portable" {
		return vector
	}
	return &portable
}
