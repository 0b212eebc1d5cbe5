package data

import (
	"cmp"
	"math"
)

// Omitted describes what a part of a larger graph leaves out. Its slices are by node, or nil.
type Omitted struct {
	Nodes       int    // that are not in the part
	SumOfHashes uint64 // of their ids

	// Edges counts each node's further edges, and Weights sums their weights. With
	// them a model sees the degrees of the whole graph.
	Edges, Weights []float64

	// Unscored is true of a training label whose neighbourhood is cut short. It is
	// evidence for others, and no loss is computed on it.
	Unscored []bool

	// Uniform is true of a uniform sample of the whole graph's nodes.
	Uniform []bool
}

// Degree returns the sum over a node's omitted edges of weight^power. It takes them
// to weigh alike, which is exact for the powers 0 and 1.
func (o *Omitted) Degree(node int, power float64) float64 {
	if o == nil || o.Edges == nil || o.Edges[node] == 0 {
		return 0
	}
	if o.Weights == nil {
		return o.Edges[node]
	}
	return o.Edges[node] * math.Pow(o.Weights[node]/o.Edges[node], power)
}

// Scores reports whether a loss may be computed on a node's training label.
func (o *Omitted) Scores(node int) bool { return o == nil || o.Unscored == nil || !o.Unscored[node] }

// Degrees returns the number of edges at each node, with those that are omitted.
func (g *Graph) Degrees() []int32 {
	degrees := g.Edges.Degrees(g.Nodes())
	for node := range degrees {
		degrees[node] += int32(g.Omitted.Degree(node, 0))
	}
	return degrees
}

func (o *Omitted) check(nodes int) (err error) {
	if o == nil {
		return nil
	}
	for _, length := range []int{len(o.Edges), len(o.Weights), len(o.Unscored), len(o.Uniform)} {
		if length > 0 {
			err = cmp.Or(err, checkLength("Omitted", length, nodes))
		}
	}
	return err
}
