package main

import "github.com/mmcloughlin/avo/gotypes"

// trees writes the twins of package treekernel's portable loops.
type trees struct {
	*program
	parameters *gotypes.Tuple // of the function being written
}

func writeTrees(p *program) {
	t := &trees{program: p}
	const splits = "dst, sketches []float32, bins []uint8, thresholds, rows []int32, rowBytes int"
	t.kernel("Bin", "bins []int32, values, cuts []float32", t.bin)
	t.kernel("Route", "leaves, tile []uint8, steps []Step", t.route)
	t.kernel("AddLeaves", "scores, values []float32, leaves []uint8, classes, stride int", t.addLeaves)
	t.kernel("Softmax", "dst, scores []float32, rows, stride int", t.softmax)
	t.kernel("Sketch", "dst, residuals, basis []float32, rows, stride int", t.sketch)
	t.kernel("Sum", "dst, values []float32, rows []int32, stride int", t.sum)
	t.kernel("SumAbove", splits, func() { t.sumAbove(t.size("Directions")) })
	t.kernel("SumAboveOne", splits, func() { t.sumAbove(1) })
	t.kernel("Histogram", "dst, sketches []float32, bins []uint8, rows []int32, columns, rowBytes int", t.histogram)
}

func (t *trees) kernel(name, parameters string, body func()) {
	t.declare("vector"+name, "func("+parameters+")", func(parameters, _ *gotypes.Tuple) {
		t.parameters = parameters
		body()
	})
}

func (t *trees) size(name string) int { return int(t.valueOf(name)) }

func (t *trees) word(name string) integer { return t.loadInteger(locate(t.parameters.Lookup(name))) }

func (t *trees) pointer(name string) integer {
	return t.loadInteger(locate(t.parameters.Lookup(name).Base()))
}

// bytesOf returns the bytes in a parameter's number of floats.
func (t *trees) bytesOf(name string) integer {
	floats := t.word(name)
	t.scale(floats, 4)
	return floats
}

// over runs a body with the place of each element of a slice.
func (t *trees) over(name string, elementBytes int, body func(element place)) {
	element := t.pointer(name)
	t.repeat(t.loadInteger(locate(t.parameters.Lookup(name).Len())), func() {
		body(place{base: element})
		t.advance(element, elementBytes)
	})
}

// rowOf returns the place of the row that an index names. Its size is an int or an integer.
func (t *trees) rowOf(base integer, index place, rowBytes operand) place {
	row := t.loadIndex(index)
	t.scale(row, rowBytes)
	t.advance(row, base)
	return place{base: row}
}

func (t *trees) zeros(count int) []vector {
	vectors := make([]vector, count)
	for at := range vectors {
		vectors[at] = t.load(float(0))
	}
	return vectors
}

func (t *trees) addTo(sum place, value vector) { t.store(sum, t.apply(add, value, sum)) }

// bin compares some vectors of values with every cut. No cut is below a NaN.
func (t *trees) bin() {
	const vectors, leastNaN = 4, 0x7f800001
	bins, values := t.pointer("bins"), t.pointer("values")
	end := t.addressOf(place{base: values, offset: 4 * t.size("Tile")})
	t.whileRoom(values, vectors*vectorBytes, end, func() {
		loaded, counts := make([]vector, vectors), t.zeros(vectors)
		for v := range vectors {
			loaded[v] = t.load(place{base: values, offset: v * vectorBytes})
			isNumber := t.apply(greaterBits, constant(leastNaN), t.apply(and, loaded[v], constant(1<<31-1)))
			t.update(subtractBits, counts[v], isNumber)
		}
		t.over("cuts", 4, func(element place) {
			cut := t.spread(element, 1)
			for v, count := range counts {
				t.update(subtractBits, count, t.apply(greater, loaded[v], cut))
			}
		})
		for _, count := range counts {
			t.store(place{base: bins}, count)
			t.advance(bins, vectorBytes)
		}
	})
}

