package learn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/template"
)

// preconditioner is P = T S R, a guess at the inverse root of the objective's Hessian.
//
//	R  shrinks the few directions in which many features move together; see spectrum.
//	S  is diagonal: a rare word and the bias differ a hundredfold.
//	T  takes from a class's bias what a change to its A_aa adds. The two act almost
//	   alike, so the objective has a long, narrow valley between them.
type preconditioner struct {
	template template.Template
	free     []int32   // the weights that are not fixed at 0
	bounds   []float64 // by free weight: on its size, or +Inf

	spectrum *spectrum // R
	scales   []float64 // S
	rho      []float64 // for T, by edge type: the sum of its rho, over the nodes
}

func (f *fit) newPreconditioner() *preconditioner {
	// The curvatures of the loss, roughly. A label bears on the potentials of only a
	// few classes. A and c get the same, so that steps share the coupling between
	// them at the least penalty.
	inPotential := min(0.2, 1/float64(len(f.base.Classes)))

	g := f.risk.grounding
	p := &preconditioner{template: f.template, rho: rhoPerNode(g.Structure, len(f.template.EdgeTypes))}
	inEdge := 0.03
	if f.options.Bethe { // a node's rho then sum to its degree, not to about 1.5
		inEdge *= max(1, math.Pow(2*floats.Sum(p.rho)/1.5, 2))
	}
	curvatures := g.MeanSquares()
	floats.Scale(inPotential, curvatures)
	for _, edge := range f.template.Weights(curvatures).Edges {
		*edge.Same = inEdge
		for at := range edge.Pairs {
			edge.Pairs[at] = inEdge
		}
	}
	p.scales = curvatures
	for at, bound := range f.weightBounds() {
		p.scales[at] = 1 / math.Sqrt(curvatures[at]+f.strength())
		if bound > 0 {
			p.free = append(p.free, int32(at))
			p.bounds = append(p.bounds, bound)
		}
	}
	if f.cache.spectrum == nil {
		f.cache.spectrum = newSpectrum(g.Fork(f.team), p.scales, inPotential, f.strength())
	}
	p.spectrum = f.cache.spectrum
	return p
}

func rhoPerNode(s inference.Structure, types int) []float64 {
	sums := make([]float64, types)
	for edge, rho := range s.Rho {
		var kind int32 // with times, a type has two tables
		if s.TableOf != nil {
			kind = s.TableOf[edge]
		}
		sums[int(kind)%types] += rho / float64(s.Nodes)
	}
	return sums
}

// multiply sets v = P v.
func (p *preconditioner) multiply(v []float64) {
	w := p.template.Weights(v)
	classes := len(w.Bias)
	p.spectrum.multiply(v, classes)
	floats.Mul(v, p.scales)
	added := make([]float64, classes)
	for kind, edge := range w.Edges {
		for class := range classes {
			added[class] += p.rho[kind] * edge.Pairs[class*(classes+1)]
		}
	}
	floats.Sub(w.Bias, centred(added))
}

// multiplyTransposed sets v = P' v.
func (p *preconditioner) multiplyTransposed(v []float64) {
	w := p.template.Weights(v)
	classes := len(w.Bias)
	bias := centred(w.Bias)
	for kind, edge := range w.Edges {
		for class, value := range bias {
			edge.Pairs[class*(classes+1)] -= p.rho[kind] * value
		}
	}
	floats.Mul(v, p.scales)
	p.spectrum.multiply(v, classes)
}

func centred(values []float64) []float64 {
	result := make([]float64, len(values))
	floats.AddConst(-floats.Sum(values)/float64(len(values)), result)
	floats.Add(result, values)
	return result
}
