package main

import "math"

// writeSweeps describes package kernel's functions. Each follows its twin in portable.go,
// but as one pass over the block for each step, so that the processor overlaps the work
// of many nodes.
func writeSweeps(p *program) {
	for _, e := range []*emitter{{name: "2", stride: 2}, {name: "4", stride: 4}, {name: "8", stride: 8}, {name: "Wide"}, {name: "Diagonal", diagonal: true}} {
		e.program = p
		e.forward()
		e.linear()
		e.outer()
	}
}

func (e *emitter) forward() {
	e.kernel("forward", "float32", func() {
		e.comment("M = K q")
		e.receive()
		e.comment("sum = Potential + sum of rho ln M")
		e.sumMessages("Message", e.logarithm)
		e.comment("The residual, and the damped step")
		e.damp()
		e.comment("Marginal = softmax(Belief)")
		belief, marginal := e.pointer("Belief"), e.pointer("Marginal")
		e.over("Degrees", func() {
			e.softmax(belief, func(at address, value vector) { e.store(at(marginal), value) })
			e.nextPack(belief, marginal)
		})
		e.comment("q = Marginal / M, scaled")
		e.send("Marginal", "Message", e.quotient)
	})
}

func (e *emitter) linear() {
	e.kernel("linear", "float32", func() {
		e.comment("dlnM = K (q dlnq) / M")
		e.receiveLinear()
		e.comment("sum = Potential + sum of rho dlnM")
		e.sumMessages("Scratch", func(value operand) operand { return value })
		e.comment("The residual, and the damped step")
		e.dampLinear()
		e.comment("dlnq = Belief - dlnM")
		e.send("Belief", "Scratch", func(belief, moved integer) func(address) vector {
			return func(at address) vector { return e.apply(subtract, at(belief), at(moved)) }
		})
	})
}

func (e *emitter) receive() {
	cells, index, tables, table := e.pointer("Cells"), e.pointer("Cell"), e.pointer("Tables"), e.pointer("Table")
	incoming, message := e.pointer("Incoming"), e.pointer("Message")
	q := e.temporary()
	e.over("Table", func() {
		e.readCells(cells, index, func(at address, value vector) {
			e.store(at(incoming), value)
			q.set(at, value)
		})
		e.timesTable(e.nextTable(tables, table), q, func(at address, value vector) { e.store(at(message), value) })
		e.nextLanes(index)
		e.nextPack(incoming, message)
	})
}

// receiveLinear takes two passes, since one would need more pointers than
// amd64 has registers in the wide kernel.
func (e *emitter) receiveLinear() {
	cells, index, change := e.pointer("Cells"), e.pointer("Cell"), e.pointer("Change")
	e.over("Table", func() {
		e.readCells(cells, index, func(at address, value vector) { e.store(at(change), value) })
		e.nextLanes(index)
		e.nextPack(change)
	})
	tables, table, change := e.pointer("Tables"), e.pointer("Table"), e.pointer("Change")
	incoming, message, moved := e.pointer("Incoming"), e.pointer("Message"), e.pointer("Scratch")
	weighted := e.temporary()
	e.over("Table", func() {
		e.each(func(at address) { weighted.set(at, e.apply(multiply, at(change), at(incoming))) })
		e.timesTable(e.nextTable(tables, table), weighted, func(at address, value vector) {
			e.store(at(moved), e.apply(divide, value, at(message)))
		})
		e.nextPack(change, incoming, message, moved)
	})
}

// timesTable passes each vector of K q to a body.
func (e *emitter) timesTable(table integer, q *temporary, body func(at address, value vector)) {
	if e.diagonal {
		e.timesDiagonal(table, q.memory, body)
		return
	}
	if e.wide() {
		e.timesWide(table, q.memory, body)
		return
	}
	var sums [2]vector
	e.permutations(q.value, e.stride, func(x int, permuted vector) {
		entries := place{base: table, offset: vectorBytes * x}
		if x < 2 {
			sums[x] = e.apply(multiply, permuted, entries)
		} else {
			e.addProduct(sums[x%2], permuted, entries)
		}
	})
	e.each(func(at address) { body(at, e.apply(add, sums[0], sums[1])) })
}

