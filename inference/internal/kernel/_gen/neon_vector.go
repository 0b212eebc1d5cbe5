package main

// pair is the registers of a vector's lower and upper four floats. If the two halves
// are known to be equal, they may be one register.
type pair [2]*register

func newPair() pair { return pair{newSIMD(), newSIMD()} }

func twice(r *register) pair { return pair{r, r} }

// pairOf returns registers that hold an operand, to be read.
func (m *neon) pairOf(from operand) pair {
	switch from := from.(type) {
	case vector:
		return m.vectors.of(from)
	case constant:
		return twice(m.constant(from))
	}
	p, value := from.(place), newPair()
	m.emit("FLDPQ %d(R%v), (F%v, F%v)", p.offset, m.base(p), value[0], value[1])
	return value
}

// writable returns the registers of a vector that is about to change.
func (m *neon) writable(value vector) pair {
	halves := m.vectors.of(value)
	if halves[0] == halves[1] {
		panic("a vector that shares its halves cannot change")
	}
	return halves
}

// byHalves makes each half of a result from those of two sources; once, if that is enough.
func byHalves(left, right pair, compute func(result, left, right *register)) pair {
	result := twice(newSIMD())
	compute(result[0], left[0], right[0])
	if left[0] != left[1] || right[0] != right[1] {
		result[1] = newSIMD()
		compute(result[1], left[1], right[1])
	}
	return result
}

func (m *neon) load(from operand) vector {
	if _, ok := from.(place); ok {
		return m.vectors.add(m.pairOf(from))
	}
	value := newPair()
	for half, source := range m.pairOf(from) {
		m.emit(moveFormat, source, value[half])
	}
	return m.vectors.add(value)
}

func (m *neon) store(to place, value vector) {
	halves := m.vectors.of(value)
	m.emit("FSTPQ (F%v, F%v), %d(R%v)", halves[0], halves[1], to.offset, m.base(to))
}

func (m *neon) storeFirst(to operand, value vector) {
	switch to := to.(type) {
	case argument:
		m.emit("FMOVS F%v, %s+%d(FP)", m.vectors.of(value)[0], to.name, to.offset)
	case place:
		m.emit("FMOVS F%v, %d(R%v)", m.vectors.of(value)[0], to.offset, m.base(to))
	}
}

func (m *neon) widen(from place) vector {
	bytes, shorts, value := newSIMD(), newSIMD(), newPair()
	m.emit("FMOVD %d(R%v), F%v", from.offset, m.base(from), bytes)
	m.emit("VUXTL V%v.B8, V%v.H8", bytes, shorts)
	m.emit("VUXTL V%v.H4, V%v.S4", shorts, value[0])
	m.emit("VUXTL2 V%v.H8, V%v.S4", shorts, value[1])
	return m.vectors.add(value)
}

func (m *neon) spread(from place, lanes int) vector {
	loaded, value := newSIMD(), newPair()
	switch lanes {
	case 1:
		m.emit("VLD1R (R%v), [V%v.S4]", m.exact(from), loaded)
		value = twice(loaded)
	case 2:
		m.emit("FMOVD %d(R%v), F%v", from.offset, m.base(from), loaded)
		m.emit("VDUP V%v.S[0], V%v.S4", loaded, value[0])
		m.emit("VDUP V%v.S[1], V%v.S4", loaded, value[1])
	case 4:
		m.emit("FMOVQ %d(R%v), F%v", from.offset, m.base(from), loaded)
		m.emit("VZIP1 V%v.S4, V%[1]v.S4, V%v.S4", loaded, value[0])
		m.emit("VZIP2 V%v.S4, V%[1]v.S4, V%v.S4", loaded, value[1])
	}
	return m.vectors.add(value)
}

func (m *neon) gather(from []place) vector {
	if len(from) == 1 {
		return m.load(from[0])
	}
	value := newPair()
	for half, r := range value {
		if len(from) == 2 {
			m.emit("FMOVQ (R%v), F%v", m.exact(from[half]), r)
			continue
		}
		m.emit("FMOVD (R%v), F%v", m.exact(from[2*half]), r)
		m.emit("VLD1 (R%v), V%v.D[1]", m.exact(from[2*half+1]), r)
	}
	return m.vectors.add(value)
}

