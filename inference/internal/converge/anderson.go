package converge

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// memory is how many past steps an extrapolation combines.
const memory = 5

// anderson is Anderson's extrapolation of an iteration x -> g(x): it moves to the combination
// of the last few g whose combined step g - x is shortest. Entries of -Inf, which
// are forbidden states, stay as they are.
type anderson struct {
	start         []float64   // x
	images, steps [][]float64 // the last few g, and g - x
}

// extrapolate replaces g(x) by the next x.
func (a *anderson) extrapolate(iterate []float64) {
	if a.start != nil {
		a.remember(iterate)
		if weights := a.weights(); weights != nil {
			for at := range iterate {
				total := 0.0
				for past, weight := range weights {
					total += weight * a.images[past][at]
				}
				if finite(total) {
					iterate[at] = total
				}
			}
		}
	}
	a.start = append(a.start[:0], iterate...)
}

func (a *anderson) remember(image []float64) {
	var kept, step []float64
	if len(a.images) > memory {
		kept, step = a.images[0], a.steps[0] // reuse the oldest
		a.images, a.steps = a.images[1:], a.steps[1:]
	}
	kept, step = append(kept[:0], image...), append(step[:0], image...)
	for at, from := range a.start {
		step[at] -= from
		if !finite(step[at]) {
			step[at] = 0
		}
	}
	a.images, a.steps = append(a.images, kept), append(a.steps, step)
}

// weights minimises |sum of w step| subject to sum of w = 1. The ridge keeps w
// small when the steps are nearly parallel.
func (a *anderson) weights() []float64 {
	const ridge = 1e-8
	count := len(a.steps)
	gram, ones := mat.NewSymDense(count, nil), mat.NewVecDense(count, nil)
	for i, step := range a.steps {
		for j := range i {
			gram.SetSym(i, j, dot(step, a.steps[j]))
		}
		gram.SetSym(i, i, dot(step, step)*(1+ridge))
		ones.SetVec(i, 1)
	}
	var factor mat.Cholesky
	var weights mat.VecDense
	if !factor.Factorize(gram) || factor.SolveVecTo(&weights, ones) != nil {
		a.images, a.steps = a.images[count-1:], a.steps[count-1:]
		return nil
	}
	weights.ScaleVec(1/dot(weights.RawVector().Data, ones.RawVector().Data), &weights)
	return weights.RawVector().Data
}

// dot adds in order, so that its bits do not depend on the slices' alignment.
func dot(a, b []float64) (total float64) {
	for at, value := range a {
		total += value * b[at]
	}
	return total
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
