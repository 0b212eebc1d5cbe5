package product

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference/parallel"
)

func TestProductsMatchPlainSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	kernels := []addRows{portableRows}
	if vector := accelerated(); vector != nil {
		kernels = append(kernels, vector)
	}
	for _, width := range []int{1, 2, 3, 7, 8, 9, 16, 26, 33, 70} {
		const rows, columns = 1500, 37
		s, src, base := &Sparse{Columns: columns, Start: []int{0}}, NewDense(columns, width), NewDense(rows, width)
		for at := range columns * width {
			src.Row(at / width)[at%width] = float32(random.NormFloat64())
		}
		want := make([]float64, rows*width)
		for row := range rows {
			base.Row(row)[0], want[row*width] = 1, 1
			for _, column := range random.Perm(columns)[:random.IntN(20)] {
				value := float32(random.NormFloat64())
				s.Column, s.Value = append(s.Column, int32(column)), append(s.Value, value)
				for at, weight := range src.Row(column) {
					want[row*width+at] += float64(value) * float64(weight)
				}
			}
			s.Start = append(s.Start, len(s.Value))
		}
		for kernel, add := range kernels {
			for _, matrix := range []*Sparse{s, s.Transposed().Transposed()} {
				dst := NewDense(rows, width)
				matrix.apply(dst, base, src, parallel.NewTeam(2), add)
				for at, value := range want {
					if got := dst.Row(at / width)[at%width]; !(math.Abs(float64(got)-value) < 1e-4) {
						t.Fatalf("kernel %d, width %d: entry %d is %g, not %g", kernel, width, at, got, value)
					}
				}
			}
		}
	}
}

// The terms are small integers times a power of two, so every order of summing is exact:
// among subnormal numbers, which a product keeps, and near the largest.
func TestTheVectorKernelMatchesItsTwinExactly(t *testing.T) {
	vector := accelerated()
	if vector == nil {
		t.Skip("this processor has no vector kernel")
	}
	random := rand.New(rand.NewPCG(2, 2))
	for _, unit := range []float32{0x1p-149, 1, 0x1p116} {
		for width := 1; width <= 33; width++ {
			const rows, columns = 14, 13
			small := func() float32 { return float32(random.IntN(15) - 7) }
			s, src := &Sparse{Start: []int{0}}, NewDense(columns, width)
			for at := range columns * width {
				src.Row(at / width)[at%width] = unit * small()
			}
			for _, entries := range random.Perm(rows) { // every length of tail, and an empty row
				for _, column := range random.Perm(columns)[:entries] {
					s.Column, s.Value = append(s.Column, int32(column)), append(s.Value, small())
				}
				s.Start = append(s.Start, len(s.Value))
			}
			// The rows outside the range must stay as they are.
			from := random.IntN(rows)
			to := from + random.IntN(rows-from+1)
			run := func(add addRows) []float32 {
				dst := slices.Repeat([]float32{unit}, (rows+1)*src.Stride)
				add(dst[from*src.Stride:to*src.Stride], s.Start[from:to+1], s.Column, s.Value, src.Values, width, src.Stride)
				return dst
			}
			got, want := run(vector), run(portableRows)
			if !slices.Equal(got, want) {
				t.Fatalf("unit %g, width %d, rows %d to %d: got %g, not %g", unit, width, from, to, got, want)
			}
		}
	}
}
