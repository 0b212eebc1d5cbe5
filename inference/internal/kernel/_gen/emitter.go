package main

import (
	"cmp"

	"github.com/mmcloughlin/avo/gotypes"
	avo "github.com/mmcloughlin/avo/operand"
)

// emitter writes the kernels of one shape. A narrow pack is one vector; a wide one
// is an even number of them, known at run time.
type emitter struct {
	*program
	name     string
	stride   int  // 0 if wide
	diagonal bool // whether the tables are; only if wide

	// Of the function being written.
	block   integer
	pack    operand // bytes in a pack
	results *gotypes.Tuple
}

// address locates the current vector of the pack at a pointer.
type address func(pack integer) place

func (e *emitter) wide() bool { return e.stride == 0 }

func (e *emitter) lanes() int { return vectorFloats / cmp.Or(e.stride, vectorFloats) }

// kernel wraps a body, flushing subnormal numbers to zero while it runs: they are
// far below the rounding error, and slow on some processors.
func (e *emitter) kernel(name, result string, body func()) {
	e.declare(name+e.name, "func(b *Block) "+result, func(parameters, results *gotypes.Tuple) {
		e.block, e.pack, e.results = e.loadInteger(locate(parameters.At(0))), vectorBytes, results
		if e.wide() {
			stride := e.loadInteger(e.size("Stride"))
			e.scale(stride, 4)
			e.pack = stride
		}
		e.flushing(body)
	})
}

// field returns a field of the Block.
func (e *emitter) field(name string) gotypes.Component {
	return gotypes.NewComponent(e.types.Scope().Lookup("Block").Type(), avo.Mem{}).Field(name)
}

func (e *emitter) inBlock(word gotypes.Component) place {
	return place{base: e.block, offset: locate(word).offset}
}

func (e *emitter) size(field string) place { return e.inBlock(e.field("Shape").Field(field)) }

func (e *emitter) pointer(field string) integer {
	return e.loadInteger(e.inBlock(e.field(field).Base()))
}

// over runs a body once for each element of a field.
func (e *emitter) over(field string, body func()) {
	e.repeat(e.loadInteger(e.inBlock(e.field(field).Len())), body)
}

// groups runs a body for each group, with its degree.
func (e *emitter) groups(body func(degree integer)) {
	degrees := e.pointer("Degrees")
	e.over("Degrees", func() {
		degree := e.loadIndex(place{base: degrees})
		e.advance(degrees, 4)
		body(degree)
	})
}

// across runs a body at each step of some vectors through a wide pack.
func (e *emitter) across(vectors int, body func(at address)) {
	e.upTo(e.pack, vectors*vectorBytes, func(offset integer) {
		body(func(pack integer) place { return place{base: pack, index: offset, scale: 1} })
	})
}

// later returns the address of a vector beyond the current one.
func (at address) later(vectors int) address {
	return func(pack integer) place { return at(pack).plus(vectors * vectorBytes) }
}

// each runs a body for each vector of a pack.
func (e *emitter) each(body func(at address)) {
	if !e.wide() {
		body(func(pack integer) place { return place{base: pack} })
		return
	}
	e.across(e.unroll(), func(at address) {
		for i := range e.unroll() {
			body(at.later(i))
		}
	})
}

func (e *emitter) nextPack(pointers ...integer) {
	for _, pointer := range pointers {
		e.advance(pointer, e.pack)
	}
}

func (e *emitter) nextLanes(pointer integer) { e.advance(pointer, 4*e.lanes()) }

// temporary holds one pack: in registers if narrow, else in Block.Spare.
type temporary struct {
	machine
	value  vector
	memory integer
}

func (e *emitter) temporary() *temporary {
	if e.wide() {
		return &temporary{machine: e.machine, memory: e.pointer("Spare")}
	}
	return &temporary{machine: e.machine}
}

func (t *temporary) at(at address) operand {
	if t.memory != 0 {
		return at(t.memory)
	}
	return t.value
}

// set stores a value or, if narrow, takes over its registers.
func (t *temporary) set(at address, value vector) {
	if t.memory != 0 {
		t.store(at(t.memory), value)
		return
	}
	t.value = value
}

// perLane loads one float for each lane and spreads it over the lane.
func (e *emitter) perLane(pointer integer) vector { return e.spread(place{base: pointer}, e.lanes()) }

// residualWeight returns max(step, LeastStep).
func (e *emitter) residualWeight(step vector) vector {
	return e.apply(maximum, e.spread(e.inBlock(e.field("LeastStep")), 1), step)
}

// fold combines a term over the states of each lane.
func (e *emitter) fold(op operation, identity constant, term func(at address) vector) vector {
	var result vector
	if e.wide() {
		result = e.load(identity)
		e.each(func(at address) { e.update(op, result, term(at)) })
	} else {
		e.each(func(at address) { result = term(at) })
	}
	return e.reduce(op, result, vectorFloats/e.lanes())
}

// cellsOf addresses the cell of each lane of a slot.
func (e *emitter) cellsOf(cells, index integer, ahead int) []place {
	var places []place
	for lane := range e.lanes() {
		offset := e.loadIndex(place{base: index, offset: 4 * (ahead + lane)})
		places = append(places, place{base: cells, index: offset, scale: 4})
	}
	return places
}

// readCells calls a body with each vector of a slot's cells.
func (e *emitter) readCells(cells, index integer, body func(at address, value vector)) {
	ahead := int(e.valueOf("Lookahead") - e.valueOf("MaxLanes")) // leaves room for the lanes of one slot
	for _, cell := range e.cellsOf(cells, index, ahead) {
		e.prefetch(cell)
	}
	places := e.cellsOf(cells, index, 0)
	if e.wide() {
		cell := e.addressOf(places[0])
		e.each(func(at address) { body(at, e.load(at(cell))) })
		return
	}
	e.each(func(at address) { body(at, e.gather(places)) })
}

// writeCells stores in a slot's cells what a body computes.
func (e *emitter) writeCells(cells, index integer, body func(at address) vector) {
	places := e.cellsOf(cells, index, 0)
	if e.wide() {
		cell := e.addressOf(places[0])
		e.each(func(at address) { e.store(at(cell), body(at)) })
		return
	}
	e.each(func(at address) { e.scatter(places, body(at)) })
}

// nextTable returns the address of a slot's table, and moves on to the next slot.
func (e *emitter) nextTable(tables, index integer) integer {
	offset := e.loadIndex(place{base: index})
	e.advance(index, 4)
	return e.addressOf(place{base: tables, index: offset, scale: 4})
}
