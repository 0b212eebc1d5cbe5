package main

import (
	"bytes"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon is the machine for arm64. It collects a function's instructions, allocates
// their registers, and then prints them.
type neon struct {
	file     bytes.Buffer
	code     []instruction
	integers values[integer, *register]
	vectors  values[vector, pair]
	labels   int
	depth    int // of loops

	// No instruction takes a constant from memory, so each pass first loads those that it uses.
	passStart int // in code
	constants map[constant]*register

	// Nor does a load of a vector take an index. These are the sums that are still valid.
	addresses map[place]*register
}

// emit adds an instruction. Its format prints each register's number with %v.
func (m *neon) emit(format string, operands ...any) {
	m.code = append(m.code, instruction{format: format, operands: operands})
}

func (m *neon) function(name string, signature *gotypes.Signature, body func()) {
	m.code, m.addresses = nil, map[place]*register{}
	m.startPass()
	body()
	m.emit("RET")
	allocate(m.code)
	fmt.Fprintf(&m.file, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, signature, signature.Bytes())
	for _, in := range m.code {
		m.file.WriteString(in.text())
	}
}

func (m *neon) startPass() {
	m.passStart, m.constants = len(m.code), map[constant]*register{}
}

func (m *neon) comment(text string) {
	m.code = append(m.code, instruction{comment: text})
	m.startPass()
}

func (m *neon) assembly() []byte {
	return slices.Concat([]byte("#include \"textflag.h\"\n"), m.file.Bytes())
}

func (m *neon) flushing(body func()) {
	const flushToZero = 1 << 24
	saved, changed := newGeneral(), newGeneral()
	m.emit("MRS FPCR, R%v", saved)
	m.emit("ORR $%#x, R%v, R%v", flushToZero, saved, changed)
	m.emit("MSR R%v, FPCR", changed)
	body()
	m.emit("MSR R%v, FPCR", saved)
}

// unroll lets two vectors share each sum of a base and an index.
func (m *neon) unroll() int { return 2 }

// constant returns a register that holds a constant throughout the pass.
func (m *neon) constant(value constant) *register {
	if m.constants[value] == nil {
		word, filled := newGeneral(), newSIMD()
		m.code = slices.Insert(m.code, m.passStart,
			instruction{format: "MOVW $0x%08x, R%v", operands: []any{uint32(value), word}},
			instruction{format: "VDUP R%v, V%v.S4", operands: []any{word, filled}})
		m.constants[value] = filled
	}
	return m.constants[value]
}

// base returns a register that holds a place's address, less its offset.
func (m *neon) base(p place) *register {
	if p.index == 0 {
		return m.integers.of(p.base)
	}
	p.offset = 0
	if m.addresses[p] == nil {
		m.addresses[p] = m.integers.of(m.addressOf(p))
	}
	return m.addresses[p]
}

// exact returns a register that holds a place's address, for instructions that take no offset.
func (m *neon) exact(p place) *register {
	if p.offset == 0 {
		return m.base(p)
	}
	sum := newGeneral()
	m.emit("ADD $%d, R%v, R%v", p.offset, m.base(p), sum)
	return sum
}

// changing returns the register of an integer that is about to change.
func (m *neon) changing(value integer) *register {
	maps.DeleteFunc(m.addresses, func(p place, _ *register) bool { return p.base == value || p.index == value })
	return m.integers.of(value)
}

func (m *neon) loadInteger(from operand) integer {
	value := newGeneral()
	switch from := from.(type) {
	case argument:
		m.emit("MOVD %s+%d(FP), R%v", from.name, from.offset, value)
	case place:
		m.emit("MOVD %d(R%v), R%v", from.offset, m.base(from), value)
	}
	return m.integers.add(value)
}

func (m *neon) loadIndex(from place) integer {
	value := newGeneral()
	m.emit("MOVWU %d(R%v), R%v", from.offset, m.base(from), value)
	return m.integers.add(value)
}

func (m *neon) loadByte(from place) integer {
	value := newGeneral()
	m.emit("MOVBU %d(R%v), R%v", from.offset, m.base(from), value)
	return m.integers.add(value)
}

func (m *neon) addressOf(p place) integer {
	sum := newGeneral()
	if p.index != 0 && p.offset == 0 {
		m.emit("ADD R%v<<%d, R%v, R%v", m.integers.of(p.index), bits.TrailingZeros(uint(p.scale)), m.integers.of(p.base), sum)
	} else {
		m.emit("ADD $%d, R%v, R%v", p.offset, m.base(p), sum)
	}
	return m.integers.add(sum)
}

func (m *neon) advance(value integer, by operand) {
	if amount, ok := by.(int); ok {
		m.emit("ADD $%d, R%v", amount, m.changing(value))
		return
	}
	m.emit("ADD R%v, R%v", m.integers.of(by.(integer)), m.changing(value))
}

func (m *neon) scale(value integer, by operand) {
	if power, ok := by.(int); ok {
		m.emit("LSL $%d, R%v", bits.TrailingZeros(uint(power)), m.changing(value))
		return
	}
	m.emit("MUL R%v, R%v", m.integers.of(by.(integer)), m.changing(value))
}

func (m *neon) prefetch(p place) { m.emit("PRFM (R%v), PLDL1KEEP", m.exact(p)) }

// loop gives a body the two labels of a loop.
func (m *neon) loop(body func(start, end label)) {
	m.labels++
	m.depth++
	body(label(fmt.Sprint("loop", m.labels)), label(fmt.Sprint("loop", m.labels, "end")))
	m.depth--
	if m.depth == 0 {
		m.startPass()
	}
}

func (m *neon) mark(l label) {
	m.code = append(m.code, instruction{label: l})
	clear(m.addresses)
}

func (m *neon) repeat(count integer, body func()) {
	m.loop(func(start, end label) {
		m.emit("CBZ R%v, %s", m.integers.of(count), end)
		m.mark(start)
		body()
		m.emit("SUB $1, R%v", m.changing(count))
		m.emit("CBNZ R%v, %s", m.integers.of(count), start)
		m.mark(end)
	})
}

func (m *neon) upTo(limit operand, step int, body func(counter integer)) {
	bound, ok := limit.(integer)
	if !ok {
		bound = m.loadInteger(limit)
	}
	m.loop(func(start, _ label) {
		counter := m.integers.add(newGeneral())
		m.emit("MOVD $0, R%v", m.integers.of(counter))
		m.mark(start)
		body(counter)
		m.advance(counter, step)
		m.emit("CMP R%v, R%v", m.integers.of(bound), m.integers.of(counter))
		m.emit("BLO %s", start)
	})
}

func (m *neon) whileRoom(counter integer, step int, end integer, body func()) {
	m.loop(func(start, done label) {
		m.mark(start)
		next := m.exact(place{base: counter, offset: step})
		m.emit("CMP R%v, R%v", m.integers.of(end), next)
		m.emit("BHI %s", done)
		body()
		m.emit("MOVD R%v, R%v", next, m.changing(counter))
		m.emit("B %s", start)
		m.mark(done)
	})
}
