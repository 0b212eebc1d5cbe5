package treekernel

import (
	"math"
	"slices"
)

var portable = Kernels{
	Bin: bin, Route: route, AddLeaves: addLeaves, Softmax: softmax, Sketch: sketch,
	Sum: sum, SumAbove: sumAbove(Directions), SumAboveOne: sumAbove(1), Histogram: histogram,
}

// BinOf returns 0 for a NaN, and otherwise 1 plus the count of the cuts below the value. The cuts must ascend.
func BinOf(value float32, cuts []float32) int {
	if math.IsNaN(float64(value)) {
		return 0
	}
	// A binary search with no branch to mispredict.
	below := 0
	for size := len(cuts); size > 0; size /= 2 {
		step := (size + 1) / 2
		below += step & -isLess(cuts[below+step-1], value)
	}
	return 1 + below
}

func isLess(a, b float32) (one int) {
	if a < b {
		one = 1
	}
	return one
}

func bin(bins []int32, values, cuts []float32) {
	for at, value := range values[:Tile] {
		bins[at] = int32(BinOf(value, cuts))
	}
}

// above is 1 if a > b and otherwise 0, without a branch that could not be predicted.
func above(a, b uint8) uint8 { return uint8((uint32(b) - uint32(a)) >> 31) }

func route(leaves, tile []uint8, steps []Step) {
	var stepOf [MostNodes]int32 // from 1, and 0 for a leaf
	for at, step := range steps {
		stepOf[uint8(step.node)] = int32(at + 1)
	}
	for row := range Tile {
		var node uint8
		for stepOf[node] != 0 {
			step := &steps[stepOf[node]-1]
			node += uint8(step.jump) - 1 + above(tile[int(step.offset)+row], uint8(step.bin))
		}
		leaves[row] = node
	}
}

func addLeaves(scores, values []float32, leaves []uint8, classes, stride int) {
	for row, leaf := range leaves[:Tile] {
		for first := 0; first < stride; first += Vector {
			addVector(scores[row*stride+first:], values[int(leaf)*classes+first:])
		}
	}
}

func addVector(dst, src []float32) {
	d, s := (*[Vector]float32)(dst), (*[Vector]float32)(src)
	d[0], d[1], d[2], d[3] = d[0]+s[0], d[1]+s[1], d[2]+s[2], d[3]+s[3]
	d[4], d[5], d[6], d[7] = d[4]+s[4], d[5]+s[5], d[6]+s[6], d[7]+s[7]
}

func softmax(dst, scores []float32, rows, stride int) {
	least := float32(math.Exp(LeastExponent))
	for row := range rows {
		powers, own := dst[row*stride:][:stride], scores[row*stride:][:stride]
		largest, total := slices.Max(own), float32(0)
		for class, score := range own {
			powers[class] = least
			if score-largest > LeastExponent {
				powers[class] = float32(math.Exp(float64(score - largest)))
			}
			total += powers[class]
		}
		for class := range powers {
			powers[class] /= total
		}
	}
}

// curvature returns p (1 - p) from a residual.
func curvature(residual float32) float32 {
	size := math.Float32frombits(math.Float32bits(residual) &^ (1 << 31))
	return size * (1 - size)
}

func sketch(dst, residuals, basis []float32, rows, stride int) {
	for row := range rows {
		var a, b, c, h float32
		for class, residual := range residuals[row*stride:][:stride] {
			a += residual * basis[class]
			b += residual * basis[stride+class]
			c += residual * basis[2*stride+class]
			h += curvature(residual)
		}
		*(*[Vector]float32)(dst[row*Vector:]) = [Vector]float32{a, b, c, Curvature: h / 2, Count: 1}
	}
}

func sum(dst, values []float32, rows []int32, stride int) {
	for first := 0; first < stride; first += Vector {
		var sums, curvatures [Vector]float32
		for _, row := range rows {
			for at, value := range (*[Vector]float32)(values[int(row)*stride+first:]) {
				sums[at] += value
				curvatures[at] += curvature(value)
			}
		}
		addVector(dst[first:], sums[:])
		addVector(dst[stride+first:], curvatures[:])
	}
}

func sumAbove(directions int) func(dst, sketches []float32, bins []uint8, thresholds, rows []int32, rowBytes int) {
	return func(dst, sketches []float32, bins []uint8, thresholds, rows []int32, rowBytes int) {
		for column, threshold := range thresholds[:Group] {
			var a, b, c, h, count float32
			for _, row := range rows {
				s := (*[Vector]float32)(sketches[int(row)*Vector:])
				weight := [2]float32{0, 1}[above(bins[int(row)*rowBytes+column], uint8(threshold))&1]
				a, b, c, h, count = a+weight*s[0], b+weight*s[1], c+weight*s[2], h+weight*s[Curvature], count+weight
			}
			for place, total := range [...]float32{a, b, c, Curvature: h, Count: count} {
				if place < directions || place >= Directions {
					dst[place*Group+column] += total
				}
			}
		}
	}
}

func histogram(dst, sketches []float32, bins []uint8, rows []int32, columns, rowBytes int) {
	for _, row := range rows {
		for column, bin := range bins[int(row)*rowBytes:][:columns] {
			addVector(dst[(column*Buckets+int(bin))*Vector:], sketches[int(row)*Vector:])
		}
	}
}
