// Package walk orders the nodes of a graph.
package walk

// BreadthFirst appends to order the root, which must not have been reached, then
// the other new nodes that it leads to, nearest first. It marks them as reached.
func BreadthFirst(order []int32, root int32, reached []bool, neighbours func(node int32) []int32) []int32 {
	order = append(order, root)
	reached[root] = true
	for next := len(order) - 1; next < len(order); next++ {
		for _, neighbour := range neighbours(order[next]) {
			if !reached[neighbour] {
				order = append(order, neighbour)
				reached[neighbour] = true
			}
		}
	}
	return order
}
