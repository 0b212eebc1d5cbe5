// Package kernel visits blocks of nodes in single precision: the hot loop of
// belief propagation, in AVX2, in NEON and in plain Go.
//
// A vector over the states takes Stride floats. With few states, several nodes
// are worked on at once, one in each lane. Those nodes are a group; a slot holds
// one edge of each; a pack is Lanes * Stride floats. An edge has one cell, which
// holds the last q sent along it in either direction: its two ends are visited
// in turn, so each finds the other's.
//
// The kernel chooses the stride, the lanes and the layout of a table. Callers
// read the first two from its Shape, and leave the last to Store and EachSum.
package kernel

import "os"

//go:generate go run -C _gen .

const (
	// MaxRange is the largest max - min of a table. Within it, the floors on
	// beliefs and messages lie below the rounding error.
	MaxRange = 48

	// BeliefFloor is the least log-belief, relative to the node's largest.
	BeliefFloor = -120

	// Scale multiplies marginals, so that e^BeliefFloor is a normal float32.
	Scale = 0x1p90

	// MessageFloor is the least entry of a q, whose largest lies in [1, 2).
	MessageFloor = 0x1p-90

	// MaxRepulsion is how far a diagonal table's diagonal may lie below its other
	// entries. The rounding error of a message grows as e to that power.
	MaxRepulsion = 3

	// Lookahead is how many entries beyond its length Block.Cell is read.
	Lookahead = 48

	// MaxLanes is the most lanes of any shape.
	MaxLanes = width / 2
)

// width is the floats that vector code takes at a time: one register of AVX2, or two
// of NEON. A pack is that many or, if a node needs more, an even multiple of it.
const width = 8

// Shape is the layout of vectors for a number of states.
type Shape struct {
	States, Stride, Lanes int

	// Diagonal says that each K is constant off its diagonal, so that K q takes
	// time linear in the states.
	Diagonal bool
}

// Kernel is the portable or the vector code for one shape.
type Kernel struct {
	Shape
	vector bool

	// Forward visits each node, and returns the largest residual:
	//
	//	M = K q;  sum = Potential + sum of rho ln M
	//	residual = max(Step, LeastStep) |softmax(sum) - Marginal|
	//	Belief += Step (sum - Belief);  Marginal = softmax(Belief)
	//	q = Marginal / M, scaled
	Forward func(b *Block) float32

	// Linear is the derivative of Forward at the Incoming, Message and Marginal
	// that Forward left. Potential, Belief and Cells hold changes of logarithms:
	//
	//	dlnM = K (q dlnq) / M;  sum = Potential + sum of rho dlnM, centred
	//	residual = max(Step, LeastStep) |Marginal (sum - Belief)|
	//	Belief += Step (sum - Belief);  dlnq = Belief - dlnM
	Linear func(b *Block) float32

	// Outer adds to each slot's entry of Tables, for the receiver's state a and the
	// sender's state b,
	//
	//	rho (Marginal_a / M_a) q_b (Belief_a - dlnM_a + dlnq_b)
	//
	// It reads dlnq from Change and dlnM from Scratch, where Linear leaves them. For
	// diagonal tables it adds the diagonal alone.
	Outer func(b *Block)
}

// Block is a run of groups, no two of whose nodes are neighbours.
type Block struct {
	Shape
	LeastStep float32 // 1 gives the undamped residual

	Degrees   []int32   // by group: its slots
	Step      []float32 // by group and lane: 1 / (1 + tau)
	Potential []float32 // a pack a group; -Inf beyond States in Forward
	Belief    []float32 // a pack a group
	Marginal  []float32 // a pack a group, times Scale

	Cell     []uint32  // by slot and lane: an offset into Cells
	Rho      []float32 // by slot and lane; 0 pads a group's lesser degrees
	Table    []uint32  // by slot: an offset into Tables
	Incoming []float32 // a pack a slot: q
	Message  []float32 // a pack a slot: M
	Change   []float32 // a pack a slot: the incoming dlnq

	Cells  []float32
	Tables []float32 // an entry of TableSize floats at each offset; see Kernel.Store

	Sum     []float32 // scratch: a pack a group
	Scratch []float32 // scratch: a pack a slot, and at least one
	Spare   []float32 // scratch: one pack
}

// New returns the fastest kernel that the processor runs, or the portable one
// if BALLAST_KERNEL=portable.
func New(states int) Kernel {
	portable := Portable(states)
	if os.Getenv("BALLAST_KERNEL") == "portable" {
		return portable
	}
	return accelerate(portable)
}

// GainsFromDiagonal reports whether ForDiagonal is worth calling. In a short pack a
// diagonal saves too little.
func (k Kernel) GainsFromDiagonal() bool { return k.Stride > 2*width }

// ForDiagonal returns the kernel's twin for diagonal tables. It requires GainsFromDiagonal.
func (k Kernel) ForDiagonal() Kernel {
	k.Diagonal = true
	if k.vector {
		return accelerate(k)
	}
	return k
}

// Portable returns the kernel written in plain Go.
func Portable(states int) Kernel {
	const wide = 2 * width
	stride := (states + wide - 1) / wide * wide
	for narrow := width; narrow >= width/MaxLanes; narrow /= 2 {
		if states <= narrow {
			stride = narrow
		}
	}
	return Kernel{
		Shape:   Shape{States: states, Stride: stride, Lanes: max(1, width/stride)},
		Forward: forward, Linear: linear, Outer: outer,
	}
}

// Pack returns the floats in a pack.
func (s Shape) Pack() int { return s.Lanes * s.Stride }
