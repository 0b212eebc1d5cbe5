package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// reshuffled deals the splits again at random: among whole graphs if there are
// many, and otherwise among the nodes of each class, so that every size stays.
func reshuffled(g *data.Graph, seed uint64) *data.Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	splits := slices.Clone(g.Splits)
	if g.ExampleOf != nil {
		ofExample := make([]data.Split, len(g.Examples))
		order := random.Perm(len(g.Examples))
		for node, example := range g.ExampleOf {
			ofExample[example] = g.Splits[node]
		}
		for node, example := range g.ExampleOf {
			splits[node] = ofExample[order[example]]
		}
		return g.WithSplits(splits)
	}
	members := make([][]int, len(g.Classes))
	for node, label := range g.Labels {
		if label != data.Unlabelled {
			members[label] = append(members[label], node)
		}
	}
	for _, nodes := range members {
		random.Shuffle(len(nodes), func(i, j int) { splits[nodes[i]], splits[nodes[j]] = splits[nodes[j]], splits[nodes[i]] })
	}
	return g.WithSplits(splits)
}
