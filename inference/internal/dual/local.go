package dual

import "slices"

// nobody stands for no node.
const nobody = -1

// localSearch improves labellings by changing a few nodes at a time.
type localSearch struct {
	*Graph
	pending *worklist
	moves   []move    // since the last kick
	effort  int       // the arcs that may still be examined
	given   []float64 // by state: the costs that condition last set
}

type move struct{ node, from int32 }

// icm is iterated conditional modes: it moves one node at a time to its
// cheapest state, until none moves.
func (c *localSearch) icm(labels []int32) {
	c.effort = c.budget()
	c.moves = c.moves[:0]
	c.pending.addAll()
	c.settle(labels, nobody)
}

// escape is iterated local search: it forces each node to each other state, lets
// the rest settle, and keeps a change that lowers the cost by more than noise.
func (c *localSearch) escape(labels []int32, noise float64) {
	c.effort = c.budget()
	for node, idle := int32(0), int32(0); idle < c.nodes && c.effort > 0; node = (node + 1) % c.nodes {
		idle++
		for state := range int32(c.states) {
			if state != labels[node] && c.kick(labels, node, state, noise) {
				idle = 0
			}
		}
	}
	c.icm(labels)
}

func (c *localSearch) kick(labels []int32, node, state int32, noise float64) bool {
	c.condition(labels, node)
	if c.given[state] == infinity {
		return false
	}
	c.moves = c.moves[:0]
	change := c.move(labels, node, state)
	change += c.settle(labels, node)
	c.pending.add(node)
	change += c.settle(labels, nobody)
	if change < -noise {
		return true
	}
	for _, m := range slices.Backward(c.moves) {
		labels[m.node] = m.from
	}
	return false
}

// settle empties the worklist, moving any node but the held one, and returns
// the change in cost.
func (c *localSearch) settle(labels []int32, held int32) (change float64) {
	for c.pending.size > 0 {
		node := c.pending.take()
		if node == held || c.effort <= 0 {
			continue
		}
		c.condition(labels, node)
		if best := cheapest(c.given); best != labels[node] && c.given[best] < infinity {
			change += c.move(labels, node, best)
		}
	}
	return change
}

// condition sets given to the cost of each state of a node, given its neighbours.
func (c *localSearch) condition(labels []int32, node int32) {
	arcs, given := c.arcsOf(node), c.given
	copy(given, c.costsOf(node))
	for _, a := range arcs {
		c.addGiven(given, a, labels[a.neighbour])
	}
	c.effort -= len(arcs)
}

// move relabels the node whose costs are in c.given, and returns the change in cost.
func (c *localSearch) move(labels []int32, node, state int32) float64 {
	from := labels[node]
	labels[node] = state
	c.moves = append(c.moves, move{node, from})
	for _, a := range c.arcsOf(node) {
		c.pending.add(a.neighbour)
	}
	return c.given[state] - c.given[from]
}
