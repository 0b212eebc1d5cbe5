package treekernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// trial is random inputs of one random shape.
type trial struct {
	*testing.T
	random          *rand.Rand
	classes, stride int
	rows            []int32 // some of a tile's; at times none
}

func eachTrial(t *testing.T, run func(trial)) {
	if accelerated() == nil {
		t.Skip("this processor has no vector kernels")
	}
	for seed := range 80 {
		r := trial{T: t, random: rand.New(rand.NewPCG(uint64(seed), 1)), classes: 1 + seed/2}
		r.stride = (r.classes + Vector - 1) / Vector * Vector
		for _, row := range r.random.Perm(Tile)[:seed*7%Tile] {
			r.rows = append(r.rows, int32(row))
		}
		run(r)
	}
}

// floats lie between -size and size.
func (r trial) floats(count int, size float32) []float32 {
	values := make([]float32, count)
	for at := range values {
		values[at] = size * (2*r.random.Float32() - 1)
	}
	return values
}

func (r trial) bytes(count, limit int) []uint8 {
	values := make([]uint8, count)
	for at := range values {
		values[at] = uint8(r.random.IntN(limit))
	}
	return values
}

// compare runs both versions on the same random output, between guards that neither may touch.
// Their results must agree within relative * |result| + absolute.
func (r trial) compare(size int, relative, absolute float64, run func(k *Kernels, dst []float32)) {
	r.Helper()
	const guard = 2 * Vector
	want := r.floats(guard+size+guard, 1)
	got := slices.Clone(want)
	run(&portable, want[guard:][:size:size])
	run(accelerated(), got[guard:][:size:size])
	for at := range want {
		if !(math.Abs(float64(got[at]-want[at])) <= relative*math.Abs(float64(want[at]))+absolute) {
			r.Fatalf("with %d classes and %d rows, float %d of %d is %g, not %g", r.classes, len(r.rows), at-guard, size, got[at], want[at])
		}
	}
}

func TestBin(t *testing.T) {
	nan, infinite := float32(math.NaN()), float32(math.Inf(1))
	eachTrial(t, func(r trial) {
		cuts, values := r.floats(r.classes-1, 1), r.floats(Tile, 1)
		copy(cuts, []float32{0, 1e-44})
		slices.Sort(cuts)
		copy(values, append([]float32{nan, -nan, infinite, -infinite, -1 / infinite, 3e-44}, cuts...))
		want, got := make([]int32, Tile+Vector), make([]int32, Tile+Vector)
		portable.Bin(want[:Tile], values, cuts)
		accelerated().Bin(got[:Tile], values, cuts)
		if !slices.Equal(got, want) {
			t.Fatalf("among %d cuts the bins are %v, not %v", len(cuts), got, want)
		}
	})
}

func TestRoute(t *testing.T) {
	const columns = 5
	eachTrial(t, func(r trial) {
		var steps []Step
		open := []int{0}
		for left := 1; left+1 < MostNodes && len(steps) < len(r.rows); left += 2 {
			at := r.random.IntN(len(open))
			steps = append(steps, NewStep(uint8(open[at]), uint8(left), uint8(r.random.IntN(256)), r.random.IntN(columns)))
			open[at] = left
			open = append(open, left+1)
		}
		tile, want := r.bytes(columns*Tile, 256), r.bytes(Tile+Vector, 256)
		got := slices.Clone(want)
		portable.Route(want[:Tile], tile, steps)
		accelerated().Route(got[:Tile], tile, steps)
		if !slices.Equal(got, want) {
			t.Fatalf("after %d steps the leaves are %v, not %v", len(steps), got, want)
		}
	})
}

func TestAddLeaves(t *testing.T) {
	eachTrial(t, func(r trial) {
		values, leaves := r.floats(MostNodes*r.classes+Vector, 1), r.bytes(Tile, MostNodes)
		r.compare(Tile*r.stride, 0, 0, func(k *Kernels, dst []float32) { k.AddLeaves(dst, values, leaves, r.classes, r.stride) })
	})
}

func TestSoftmax(t *testing.T) {
	eachTrial(t, func(r trial) {
		scores := r.floats(len(r.rows)*r.stride, []float32{0, 1, 30, 1e4}[r.random.IntN(4)])
		for at := range scores {
			if at%r.stride >= r.classes {
				scores[at] = -1e30
			}
		}
		r.compare(len(scores), 2e-6, 0, func(k *Kernels, dst []float32) { k.Softmax(dst, scores, len(r.rows), r.stride) })
	})
}

func TestSketch(t *testing.T) {
	eachTrial(t, func(r trial) {
		residuals, basis := r.floats(len(r.rows)*r.stride, 1), r.floats(Directions*r.stride, 2)
		r.compare(len(r.rows)*Vector, 0, 1e-5, func(k *Kernels, dst []float32) { k.Sketch(dst, residuals, basis, len(r.rows), r.stride) })
	})
}

func TestSum(t *testing.T) {
	eachTrial(t, func(r trial) {
		values := r.floats(Tile*r.stride, 1)
		r.compare(2*r.stride, 1e-6, 1e-6, func(k *Kernels, dst []float32) { k.Sum(dst, values, r.rows, r.stride) })
	})
}

func TestSumAbove(t *testing.T) {
	eachTrial(t, func(r trial) {
		rowBytes := Group + r.random.IntN(50)
		sketches, bins := r.floats(Tile*Vector, 1), r.bytes(Tile*rowBytes, 256)
		var thresholds []int32
		for _, bin := range r.bytes(Group, 256) {
			thresholds = append(thresholds, int32(bin))
		}
		r.compare((Count+1)*Group, 0, 0, func(k *Kernels, dst []float32) { k.SumAbove(dst, sketches, bins, thresholds, r.rows, rowBytes) })
		r.compare((Count+1)*Group, 0, 0, func(k *Kernels, dst []float32) { k.SumAboveOne(dst, sketches, bins, thresholds, r.rows, rowBytes) })
	})
}

func TestHistogram(t *testing.T) {
	eachTrial(t, func(r trial) {
		columns := r.random.IntN(20)
		rowBytes := columns + r.random.IntN(Group)
		sketches, bins := r.floats(Tile*Vector, 1), r.bytes(Tile*rowBytes, Buckets)
		r.compare(columns*Buckets*Vector, 0, 0, func(k *Kernels, dst []float32) { k.Histogram(dst, sketches, bins, r.rows, columns, rowBytes) })
	})
}
