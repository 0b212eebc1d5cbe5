package kernel

import "math"

// forward is the belief-propagation update; Kernel.Forward has its equations.
func forward(b *Block) float32 {
	states, stride, lanes := b.States, b.Stride, b.Lanes
	var residual float32
	first := 0
	for group, degree := range b.Degrees {
		end := first + int(degree)
		for lane := range lanes {
			node := group*lanes + lane
			sum := b.Sum[node*stride:][:states]
			copy(sum, b.Potential[node*stride:])
			for slot := first; slot < end; slot++ {
				at := slot*lanes + lane
				q, message := b.Incoming[at*stride:][:states], b.Message[at*stride:][:states]
				//lint:ignore S1001 a few floats do not repay the call that copy makes
				for state, value := range b.Cells[b.Cell[at]:][:states] {
					q[state] = value
				}
				b.multiply(message, b.table(slot, lane), q)
				rho := b.Rho[at]
				for state, value := range message {
					sum[state] += rho * logarithm(value)
				}
			}
			marginal := b.Marginal[node*stride:][:states]
			gap := damp(b.Belief[node*stride:][:states], marginal, sum, b.Spare[:states], b.Step[node])
			residual = max(residual, gap*max(b.Step[node], b.LeastStep))
			for at := first*lanes + lane; at < end*lanes; at += lanes {
				send(b.Cells[b.Cell[at]:][:states], marginal, b.Message[at*stride:][:states])
			}
		}
		first = end
	}
	return residual / Scale
}

func (b *Block) table(slot, lane int) []float32 {
	return b.Tables[int(b.Table[slot])+lane*b.Stride*b.Stride:]
}

// multiply sets dst = K q.
func (b *Block) multiply(dst, table, q []float32) {
	if b.Diagonal {
		multiplyDiagonal(dst, table, table[b.Stride:], q)
	} else {
		multiplyDense(dst, table, q, b.Stride)
	}
}

func multiplyDiagonal(dst, constant, excess, q []float32) {
	var total float32
	for state, value := range q {
		total += constant[state] * value
	}
	for state, value := range q {
		dst[state] = total + excess[state]*value
	}
}

// multiplyDense takes two rows at a time, to shorten the chains of sums.
func multiplyDense(dst, table, q []float32, stride int) {
	for row := 0; row < len(dst); row += 2 {
		upper, lower := table[row*stride:][:len(q)], table[(row+1)*stride:][:len(q)]
		var first, second float32
		for state, value := range q {
			first += upper[state] * value
			second += lower[state] * value
		}
		dst[row] = first
		if row+1 < len(dst) {
			dst[row+1] = second
		}
	}
}

func damp(belief, marginal, sum, undamped []float32, step float32) (residual float32) {
	softmax(undamped, sum)
	for state, value := range sum {
		if gap := magnitude(undamped[state] - marginal[state]); gap > residual {
			residual = gap
		}
		belief[state] += step * (value - belief[state])
	}
	softmax(marginal, belief)
	return residual
}

// softmax also moves the largest logit to 0 and applies BeliefFloor.
func softmax(dst, logits []float32) {
	largest := logits[0]
	for _, value := range logits {
		largest = max(largest, value)
	}
	var total float32
	for state, value := range logits {
		value -= largest
		if value < BeliefFloor {
			value = BeliefFloor
		}
		logits[state] = value
		dst[state] = scaledExponential(value)
		total += dst[state]
	}
	factor := Scale / total
	for state := range dst {
		dst[state] *= factor
	}
}

// Bits of float32 values.
var oneBits, floorBits = int32(math.Float32bits(1)), int32(math.Float32bits(MessageFloor))

const exponentBits = 0x7f800000

// send sets q = marginal / message, times the power of two that brings its largest
// entry into [1, 2). Adding to the exponent is exact, and avoids subnormal numbers.
func send(q, marginal, message []float32) {
	var largest int32
	for state := range q {
		q[state] = marginal[state] / message[state]
		largest = max(largest, int32(math.Float32bits(q[state])))
	}
	shift := oneBits - largest&exponentBits
	for state, value := range q {
		q[state] = math.Float32frombits(uint32(max(floorBits, int32(math.Float32bits(value))+shift)))
	}
}

func linear(b *Block) float32 {
	states, stride, lanes := b.States, b.Stride, b.Lanes
	var residual float32
	first := 0
	for group, degree := range b.Degrees {
		end := first + int(degree)
		for lane := range lanes {
			node := group*lanes + lane
			sum, weighted := b.Sum[node*stride:][:states], b.Spare[:states]
			copy(sum, b.Potential[node*stride:])
			for slot := first; slot < end; slot++ {
				at := slot*lanes + lane
				q, change := b.Incoming[at*stride:][:states], b.Change[at*stride:][:states]
				for state, value := range b.Cells[b.Cell[at]:][:states] {
					change[state] = value
					weighted[state] = value * q[state]
				}
				moved := b.Scratch[at*stride:][:states]
				rho := b.Rho[at]
				b.multiply(moved, b.table(slot, lane), weighted)
				for state, value := range b.Message[at*stride:][:states] {
					moved[state] /= value
					sum[state] += rho * moved[state]
				}
			}
			belief := b.Belief[node*stride:][:states]
			gap := dampLinear(belief, b.Marginal[node*stride:][:states], sum, b.Step[node])
			residual = max(residual, gap*max(b.Step[node], b.LeastStep))
			for at := first*lanes + lane; at < end*lanes; at += lanes {
				cell := b.Cells[b.Cell[at]:][:states]
				for state, value := range b.Scratch[at*stride:][:states] {
					cell[state] = belief[state] - value
				}
			}
		}
		first = end
	}
	return residual
}

func dampLinear(belief, marginal, sum []float32, step float32) (residual float32) {
	var mean float32
	for state, value := range sum {
		mean += unscale(marginal[state]) * value
	}
	for state, value := range sum {
		move := value - mean - belief[state]
		if gap := magnitude(unscale(marginal[state]) * move); gap > residual {
			residual = gap
		}
		belief[state] += step * move
	}
	return residual
}

func outer(b *Block) {
	states, stride, lanes := b.States, b.Stride, b.Lanes
	slot := 0
	for group, degree := range b.Degrees {
		for end := slot + int(degree); slot < end; slot++ {
			for lane := range lanes {
				at, node := slot*lanes+lane, group*lanes+lane
				q, change := b.Incoming[at*stride:][:states], b.Change[at*stride:][:states]
				table := b.table(slot, lane)
				for receiver, value := range b.Marginal[node*stride:][:states] {
					factor := b.Rho[at] * unscale(value/b.Message[at*stride+receiver])
					sent := b.Belief[node*stride+receiver] - b.Scratch[at*stride+receiver]
					if b.Diagonal {
						table[receiver] += factor * q[receiver] * (sent + change[receiver])
						continue
					}
					row := table[receiver*stride:][:states]
					for sender, weight := range q {
						row[sender] += factor * weight * (sent + change[sender])
					}
				}
			}
		}
	}
}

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
