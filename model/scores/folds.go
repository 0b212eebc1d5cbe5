package scores

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// assignTenths returns the tenth of each training node: by whole graphs if there are enough, and else stratified.
func assignTenths(g *data.Graph, nodes []int32, seed uint64) []int32 {
	var examples []int32
	if g.ExampleOf != nil {
		examples = seq.Map(nodes, func(node int32) int32 { return g.ExampleOf[node] })
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(examples)))
	if len(distinct) < 2*tenths {
		return StratifiedFolds(g.Labels, nodes, tenths, seed)
	}
	order := rand.New(rand.NewPCG(seed, tenths)).Perm(len(distinct))
	return seq.Map(examples, func(example int32) int32 {
		at, _ := slices.BinarySearch(distinct, example)
		return int32(order[at] % tenths)
	})
}

// StratifiedFolds returns a fold for each of some nodes, at random but so that each fold
// has its share of every class. The labels are by node of the graph.
func StratifiedFolds(labels, nodes []int32, folds int, seed uint64) []int32 {
	order := rand.New(rand.NewPCG(seed, uint64(folds))).Perm(len(nodes))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(labels[nodes[a]], labels[nodes[b]]) })
	foldOf := make([]int32, len(nodes))
	for at, nth := range order {
		foldOf[nth] = int32(at % folds)
	}
	return foldOf
}
