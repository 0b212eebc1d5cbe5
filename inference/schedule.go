package inference

import (
	"cmp"
	"slices"
)

// end is one end of an edge: 2 * edge at its source, one more at its target.
type end int32

func (e end) edge() int     { return int(e >> 1) }
func (e end) opposite() end { return e ^ 1 }

func (s Structure) nodeAt(e end) int32 {
	if e&1 == 1 {
		return s.Target[e.edge()]
	}
	return s.Source[e.edge()]
}

// incidence lists the ends at each node, and the neighbour across each.
type incidence struct {
	start      []int32
	ends       []end
	neighbours []int32
}

func newIncidence(s Structure) incidence {
	count := 2 * len(s.Source)
	in := incidence{make([]int32, s.Nodes+1), make([]end, count), make([]int32, count)}
	for node, degree := range degrees[int32](s.Nodes, s.Source, s.Target, nil) {
		in.start[node+1] = in.start[node] + degree
	}
	next := slices.Clone(in.start)
	for e := range end(count) {
		at := &next[s.nodeAt(e)]
		in.ends[*at], in.neighbours[*at] = e, s.nodeAt(e.opposite())
		*at++
	}
	return in
}

func (in incidence) degree(node int32) int32 { return in.start[node+1] - in.start[node] }
func (in incidence) at(node int32) []end     { return in.ends[in.start[node]:in.start[node+1]] }
func (in incidence) neighboursOf(node int32) []int32 {
	return in.neighbours[in.start[node]:in.start[node+1]]
}

// schedule colours the graph greedily, and returns the nodes by colour. No two
// neighbours share a colour, so a colour can be updated in parallel.
//
// Breadth-first order keeps neighbours close in memory, and gives a bipartite
// graph two colours. Within a window, sorting by degree fills the lanes of a
// group evenly and lets the processor predict the loops over slots.
func (in incidence) schedule() [][]int32 {
	const window = 2048
	nodes := len(in.start) - 1
	var colours [][]int32
	colourOf := make([]int32, nodes) // from 1; 0 until coloured
	takenBy := []int32{-1}           // by colour: the last node that saw it on a neighbour
	for _, node := range in.breadthFirst() {
		for _, neighbour := range in.neighboursOf(node) {
			takenBy[colourOf[neighbour]] = node
		}
		colour := 1
		for colour < len(takenBy) && takenBy[colour] == node {
			colour++
		}
		if colour == len(takenBy) {
			takenBy = append(takenBy, -1)
			colours = append(colours, nil)
		}
		colourOf[node] = int32(colour)
		colours[colour-1] = append(colours[colour-1], node)
	}
	for _, colour := range colours {
		for part := range slices.Chunk(colour, window) {
			slices.SortFunc(part, func(a, b int32) int {
				return cmp.Or(cmp.Compare(in.degree(b), in.degree(a)), cmp.Compare(a, b))
			})
		}
	}
	return colours
}

func (in incidence) breadthFirst() []int32 {
	seen := make([]bool, len(in.start)-1)
	order := make([]int32, 0, len(seen))
	reach := func(node int32) {
		if !seen[node] {
			seen[node] = true
			order = append(order, node)
		}
	}
	for root := range seen {
		next := len(order)
		reach(int32(root))
		for ; next < len(order); next++ {
			for _, neighbour := range in.neighboursOf(order[next]) {
				reach(neighbour)
			}
		}
	}
	return order
}
