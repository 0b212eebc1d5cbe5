package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (e *emitter) forward() {
	e.function("forward", "float32", func() {
		Comment("M = K q")
		e.receive()
		Comment("sum = Potential + sum of rho ln M")
		e.sumMessages("Message", logarithm)
		Comment("The residual, and the damped step")
		e.damp()
		Comment("Marginal = softmax(Belief)")
		belief, marginal := e.pointer("Belief"), e.pointer("Marginal")
		e.over("Degrees", func() {
			e.softmax(belief, func(at address, value VecVirtual) { VMOVUPS(value, at(marginal)) })
			e.nextPack(belief, marginal)
		})
		Comment("q = Marginal / M, scaled")
		e.send("Marginal", "Message", e.quotient)
	})
}

func (e *emitter) linear() {
	e.function("linear", "float32", func() {
		Comment("dlnM = K (q dlnq) / M")
		e.receiveLinear()
		Comment("sum = Potential + sum of rho dlnM")
		e.sumMessages("Scratch", func(value VecVirtual) VecVirtual { return value })
		Comment("The residual, and the damped step")
		e.dampLinear()
		Comment("dlnq = Belief - dlnM")
		e.send("Belief", "Scratch", func(belief, moved Register) func(address) VecVirtual {
			return func(at address) VecVirtual { return apply(VSUBPS, load(at(belief)), at(moved)) }
		})
	})
}

func (e *emitter) receive() {
	cells, index, tables, table := e.pointer("Cells"), e.pointer("Cell"), e.pointer("Tables"), e.pointer("Table")
	incoming, message := e.pointer("Incoming"), e.pointer("Message")
	q := e.temporary()
	e.over("Table", func() {
		e.gather(cells, index, func(at address, value VecVirtual) {
			VMOVUPS(value, at(incoming))
			VMOVUPS(value, q.at(at))
		})
		e.multiply(nextTable(tables, table), q, func(place address, value VecVirtual) {
			VMOVUPS(value, place(message))
		})
		e.nextLanes(index)
		e.nextPack(incoming, message)
	})
}

// receiveLinear takes two passes, since one would need more pointers than
// there are registers in the wide kernel.
func (e *emitter) receiveLinear() {
	cells, index, change := e.pointer("Cells"), e.pointer("Cell"), e.pointer("Change")
	e.over("Table", func() {
		e.gather(cells, index, func(at address, value VecVirtual) { VMOVUPS(value, at(change)) })
		e.nextLanes(index)
		e.nextPack(change)
	})
	tables, table, change := e.pointer("Tables"), e.pointer("Table"), e.pointer("Change")
	incoming, message, moved := e.pointer("Incoming"), e.pointer("Message"), e.pointer("Scratch")
	weighted := e.temporary()
	e.over("Table", func() {
		e.each(func(at address) { VMOVUPS(apply(VMULPS, load(at(change)), at(incoming)), weighted.at(at)) })
		e.multiply(nextTable(tables, table), weighted, func(place address, value VecVirtual) {
			VMOVUPS(apply(VDIVPS, value, place(message)), place(moved))
		})
		e.nextPack(change, incoming, message, moved)
	})
}

// multiply passes each register's worth of K q to a body.
func (e *emitter) multiply(table Register, q temporary, body func(place address, value VecVirtual)) {
	if e.diagonal {
		e.multiplyDiagonal(table, q.memory, body)
		return
	}
	if e.wide() {
		e.multiplyWide(table, q.memory, body)
		return
	}
	var sums [2]VecVirtual
	e.diagonals(q.register, func(x int, value VecVirtual) {
		if diagonal := (Mem{Base: table, Disp: 32 * x}); x < 2 {
			sums[x] = apply(VMULPS, value, diagonal)
		} else {
			VFMADD231PS(diagonal, value, sums[x%2])
		}
	})
	e.each(func(at address) { body(at, apply(VADDPS, sums[0], sums[1])) })
}

// multiplyDiagonal is <constant, q> + excess q.
func (e *emitter) multiplyDiagonal(table, q Register, body func(place address, value VecVirtual)) {
	total := e.fold(VADDPS, float(0), func(at address) VecVirtual { return apply(VMULPS, load(at(q)), at(table)) })
	e.nextPack(table)
	e.each(func(at address) {
		value := load(at(q))
		VFMADD132PS(at(table), total, value)
		body(at, value)
	})
}

