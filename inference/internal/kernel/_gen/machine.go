package main

import (
	"math"

	"github.com/mmcloughlin/avo/gotypes"
)

// A vector is eight floats: one register of AVX2, or two of NEON.
const (
	vectorFloats = 8
	vectorBytes  = 4 * vectorFloats
)

type (
	// operand is one of the types below, or an int.
	operand any

	// integer and vector number a function's values from 1. The machine finds them registers.
	integer int
	vector  int

	// constant is the bits of each element of a vector.
	constant uint32

	// place is the memory at base + scale * index + offset. The index is optional.
	place struct {
		base, index   integer
		scale, offset int
	}

	// argument is a word of a function's arguments or results.
	argument struct {
		name   string
		offset int
	}
)

func float(value float64) constant { return constant(math.Float32bits(float32(value))) }

func (p place) plus(bytes int) place {
	p.offset += bytes
	return p
}

// operation combines two vectors, element by element.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	maximum // the right side must not be NaN; if the left is, the result is the right
	greater // the int32 -1 where the left is greater, else 0

	// These take the elements as int32. The right side of a shift is an int.
	addBits
	subtractBits
	maximumBits
	and
	shiftLeft
	shiftRight
	greaterBits // -1 where the left is greater, else 0

	// These take a vector as 32 bytes without a sign.
	addBytes
	minimumBytes
	equalBytes // 255 where they are equal, else 0
)

// machine writes one file of assembly for one processor. Every machine rounds the
// same operations in the same order. So the bits agree, but for those of a NaN and for
// a result that rounds up to the least normal number, which only NEON flushes.
type machine interface {
	scalarUnit
	vectorUnit

	function(name string, signature *gotypes.Signature, body func())
	comment(text string)
	assembly() []byte

	// flushing runs a body with subnormal numbers flushed to zero, and then restores
	// the floating-point control register.
	flushing(body func())

	// unroll is how many vectors, 1 or 2, a loop through a pack should take at a time.
	unroll() int
}

// scalarUnit is the integers, addresses and loops of a machine.
type scalarUnit interface {
	loadInteger(from operand) integer // 64 bits, from a place or an argument
	loadIndex(from place) integer     // 32 bits
	loadByte(from place) integer
	addressOf(p place) integer
	advance(value integer, by operand) // by an int or an integer
	scale(value integer, by operand)   // by an int that is a power of two, or an integer
	prefetch(p place)

	// repeat runs a body count times, and uses up count.
	repeat(count integer, body func())

	// upTo runs a body at 0, step, 2 step and so on, below a positive limit.
	upTo(limit operand, step int, body func(counter integer))

	// whileRoom runs a body and adds step to a counter, as long as that keeps it at or below end.
	whileRoom(counter integer, step int, end integer, body func())
}

// vectorUnit is the floating-point arithmetic of a machine. Its operands are vectors,
// places and constants. What spread and reduce return must not be changed in place.
type vectorUnit interface {
	load(from operand) vector
	store(to place, value vector)
	storeFirst(to operand, value vector) // to a place or an argument

	// widen loads eight bytes without a sign, each as an int32.
	widen(from place) vector

	// spread loads one float for each of 1, 2 or 4 lanes, and fills the lane with it.
	spread(from place, lanes int) vector

	// gather and scatter move each of 1, 2 or 4 lanes from or to a place of its own.
	gather(from []place) vector
	scatter(to []place, value vector)

	apply(op operation, left, right operand) vector
	update(op operation, running, right vector) // in place
	toFloat(integers vector) vector

	// multiplyAdd returns a b + c, rounded once. It uses up a.
	multiplyAdd(a, b, c operand) vector

	// addProduct adds a b to sum, rounding once. If sum is a place, it uses up a.
	addProduct(sum, a, b operand)

	// permutations calls a body for each x below width, with element i taken from i ^ x.
	permutations(value vector, width int, body func(x int, permuted vector))

	// reduce fills each lane of that width with the combination of its elements:
	// neighbours first, then pairs of those, and so on.
	reduce(op operation, value vector, width int) vector
}

// values holds a machine's registers for each integer or vector.
type values[Name ~int, Registers any] []Registers

func (v *values[Name, Registers]) add(r Registers) Name {
	*v = append(*v, r)
	return Name(len(*v))
}

func (v values[Name, Registers]) of(name Name) Registers { return v[name-1] }
