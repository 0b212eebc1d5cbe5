package eliminate

import (
	"cmp"
	"iter"
	"math"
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
	for _, g := range t.group(m.Factors) {
		slices.SortFunc(g.scope, t.byPosition)
		scores := t.factorOver(slices.Clone(g.scope)).scores
		slices.Reverse(g.scope)
		for _, f := range g.factors {
			m.AddTo(scores, g.scope, f, t.domains)
		}
	}
	for node, separator := range t.separators {
		slices.SortFunc(separator, t.byPosition)
		t.buckets[node].parent = t.factorOver(separator)
	}
	return t
}

func (t *bucketTree) byPosition(a, b int32) int { return cmp.Compare(t.position[a], t.position[b]) }

// group is some of a model's factors, which share one table.
type group struct {
	scope   []int32
	factors []clique.Factor
}

// group puts a wide bucket's small factors together, since every entry of its separator
// visits each of its tables. A shared table has at most the root of those entries.
func (t *bucketTree) group(factors []clique.Factor) []*group {
	const wide = 1 << 10
	groups, latest := make([]*group, 0, len(factors)), make([]*group, len(t.order))
	for index, f := range factors {
		own := &group{t.domains.Free(f.Scope), factors[index : index+1 : index+1]}
		if len(own.scope) > 1 {
			node := slices.MinFunc(own.scope, t.byPosition)
			if entries, host := t.domains.Entries(t.separators[node]), latest[node]; host != nil && entries >= wide {
				union := slices.Compact(slices.Sorted(slices.Values(slices.Concat(host.scope, own.scope))))
				if t.domains.Entries(union) <= math.Sqrt(entries)*float64(len(t.domains[node])) {
					host.scope, host.factors = union, append(host.factors, f)
					continue
				}
			}
			latest[node] = own
		}
		groups = append(groups, own)
	}
	return groups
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
