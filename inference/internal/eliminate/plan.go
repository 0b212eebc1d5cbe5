package eliminate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/walk"
)

const (
	bytesPerEntry = 16      // a score and a probability
	patience      = 1 << 21 // pairs of nodes examined before an order is abandoned
	narrow        = 6       // no better order is sought at this width

	// Random orders.
	hopeless      = 1 << 10 // none is tried for a plan this many times over the limit
	workPerEffort = 4       // one pair of nodes is examined for so much of the plan's work
	mostEffort    = 1 << 24
	fillNoise     = 2 // in edges
)

// Plan is an elimination order and its cost.
type Plan struct {
	Width     int     // the most neighbours that a node has when it is eliminated
	Bytes     float64 // for the tables
	Work      float64 // the entries of a node with its separator, over all nodes
	Abandoned bool    // the order is incomplete, so its costs are understated

	domains    clique.Domains
	order      []int32
	separators [][]int32 // for each node, its neighbours when it is eliminated
}

// Best tries three orders: min-weight, the smallest table first; a sweep from one
// side to the other, which suits grids; and min-fill, the fewest new edges first.
// Then it tries min-fill with random ties, while that is cheap beside the elimination.
func Best(ctx context.Context, m clique.Model, domains clique.Domains, limit float64) (Plan, error) {
	p := newPlanner(m, domains)
	best, err := p.run(ctx, p.minWeight, limit, math.Inf(1))
	if err != nil || best.Width <= narrow {
		return best, err
	}
	random, effort := rand.New(rand.NewPCG(1, 1)), 0
	for try := 0; try < 2 || best.Bytes < hopeless*limit && float64(effort) < min(mostEffort, best.Work/workPerEffort); try++ {
		p := newPlanner(m, domains)
		var rank priority
		switch try {
		case 0:
			rank = p.sweep()
		case 1:
			rank = p.minFill
		default:
			rank = func(node int32) float64 { return p.minFill(node) + fillNoise*random.Float64() }
		}
		ceiling := best.Bytes
		if best.Abandoned {
			ceiling = limit
		}
		other, err := p.run(ctx, rank, limit, ceiling)
		if err != nil {
			return Plan{}, err
		}
		if !other.Abandoned && other.Bytes < ceiling {
			best = other
		}
		effort += p.effort + len(m.Factors) + len(domains)
	}
	return best, nil
}

// A priority gives a node a finite rank for elimination; the lowest goes first.
type priority func(node int32) float64

// planner eliminates nodes from the graph alone, without tables.
type planner struct {
	domains    clique.Domains
	bits       []int     // log2 of each domain's size, in whole 256ths so that sums ignore order
	neighbours [][]int32 // those that were ever joined to each node; see around
	degree     []int     // how many of them are left
	gone       []bool
	ownBytes   float64 // for the factors' own tables
	effort     int     // pairs of nodes examined
}

func newPlanner(m clique.Model, domains clique.Domains) *planner {
	nodes := len(domains)
	p := &planner{domains: domains, neighbours: make([][]int32, nodes), degree: make([]int, nodes), gone: make([]bool, nodes)}
	for _, f := range m.Factors {
		scope := domains.Free(f.Scope)
		if len(scope) > 1 {
			p.ownBytes += bytesPerEntry * domains.Entries(scope)
		}
		for place, node := range scope {
			p.neighbours[node] = append(append(p.neighbours[node], scope[:place]...), scope[place+1:]...)
		}
	}
	for node, neighbours := range p.neighbours {
		slices.Sort(neighbours)
		p.neighbours[node] = slices.Compact(neighbours)
		p.degree[node] = len(p.neighbours[node])
		p.bits = append(p.bits, int(256*math.Log2(float64(len(domains[node])))))
	}
	return p
}

// around returns the neighbours that a node has left, in order.
func (p *planner) around(node int32) []int32 {
	if len(p.neighbours[node]) > p.degree[node] {
		p.neighbours[node] = slices.DeleteFunc(p.neighbours[node], func(other int32) bool { return p.gone[other] })
	}
	return p.neighbours[node]
}

// remove deletes a node, and returns its neighbours.
func (p *planner) remove(node int32) []int32 {
	neighbours := p.around(node)
	p.gone[node] = true
	for _, neighbour := range neighbours {
		p.degree[neighbour]--
	}
	return neighbours
}

// join makes some nodes neighbours of each other.
func (p *planner) join(nodes []int32) {
	p.effort += len(nodes) * len(nodes)
	for _, a := range nodes {
		for _, b := range nodes {
			at, joined := slices.BinarySearch(p.neighbours[a], b)
			if !joined && a != b {
				p.neighbours[a] = slices.Insert(p.neighbours[a], at, b)
				p.degree[a]++
			}
		}
	}
}

// run eliminates nodes by rank, up to a ceiling: the bytes of a known plan. Past the memory
// limit it goes on within its patience, so that the error can report the whole width.
func (p *planner) run(ctx context.Context, rank priority, limit, ceiling float64) (Plan, error) {
	result := Plan{domains: p.domains, separators: make([][]int32, len(p.domains)), Bytes: p.ownBytes}
	waiting := newQueue(len(p.domains), rank)
	beyond := 0 // pairs of nodes, past the limit
	for range p.domains {
		node := waiting.first()
		waiting.update(node, math.Inf(1)) // above every priority, so it never wins again
		separator := p.remove(node)
		result.add(node, separator)
		if result.Bytes > limit {
			beyond += len(separator) * len(separator)
		}
		result.Abandoned = beyond > patience || result.Bytes > ceiling
		if result.Abandoned {
			break
		}
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		p.join(separator)
		for _, neighbour := range separator {
			waiting.update(neighbour, rank(neighbour))
		}
	}
	return result, nil
}

func (p *Plan) add(node int32, separator []int32) {
	entries := p.domains.Entries(separator)
	if len(p.order) == 0 || !slices.Equal(separator, p.separators[p.order[len(p.order)-1]]) { // else they share a table
		p.Bytes += bytesPerEntry * entries
	}
	p.order = append(p.order, node)
	p.separators[node] = separator
	p.Width = max(p.Width, len(separator))
	p.Work += entries * float64(len(p.domains[node]))
}

// A node with more neighbours than this has a table beyond any memory, so its
// degree is all that the priorities need to know.
const widest = 40

func (p *planner) minWeight(node int32) float64 {
	if degree := p.degree[node]; degree > widest {
		return 1e200 * float64(degree)
	}
	bits := 0
	for _, neighbour := range p.around(node) {
		bits += p.bits[neighbour]
	}
	return float64(bits)
}

func (p *planner) minFill(node int32) float64 {
	degree := p.degree[node]
	if degree > widest {
		return float64(degree) * float64(degree)
	}
	p.effort += degree * degree / 2
	around, missing := p.around(node), 0
	for index, a := range around {
		for _, b := range around[:index] {
			if _, joined := slices.BinarySearch(p.neighbours[a], b); !joined {
				missing++
			}
		}
	}
	return float64(missing)
}

// sweep reverses a breadth-first order that starts far from the middle.
func (p *planner) sweep() priority {
	ranks := make([]float64, len(p.domains))
	scouted, reached := make([]bool, len(ranks)), make([]bool, len(ranks))
	for root := range int32(len(ranks)) {
		if !scouted[root] {
			component := walk.BreadthFirst(nil, root, scouted, p.around)
			for index, node := range walk.BreadthFirst(nil, component[len(component)-1], reached, p.around) {
				ranks[node] = -float64(index)
			}
		}
	}
	return func(node int32) float64 { return ranks[node] }
}
