package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These repeat the constants of package kernel; its tests compare the results.
const (
	beliefFloor  = -120
	scaleBits    = 90
	scale        = 1 << scaleBits
	messageFloor = 0x1p-90
)

var constants = map[[8]uint32]Mem{}

// integers returns a constant register's worth, in memory.
func integers(values ...uint32) Mem {
	var key [8]uint32
	for i := range key {
		key[i] = values[i%len(values)]
	}
	if _, known := constants[key]; !known {
		constants[key] = GLOBL(fmt.Sprint("constant", len(constants)), RODATA|NOPTR)
		for i := 0; i < 8; i += 2 {
			DATA(4*i, U64(uint64(key[i])|uint64(key[i+1])<<32))
		}
	}
	return constants[key]
}

func float(value float64) Mem { return integers(math.Float32bits(float32(value))) }

func load(from Op) VecVirtual {
	value := YMM()
	VMOVUPS(from, value)
	return value
}

// apply returns left combined with right, in a new register.
func apply(instruction func(...Op), left VecVirtual, right Op) VecVirtual {
	result := YMM()
	instruction(right, left, result)
	return result
}

// polynomial evaluates by Horner's rule, with the highest coefficient first.
func polynomial(x VecVirtual, coefficients ...float64) VecVirtual {
	result := load(float(coefficients[0]))
	for _, coefficient := range coefficients[1:] {
		VFMADD213PS(float(coefficient), x, result)
	}
	return result
}

func logarithm(x VecVirtual) VecVirtual {
	e := apply(VPSRAD, apply(VPSUBD, x, float(math.Sqrt(0.5))), U8(23))
	m := apply(VPSUBD, x, apply(VPSLLD, e, U8(23)))
	s := apply(VDIVPS, apply(VSUBPS, m, float(1)), apply(VADDPS, m, float(1)))
	result := apply(VMULPS, s, polynomial(apply(VMULPS, s, s), 2./7, 2./5, 2./3, 2))
	VCVTDQ2PS(e, e)
	VFMADD231PS(float(math.Ln2), e, result)
	return result
}

func scaledExponential(x VecVirtual) VecVirtual {
	// Adding 1.5 * 2^23 rounds to an integer, which lands in the lowest bits.
	rounder := float(3<<22 + scaleBits)
	rounded := load(rounder)
	VFMADD231PS(float(math.Log2E), x, rounded)
	r := apply(VSUBPS, rounded, rounder)
	VFNMADD132PS(float(math.Ln2), x, r)
	series := polynomial(r, 1./720, 1./120, 1./24, 1./6, 1./2, 1, 1)
	return apply(VPADDD, series, apply(VPSLLD, rounded, U8(23)))
}

// maxMagnitude raises a running maximum of magnitudes. Compared as integers, a NaN is
// the largest, and so is never lost.
func maxMagnitude(largest, value VecVirtual) {
	VPMAXSD(apply(VANDPS, value, integers(1<<31-1)), largest, largest)
}

// returnLargest returns the largest element, times a factor.
func returnLargest(largest VecVirtual, factor float64) {
	reduce(VPMAXSD, largest, 8)
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSS(apply(VMULPS, largest, float(factor)).AsX(), result.Addr)
}
