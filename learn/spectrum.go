package learn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/template"
)

// spectrum is the low-rank part of the preconditioner, R = I + U' diag(factors - 1) U.
// It acts on each class's weights of the features and the bias, which are a
// column of a matrix at the start of omega. With those features as rows x,
//
//	H = curvature (E[x x'] + together E[x] E[x]') + strength I
//
// stands for the Hessian in such a column, and U has the leading eigenvectors of
// S H S. The factors bring their eigenvalues down to the least of them.
type spectrum struct {
	directions blas64.General // U
	factors    []float64
}

// together is how much the edges reinforce a change to all nodes alike, roughly.
const together = 4

// newSpectrum uses subspace iteration, and uses up the grounding.
func newSpectrum(g *template.Grounding, scales []float64, curvature, strength float64) *spectrum {
	const rank, rounds = 8, 2
	classes := g.Structure.States
	rows := (g.Template.Hops+1)*g.Template.Recipe.Size() + 1
	width := min(rows, rank)
	// With a class for each vector of the basis, the potentials are x' basis.
	g.Template = template.Template{Classes: make([]string, width), Recipe: g.Template.Recipe, Hops: g.Template.Hops}
	g.Structure.States = width
	scale := func(row, _ int, value float64) float64 { return scales[row*classes] * value }

	random := rand.New(rand.NewPCG(1, 1))
	basis := mat.NewDense(rows, width, nil)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	var svd mat.SVD
	for range rounds {
		basis.Apply(scale, basis)
		multiplyHessian(basis.RawMatrix().Data, g, curvature, strength)
		basis.Apply(scale, basis)
		if !svd.Factorize(basis, mat.SVDThinU) {
			return &spectrum{}
		}
		svd.UTo(basis)
	}
	s := &spectrum{directions: mat.DenseCopyOf(basis.T()).RawMatrix(), factors: svd.Values(nil)}
	target := s.factors[width-1]
	if width == rows { // no other direction sets the level
		target = 1
	}
	const leastEigenvalue = 1e-6 // below it lies the rounding error
	for at, value := range s.factors {
		s.factors[at] = math.Sqrt(max(target, leastEigenvalue) / max(value, leastEigenvalue))
	}
	return s
}

// multiplyHessian sets weights = H weights.
func multiplyHessian(weights []float64, g *template.Grounding, curvature, strength float64) {
	var potentials inference.Potentials
	g.Potentials(&potentials, weights)
	nodes := float64(g.Structure.Nodes)
	shift := make([]float64, g.Structure.States)
	for row := range slices.Chunk(potentials.Node, len(shift)) {
		floats.AddScaled(shift, together/nodes, row)
	}
	for row := range slices.Chunk(potentials.Node, len(shift)) {
		floats.Add(row, shift)
	}
	product := make([]float64, len(weights))
	g.Backward(product, inference.Gradient{Node: potentials.Node})
	floats.Scale(strength, weights)
	floats.AddScaled(weights, curvature/nodes, product)
}

// multiply sets omega = R omega. R is symmetric.
func (s *spectrum) multiply(omega []float64, classes int) {
	if len(s.factors) == 0 {
		return
	}
	matrix := blas64.General{Rows: s.directions.Cols, Cols: classes, Stride: classes, Data: omega}
	shares := mat.NewDense(len(s.factors), classes, nil)
	blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, s.directions, matrix, 0, shares.RawMatrix())
	for at, factor := range s.factors {
		floats.Scale(factor-1, shares.RawRowView(at))
	}
	blas64.Gemm(blas.Trans, blas.NoTrans, 1, s.directions, shares.RawMatrix(), 1, matrix)
}
