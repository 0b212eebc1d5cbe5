package neighbour

import "github.com/ballast-ml/ballast/data"

// Some lists a few neighbours of each of the nodes. With times, none is later than its node.
func Some(g *data.Graph, nodes []int) map[int][]int {
	const most = 32
	neighbours, wanted := map[int][]int{}, make([]bool, g.Nodes())
	for _, node := range nodes {
		wanted[node] = true
	}
	add := func(node, neighbour int) {
		if wanted[node] && len(neighbours[node]) < most && (g.Times == nil || g.Times[neighbour] <= g.Times[node]) {
			neighbours[node] = append(neighbours[node], neighbour)
		}
	}
	for edge, source := range g.Edges.Source {
		add(int(source), int(g.Edges.Target[edge]))
		add(int(g.Edges.Target[edge]), int(source))
	}
	return neighbours
}
