// Package product multiplies a sparse matrix by a tall, narrow one in single
// precision: features by weights, and the graph's averaging by scores.
package product

import (
	"os"
	"slices"
	"sort"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// Sparse is a matrix by rows: row i has the entries Start[i] to Start[i+1].
type Sparse struct {
	Columns int
	Start   []int
	Column  []int32
	Value   []float32
}

// Dense is a matrix whose rows are padded with zeros to whole vectors.
type Dense struct {
	Width, Stride int
	Values        []float32
}

// NewDense returns a matrix of zeros.
func NewDense(rows, width int) Dense {
	const vector = 8 // floats: one register of AVX2, or two of NEON
	stride := (width + vector - 1) / vector * vector
	return Dense{width, stride, make([]float32, rows*stride)}
}

// Row returns a row without its padding.
func (d Dense) Row(row int) []float32 { return d.Values[row*d.Stride:][:d.Width] }

// addRows adds to each row of dst its entries' combination of the rows of src.
type addRows func(dst []float32, start []int, column []int32, value, src []float32, width, stride int)

// Apply sets dst = base + s src. A base without values is zero; base may be dst.
func (s *Sparse) Apply(dst, base, src Dense, team *parallel.Team) {
	add := accelerated()
	if add == nil || os.Getenv("BALLAST_KERNEL") == "portable" {
		add = portableRows
	}
	s.apply(dst, base, src, team, add)
}

func (s *Sparse) apply(dst, base, src Dense, team *parallel.Team, add addRows) {
	const workPerTask = 1 << 13
	rows := len(s.Start) - 1
	if len(dst.Values) != rows*src.Stride || len(src.Values) != s.Columns*src.Stride {
		panic("product: the sizes do not match")
	}
	rowAt := func(work int) int { return sort.Search(rows, func(row int) bool { return s.Start[row]+row >= work }) }
	team.Ranges(len(s.Value)+rows, workPerTask, func(from, to int) {
		from, to = rowAt(from), rowAt(to)
		part := dst.Values[from*dst.Stride : to*dst.Stride]
		if base.Values == nil {
			clear(part)
		} else {
			copy(part, base.Values[from*dst.Stride:])
		}
		add(part, s.Start[from:to+1], s.Column, s.Value, src.Values, src.Width, src.Stride)
	})
}

// portableRows keeps four sums in registers, which the padding always allows.
func portableRows(dst []float32, start []int, column []int32, value, src []float32, width, stride int) {
	for row := range len(start) - 1 {
		columns, values := column[start[row]:start[row+1]], value[start[row]:start[row+1]]
		for first := 0; first < width; first += 4 {
			sums := (*[4]float32)(dst[row*stride+first:])
			a, b, c, d := sums[0], sums[1], sums[2], sums[3]
			for at, factor := range values {
				terms := (*[4]float32)(src[int(columns[at])*stride+first:])
				a, b, c, d = a+factor*terms[0], b+factor*terms[1], c+factor*terms[2], d+factor*terms[3]
			}
			*sums = [4]float32{a, b, c, d}
		}
	}
}

// Transposed returns a transposed copy.
func (s *Sparse) Transposed() *Sparse {
	t := &Sparse{len(s.Start) - 1, make([]int, s.Columns+1), make([]int32, len(s.Column)), make([]float32, len(s.Value))}
	for _, column := range s.Column {
		t.Start[column+1]++
	}
	for column := range s.Columns {
		t.Start[column+1] += t.Start[column]
	}
	next := slices.Clone(t.Start)
	for row := range t.Columns {
		for at := s.Start[row]; at < s.Start[row+1]; at++ {
			place := &next[s.Column[at]]
			t.Column[*place] = int32(row)
			t.Value[*place] = s.Value[at]
			*place++
		}
	}
	return t
}
