package eliminate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// factor is a table over the allowed states of some nodes. Its scope is in the
// order of elimination, and the first node varies fastest.
type factor struct {
	scope       []int32
	scores      []float64
	probability []float64 // the scope's marginal, set by distribute
}

// bucket holds the factors in which its node is the first to be eliminated.
type bucket struct {
	factors []*factor // with distinct scopes, the node's own first
	parent  *factor   // over the separator: what eliminating the node adds to
	scratch []float64 // one entry for each allowed state of the node
}

type bucketTree struct {
	Plan
	position []int // of each node in the order
	buckets  []bucket
	constant factor // over no nodes
}

func newBucketTree(m clique.Model, p Plan) *bucketTree {
	t := &bucketTree{
		Plan: p, position: make([]int, len(p.domains)), buckets: make([]bucket, len(p.domains)),
		constant: factor{scores: []float64{0}, probability: []float64{1}},
	}
	var scratch []float64
	for position, node := range t.order {
		states := len(t.domains[node])
		scratch = slices.Grow(scratch, states)
		t.buckets[node].scratch = scratch[:states]
		t.position[node] = position
		t.factorOver([]int32{node})
	}
	byPosition := func(a, b int32) int { return cmp.Compare(t.position[a], t.position[b]) }
	for _, f := range m.Factors {
		scope := t.domains.Free(f.Scope)
		slices.SortFunc(scope, byPosition)
		scores := t.factorOver(slices.Clone(scope)).scores
		slices.Reverse(scope)
		m.AddTo(scores, scope, f, t.domains)
	}
	for node, separator := range t.separators {
		slices.SortFunc(separator, byPosition)
		t.buckets[node].parent = t.factorOver(separator)
	}
	return t
}

// factorOver finds or makes the factor with a scope.
func (t *bucketTree) factorOver(scope []int32) *factor {
	if len(scope) == 0 {
		return &t.constant
	}
	b := &t.buckets[scope[0]]
	for _, f := range b.factors {
		if slices.Equal(f.scope, scope) {
			return f
		}
	}
	f := &factor{scope: scope, scores: make([]float64, int(t.domains.Entries(scope)))}
	b.factors = append(b.factors, f)
	return f
}

// assignments counts through the states of a node's separator. It yields each
// entry of the parent factor, with the matching offset in each of the bucket's
// factors, in a reused slice.
func (t *bucketTree) assignments(node int32) iter.Seq2[int, []int] {
	b, separator := t.buckets[node], t.separators[node]
	strides := make([]int, len(separator)*len(b.factors))
	for index, f := range b.factors {
		stride := len(t.domains[node])
		for _, other := range f.scope[1:] {
			strides[slices.Index(separator, other)*len(b.factors)+index] = stride
			stride *= len(t.domains[other])
		}
	}
	return func(yield func(int, []int) bool) {
		digits, offsets := make([]int, len(separator)), make([]int, len(b.factors))
		for entry := 0; entry < len(b.parent.scores) && yield(entry, offsets); entry++ {
			for place, other := range separator {
				step := 1
				if digits[place] == len(t.domains[other])-1 {
					step = -digits[place]
				}
				digits[place] += step
				for index := range offsets {
					offsets[index] += step * strides[place*len(offsets)+index]
				}
				if step == 1 {
					break
				}
			}
		}
	}
}

// sum returns the total of the factors for each state of the node, in the scratch.
func (b *bucket) sum(offsets []int) []float64 {
	scores := b.scratch
	clear(scores)
	for index, f := range b.factors {
		for state, score := range f.scores[offsets[index]:][:len(scores)] {
			scores[state] += score
		}
	}
	return scores
}
