package data

import "math"

// Omitted describes, by node, the edges that a sample of a larger graph leaves out.
// With it a model sees each node's full degree. A nil Omitted leaves out none.
type Omitted struct {
	Edges, Weights []float64 // their number, and the sum of their weights
}

// Degree returns the sum over a node's omitted edges of weight^power. It takes them
// to weigh alike, which is exact for the powers 0 and 1.
func (o *Omitted) Degree(node int, power float64) float64 {
	if o == nil || o.Edges[node] == 0 {
		return 0
	}
	return o.Edges[node] * math.Pow(o.Weights[node]/o.Edges[node], power)
}
