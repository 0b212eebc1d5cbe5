package learn

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/template"
)

// checkpoint is a setting with its weights, from which another fit can start.
type checkpoint struct {
	trial    model.Trial
	template template.Template
	omega    []float64
	curve    []model.Step
	labels   int // how many it was fitted to

	sketched       bool    // it stopped after stage 1
	stage1Accuracy float64 // on the training labels; 0 if that stage did not run
}

// isFresh is true of no weights, and of those that no label has shaped.
func (w *checkpoint) isFresh() bool { return w == nil || w.labels == 0 }

// startingCoupling is where c starts without features. Near 0, labels that lie
// far apart would say nothing of it.
const startingCoupling = 2

// coupled returns fresh weights that are all 0 but c.
func coupled(form template.Template, c float64) *checkpoint {
	w := &checkpoint{template: form, omega: make([]float64, form.Size())}
	for _, edge := range form.Weights(w.omega).Edges {
		*edge.Same = c
	}
	return w
}

// startAtShares sets the bias to the log of the classes' shares. From 0, the first
// steps would use c to amplify the bias, and could give it the wrong sign for good.
func (w *checkpoint) startAtShares(counts []int) {
	bias := w.template.Weights(w.omega).Bias
	for class, count := range counts {
		bias[class] = math.Log(float64(count + 1))
	}
	copy(bias, centred(bias))
}

// inherit copies each weight that the other's template has too.
func (w *checkpoint) inherit(from *checkpoint) {
	mine, theirs := w.template.Weights(w.omega), from.template.Weights(from.omega)
	for kind, edge := range mine.Edges {
		copy(edge.Pairs, theirs.Edges[kind].Pairs)
		*edge.Same = *theirs.Edges[kind].Same
	}
	copy(mine.Bias, theirs.Bias)
	classes := len(mine.Bias)
	rowsOf := map[string][]int{} // a word and a column can share a name
	for row, name := range from.template.Recipe.Names() {
		rowsOf[name] = append(rowsOf[name], row)
	}
	for row, name := range w.template.Recipe.Names() {
		if sources := rowsOf[name]; len(sources) > 0 {
			rowsOf[name] = sources[1:]
			for hop := range min(len(mine.Features), len(theirs.Features)) {
				copy(mine.Features[hop][row*classes:][:classes], theirs.Features[hop][sources[0]*classes:])
			}
		}
	}
}

// round puts the weights on the grid that the one-graph certificate counts.
// Theorem 5's class rounds toward zero, so as to stay inside its radius.
func (f *fit) round() {
	round := math.Round
	if f.options.Kappa > 0 {
		round = math.Trunc
	}
	for at, value := range f.omega {
		f.omega[at] = round(value/bound.Quantum)*bound.Quantum + 0 // adding 0 turns -0 into 0
	}
}

// weightBounds keeps the tables within the range of fast inference, where
// neighbours can already be e^48 times likelier to agree than not.
func (f *fit) weightBounds() []float64 {
	spread := 0.98 * inference.MaxFastRange
	if f.options.Loss == Hinge {
		spread *= hingeTemperature
	}
	bounds := slices.Repeat([]float64{math.Inf(1)}, len(f.omega))
	w := f.template.Weights(bounds)
	for _, edge := range w.Edges {
		for at := range edge.Pairs {
			edge.Pairs[at] = spread / 4
			if f.trial.Diagonal && at%(len(w.Bias)+1) != 0 {
				edge.Pairs[at] = 0
			}
		}
		*edge.Same = spread / 2
		if f.trial.Potts {
			clear(edge.Pairs)
			clear(w.Bias)
		}
	}
	if f.trial.Uncoupled {
		uncouple(w)
	}
	if f.options.Kappa > 0 {
		for at, most := range bounds {
			bounds[at] = min(most, f.options.Radius/f.options.Kappa)
		}
	}
	return bounds
}
