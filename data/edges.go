package data

import (
	"cmp"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// MaxDegree returns the largest number of edges at one node. Edges of
// different type or direction between the same two nodes count separately.
func (g *Graph) MaxDegree() int {
	if g.Nodes() == 0 {
		return 0
	}
	return int(slices.Max(g.Edges.Degrees(g.Nodes())))
}

// Degrees returns the number of edges at each of the nodes, whatever their
// types, directions and weights.
func (e Edges) Degrees(nodes int) []int32 {
	degrees := make([]int32, nodes)
	for edge, source := range e.Source {
		degrees[source]++
		degrees[e.Target[edge]]++
	}
	return degrees
}

func (e Edges) typeOf(edge int) int32 {
	if e.Type == nil {
		return 0
	}
	return e.Type[edge]
}

func (e Edges) weightOf(edge int) float32 {
	if e.Weight == nil {
		return 1
	}
	return e.Weight[edge]
}

// arc is an edge whose source is known from where it is kept.
type arc struct {
	target, kind int32
	weight       float32
}

// compareArcs puts the heaviest first among repeats.
func compareArcs(a, b arc) int {
	if a.target != b.target {
		return int(a.target - b.target)
	}
	return cmp.Or(int(a.kind-b.kind), cmp.Compare(b.weight, a.weight))
}

// canonicaliseEdges renumbers the ends by g.InputOrder, then sorts and merges.
func (g *Graph) canonicaliseEdges(merges *Merges) {
	g.sortEdgeTypes()
	arcs, ends := g.arcsBySource()
	merges.SelfLoops = g.Edges.Len() - len(arcs)
	edges := &g.Edges
	var kept, start int
	for source, end := range ends {
		row := arcs[start:end]
		start = end
		slices.SortFunc(row, compareArcs)
		for i, a := range row {
			if i > 0 && a.target == row[i-1].target && a.kind == row[i-1].kind {
				merges.RepeatedEdges++
				if a.weight != edges.weightOf(kept-1) {
					merges.UnequalWeights++
				}
				continue
			}
			edges.Source[kept], edges.Target[kept] = int32(source), a.target
			if edges.Type != nil {
				edges.Type[kept] = a.kind
			}
			if edges.Weight != nil {
				edges.Weight[kept] = a.weight
			}
			kept++
		}
	}
	edges.truncate(kept, len(g.EdgeTypes))
}

func (g *Graph) sortEdgeTypes() {
	names := make([]string, len(g.EdgeTypes))
	for i, kind := range g.EdgeTypes {
		names[i] = kind.Name
	}
	_, place := sortNames(names)
	permute(g.EdgeTypes, place, make([]EdgeType, len(place)))
	if g.Edges.Type == nil && len(place) > 1 {
		g.Edges.Type = make([]int32, g.Edges.Len())
	}
	naming.Renumber(g.Edges.Type, place)
}

// arcsBySource is a counting sort without the self loops: the arcs of node i
// end at ends[i].
func (g *Graph) arcsBySource() (arcs []arc, ends []int) {
	edges := g.Edges
	naming.Renumber(edges.Source, g.InputOrder)
	naming.Renumber(edges.Target, g.InputOrder)
	ends = make([]int, g.Nodes())
	for e, source := range edges.Source {
		if target := edges.Target[e]; source > target && !g.EdgeTypes[edges.typeOf(e)].Directed {
			edges.Source[e], edges.Target[e] = target, source
		}
		if edges.Source[e] != edges.Target[e] {
			ends[edges.Source[e]]++
		}
	}
	total := 0
	for node, count := range ends {
		ends[node] = total
		total += count
	}
	arcs = make([]arc, total)
	for e, source := range edges.Source {
		if source != edges.Target[e] {
			arcs[ends[source]] = arc{edges.Target[e], edges.typeOf(e), edges.weightOf(e)}
			ends[source]++
		}
	}
	return arcs, ends
}

// truncate keeps the first n edges, and drops the arrays that say nothing.
func (e *Edges) truncate(n, types int) {
	kept := Edges{Source: shrink(e.Source, n), Target: shrink(e.Target, n)}
	if types > 1 {
		kept.Type = shrink(e.Type, n)
	}
	if e.Weight != nil && slices.ContainsFunc(e.Weight[:n], func(w float32) bool { return w != 1 }) {
		kept.Weight = shrink(e.Weight, n)
	}
	*e = kept
}

// shrink returns the first n values, copied if that frees much memory.
func shrink[T any](values []T, n int) []T {
	if n < cap(values)/4*3 {
		return slices.Clone(values[:n])
	}
	return values[:n:n]
}
