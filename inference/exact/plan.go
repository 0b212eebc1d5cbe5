package exact

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/walk"
)

const (
	bytesPerEntry = 16      // a score and a probability
	patience      = 1 << 21 // pairs of nodes examined before an order is abandoned
	narrow        = 6       // no better order is sought at this width
)

// plan is an elimination order and its cost.
type plan struct {
	order      []int32
	separators [][]int32 // for each node, its neighbours when it is eliminated
	width      int
	bytes      float64
	abandoned  bool
}

// bestPlan tries three orders: min-weight, the smallest table first; a sweep from
// one side to the other, which suits grids; and min-fill, the fewest new edges first.
func bestPlan(ctx context.Context, s inference.Structure, domains [][]int32, limit float64) (plan, error) {
	p := newPlanner(s, domains)
	best, err := p.run(ctx, p.minWeight, limit, math.Inf(1))
	if err != nil || best.width <= narrow || best.abandoned {
		return best, err
	}
	for _, rule := range []func(*planner) priority{(*planner).sweep, (*planner).minFill} {
		p := newPlanner(s, domains)
		other, err := p.run(ctx, rule(p), limit, best.bytes)
		if err != nil {
			return plan{}, err
		}
		if !other.abandoned && other.bytes < best.bytes {
			best = other
		}
	}
	return best, nil
}

// A priority gives a node a finite rank for elimination; the lowest goes first.
type priority func(node int32) float64

// planner eliminates nodes from the graph alone, without tables.
type planner struct {
	domains    [][]int32
	bits       []int // log2 of each domain's size, in whole 256ths so that sums ignore order
	neighbours []map[int32]bool
	edgeBytes  float64 // for the edges' own tables
	effort     int
}

func newPlanner(s inference.Structure, domains [][]int32) *planner {
	p := &planner{domains: domains, neighbours: make([]map[int32]bool, s.Nodes)}
	for node := range p.neighbours {
		p.neighbours[node] = map[int32]bool{}
		p.bits = append(p.bits, int(256*math.Log2(float64(len(domains[node])))))
	}
	for edge, source := range s.Source {
		if target := s.Target[edge]; len(domains[source]) > 1 && len(domains[target]) > 1 {
			p.neighbours[source][target], p.neighbours[target][source] = true, true
			p.edgeBytes += bytesPerEntry * entries(domains, []int32{source, target})
		}
	}
	return p
}

// around returns the neighbours that a node has left, in order.
func (p *planner) around(node int32) []int32 { return slices.Sorted(maps.Keys(p.neighbours[node])) }

// run eliminates nodes by rank, up to a ceiling: the bytes of a known plan. Past the memory
// limit it goes on within its patience, so that the error can report the whole width.
func (p *planner) run(ctx context.Context, rank priority, limit, ceiling float64) (plan, error) {
	result := plan{separators: make([][]int32, len(p.domains)), bytes: p.edgeBytes}
	waiting := newQueue(len(p.domains), rank)
	for range p.domains {
		node := waiting.first()
		waiting.update(node, math.Inf(1)) // above every priority, so it never wins again
		separator := p.around(node)
		result.order = append(result.order, node)
		result.separators[node] = separator
		result.width = max(result.width, len(separator))
		result.bytes += bytesPerEntry * entries(p.domains, separator)
		if result.bytes > limit {
			p.effort += len(separator) * len(separator)
		}
		result.abandoned = p.effort > patience || result.bytes > ceiling
		if result.abandoned {
			break
		}
		if err := ctx.Err(); err != nil {
			return plan{}, err
		}
		// Delete the node, and join its neighbours to each other.
		p.neighbours[node] = nil
		for index, a := range separator {
			delete(p.neighbours[a], node)
			for _, b := range separator[:index] {
				p.neighbours[a][b], p.neighbours[b][a] = true, true
			}
		}
		for _, neighbour := range separator {
			waiting.update(neighbour, rank(neighbour))
		}
	}
	return result, nil
}

// A node with more neighbours than this has a table beyond any memory, so its
// degree is all that the priorities need to know.
const widest = 40

func (p *planner) minWeight(node int32) float64 {
	if degree := len(p.neighbours[node]); degree > widest {
		return 1e200 * float64(degree)
	}
	bits := 0
	for neighbour := range p.neighbours[node] {
		bits += p.bits[neighbour]
	}
	return float64(bits)
}

func (p *planner) minFill() priority {
	return func(node int32) float64 {
		degree := len(p.neighbours[node])
		if degree > widest {
			return float64(degree) * float64(degree)
		}
		p.effort += degree * degree / 2
		around := slices.Collect(maps.Keys(p.neighbours[node]))
		missing := 0
		for index, a := range around {
			for _, b := range around[:index] {
				if !p.neighbours[a][b] {
					missing++
				}
			}
		}
		return float64(missing)
	}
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

// entries returns the size of a table over some nodes.
func entries(domains [][]int32, scope []int32) float64 {
	size := 1.0
	for _, node := range scope {
		size *= float64(len(domains[node]))
	}
	return size
}

// queue is a tournament tree of nodes: the lowest rank wins, then the lowest node.
type queue struct {
	rank   []float64
	winner []int32 // entry i is the winner of 2i and 2i + 1; the second half holds the nodes
}

func newQueue(nodes int, rank priority) *queue {
	q := &queue{rank: make([]float64, nodes), winner: make([]int32, 2*nodes)}
	for node := range int32(nodes) {
		q.winner[nodes+int(node)] = node
		q.update(node, rank(node))
	}
	return q
}

func (q *queue) first() int32 { return q.winner[1] }

func (q *queue) update(node int32, rank float64) {
	q.rank[node] = rank
	for i := (len(q.rank) + int(node)) / 2; i > 0; i /= 2 {
		a, b := q.winner[2*i], q.winner[2*i+1]
		if q.rank[b] < q.rank[a] || q.rank[b] == q.rank[a] && b < a {
			a = b
		}
		q.winner[i] = a
	}
}
