package eliminate

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/dual"
)

// checkEvery is how many entries pass between looks at the context.
const checkEvery = 1 << 16

// collect eliminates each node in turn, which leaves the total in the constant.
func (t *bucketTree) collect(ctx context.Context, combine func([]float64) float64) error {
	for _, node := range t.order {
		b := &t.buckets[node]
		for _, f := range b.factors {
			// Keeping scores near 0 stops a long chain from losing digits.
			top := slices.Max(f.scores)
			t.constant.scores[0] += top
			if err := t.check(); err != nil {
				return err
			}
			floats.AddConst(-top, f.scores)
		}
		for entry, offsets := range t.assignments(node) {
			if entry%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			b.parent.scores[entry] += combine(b.sum(offsets))
		}
	}
	return t.check()
}

func (t *bucketTree) total() float64 { return t.constant.scores[0] }

func (t *bucketTree) check() error {
	switch {
	case math.IsInf(t.total(), -1):
		return dual.ErrImpossible
	case !(t.total() <= math.MaxFloat64):
		return errors.New("the potentials are too large to add up; scale them down")
	}
	return nil
}

// distribute goes back through the order. A node's factors give its
// distribution conditional on its separator, whose marginal is known by then.
func (t *bucketTree) distribute(ctx context.Context, states []int) ([][]float64, error) {
	marginals := make([][]float64, len(states))
	for _, node := range slices.Backward(t.order) {
		b := &t.buckets[node]
		for _, f := range b.factors {
			f.probability = make([]float64, len(f.scores))
		}
		for entry, offsets := range t.assignments(node) {
			if entry%checkEvery == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if mass := b.parent.probability[entry]; mass > 0 {
				b.addMarginals(mass, offsets)
			}
		}
		marginals[node] = make([]float64, states[node])
		for index, state := range t.domains[node] {
			marginals[node][state] = min(1, b.factors[0].probability[index])
		}
	}
	return marginals, nil
}

// addMarginals adds mass * softmax(sum of the factors) to each factor's marginal.
func (b *bucket) addMarginals(mass float64, offsets []int) {
	scores := b.sum(offsets)
	top, total := slices.Max(scores), 0.0
	for state, score := range scores {
		scores[state] = math.Exp(score - top)
		total += scores[state]
	}
	scale := mass / total
	for index, f := range b.factors {
		for state, weight := range scores {
			f.probability[offsets[index]+state] += scale * weight
		}
	}
}

// backtrack goes back through the order, and gives each node its best state.
func (t *bucketTree) backtrack() []int32 {
	states, chosen := make([]int32, len(t.order)), make([]int, len(t.order))
	for _, node := range slices.Backward(t.order) {
		b := &t.buckets[node]
		offsets := make([]int, len(b.factors))
		for index, f := range b.factors {
			for _, other := range slices.Backward(f.scope) {
				offsets[index] = offsets[index]*len(t.domains[other]) + chosen[other]
			}
		}
		chosen[node] = floats.MaxIdx(b.sum(offsets))
		states[node] = t.domains[node][chosen[node]]
	}
	return states
}