// multiplyWide takes two registers of receivers and two senders at a time.
func (e *emitter) multiplyWide(table, q Register, body func(place address, value VecVirtual)) {
	e.across(64, func(at address) {
		sums := [2][2]VecVirtual{{load(float(0)), load(float(0))}, {load(float(0)), load(float(0))}}
		row, sender := addressOf(at(table)), GP64()
		start := e.label()
		states, err := e.block.Field("Shape").Field("States").Resolve()
		if err != nil {
			panic(err)
		}
		XORQ(sender, sender)
		Label(start)
		for parity := range 2 {
			value := YMM()
			VBROADCASTSS(Mem{Base: q, Index: sender, Scale: 4, Disp: 4 * parity}, value)
			VFMADD231PS(Mem{Base: row}, value, sums[0][parity])
			VFMADD231PS(Mem{Base: row, Disp: 32}, value, sums[1][parity])
			e.nextPack(row)
		}
		ADDQ(U8(2), sender)
		CMPQ(sender, states.Addr)
		JB(LabelRef(start))
		for half, sum := range sums {
			body(func(pack Register) Mem { return at(pack).Offset(32 * half) }, apply(VADDPS, sum[0], sum[1]))
		}
	})
}

// sumMessages sets Sum to Potential plus rho times a function of each slot's pack.
func (e *emitter) sumMessages(field string, function func(VecVirtual) VecVirtual) {
	potential, sum, slot, rho := e.pointer("Potential"), e.pointer("Sum"), e.pointer(field), e.pointer("Rho")
	total := e.temporary()
	e.groups(func(degree Register) {
		e.each(func(at address) { VMOVUPS(load(at(potential)), total.at(at)) })
		e.repeat(degree, func() {
			weight := e.perLane(rho)
			e.each(func(at address) {
				term := function(load(at(slot)))
				VFMADD213PS(total.at(at), weight, term)
				VMOVUPS(term, total.at(at))
			})
			e.nextLanes(rho)
			e.nextPack(slot)
		})
		e.each(func(at address) { VMOVUPS(load(total.at(at)), at(sum)) })
		e.nextPack(potential, sum)
	})
}

// softmax centres a pack of logits in place, and passes their softmax to a body.
func (e *emitter) softmax(logits Register, body func(at address, value VecVirtual)) {
	largest := e.fold(VMAXPS, float(math.Inf(-1)), func(at address) VecVirtual { return load(at(logits)) })
	powers := e.temporary()
	total := e.fold(VADDPS, float(0), func(at address) VecVirtual {
		centred := apply(VMAXPS, apply(VSUBPS, load(at(logits)), largest), float(beliefFloor))
		VMOVUPS(centred, at(logits))
		power := scaledExponential(centred)
		VMOVUPS(power, powers.at(at))
		return power
	})
	factor := apply(VDIVPS, load(float(scale)), total)
	e.each(func(at address) { body(at, apply(VMULPS, factor, powers.at(at))) })
}

func (e *emitter) damp() {
	sum, belief, marginal, steps := e.pointer("Sum"), e.pointer("Belief"), e.pointer("Marginal"), e.pointer("Step")
	residual := load(float(0))
	e.over("Degrees", func() {
		step := e.perLane(steps)
		weight := e.residualWeight(step)
		e.softmax(sum, func(at address, undamped VecVirtual) {
			maxMagnitude(residual, apply(VMULPS, weight, apply(VSUBPS, undamped, at(marginal))))
			move := apply(VSUBPS, load(at(sum)), at(belief))
			VFMADD213PS(at(belief), step, move)
			VMOVUPS(move, at(belief))
		})
		e.nextLanes(steps)
		e.nextPack(sum, belief, marginal)
	})
	returnLargest(residual, 1./scale)
}

func (e *emitter) dampLinear() {
	sum, belief, marginal, steps := e.pointer("Sum"), e.pointer("Belief"), e.pointer("Marginal"), e.pointer("Step")
	residual := load(float(0))
	probability := func(at address) VecVirtual { return apply(VMULPS, load(at(marginal)), float(1./scale)) }
	e.over("Degrees", func() {
		step := e.perLane(steps)
		weight := e.residualWeight(step)
		mean := e.fold(VADDPS, float(0), func(at address) VecVirtual { return apply(VMULPS, probability(at), at(sum)) })
		e.each(func(at address) {
			move := apply(VSUBPS, apply(VSUBPS, load(at(sum)), mean), at(belief))
			maxMagnitude(residual, apply(VMULPS, weight, apply(VMULPS, probability(at), move)))
			VFMADD213PS(at(belief), step, move)
			VMOVUPS(move, at(belief))
		})
		e.nextLanes(steps)
		e.nextPack(sum, belief, marginal)
	})
	returnLargest(residual, 1)
}

