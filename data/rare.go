package data

// FewestRows is how many rows must have a level, a word or an edge type for a model to name it.
const FewestRows = 3

// CommonEdgeTypes returns the edge types that a model of the graph names: those that
// [FewestRows] edges have, and any without a name. There is at least one.
func (g *Graph) CommonEdgeTypes() (common []EdgeType) {
	edges := make([]int, len(g.EdgeTypes))
	for edge := range g.Edges.Len() {
		edges[g.Edges.typeOf(edge)]++
	}
	for at, kind := range g.EdgeTypes {
		if edges[at] >= FewestRows || kind.Name == "" {
			common = append(common, kind)
		}
	}
	if common == nil {
		return []EdgeType{{Directed: g.Reading.Directed}}
	}
	return common
}