// timesDiagonal is <constant, q> + excess q.
func (e *emitter) timesDiagonal(table, q integer, body func(at address, value vector)) {
	total := e.fold(add, float(0), func(at address) vector { return e.apply(multiply, at(q), at(table)) })
	e.nextPack(table)
	e.each(func(at address) { body(at, e.multiplyAdd(at(q), at(table), total)) })
}

// timesWide takes two vectors of receivers and two senders at a time.
func (e *emitter) timesWide(table, q integer, body func(at address, value vector)) {
	e.across(2, func(at address) {
		sums := [2][2]vector{{e.load(float(0)), e.load(float(0))}, {e.load(float(0)), e.load(float(0))}}
		row := e.addressOf(at(table))
		e.upTo(e.size("States"), 2, func(sender integer) {
			for parity := range 2 {
				value := e.spread(place{base: q, index: sender, scale: 4, offset: 4 * parity}, 1)
				e.addProduct(sums[0][parity], value, place{base: row})
				e.addProduct(sums[1][parity], value, place{base: row, offset: vectorBytes})
				e.nextPack(row)
			}
		})
		for half, sum := range sums {
			body(at.later(half), e.apply(add, sum[0], sum[1]))
		}
	})
}

// sumMessages sets Sum to Potential plus rho times a function of each slot's pack.
func (e *emitter) sumMessages(field string, function func(operand) operand) {
	potential, sum, slot, rho := e.pointer("Potential"), e.pointer("Sum"), e.pointer(field), e.pointer("Rho")
	total := e.temporary()
	e.groups(func(degree integer) {
		e.each(func(at address) { total.set(at, e.load(at(potential))) })
		e.repeat(degree, func() {
			weight := e.perLane(rho)
			e.each(func(at address) { e.addProduct(total.at(at), function(at(slot)), weight) })
			e.nextLanes(rho)
			e.nextPack(slot)
		})
		e.each(func(at address) { e.store(at(sum), e.load(total.at(at))) })
		e.nextPack(potential, sum)
	})
}

// softmax centres a pack of logits in place, and passes their softmax to a body.
func (e *emitter) softmax(logits integer, body func(at address, value vector)) {
	largest := e.fold(maximum, float(math.Inf(-1)), func(at address) vector { return e.load(at(logits)) })
	powers := e.temporary()
	total := e.fold(add, float(0), func(at address) vector {
		centred := e.apply(maximum, e.apply(subtract, at(logits), largest), float(e.valueOf("BeliefFloor")))
		e.store(at(logits), centred)
		power := e.scaledExponential(centred)
		powers.set(at, power)
		return power
	})
	factor := e.apply(divide, float(e.valueOf("Scale")), total)
	e.each(func(at address) { body(at, e.apply(multiply, factor, powers.at(at))) })
}

func (e *emitter) damp() {
	sum, belief, marginal, steps := e.pointer("Sum"), e.pointer("Belief"), e.pointer("Marginal"), e.pointer("Step")
	residual := e.load(float(0))
	e.over("Degrees", func() {
		step := e.perLane(steps)
		weight := e.residualWeight(step)
		e.softmax(sum, func(at address, undamped vector) {
			e.maxMagnitude(residual, e.apply(multiply, weight, e.apply(subtract, undamped, at(marginal))))
			e.addProduct(at(belief), e.apply(subtract, at(sum), at(belief)), step)
		})
		e.nextLanes(steps)
		e.nextPack(sum, belief, marginal)
	})
	e.returnLargest(residual, 1/e.valueOf("Scale"))
}

func (e *emitter) dampLinear() {
	sum, belief, marginal, steps := e.pointer("Sum"), e.pointer("Belief"), e.pointer("Marginal"), e.pointer("Step")
	residual := e.load(float(0))
	probability := func(at address) vector { return e.apply(multiply, at(marginal), float(1/e.valueOf("Scale"))) }
	e.over("Degrees", func() {
		step := e.perLane(steps)
		weight := e.residualWeight(step)
		mean := e.fold(add, float(0), func(at address) vector { return e.apply(multiply, probability(at), at(sum)) })
		e.each(func(at address) {
			move := e.apply(subtract, e.apply(subtract, at(sum), mean), at(belief))
			e.maxMagnitude(residual, e.apply(multiply, weight, e.apply(multiply, probability(at), move)))
			e.addProduct(at(belief), move, step)
		})
		e.nextLanes(steps)
		e.nextPack(sum, belief, marginal)
	})
	e.returnLargest(residual, 1)
}

