package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (m *avx2) load(from operand) vector {
	value := m.YMM()
	if from == float(0) {
		m.VXORPS(value, value, value)
	} else {
		m.VMOVUPS(m.op(from), value)
	}
	return m.vectors.add(value)
}

// inRegister loads an operand, unless it is a vector already.
func (m *avx2) inRegister(from operand) vector {
	if value, ok := from.(vector); ok {
		return value
	}
	return m.load(from)
}

func (m *avx2) store(to place, value vector) { m.VMOVUPS(m.op(value), m.op(to)) }

func (m *avx2) storeFirst(to operand, value vector) { m.VMOVSS(m.vectors.of(value).AsX(), m.op(to)) }

func (m *avx2) widen(from place) vector {
	value := m.YMM()
	m.VPMOVZXBD(m.op(from), value)
	return m.vectors.add(value)
}

func (m *avx2) spread(from place, lanes int) vector {
	value := m.YMM()
	switch lanes {
	case 1:
		m.VBROADCASTSS(m.op(from), value)
	case 2:
		m.VBROADCASTSD(m.op(from), value)
		m.VPERMILPS(m.table(0, 0, 0, 0, 1, 1, 1, 1), value, value)
	case 4:
		m.VBROADCASTF128(m.op(from), value)
		m.VPERMILPS(m.table(0, 0, 1, 1, 2, 2, 3, 3), value, value)
	}
	return m.vectors.add(value)
}

func (m *avx2) gather(from []place) vector {
	value, upper := m.YMM(), m.XMM()
	switch len(from) {
	case 1:
		m.VMOVUPS(m.op(from[0]), value)
	case 2:
		m.VMOVUPS(m.op(from[0]), value.AsX())
		m.VINSERTF128(U8(1), m.op(from[1]), value, value)
	case 4:
		m.VMOVSD(m.op(from[0]), value.AsX())
		m.VMOVHPS(m.op(from[1]), value.AsX(), value.AsX())
		m.VMOVSD(m.op(from[2]), upper)
		m.VMOVHPS(m.op(from[3]), upper, upper)
		m.VINSERTF128(U8(1), upper, value, value)
	}
	return m.vectors.add(value)
}

func (m *avx2) scatter(to []place, value vector) {
	whole, upper := m.vectors.of(value), m.XMM()
	switch len(to) {
	case 1:
		m.VMOVUPS(whole, m.op(to[0]))
	case 2:
		m.VMOVUPS(whole.AsX(), m.op(to[0]))
		m.VEXTRACTF128(U8(1), whole, m.op(to[1]))
	case 4:
		m.VEXTRACTF128(U8(1), whole, upper)
		m.VMOVLPS(whole.AsX(), m.op(to[0]))
		m.VMOVHPS(whole.AsX(), m.op(to[1]))
		m.VMOVLPS(upper, m.op(to[2]))
		m.VMOVHPS(upper, m.op(to[3]))
	}
}

// instruction takes its operands in Go's order: right, left, result.
func (m *avx2) instruction(op operation) func(...Op) {
	const greaterQuiet = 0x1e // false for a NaN
	return map[operation]func(...Op){
		add: m.VADDPS, subtract: m.VSUBPS, multiply: m.VMULPS, divide: m.VDIVPS, maximum: m.VMAXPS,
		greater: func(ops ...Op) { m.VCMPPS(append([]Op{U8(greaterQuiet)}, ops...)...) },
		addBits: m.VPADDD, subtractBits: m.VPSUBD, maximumBits: m.VPMAXSD,
		and: m.VANDPS, shiftLeft: m.VPSLLD, shiftRight: m.VPSRAD, greaterBits: m.VPCMPGTD,
		addBytes: m.VPADDB, minimumBytes: m.VPMINUB, equalBytes: m.VPCMPEQB,
	}[op]
}

func (m *avx2) apply(op operation, left, right operand) vector {
	first, result := m.inRegister(left), m.YMM()
	m.instruction(op)(m.op(right), m.op(first), result)
	return m.vectors.add(result)
}

func (m *avx2) update(op operation, running, right vector) {
	m.instruction(op)(m.op(right), m.op(running), m.op(running))
}

func (m *avx2) toFloat(integers vector) vector {
	result := m.YMM()
	m.VCVTDQ2PS(m.op(integers), result)
	return m.vectors.add(result)
}

func (m *avx2) multiplyAdd(a, b, c operand) vector {
	result := m.inRegister(a)
	if _, ok := b.(vector); ok {
		m.VFMADD213PS(m.op(c), m.op(b), m.op(result))
	} else {
		m.VFMADD132PS(m.op(b), m.op(m.inRegister(c)), m.op(result))
	}
	return result
}

func (m *avx2) addProduct(sum, a, b operand) {
	if _, ok := sum.(vector); ok {
		m.VFMADD231PS(m.op(b), m.op(m.inRegister(a)), m.op(sum))
		return
	}
	m.store(sum.(place), m.multiplyAdd(a, m.inRegister(b), sum))
}

// permuted returns value with element i taken from i ^ x, for x below 5.
func (m *avx2) permuted(value reg.VecVirtual, x int) reg.VecVirtual {
	if x == 0 {
		return value
	}
	result := m.YMM()
	if x == 4 {
		m.VPERM2F128(U8(1), value, value, result)
	} else {
		m.VPERMILPS(U8([]uint8{1: 0xb1, 2: 0x4e, 3: 0x1b}[x]), value, result)
	}
	return result
}

func (m *avx2) permutations(value vector, width int, body func(x int, permuted vector)) {
	source := m.vectors.of(value)
	for x := range width {
		if x == 4 {
			source = m.permuted(source, 4)
		}
		body(x, m.vectors.add(m.permuted(source, x%4)))
	}
}

func (m *avx2) reduce(op operation, value vector, width int) vector {
	for x := 1; x < width; x *= 2 {
		value = m.apply(op, value, m.vectors.add(m.permuted(m.vectors.of(value), x)))
	}
	return value
}