// send writes to each cell a function of its node's pack and its slot's pack.
func (e *emitter) send(nodeField, slotField string, function func(node, slot Register) func(address) VecVirtual) {
	cells, index, node, slot := e.pointer("Cells"), e.pointer("Cell"), e.pointer(nodeField), e.pointer(slotField)
	e.groups(func(degree Register) {
		e.repeat(degree, func() {
			e.scatter(cells, index, function(node, slot))
			e.nextLanes(index)
			e.nextPack(slot)
		})
		e.nextPack(node)
	})
}

func (e *emitter) quotient(marginal, message Register) func(address) VecVirtual {
	q := e.temporary()
	largest := e.fold(VPMAXSD, float(0), func(at address) VecVirtual {
		value := apply(VDIVPS, load(at(marginal)), at(message))
		VMOVUPS(value, q.at(at))
		return value
	})
	shift := apply(VPSUBD, load(float(1)), apply(VANDPS, largest, float(math.Inf(1))))
	return func(at address) VecVirtual {
		return apply(VPMAXSD, apply(VPADDD, shift, q.at(at)), float(messageFloor))
	}
}

// outer adds two outer products. Scratch holds the left side of each in turn.
func (e *emitter) outer() {
	e.function("outer", "", func() {
		Comment("rho (Marginal / M) (Belief - dlnM), by q")
		belief, moved := e.pointer("Belief"), e.pointer("Scratch")
		e.groups(func(degree Register) {
			e.repeat(degree, func() {
				e.each(func(at address) { VMOVUPS(apply(VSUBPS, load(at(belief)), at(moved)), at(moved)) })
				e.nextPack(moved)
			})
			e.nextPack(belief)
		})
		e.leftSides(func(outgoing VecVirtual, old Mem) VecVirtual { return apply(VMULPS, outgoing, old) })
		e.accumulateAll("Incoming")
		Comment("rho (Marginal / M), by q dlnq")
		incoming, change := e.pointer("Incoming"), e.pointer("Change")
		e.over("Table", func() {
			e.each(func(at address) { VMOVUPS(apply(VMULPS, load(at(change)), at(incoming)), at(change)) })
			e.nextPack(incoming, change)
		})
		e.leftSides(func(outgoing VecVirtual, _ Mem) VecVirtual { return outgoing })
		e.accumulateAll("Change")
	})
}

// leftSides sets Scratch to a function of rho Marginal / M and of itself.
func (e *emitter) leftSides(function func(outgoing VecVirtual, old Mem) VecVirtual) {
	marginal, message, rho, left := e.pointer("Marginal"), e.pointer("Message"), e.pointer("Rho"), e.pointer("Scratch")
	e.groups(func(degree Register) {
		e.repeat(degree, func() {
			weight := e.perLane(rho)
			e.each(func(at address) {
				outgoing := apply(VMULPS, apply(VDIVPS, load(at(marginal)), at(message)), float(1./scale))
				VMOVUPS(function(apply(VMULPS, outgoing, weight), at(left)), at(left))
			})
			e.nextLanes(rho)
			e.nextPack(message, left)
		})
		e.nextPack(marginal)
	})
}

// accumulateAll adds to each slot's table the outer product of Scratch and a field.
func (e *emitter) accumulateAll(field string) {
	tables, table, left, right := e.pointer("Tables"), e.pointer("Table"), e.pointer("Scratch"), e.pointer(field)
	e.over("Table", func() {
		e.accumulate(nextTable(tables, table), left, right)
		e.nextPack(left, right)
	})
}

// accumulate adds the outer product of two packs to a table.
func (e *emitter) accumulate(table, left, right Register) {
	add := func(receivers, senders VecVirtual, entry Mem) {
		VFMADD213PS(entry, senders, receivers)
		VMOVUPS(receivers, entry)
	}
	if e.diagonal {
		e.each(func(at address) { add(load(at(left)), load(at(right)), at(table)) })
		return
	}
	if !e.wide() {
		e.diagonals(load(Mem{Base: right}), func(x int, value VecVirtual) {
			add(load(Mem{Base: left}), value, Mem{Base: table, Disp: 32 * x})
		})
		return
	}
	sender := addressOf(Mem{Base: right})
	e.repeat(e.size("States"), func() {
		value := YMM()
		VBROADCASTSS(Mem{Base: sender}, value)
		e.each(func(at address) { add(load(at(left)), value, at(table)) })
		ADDQ(U8(4), sender)
		e.nextPack(table)
	})
}
