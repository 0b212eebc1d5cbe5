package main

import "github.com/mmcloughlin/avo/gotypes"

// product holds the arguments of vectorRows. Its dst and start move on as rows are made.
type product struct {
	machine
	dst, start, column, value integer
	rowBytes                  integer
}

// writeProduct describes the twin of package product's portableRows.
func writeProduct(p *program) {
	const signature = "func(dst []float32, start []int, column []int32, value, src []float32, width, stride int)"
	p.declare("vectorRows", signature, func(parameters, _ *gotypes.Tuple) {
		word := func(c gotypes.Component) integer { return p.loadInteger(locate(c)) }
		pointer := func(name string) integer { return word(parameters.Lookup(name).Base()) }
		r := product{
			machine: p.machine,
			dst:     pointer("dst"), start: pointer("start"), column: pointer("column"), value: pointer("value"),
			rowBytes: word(parameters.Lookup("stride")),
		}
		p.scale(r.rowBytes, 4)
		rows := word(parameters.Lookup("start").Len())
		p.advance(rows, -1)
		firstRowEnd := pointer("src")
		p.advance(firstRowEnd, r.rowBytes)

		p.repeat(rows, func() {
			// Two vectors are a whole cache line, so a wide row fetches each line once.
			src := pointer("src")
			for _, vectors := range []int{2, 1} {
				p.whileRoom(src, vectors*vectorBytes, firstRowEnd, func() { r.addVectors(src, vectors) })
			}
			p.advance(r.start, 8)
		})
	})
}

// addVectors makes the next vectors of a row of dst. Their terms lie at src in the first
// row, and whole rows beyond it.
func (r product) addVectors(src integer, vectors int) {
	// Four independent sums hide the latency of an addition. The first takes the tail.
	const chains = 4
	sums := make([][chains]vector, vectors)
	for v := range sums {
		for i := range chains {
			sums[v][i] = r.load(float(0))
		}
	}
	entry, end := r.loadInteger(place{base: r.start}), r.loadInteger(place{base: r.start, offset: 8})
	for _, count := range []int{chains, 1} {
		r.whileRoom(entry, count, end, func() {
			for i := range count {
				terms := r.loadIndex(place{base: r.column, index: entry, scale: 4, offset: 4 * i})
				r.scale(terms, r.rowBytes)
				r.advance(terms, src)
				factor := r.spread(place{base: r.value, index: entry, scale: 4, offset: 4 * i}, 1)
				for v := range sums {
					r.addProduct(sums[v][i], factor, place{base: terms, offset: v * vectorBytes})
				}
			}
		})
	}
	for v, sum := range sums {
		total := r.apply(add, r.apply(add, sum[0], sum[1]), r.apply(add, sum[2], sum[3]))
		result := place{base: r.dst, offset: v * vectorBytes}
		r.store(result, r.apply(add, total, result))
	}
	r.advance(r.dst, vectors*vectorBytes)
}
