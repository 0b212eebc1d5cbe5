package input

import (
	"cmp"
	"fmt"
	"io"
	"math/bits"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
)

// The limits, which docs/data-formats.md states.
const (
	MaxLineBytes  = 16 << 20
	MaxNesting    = 64
	MaxClasses    = 1000
	MaxEdgeTypes  = 1000
	MaxColumns    = 200_000
	MaxAttributes = 10_000
	MaxLevels     = 10_000 // of a text column that is not declared categorical
	MaxRows       = 1<<31 - 2
	MaxMagnitude  = 1e100 // so that sums of squares stay finite

	// Compressed data may expand to FreeExpansion bytes, or maxExpansion times.
	FreeExpansion = 128 << 20
	maxExpansion  = 500
)

// Bytes charged against the memory limit while reading. They are below the
// cost of training, since rows may yet be merged.
const (
	NodeCost  = 200
	EdgeCost  = 32
	ValueCost = 20
)

// The errors of limits that several formats share.
var (
	ErrLongLine  = fmt.Errorf("the line is longer than the limit of %s", humanize.IBytes(MaxLineBytes))
	ErrLongCell  = fmt.Errorf("the quoted text that starts here is longer than the limit of %s; shorten it, or check where it ends", humanize.IBytes(MaxLineBytes))
	ErrTooWide   = fmt.Errorf("the row has more than the limit of %d columns", MaxColumns)
	ErrExpansion = fmt.Errorf("it expands beyond the limit of %s and %d times its compressed size; if that is right, unpack it first",
		humanize.IBytes(FreeExpansion), maxExpansion)
)

// ExpandsTooFar reports whether compressed data is beyond the limit.
func ExpandsTooFar(expanded, compressed uint64) bool {
	return expanded > FreeExpansion && expanded/maxExpansion > compressed
}

// Budget is a running estimate of memory, in bytes.
type Budget struct {
	Limit int64
	Held  int64 // by others than the reader
	Spent int64
}

// Spend charges memory before it is allocated, and fails beyond the limit.
func (b *Budget) Spend(bytes int) error {
	b.Spent += int64(bytes)
	if b.Spent > b.Room() {
		return b.Exceeded()
	}
	return nil
}

// ReadAll returns the whole of a file that must be held in memory, and charges it.
func (b *Budget) ReadAll(content io.Reader) ([]byte, error) {
	stored, err := io.ReadAll(io.LimitReader(content, b.Limit)) // a file that is cut off here fails Spend
	return stored, cmp.Or(err, b.Spend(len(stored)+1))
}

// Room returns what the reader may spend in all.
func (b *Budget) Room() int64 { return b.Limit - b.Held }

// Exceeded returns the error for data that does not fit.
func (b *Budget) Exceeded() error {
	limit := humanize.IBytes(uint64(b.Limit))
	if b.Held > 0 {
		limit += ", of which the model and the program take " + humanize.IBytes(uint64(b.Held))
	}
	return fmt.Errorf("the data needs more than the memory limit of %s; raise it with --max-memory, or use a part of the data", limit)
}

// MachineMemory returns the memory of the machine, or the limit of the
// process's control group if that is less.
func MachineMemory() int64 {
	machine, _ := memlimit.ApplyFallback(memlimit.FromSystem, memlimit.Limit(64<<30))()
	group, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.Limit(machine))()
	return int64(min(machine, group))
}

// TrainingMemory estimates the bytes that one plain fit on g needs.
func TrainingMemory(g *data.Graph) int64 {
	// The optimiser keeps some thirty copies of a weight, and a few vectors by feature.
	const perWeight, perFeature = 320, 150
	features := int64(len(g.Counts.Names) + len(g.Numbers) + len(g.Aggregates) + 1)
	for _, column := range g.Categories {
		features += int64(len(column.Levels))
	}
	classes := int64(len(g.Classes))
	weights := features*classes + int64(len(g.EdgeTypes))*classes*classes
	return footprint{edgeClass: 28, nodeClass: 72, value: 26}.of(g) + perWeight*weights + perFeature*features
}

// PredictionMemory estimates the bytes that prediction on g needs.
func PredictionMemory(g *data.Graph) int64 {
	return footprint{edgeClass: 16, nodeClass: 80, value: ValueCost}.of(g)
}

// footprint is the bytes, as measured, for each class of an edge (its messages) and of
// a node (its potentials and marginals), and for each value of a feature.
type footprint struct{ edgeClass, nodeClass, value int64 }

func (f footprint) of(g *data.Graph) int64 {
	// The kernels pad the classes to 2, 4, 8 or a multiple of 16.
	classes := int64(len(g.Classes)+15) / 16 * 16
	if len(g.Classes) <= 8 {
		classes = 1 << bits.Len(uint(max(len(g.Classes), 2)-1))
	}
	nodes, edges := int64(g.Nodes()), int64(g.Edges.Len())
	values := nodes*int64(len(g.Numbers)+len(g.Aggregates)+len(g.Categories)) + int64(len(g.Counts.Value))
	return edges*(f.edgeClass*classes+40) + nodes*(f.nodeClass*classes+NodeCost) + values*f.value + 8*int64(len(g.Times))
}
