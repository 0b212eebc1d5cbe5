package main

import (
	"cmp"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// lookahead is kernel.Lookahead, less the lanes of one slot.
const lookahead = 44

// emitter writes the kernels of one shape. A narrow pack is one register; a
// wide one is an even number of them, known at run time.
type emitter struct {
	name     string
	stride   int  // 0 if wide
	diagonal bool // whether the tables are; only if wide
	block    gotypes.Component
	pack     Op // bytes in a pack
	labels   int
}

// address locates the current register's worth of the pack at a pointer.
type address func(pack Register) Mem

func (e *emitter) wide() bool { return e.stride == 0 }

func (e *emitter) lanes() int { return 8 / cmp.Or(e.stride, 8) }

// function wraps a body, flushing subnormal numbers to zero while it runs:
// they are far below the rounding error, and slow.
func (e *emitter) function(name, result string, body func()) {
	TEXT(name+e.name, NOSPLIT, "func(b *Block) "+result)
	Pragma("noescape")
	e.block = Dereference(Param("b"))
	e.pack = U8(32)
	if e.wide() {
		e.pack = e.size("Stride")
		SHLQ(U8(2), e.pack)
	}
	saved, flushing, control := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(saved)
	MOVL(saved, control)
	ORL(U32(0x8040), control)
	MOVL(control, flushing)
	VLDMXCSR(flushing)
	body()
	VLDMXCSR(saved)
	VZEROUPPER()
	RET()
}

func (e *emitter) size(field string) Register {
	return Load(e.block.Field("Shape").Field(field), GP64())
}

func (e *emitter) pointer(field string) Register {
	return Load(e.block.Field(field).Base(), GP64())
}

func (e *emitter) label() string {
	e.labels++
	return fmt.Sprint("loop", e.labels)
}

// repeat runs a body count times, and uses up count.
func (e *emitter) repeat(count Register, body func()) {
	start := e.label()
	TESTQ(count, count)
	JZ(LabelRef(start + "end"))
	Label(start)
	body()
	DECQ(count)
	JNZ(LabelRef(start))
	Label(start + "end")
}

// over runs a body once for each element of a field.
func (e *emitter) over(field string, body func()) {
	e.repeat(Load(e.block.Field(field).Len(), GP64()), body)
}

// groups runs a body for each group, with its degree.
func (e *emitter) groups(body func(degree Register)) {
	degrees := e.pointer("Degrees")
	e.over("Degrees", func() {
		degree := GP64()
		MOVL(Mem{Base: degrees}, degree.As32())
		ADDQ(U8(4), degrees)
		body(degree)
	})
}

// across runs a body at each step of bytes through a wide pack.
func (e *emitter) across(step uint8, body func(at address)) {
	offset := GP64()
	start := e.label()
	XORQ(offset, offset)
	Label(start)
	body(func(pack Register) Mem { return Mem{Base: pack, Index: offset, Scale: 1} })
	ADDQ(U8(step), offset)
	CMPQ(offset, e.pack)
	JB(LabelRef(start))
}

// each runs a body for each register's worth of a pack.
func (e *emitter) each(body func(at address)) {
	if e.wide() {
		e.across(32, body)
		return
	}
	body(func(pack Register) Mem { return Mem{Base: pack} })
}

func (e *emitter) nextPack(pointers ...Register) {
	for _, pointer := range pointers {
		ADDQ(e.pack, pointer)
	}
}

func (e *emitter) nextLanes(pointer Register) { ADDQ(U8(4*e.lanes()), pointer) }

// temporary holds one pack: in a register if narrow, else in Block.Spare.
type temporary struct {
	register VecVirtual
	memory   Register
}

func (e *emitter) temporary() temporary {
	if e.wide() {
		return temporary{memory: e.pointer("Spare")}
	}
	return temporary{register: YMM()}
}

func (t temporary) at(at address) Op {
	if t.memory != nil {
		return at(t.memory)
	}
	return t.register
}

// perLane loads one float for each lane and spreads it over the lane.
func (e *emitter) perLane(pointer Register) VecVirtual {
	value := YMM()
	switch e.lanes() {
	case 1:
		VBROADCASTSS(Mem{Base: pointer}, value)
	case 2:
		VBROADCASTSD(Mem{Base: pointer}, value)
		VPERMILPS(integers(0, 0, 0, 0, 1, 1, 1, 1), value, value)
	case 4:
		VBROADCASTF128(Mem{Base: pointer}, value)
		VPERMILPS(integers(0, 0, 1, 1, 2, 2, 3, 3), value, value)
	}
	return value
}

// residualWeight returns max(step, LeastStep).
func (e *emitter) residualWeight(step VecVirtual) VecVirtual {
	field, err := e.block.Field("LeastStep").Resolve()
	if err != nil {
		panic(err)
	}
	least := YMM()
	VBROADCASTSS(field.Addr, least)
	return apply(VMAXPS, least, step)
}

// permuted returns value with element i taken from i ^ x, for x below 5.
func permuted(value VecVirtual, x int) VecVirtual {
	if x == 0 {
		return value
	}
	result := YMM()
	if x == 4 {
		VPERM2F128(U8(1), value, value, result)
	} else {
		VPERMILPS(U8([]uint8{1: 0xb1, 2: 0x4e, 3: 0x1b}[x]), value, result)
	}
	return result
}

// diagonals calls a body with each permutation of a narrow pack.
func (e *emitter) diagonals(value VecVirtual, body func(x int, value VecVirtual)) {
	for x := range e.stride {
		if x == 4 {
			value = permuted(value, 4)
		}
		body(x, permuted(value, x%4))
	}
}

// reduce leaves in each element the combination of all elements of its lane of that width.
func reduce(combine func(...Op), value VecVirtual, width int) {
	for x := 1; x < width; x *= 2 {
		combine(permuted(value, x), value, value)
	}
}

// fold combines a term over the states of each lane. The term must return a
// register of its own.
func (e *emitter) fold(combine func(...Op), identity Mem, term func(at address) VecVirtual) VecVirtual {
	var result VecVirtual
	if e.wide() {
		result = load(identity)
		e.each(func(at address) { combine(term(at), result, result) })
	} else {
		e.each(func(at address) { result = term(at) })
	}
	reduce(combine, result, 8/e.lanes())
	return result
}

// cellsOf addresses the cell of each lane of a slot.
func (e *emitter) cellsOf(cells, index Register, ahead int) []Mem {
	var places []Mem
	for lane := range e.lanes() {
		offset := GP64()
		MOVL(Mem{Base: index, Disp: 4 * (ahead + lane)}, offset.As32())
		places = append(places, Mem{Base: cells, Index: offset, Scale: 4})
	}
	return places
}

// gather calls a body with each register's worth of a slot's cells.
func (e *emitter) gather(cells, index Register, body func(at address, value VecVirtual)) {
	for _, place := range e.cellsOf(cells, index, lookahead) {
		PREFETCHT0(place)
	}
	places := e.cellsOf(cells, index, 0)
	if e.wide() {
		cell := addressOf(places[0])
		e.each(func(at address) { body(at, load(at(cell))) })
		return
	}
	value, upper := YMM(), XMM()
	switch e.lanes() {
	case 1:
		VMOVUPS(places[0], value)
	case 2:
		VMOVUPS(places[0], value.AsX())
		VINSERTF128(U8(1), places[1], value, value)
	case 4:
		VMOVSD(places[0], value.AsX())
		VMOVHPS(places[1], value.AsX(), value.AsX())
		VMOVSD(places[2], upper)
		VMOVHPS(places[3], upper, upper)
		VINSERTF128(U8(1), upper, value, value)
	}
	e.each(func(at address) { body(at, value) })
}

// scatter stores in a slot's cells what a body computes.
func (e *emitter) scatter(cells, index Register, body func(at address) VecVirtual) {
	places := e.cellsOf(cells, index, 0)
	if e.wide() {
		cell := addressOf(places[0])
		e.each(func(at address) { VMOVUPS(body(at), at(cell)) })
		return
	}
	e.each(func(at address) {
		value, upper := body(at), XMM()
		switch e.lanes() {
		case 1:
			VMOVUPS(value, places[0])
		case 2:
			VMOVUPS(value.AsX(), places[0])
			VEXTRACTF128(U8(1), value, places[1])
		case 4:
			VEXTRACTF128(U8(1), value, upper)
			VMOVLPS(value.AsX(), places[0])
			VMOVHPS(value.AsX(), places[1])
			VMOVLPS(upper, places[2])
			VMOVHPS(upper, places[3])
		}
	})
}

// nextTable returns the address of a slot's table, and moves on to the next slot.
func nextTable(tables, index Register) Register {
	offset := GP64()
	MOVL(Mem{Base: index}, offset.As32())
	ADDQ(U8(4), index)
	return addressOf(Mem{Base: tables, Index: offset, Scale: 4})
}

func addressOf(place Mem) Register {
	pointer := GP64()
	LEAQ(place, pointer)
	return pointer
}
