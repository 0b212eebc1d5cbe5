package eliminate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// Conditioned plans the elimination of as many variables as tables of 2^bits entries
// allow. The rest are a random cutset, which the plan holds at their labels.
//
// It eliminates by min-weight. When even the smallest table is too large, it
// fixes one of that table's variables, likelier one with many neighbours.
func Conditioned(m clique.Model, domains clique.Domains, labels []int32, bits int, random *rand.Rand) Plan {
	p := newPlanner(m, domains)
	rank := func(node int32) float64 { return p.minWeight(node) + 256*random.Float64() }
	waiting := newQueue(len(domains), rank)
	result := Plan{domains: slices.Clone(domains), separators: make([][]int32, len(domains))}
	var order []int32
	for range domains {
		node := waiting.first()
		wide := p.minWeight(node) > float64(256*bits)
		if wide {
			node = p.drawNear(node, random)
			result.domains[node] = labels[node : node+1]
		}
		waiting.update(node, math.Inf(1))
		neighbours := p.remove(node)
		order = append(order, node)
		if !wide {
			result.separators[node] = neighbours
			p.join(neighbours)
		}
		for _, neighbour := range neighbours {
			waiting.update(neighbour, rank(neighbour))
		}
	}
	for _, node := range order {
		result.add(node, result.domains.Free(result.separators[node]))
	}
	return result
}

// drawNear draws a node or one of its neighbours.
func (p *planner) drawNear(node int32, random *rand.Rand) int32 {
	drawn, highest := node, float64(p.degree[node])*random.Float64()
	for _, neighbour := range p.around(node) {
		if lot := float64(p.degree[neighbour]) * random.Float64(); lot > highest {
			drawn, highest = neighbour, lot
		}
	}
	return drawn
}
