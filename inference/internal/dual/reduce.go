package dual

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// reduction removes nodes without changing the optimum: a leaf is minimised
// into its neighbour, and a node whose best state wins whatever its neighbours
// do is fixed (dead-end elimination). Nothing is left of a forest.
type reduction struct {
	*Graph
	labels    []int32
	removed   []bool
	degree    []int32   // arcs to nodes that remain
	influence []float64 // the sum of rho * span over those arcs
	leaves    []int32   // the last arc of each removed leaf, in order
	pending   *worklist
	scratch   []float64
}

func reduce(g *Graph) (*reduction, error) {
	r := &reduction{
		Graph: g, degree: make([]int32, g.nodes), labels: make([]int32, g.nodes), removed: make([]bool, g.nodes),
		influence: make([]float64, g.nodes), pending: newWorklist(g.nodes), scratch: make([]float64, g.states),
	}
	for node := range g.nodes {
		r.degree[node] = int32(len(g.arcsOf(node)))
		r.sumInfluence(node)
	}
	r.pending.addAll()
	for r.pending.size > 0 {
		node := r.pending.take()
		best, lead := bestAndLead(r.costsOf(node))
		switch {
		case r.costsOf(node)[best] == infinity:
			return nil, ErrImpossible
		// Subtractions may have left the influence inexact, so it is summed again.
		case r.degree[node] == 0, lead == infinity, lead > r.influence[node] && lead > r.sumInfluence(node):
			r.fix(node, best)
		case r.degree[node] == 1:
			r.foldLeaf(node)
		}
	}
	return r, nil
}

// bestAndLead returns the cheapest state and its distance from the runner-up.
func bestAndLead(costs []float64) (best int32, lead float64) {
	first, second := infinity, infinity
	for state, cost := range costs {
		if cost < first {
			best = int32(state)
			first, second = cost, first
		} else {
			second = min(second, cost)
		}
	}
	return best, second - first
}

func (r *reduction) sumInfluence(node int32) float64 {
	influence := 0.0
	for _, a := range r.arcsOf(node) {
		if !r.removed[a.neighbour] {
			influence += a.rho * r.span[a.table]
		}
	}
	r.influence[node] = influence
	return influence
}

func (r *reduction) fix(node, state int32) {
	r.labels[node] = state
	r.removed[node] = true
	for _, a := range r.arcsOf(node) {
		if !r.removed[a.neighbour] {
			r.addGiven(r.costsOf(a.neighbour), r.arcs[a.mate], state)
			r.detach(a)
		}
	}
}

func (r *reduction) foldLeaf(node int32) {
	index := r.start[node]
	for r.removed[r.arcs[index].neighbour] {
		index++
	}
	a := r.arcs[index]
	normalise(r.costsOf(node))
	minPlus(r.scratch, r.costsOf(node), r.table(a.table^1), a.rho)
	floats.Add(r.costsOf(a.neighbour), r.scratch)
	r.removed[node] = true
	r.leaves = append(r.leaves, index)
	r.detach(a)
}

// detach tells the neighbour that an arc has gone.
func (r *reduction) detach(a arc) {
	r.degree[a.neighbour]--
	if r.influence[a.neighbour] < infinity {
		r.influence[a.neighbour] -= a.rho * r.span[a.table^1]
	}
	r.pending.add(a.neighbour)
}

// labelLeaves completes the labels, once every other node has one.
func (r *reduction) labelLeaves() {
	for _, index := range slices.Backward(r.leaves) {
		a := r.arcs[index]
		leaf := r.arcs[a.mate].neighbour
		r.addGiven(r.costsOf(leaf), a, r.labels[a.neighbour])
		r.labels[leaf] = cheapest(r.costsOf(leaf))
	}
}

// components yields each connected part of what remains: its members, in
// breadth-first order, and a graph that numbers them in that order.
func (r *reduction) components(yield func([]int32, *Graph) bool) {
	reached := slices.Clone(r.removed)
	place := make([]int32, r.nodes)
	members := make([]int32, 0, r.nodes)
	for root := range r.nodes {
		if reached[root] {
			continue
		}
		members = append(members[:0], root)
		reached[root] = true
		for next := 0; next < len(members); next++ {
			place[members[next]] = int32(next)
			for _, a := range r.arcsOf(members[next]) {
				if !reached[a.neighbour] {
					members = append(members, a.neighbour)
					reached[a.neighbour] = true
				}
			}
		}
		if !yield(members, r.extract(members, place)) {
			return
		}
	}
}

// extract copies a component. Each node's arcs to earlier nodes come first.
func (r *reduction) extract(members, place []int32) *Graph {
	costs, degrees := make([]float64, 0, len(members)*r.states), make([]int32, len(members))
	for index, node := range members {
		normalise(r.costsOf(node))
		costs = append(costs, r.costsOf(node)...)
		degrees[index] = r.degree[node]
	}
	part := NewGraph(r.Tables, costs, degrees)
	for _, node := range members {
		for _, a := range r.arcsOf(node) {
			if !r.removed[a.neighbour] && place[a.neighbour] > place[node] {
				part.Join(place[node], place[a.neighbour], a.table, a.rho)
			}
		}
	}
	return part
}

// normalise subtracts the least cost, which must be finite.
func normalise(costs []float64) { floats.AddConst(-slices.Min(costs), costs) }
