package dual

import (
	"context"
	"slices"
)

// attractive reports whether there are two states, and every edge costs no
// more when its ends agree than when they differ. A minimum cut is then optimal.
func (g *Graph) attractive() bool {
	if g.states != 2 {
		return false
	}
	for _, a := range g.arcs {
		if t := g.table(a.table); t[0]+t[3] == infinity || t[0]+t[3] > t[1]+t[2] {
			return false
		}
	}
	return true
}

// network finds a minimum cut by push and relabel (Goldberg and Tarjan, 1988).
// Pushing flow rewrites the costs and changes no labelling's total.
type network struct {
	*Graph
	excess   []float64 // for each node, the cost of state 1 less that of state 0
	capacity []float64 // for each arc, the cost of state 0 here with state 1 there
	height   []int32   // at most the distance to a negative excess; nodes if there is no path
	active   *worklist
}

// minimumCut returns the optimal labelling with the fewest nodes in state 1.
func minimumCut(ctx context.Context, g *Graph) (Solution, error) {
	n := newNetwork(g)
	n.globalRelabel()
	for n.active.size > 0 {
		if err := ctx.Err(); err != nil {
			return Solution{}, err
		}
		for effort := len(n.arcs); effort > 0 && n.active.size > 0; {
			node := n.active.take()
			n.discharge(node)
			effort -= len(n.arcsOf(node))
		}
		n.globalRelabel()
	}
	labels := make([]int32, g.nodes)
	for node, height := range n.height {
		if height < g.nodes {
			labels[node] = 1
		}
	}
	return Solution{Labels: labels, Converged: true, Optimal: true}, nil
}

func newNetwork(g *Graph) *network {
	n := &network{
		Graph: g, excess: make([]float64, g.nodes), capacity: make([]float64, len(g.arcs)),
		height: make([]int32, g.nodes), active: newWorklist(g.nodes),
	}
	for node := range g.nodes {
		n.excess[node] += g.costsOf(node)[1] - g.costsOf(node)[0]
		for _, a := range g.arcsOf(node) {
			if a.neighbour > node {
				continue
			}
			// Split t[3] - t[0] between the ends, so that no capacity is negative.
			t := g.table(a.table)
			own := min(max((t[3]-t[0])/2, t[3]-t[1]), t[2]-t[0])
			n.excess[node] += a.rho * own
			n.excess[a.neighbour] += a.rho * (t[3] - t[0] - own)
			n.capacity[g.arcs[a.mate].mate] = a.rho * max(0, t[1]-t[3]+own)
			n.capacity[a.mate] = a.rho * max(0, t[2]-t[0]-own)
		}
	}
	return n
}

// globalRelabel makes the heights exact, and lists the nodes that can push.
func (n *network) globalRelabel() {
	for n.active.size > 0 {
		n.active.take()
	}
	reached := make([]int32, 0, n.nodes)
	for node := range n.nodes {
		n.height[node] = n.nodes
		if n.excess[node] < 0 {
			n.height[node] = 0
			reached = append(reached, node)
		}
	}
	for next := 0; next < len(reached); next++ {
		for _, a := range n.arcsOf(reached[next]) {
			if n.height[a.neighbour] == n.nodes && n.capacity[a.mate] > 0 {
				n.height[a.neighbour] = n.height[reached[next]] + 1
				reached = append(reached, a.neighbour)
			}
		}
	}
	for _, node := range slices.Backward(reached) {
		if n.excess[node] > 0 {
			n.active.add(node)
		}
	}
}

// discharge pushes a node's excess to lower neighbours, and relabels it if some stays.
func (n *network) discharge(node int32) {
	lowest := n.nodes - 1
	for index := n.start[node]; index < n.start[node+1] && n.excess[node] > 0; index++ {
		a := n.arcs[index]
		switch {
		case n.capacity[index] == 0:
		case n.height[a.neighbour] >= n.height[node]:
			lowest = min(lowest, n.height[a.neighbour])
		default:
			flow := min(n.excess[node], n.capacity[index])
			n.capacity[index] -= flow
			n.capacity[a.mate] += flow
			n.excess[node] -= flow
			n.excess[a.neighbour] += flow
			if n.excess[a.neighbour] > 0 {
				n.active.add(a.neighbour)
			}
		}
	}
	if n.excess[node] > 0 {
		n.height[node] = lowest + 1
		if n.height[node] < n.nodes {
			n.active.add(node)
		}
	}
}
