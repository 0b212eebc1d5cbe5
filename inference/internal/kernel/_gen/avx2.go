package main

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 is the machine for amd64 with AVX2 and FMA. Package avo allocates its registers.
type avx2 struct {
	*build.Context
	integers  values[integer, reg.GPVirtual]
	vectors   values[vector, reg.VecVirtual]
	constants map[[vectorFloats]uint32]Mem
	labels    int
}

func newAVX2() *avx2 {
	return &avx2{Context: build.NewContext(), constants: map[[vectorFloats]uint32]Mem{}}
}

func (m *avx2) function(name string, signature *gotypes.Signature, body func()) {
	m.Function(name)
	m.Attributes(attr.NOSPLIT)
	m.Signature(signature)
	body()
	m.VZEROUPPER()
	m.RET()
}

func (m *avx2) comment(text string) { m.Comment(text) }

func (m *avx2) assembly() []byte {
	file := must(m.Result())
	must(file, pass.Compile.Execute(file))
	text := must(printer.NewGoAsm(printer.Config{}).Print(file))
	_, withoutHeader, _ := strings.Cut(string(text), "\n\n")
	return []byte(withoutHeader)
}

func (m *avx2) flushing(body func()) {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved, changed, control := m.AllocLocal(4), m.AllocLocal(4), m.GP32()
	m.VSTMXCSR(saved)
	m.MOVL(saved, control)
	m.ORL(U32(flushToZero|denormalsAreZero), control)
	m.MOVL(control, changed)
	m.VLDMXCSR(changed)
	body()
	m.VLDMXCSR(saved)
}

func (m *avx2) unroll() int { return 1 }

// op translates an operand for avo.
func (m *avx2) op(from operand) Op {
	switch from := from.(type) {
	case int:
		if from < 0 {
			return I8(from)
		}
		if from > math.MaxInt8 {
			return U32(from)
		}
		return U8(from)
	case integer:
		return m.integers.of(from)
	case vector:
		return m.vectors.of(from)
	case constant:
		return m.table(uint32(from))
	case argument:
		return NewParamAddr(from.name, from.offset)
	}
	p := from.(place)
	memory := Mem{Base: m.integers.of(p.base), Disp: p.offset}
	if p.index != 0 {
		memory.Index, memory.Scale = m.integers.of(p.index), uint8(p.scale)
	}
	return memory
}

// table returns a constant vector in memory, which repeats the elements.
func (m *avx2) table(elements ...uint32) Mem {
	var key [vectorFloats]uint32
	for i := range key {
		key[i] = elements[i%len(elements)]
	}
	if _, known := m.constants[key]; !known {
		m.constants[key] = m.StaticGlobal(fmt.Sprint("constant", len(m.constants)))
		m.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := 0; i < vectorFloats; i += 2 {
			m.AddDatum(4*i, U64(uint64(key[i])|uint64(key[i+1])<<32))
		}
	}
	return m.constants[key]
}

func (m *avx2) loadInteger(from operand) integer {
	value := m.GP64()
	m.MOVQ(m.op(from), value)
	return m.integers.add(value)
}

func (m *avx2) loadIndex(from place) integer {
	value := m.GP64()
	m.MOVL(m.op(from), value.As32())
	return m.integers.add(value)
}

func (m *avx2) loadByte(from place) integer {
	value := m.GP64()
	m.MOVBQZX(m.op(from), value)
	return m.integers.add(value)
}

func (m *avx2) addressOf(p place) integer {
	value := m.GP64()
	m.LEAQ(m.op(p), value)
	return m.integers.add(value)
}

func (m *avx2) advance(value integer, by operand) { m.ADDQ(m.op(by), m.op(value)) }

func (m *avx2) scale(value integer, by operand) {
	if power, ok := by.(int); ok {
		m.SHLQ(U8(bits.TrailingZeros(uint(power))), m.op(value))
		return
	}
	m.IMULQ(m.op(by), m.op(value))
}

func (m *avx2) prefetch(p place) { m.PREFETCHT0(m.op(p)) }

func (m *avx2) newLoop() (start, end string) {
	m.labels++
	return fmt.Sprint("loop", m.labels), fmt.Sprint("loop", m.labels, "end")
}

func (m *avx2) repeat(count integer, body func()) {
	start, end := m.newLoop()
	m.TESTQ(m.op(count), m.op(count))
	m.JZ(LabelRef(end))
	m.Label(start)
	body()
	m.DECQ(m.op(count))
	m.JNZ(LabelRef(start))
	m.Label(end)
}

func (m *avx2) upTo(limit operand, step int, body func(counter integer)) {
	start, _ := m.newLoop()
	counter := m.GP64()
	m.XORQ(counter, counter)
	m.Label(start)
	body(m.integers.add(counter))
	m.ADDQ(U8(step), counter)
	m.CMPQ(counter, m.op(limit))
	m.JB(LabelRef(start))
}

func (m *avx2) whileRoom(counter integer, step int, end integer, body func()) {
	start, done := m.newLoop()
	m.Label(start)
	next := m.addressOf(place{base: counter, offset: step})
	m.CMPQ(m.op(next), m.op(end))
	m.JA(LabelRef(done))
	body()
	m.MOVQ(m.op(next), m.op(counter))
	m.JMP(LabelRef(start))
	m.Label(done)
}
