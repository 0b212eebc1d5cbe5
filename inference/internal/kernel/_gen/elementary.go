package main

import "math"

// polynomial evaluates by Horner's rule, with the highest coefficient first.
func (p *program) polynomial(x vector, coefficients ...float64) operand {
	var result operand = float(coefficients[0])
	for _, coefficient := range coefficients[1:] {
		result = p.multiplyAdd(result, x, float(coefficient))
	}
	return result
}

func (e *emitter) logarithm(x operand) operand {
	value := e.load(x)
	exponent := e.apply(shiftRight, e.apply(subtractBits, value, float(math.Sqrt(0.5))), 23)
	m := e.apply(subtractBits, value, e.apply(shiftLeft, exponent, 23))
	s := e.apply(divide, e.apply(subtract, m, float(1)), e.apply(add, m, float(1)))
	result := e.apply(multiply, s, e.polynomial(e.apply(multiply, s, s), 2./7, 2./5, 2./3, 2))
	e.addProduct(result, e.toFloat(exponent), float(math.Ln2))
	return result
}

// exponential returns scale exp(x), for a scale that is a power of two.
func (p *program) exponential(x vector, scale float64) vector {
	// Adding 1.5 * 2^23 rounds to an integer, which lands in the lowest bits.
	rounder := float(3<<22 + math.Log2(scale))
	rounded := p.load(rounder)
	p.addProduct(rounded, x, float(math.Log2E))
	r := p.multiplyAdd(p.apply(subtract, rounded, rounder), float(-math.Ln2), x)
	series := p.polynomial(r, 1./720, 1./120, 1./24, 1./6, 1./2, 1, 1)
	return p.apply(addBits, series, p.apply(shiftLeft, rounded, 23))
}

func (e *emitter) scaledExponential(x vector) vector { return e.exponential(x, e.valueOf("Scale")) }

// maxMagnitude raises a running maximum of magnitudes. Compared as integers, a NaN is
// the largest, and so is never lost.
func (e *emitter) maxMagnitude(largest, value vector) {
	e.update(maximumBits, largest, e.apply(and, value, constant(1<<31-1)))
}

// returnLargest returns the largest element, times a factor.
func (e *emitter) returnLargest(largest vector, factor float64) {
	largest = e.reduce(maximumBits, largest, vectorFloats)
	e.storeFirst(locate(e.results.At(0)), e.apply(multiply, largest, float(factor)))
}