// route keeps each row's node in a byte, and moves on those that are at each step's node.
func (t *trees) route() {
	const stepBytes = 16
	tile, nodes := t.pointer("tile"), t.zeros(t.size("Tile")/vectorBytes)
	t.over("steps", stepBytes, func(step place) {
		column := t.loadIndex(step)
		t.advance(column, tile)
		node, jump, threshold := t.spread(step.plus(4), 1), t.spread(step.plus(8), 1), t.spread(step.plus(12), 1)
		for v, current := range nodes {
			bins := t.load(place{base: column, offset: v * vectorBytes})
			low := t.apply(equalBytes, t.apply(minimumBytes, bins, threshold), bins) // -1 for the left child
			t.update(addBytes, current, t.apply(and, t.apply(addBytes, low, jump), t.apply(equalBytes, current, node)))
		}
	})
	leaves := t.pointer("leaves")
	for v, leaf := range nodes {
		t.store(place{base: leaves, offset: v * vectorBytes}, leaf)
	}
}

func (t *trees) addLeaves() {
	const unrolled = 8
	leafBytes, rowBytes := t.bytesOf("classes"), t.bytesOf("stride")
	t.upTo(rowBytes, vectorBytes, func(offset integer) {
		scores, values, leaves := t.pointer("scores"), t.pointer("values"), t.pointer("leaves")
		t.advance(scores, offset)
		t.advance(values, offset)
		end := t.addressOf(place{base: leaves, offset: t.size("Tile")})
		t.whileRoom(leaves, unrolled, end, func() {
			for row := range unrolled {
				leaf := t.loadByte(place{base: leaves, offset: row})
				t.scale(leaf, leafBytes)
				t.addTo(place{base: scores}, t.load(place{base: values, index: leaf, scale: 1}))
				t.advance(scores, rowBytes)
			}
		})
	})
}

// sumAbove compares a vector of columns with their thresholds, and masks each part of the sketch.
func (t *trees) sumAbove(directions int) {
	group := t.size("Group")
	parts := append([]int{0, 1, 2}[:directions], t.size("Curvature"))
	counts, sums := t.zeros(group/vectorFloats), make([][]vector, len(parts))
	for at := range sums {
		sums[at] = t.zeros(len(counts))
	}
	sketches, bins, thresholds, rowBytes := t.pointer("sketches"), t.pointer("bins"), t.pointer("thresholds"), t.word("rowBytes")
	t.over("rows", 4, func(index place) {
		row, sketch := t.rowOf(bins, index, rowBytes), t.rowOf(sketches, index, vectorBytes)
		masks := make([]vector, len(counts))
		for v := range masks {
			masks[v] = t.apply(greaterBits, t.widen(row.plus(v*vectorFloats)), place{base: thresholds, offset: v * vectorBytes})
			t.update(subtractBits, counts[v], masks[v])
		}
		for at, part := range parts {
			value := t.spread(sketch.plus(4*part), 1)
			for v, mask := range masks {
				t.update(add, sums[at][v], t.apply(and, mask, value))
			}
		}
	})
	dst := t.pointer("dst")
	for v, count := range counts {
		total := place{base: dst, offset: v * vectorBytes}
		for at, part := range parts {
			t.addTo(total.plus(4*group*part), sums[at][v])
		}
		t.addTo(total.plus(4*group*t.size("Count")), t.toFloat(count))
	}
}

func (t *trees) histogram() {
	sketches, bins, columns, rowBytes := t.pointer("sketches"), t.pointer("bins"), t.word("columns"), t.word("rowBytes")
	t.over("rows", 4, func(index place) {
		sketch := t.load(t.rowOf(sketches, index, vectorBytes))
		row, buckets := t.rowOf(bins, index, rowBytes), t.pointer("dst")
		end := t.addressOf(place{base: row.base, index: columns, scale: 1})
		for _, count := range []int{4, 1} {
			t.whileRoom(row.base, count, end, func() {
				for column := range count {
					bucket := t.loadByte(row.plus(column))
					t.scale(bucket, vectorBytes)
					t.advance(bucket, buckets)
					t.addTo(place{base: bucket}, sketch)
					t.advance(buckets, t.size("Buckets")*vectorBytes)
				}
			})
		}
	})
}
