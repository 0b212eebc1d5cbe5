package learn

import "math"

// coordinates are the optimiser's view z of the free weights. About a start x0,
//
//	omega = limit(x0 + P z)
//
// where P is the preconditioner, and limit keeps each weight within its bound.
type coordinates struct {
	*preconditioner
	start []float64 // x0, by free weight
	slope []float64 // of limit at the last weights, by free weight
	spare []float64 // by weight
}

func newCoordinates(p *preconditioner, omega []float64) *coordinates {
	c := &coordinates{preconditioner: p, start: make([]float64, len(p.free)), slope: make([]float64, len(p.free)), spare: make([]float64, len(omega))}
	for nth, at := range p.free {
		c.start[nth] = inverseLimit(omega[at], p.bounds[nth])
	}
	return c
}

// weights sets the free weights of omega for the coordinates z.
func (c *coordinates) weights(omega, z []float64) {
	clear(c.spare)
	for nth, at := range c.free {
		c.spare[at] = z[nth]
	}
	c.multiply(c.spare)
	for nth, at := range c.free {
		omega[at], c.slope[nth] = limit(c.start[nth]+c.spare[at], c.bounds[nth])
	}
}

// backward turns a gradient by omega, at the last weights, into one by z.
func (c *coordinates) backward(dst, gradient []float64) {
	clear(c.spare)
	for nth, at := range c.free {
		c.spare[at] = c.slope[nth] * gradient[at]
	}
	c.multiplyTransposed(c.spare)
	for nth, at := range c.free {
		dst[nth] = c.spare[at]
	}
}

// limit is x up to half of the bound, and a sine from there on. Unlike tanh it
// reaches the bound at a finite x, from which a weight can come back.
func limit(x, bound float64) (value, slope float64) {
	half := bound / 2
	if math.Abs(x) <= half {
		return x, 1
	}
	sine, cosine := math.Sincos(math.Abs(x)/half - 1)
	return math.Copysign(half*(1+sine), x), cosine
}

// inverseLimit inverts limit, but stays short of the sine's peak, where the slope is 0.
func inverseLimit(value, bound float64) float64 {
	const highest = 0.999
	half := bound / 2
	if math.Abs(value) <= half {
		return value
	}
	return math.Copysign(half*(1+math.Asin(min(highest, math.Abs(value)/half-1))), value)
}
