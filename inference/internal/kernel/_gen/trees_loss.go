package main

import "math"

// rows runs a body for each row, and moves on some pointers to rows of so many bytes.
func (t *trees) rows(rowBytes integer, pointers []integer, body func()) {
	t.repeat(t.word("rows"), func() {
		body()
		for _, pointer := range pointers {
			t.advance(pointer, rowBytes)
		}
	})
}

// across runs a body at each vector of a row.
func (t *trees) across(rowBytes integer, body func(at address)) {
	t.upTo(rowBytes, vectorBytes, func(offset integer) {
		body(func(row integer) place { return place{base: row, index: offset, scale: 1} })
	})
}

// softmax makes three passes, since the processor overlaps more rows of a short loop.
func (t *trees) softmax() {
	rowBytes := t.bytesOf("stride")

	t.comment("Subtract the largest score.")
	dst, scores := t.pointer("dst"), t.pointer("scores")
	t.rows(rowBytes, []integer{dst, scores}, func() {
		largest := t.load(float(-math.MaxFloat32))
		t.across(rowBytes, func(at address) { t.update(maximum, largest, t.load(at(scores))) })
		largest = t.reduce(maximum, largest, vectorFloats)
		t.across(rowBytes, func(at address) {
			t.store(at(dst), t.apply(maximum, t.apply(subtract, at(scores), largest), float(t.valueOf("LeastExponent"))))
		})
	})

	t.comment("Take the exponentials.")
	dst = t.pointer("dst")
	t.rows(rowBytes, []integer{dst}, func() {
		t.across(rowBytes, func(at address) { t.store(at(dst), t.exponential(t.load(at(dst)), 1)) })
	})

	t.comment("Divide by their sum.")
	dst = t.pointer("dst")
	t.rows(rowBytes, []integer{dst}, func() {
		total := t.load(float(0))
		t.across(rowBytes, func(at address) { t.update(add, total, t.load(at(dst))) })
		total = t.reduce(add, total, vectorFloats)
		t.across(rowBytes, func(at address) { t.store(at(dst), t.apply(divide, at(dst), total)) })
	})
}

// addCurvature adds |r| (1 - |r|) to a sum.
func (t *trees) addCurvature(sum, residual vector) {
	size := t.apply(and, residual, constant(1<<31-1))
	t.addProduct(sum, size, t.apply(subtract, float(1), size))
}

func (t *trees) sketch() {
	rowBytes, dst, residuals := t.bytesOf("stride"), t.pointer("dst"), t.pointer("residuals")
	basis := []integer{t.pointer("basis")}
	for len(basis) < t.size("Directions") {
		basis = append(basis, t.addressOf(place{base: basis[len(basis)-1], index: rowBytes, scale: 1}))
	}
	t.rows(rowBytes, []integer{residuals}, func() {
		sums, curvature := t.zeros(len(basis)), t.load(float(0))
		t.across(rowBytes, func(at address) {
			residual := t.load(at(residuals))
			for direction, sum := range sums {
				t.addProduct(sum, residual, at(basis[direction]))
			}
			t.addCurvature(curvature, residual)
		})
		t.store(place{base: dst}, t.load(float(0)))
		for part, sum := range append(sums, t.apply(multiply, curvature, float(0.5))) {
			t.storeFirst(place{base: dst, offset: 4 * part}, t.reduce(add, sum, vectorFloats))
		}
		t.storeFirst(place{base: dst, offset: 4 * t.size("Count")}, t.load(float(1)))
		t.advance(dst, vectorBytes)
	})
}

func (t *trees) sum() {
	rowBytes, dst, values := t.bytesOf("stride"), t.pointer("dst"), t.pointer("values")
	t.upTo(rowBytes, vectorBytes, func(integer) {
		sum, curvature := t.load(float(0)), t.load(float(0))
		t.over("rows", 4, func(index place) {
			value := t.load(t.rowOf(values, index, rowBytes))
			t.update(add, sum, value)
			t.addCurvature(curvature, value)
		})
		t.addTo(place{base: dst}, sum)
		t.addTo(place{base: dst, index: rowBytes, scale: 1}, curvature)
		t.advance(dst, vectorBytes)
		t.advance(values, vectorBytes)
	})
}
