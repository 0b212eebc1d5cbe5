package main

import "github.com/mmcloughlin/avo/gotypes"

// writeProduct describes the twin of package product's portableRows.
func writeProduct(p *program) {
	const signature = "func(dst []float32, start []int, column []int32, value, src []float32, width, stride int)"
	p.declare("vectorRows", signature, func(parameters, _ *gotypes.Tuple) {
		pointer := func(name string) integer { return p.loadInteger(locate(parameters.Lookup(name).Base())) }
		dst, start, column, value, src := pointer("dst"), pointer("start"), pointer("column"), pointer("value"), pointer("src")
		rows, rowBytes := p.loadInteger(locate(parameters.Lookup("start").Len())), p.loadInteger(locate(parameters.Lookup("stride")))
		p.advance(rows, -1)
		p.scale(rowBytes, 4)

		p.repeat(rows, func() {
			p.upTo(rowBytes, vectorBytes, func(offset integer) {
				terms := p.addressOf(place{base: src, index: offset, scale: 1})
				entry, end := p.loadInteger(place{base: start}), p.loadInteger(place{base: start, offset: 8})

				// Four independent sums hide the latency of an addition. The first takes the tail.
				sums := []vector{p.load(float(0)), p.load(float(0)), p.load(float(0)), p.load(float(0))}
				for _, count := range []int{len(sums), 1} {
					p.whileRoom(entry, count, end, func() {
						for i, sum := range sums[:count] {
							row := p.loadIndex(place{base: column, index: entry, scale: 4, offset: 4 * i})
							p.scale(row, rowBytes)
							factor := p.spread(place{base: value, index: entry, scale: 4, offset: 4 * i}, 1)
							p.addProduct(sum, factor, place{base: terms, index: row, scale: 1})
						}
					})
				}
				total := p.apply(add, p.apply(add, sums[0], sums[1]), p.apply(add, sums[2], sums[3]))
				result := place{base: dst, index: offset, scale: 1}
				p.store(result, p.apply(add, total, result))
			})
			p.advance(dst, rowBytes)
			p.advance(start, 8)
		})
	})
}
