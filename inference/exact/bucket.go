package exact

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ballast-ml/ballast/inference"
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
	plan
	states   int
	domains  [][]int32
	position []int // of each node in the order
	buckets  []bucket
	constant factor // over no nodes
}

func newBucketTree(field inference.Field, domains [][]int32, p plan) *bucketTree {
	t := &bucketTree{
		plan: p, states: field.States, domains: domains,
		position: make([]int, field.Nodes), buckets: make([]bucket, field.Nodes),
		constant: factor{scores: []float64{0}, probability: []float64{1}},
	}
	scratch := make([]float64, field.States)
	for position, node := range t.order {
		t.buckets[node].scratch = scratch[:len(domains[node])]
		t.position[node] = position
		own := t.factorOver([]int32{node})
		for index, state := range domains[node] {
			own.scores[index] = field.Allowed(int(node), int(state))
		}
	}
	for edge := range field.Source {
		t.addEdge(field, edge)
	}
	for node, separator := range t.separators {
		slices.SortFunc(separator, func(a, b int32) int { return cmp.Compare(t.position[a], t.position[b]) })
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
	f := &factor{scope: scope, scores: make([]float64, int(entries(t.domains, scope)))}
	b.factors = append(b.factors, f)
	return f
}

func (t *bucketTree) addEdge(field inference.Field, edge int) {
	first, second := field.Source[edge], field.Target[edge]
	firstStride, secondStride := field.States, 1
	if t.position[first] > t.position[second] {
		first, second = second, first
		firstStride, secondStride = secondStride, firstStride
	}
	// A node with one state changes no index, so it can leave the scope.
	scope := slices.DeleteFunc([]int32{first, second}, func(node int32) bool { return len(t.domains[node]) == 1 })
	scores := t.factorOver(scope).scores
	table := field.Table(edge)
	for j, y := range t.domains[second] {
		for i, x := range t.domains[first] {
			scores[j*len(t.domains[first])+i] += field.Rho[edge] * table[int(x)*firstStride+int(y)*secondStride]
		}
	}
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