func (m *neon) scatter(to []place, value vector) {
	if len(to) == 1 {
		m.store(to[0], value)
		return
	}
	for half, r := range m.vectors.of(value) {
		if len(to) == 2 {
			m.emit("FMOVQ F%v, (R%v)", r, m.exact(to[half]))
			continue
		}
		m.emit("FMOVD F%v, (R%v)", r, m.exact(to[2*half]))
		m.emit("VST1 V%v.D[1], (R%v)", r, m.exact(to[2*half+1]))
	}
}

// assembled are the operations that Go's assembler knows. Their operands are in its
// order: right, left, result.
var assembled = map[operation]string{
	addBits:      "VADD V%v.S4, V%v.S4, V%v.S4",
	subtractBits: "VSUB V%v.S4, V%v.S4, V%v.S4",
	and:          "VAND V%v.B16, V%v.B16, V%v.B16",
	shiftLeft:    "VSHL $%d, V%v.S4, V%v.S4",
	addBytes:     "VADD V%v.B16, V%v.B16, V%v.B16",
	minimumBytes: "VUMIN V%v.B16, V%v.B16, V%v.B16",
	equalBytes:   "VCMEQ V%v.B16, V%v.B16, V%v.B16",
}

// combine sets one register. The right side is another, or the count of a shift.
func (m *neon) combine(op operation, result, left *register, right any) {
	if format, ok := assembled[op]; ok {
		m.emit(format, right, left, result)
		return
	}
	m.encode(elementwise[op], result, left, right)
}

func (m *neon) encode(op opcode, operands ...any) {
	m.code = append(m.code, instruction{opcode: op, operands: operands})
}

func (m *neon) apply(op operation, left, right operand) vector {
	first := m.pairOf(left)
	if count, ok := right.(int); ok {
		return m.vectors.add(byHalves(first, first, func(result, left, _ *register) { m.combine(op, result, left, count) }))
	}
	return m.vectors.add(byHalves(first, m.pairOf(right), func(result, left, right *register) { m.combine(op, result, left, right) }))
}

func (m *neon) update(op operation, running, right vector) {
	for half, r := range m.writable(running) {
		m.combine(op, r, r, m.vectors.of(right)[half])
	}
}

func (m *neon) toFloat(integers vector) vector {
	source := m.vectors.of(integers)
	return m.vectors.add(byHalves(source, source, func(result, source, _ *register) { m.encode(convert, result, source) }))
}

func (m *neon) multiplyAdd(a, b, c operand) vector {
	sum := m.load(c)
	m.addProduct(sum, a, b)
	return sum
}

func (m *neon) addProduct(sum, a, b operand) {
	running, ok := sum.(vector)
	if !ok {
		m.store(sum.(place), m.multiplyAdd(a, b, sum))
		return
	}
	left, right := m.pairOf(a), m.pairOf(b)
	for half, r := range m.writable(running) {
		m.emit("VFMLA V%v.S4, V%v.S4, V%v.S4", right[half], left[half], r)
	}
}

// permuted returns value with element i taken from i ^ x, for x of 1, 2 or 4.
func (m *neon) permuted(value pair, x int) pair {
	if x == 4 {
		return pair{value[1], value[0]}
	}
	format := []string{1: "VREV64 V%v.S4, V%v.S4", 2: "VEXT $8, V%v.B16, V%[1]v.B16, V%v.B16"}[x]
	return byHalves(value, value, func(result, source, _ *register) { m.emit(format, source, result) })
}

func (m *neon) permutations(value vector, width int, body func(x int, permuted vector)) {
	all := []pair{m.vectors.of(value)}
	for bit := 1; bit < width; bit *= 2 {
		for x := range bit {
			all = append(all, m.permuted(all[x], bit))
		}
	}
	for x, permuted := range all {
		body(x, m.vectors.add(permuted))
	}
}

func (m *neon) reduce(op operation, value vector, width int) vector {
	if width == 2 {
		return m.apply(op, value, m.vectors.add(m.permuted(m.vectors.of(value), 1)))
	}
	halves := m.vectors.of(value)
	neighbours := func(result, left, right *register) { m.encode(pairwise[op], result, left, right) }
	if width == 8 {
		halves = byHalves(twice(halves[0]), twice(halves[1]), neighbours)
	}
	for range 2 {
		halves = byHalves(halves, halves, neighbours)
	}
	return m.vectors.add(halves)
}