// send writes to each cell a function of its node's pack and its slot's pack.
func (e *emitter) send(nodeField, slotField string, function func(node, slot integer) func(address) vector) {
	cells, index, node, slot := e.pointer("Cells"), e.pointer("Cell"), e.pointer(nodeField), e.pointer(slotField)
	e.groups(func(degree integer) {
		e.repeat(degree, func() {
			e.writeCells(cells, index, function(node, slot))
			e.nextLanes(index)
			e.nextPack(slot)
		})
		e.nextPack(node)
	})
}

func (e *emitter) quotient(marginal, message integer) func(address) vector {
	q := e.temporary()
	largest := e.fold(maximumBits, float(0), func(at address) vector {
		value := e.apply(divide, at(marginal), at(message))
		q.set(at, value)
		return value
	})
	shift := e.apply(subtractBits, float(1), e.apply(and, largest, float(math.Inf(1))))
	return func(at address) vector {
		return e.apply(maximumBits, e.apply(addBits, shift, q.at(at)), float(e.valueOf("MessageFloor")))
	}
}

// outer adds two outer products. Scratch holds the left side of each in turn.
func (e *emitter) outer() {
	e.kernel("outer", "", func() {
		e.comment("rho (Marginal / M) (Belief - dlnM), by q")
		belief, moved := e.pointer("Belief"), e.pointer("Scratch")
		e.groups(func(degree integer) {
			e.repeat(degree, func() {
				e.each(func(at address) { e.store(at(moved), e.apply(subtract, at(belief), at(moved))) })
				e.nextPack(moved)
			})
			e.nextPack(belief)
		})
		e.leftSides(func(outgoing vector, old place) vector { return e.apply(multiply, outgoing, old) })
		e.accumulateAll("Incoming")
		e.comment("rho (Marginal / M), by q dlnq")
		incoming, change := e.pointer("Incoming"), e.pointer("Change")
		e.over("Table", func() {
			e.each(func(at address) { e.store(at(change), e.apply(multiply, at(change), at(incoming))) })
			e.nextPack(incoming, change)
		})
		e.leftSides(func(outgoing vector, _ place) vector { return outgoing })
		e.accumulateAll("Change")
	})
}

// leftSides sets Scratch to a function of rho Marginal / M and of itself.
func (e *emitter) leftSides(function func(outgoing vector, old place) vector) {
	marginal, message, rho, left := e.pointer("Marginal"), e.pointer("Message"), e.pointer("Rho"), e.pointer("Scratch")
	e.groups(func(degree integer) {
		e.repeat(degree, func() {
			weight := e.perLane(rho)
			e.each(func(at address) {
				outgoing := e.apply(multiply, e.apply(divide, at(marginal), at(message)), float(1/e.valueOf("Scale")))
				e.store(at(left), function(e.apply(multiply, outgoing, weight), at(left)))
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
		e.accumulate(e.nextTable(tables, table), left, right)
		e.nextPack(left, right)
	})
}

// accumulate adds the outer product of two packs to a table.
func (e *emitter) accumulate(table, left, right integer) {
	if e.diagonal {
		e.each(func(at address) { e.addProduct(at(table), at(left), at(right)) })
		return
	}
	if !e.wide() {
		e.permutations(e.load(place{base: right}), e.stride, func(x int, permuted vector) {
			e.addProduct(place{base: table, offset: vectorBytes * x}, place{base: left}, permuted)
		})
		return
	}
	sender := e.addressOf(place{base: right})
	e.repeat(e.loadInteger(e.size("States")), func() {
		value := e.spread(place{base: sender}, 1)
		e.each(func(at address) { e.addProduct(at(table), at(left), value) })
		e.advance(sender, 4)
		e.nextPack(table)
	})
}
