package inference

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/walk"
)

// end is one end of an edge: 2 * edge at its source, one more at its target.
type end int32

func (e end) edge() int     { return int(e >> 1) }
func (e end) opposite() end { return e ^ 1 }

// incidence lists the ends at each node, and the neighbour across each.
type incidence struct {
	start      []int32
	ends       []end
	neighbours []int32
}

func newIncidence(s Structure) incidence {
	count := 2 * len(s.Source)
	in := incidence{make([]int32, s.Nodes+1), make([]end, count), make([]int32, count)}
	for node, degree := range s.degrees() {
		in.start[node+1] = in.start[node] + degree
	}
	next := slices.Clone(in.start)
	for e := range end(count) {
		nodes := [2]int32{s.Source[e.edge()], s.Target[e.edge()]}
		at := &next[nodes[e&1]]
		in.ends[*at], in.neighbours[*at] = e, nodes[e.opposite()&1]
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
	order, reached := make([]int32, 0, nodes), make([]bool, nodes)
	for root := range int32(nodes) {
		if !reached[root] {
			order = walk.BreadthFirst(order, root, reached, in.neighboursOf)
		}
	}
	var colours [][]int32
	colourOf := make([]int32, nodes) // from 1; 0 until coloured
	takenBy := []int32{-1}           // by colour: the last node that saw it on a neighbour
	for _, node := range order {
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
