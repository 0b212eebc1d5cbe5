package kernel

import "math"

const rootHalfBits = 0x3f3504f3 // sqrt(1/2)

// logarithm returns ln x for a positive normal x, to 1e-7 plus rounding. With
// x = 2^e m and s = (m - 1)/(m + 1), it is e ln 2 + 2 (s + s^3/3 + s^5/5 + s^7/7).
func logarithm(x float32) float32 {
	bits := int32(math.Float32bits(x))
	e := (bits - rootHalfBits) >> 23
	m := math.Float32frombits(uint32(bits - e<<23))
	s := (m - 1) / (m + 1)
	t := s * s
	return float32(e)*math.Ln2 + s*(2+t*(2./3+t*(2./5+t*(2./7))))
}

// scaledExponential returns Scale e^x for x in [BeliefFloor, 0]. With
// x = n ln 2 + r, it is 2^n times the series of e^r.
func scaledExponential(x float32) float32 {
	n := int32(x*math.Log2E - 0.5)
	r := x - float32(n)*math.Ln2
	series := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720))))))
	return math.Float32frombits(math.Float32bits(series) + uint32(n+90)<<23)
}

// unscale divides by Scale, and gives 0 in place of a subnormal number.
func unscale(x float32) float32 {
	if x < 0x1p-30 {
		return 0
	}
	return x * (1 / Scale)
}

func magnitude(x float32) float32 {
	return math.Float32frombits(math.Float32bits(x) &^ (1 << 31))
}
