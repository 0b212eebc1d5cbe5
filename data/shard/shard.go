// Package shard holds a part of a graph that is too large for one process: the nodes
// whose ids hash to it, and their ends of the edges. Shards learn of each other only
// through rows of numbers that are sent along the edges, as files.
//
// It is a building block; may change.
package shard

import (
	"fmt"
	"hash/crc32"

	"github.com/ballast-ml/ballast/data"
)

// Of returns the shard of a node: the CRC-32 of its id, modulo the number of shards.
func Of(id string, shards int) int { return int(crc32.ChecksumIEEE([]byte(id)) % uint32(shards)) }

// Arcs are the ends that a shard's nodes have of edges. Those towards shard p are Start[p]
// to Start[p+1], in the canonical order of their edges. Shard p lists the other ends in
// the same order, so a message needs no address. An inner edge has two arcs in a row,
// its source's first.
type Arcs struct {
	Shard int
	Start []int
	Types []data.EdgeType

	Node   []int32
	Type   []int32 // an index into Types
	Out    []bool  // the node is the edge's source
	Weight []float32
}

// NewArcs takes a graph of a shard's nodes, and one of every edge that meets any of them.
// It also returns the node of the latter at the far end of each arc.
func NewArcs(own, edges *data.Graph, shard, shards int) (a *Arcs, far []int32, err error) {
	owner, place := make([]int32, edges.Nodes()), make([]int32, edges.Nodes())
	for node, id := range edges.IDs {
		owner[node] = int32(Of(id, shards))
		if int(owner[node]) != shard {
			continue
		}
		at, found := own.Find(id)
		if !found {
			return nil, nil, fmt.Errorf("an edge names the node %q, which is not listed", id)
		}
		place[node] = int32(at)
	}
	eachArc := func(visit func(edge int, node, other int32)) {
		for edge, source := range edges.Edges.Source {
			target := edges.Edges.Target[edge]
			if int(owner[source]) == shard {
				visit(edge, source, target)
			}
			if int(owner[target]) == shard {
				visit(edge, target, source)
			}
		}
	}
	start := make([]int, shards+1)
	eachArc(func(_ int, _, other int32) { start[owner[other]+1]++ })
	for peer := range shards {
		start[peer+1] += start[peer]
	}
	size := start[shards]
	a = &Arcs{shard, start, edges.EdgeTypes, make([]int32, size), make([]int32, size), make([]bool, size), make([]float32, size)}
	far = make([]int32, size)
	filled := make([]int, shards)
	eachArc(func(edge int, node, other int32) {
		arc := start[owner[other]] + filled[owner[other]]
		filled[owner[other]]++
		a.Node[arc], a.Out[arc], a.Weight[arc] = place[node], node == edges.Edges.Source[edge], 1
		far[arc] = other
		if edges.Edges.Type != nil {
			a.Type[arc] = edges.Edges.Type[edge]
		}
		if edges.Edges.Weight != nil {
			a.Weight[arc] = edges.Edges.Weight[edge]
		}
	})
	return a, far, nil
}

// Inner reports whether both ends of an arc's edge are in the shard.
func (a *Arcs) Inner(arc int) bool { return arc >= a.Start[a.Shard] && arc < a.Start[a.Shard+1] }

// Cut returns the route along the edges to other shards.
func (a *Arcs) Cut() Route { return Route{a, true} }

// All returns the route along every edge.
func (a *Arcs) All() Route { return Route{a, false} }

// Sums adds up a value of the arcs at each of the nodes.
func (a *Arcs) Sums(nodes int, value func(arc int) float64) []float64 {
	sums := make([]float64, nodes)
	for arc, node := range a.Node {
		sums[node] += value(arc)
	}
	return sums
}

// Degrees counts the arcs of each of the nodes.
func (a *Arcs) Degrees(nodes int) []float64 { return a.Sums(nodes, func(int) float64 { return 1 }) }
