package dual

import (
	"math"
	"slices"
)

var infinity = math.Inf(1)

// Tables holds the costs of pairs of states. Table 2t is the field's table t
// and table 2t+1 is its transpose.
type Tables struct {
	states int
	values []float64
	span   []float64 // for each table, the most that a change of row can cost
	hard   bool      // whether any pair is forbidden
}

// NewTables negates tables of potentials, each states by states.
func NewTables(states int, potentials []float64) *Tables {
	size := states * states
	t := &Tables{states: states, values: make([]float64, 2*len(potentials)), span: make([]float64, 2*len(potentials)/size)}
	for index := int32(0); int(index) < len(t.span); index += 2 {
		table, transpose := t.table(index), t.table(index+1)
		for entry, potential := range potentials[int(index/2)*size:][:size] {
			table[entry] = -potential
			transpose[entry%states*states+entry/states] = -potential
		}
	}
	for index := range int32(len(t.span)) {
		for column := range slices.Chunk(t.table(index^1), states) {
			if low := slices.Min(column); low < infinity {
				t.span[index] = max(t.span[index], slices.Max(column)-low)
			}
		}
	}
	t.hard = slices.Contains(t.values, infinity)
	return t
}

func (t *Tables) table(index int32) []float64 {
	size := t.states * t.states
	return t.values[int(index)*size:][:size]
}

func (t *Tables) row(index, state int32) []float64 {
	return t.values[(int(index)*t.states+int(state))*t.states:][:t.states]
}

// arc is an edge as one of its ends sees it.
type arc struct {
	rho       float64
	neighbour int32
	table     int32 // with a row for each state of this end
	mate      int32 // the same edge as the neighbour sees it
}

// Graph is a field in costs: potentials negated, so that +Inf forbids.
type Graph struct {
	*Tables
	nodes int32
	costs []float64 // nodes by states
	start []int32   // node i's arcs are start[i] to start[i+1]
	arcs  []arc
}

// NewGraph returns a graph with room for the given degrees. Until its edges
// are all joined, start[i+1] is the place of node i's next arc.
func NewGraph(t *Tables, costs []float64, degrees []int32) *Graph {
	g := &Graph{Tables: t, nodes: int32(len(degrees)), costs: costs, start: make([]int32, len(degrees)+1)}
	total := int32(0)
	for node, degree := range degrees {
		g.start[node+1] = total
		total += degree
	}
	g.arcs = make([]arc, total)
	return g
}

// Join adds an edge whose table has a row for each state of the source.
func (g *Graph) Join(source, target, table int32, rho float64) {
	out, back := g.start[source+1], g.start[target+1]
	g.arcs[out] = arc{rho, target, table, back}
	g.arcs[back] = arc{rho, source, table ^ 1, out}
	g.start[source+1]++
	g.start[target+1]++
}

func (g *Graph) arcsOf(node int32) []arc { return g.arcs[g.start[node]:g.start[node+1]] }

func (g *Graph) costsOf(node int32) []float64 { return g.costs[int(node)*g.states:][:g.states] }

// budget returns how many arcs one search may examine.
func (g *Graph) budget() int { return 1<<20 + 20*len(g.arcs) }

// addGiven adds an arc's cost for each state of its own end, when the
// neighbour is in the given state.
func (g *Graph) addGiven(costs []float64, a arc, state int32) {
	for own, cost := range g.row(a.table^1, state) {
		costs[own] += a.rho * cost
	}
}

// total returns a labelling's cost, and the sum of the sizes of its terms.
// Each node's arcs to earlier nodes must come first.
func (g *Graph) total(labels []int32) (cost, size float64) {
	for node := range g.nodes {
		term := g.costsOf(node)[labels[node]]
		cost += term
		size += math.Abs(term)
		for _, a := range g.arcsOf(node) {
			if a.neighbour > node {
				break
			}
			term := a.rho * g.row(a.table, labels[node])[labels[a.neighbour]]
			cost += term
			size += math.Abs(term)
		}
	}
	return cost, size
}

// cheapest returns the lowest state among those of least cost.
func cheapest(costs []float64) int32 {
	best := 0
	for state, cost := range costs {
		if cost < costs[best] {
			best = state
		}
	}
	return int32(best)
}

// minPlus sets dst[y] to the least of from[x] + rho * table[y][x].
func minPlus(dst, from, table []float64, rho float64) {
	for y := range dst {
		row := table[y*len(from):][:len(from)]
		least := infinity
		for x, cost := range from {
			least = min(least, cost+rho*row[x])
		}
		dst[y] = least
	}
}

// worklist is a first-in, first-out set of nodes.
type worklist struct {
	ring       []int32
	listed     []bool
	head, size int
}

func newWorklist(nodes int32) *worklist {
	return &worklist{ring: make([]int32, nodes), listed: make([]bool, nodes)}
}

func (w *worklist) add(node int32) {
	if w.listed[node] {
		return
	}
	tail := w.head + w.size
	if tail >= len(w.ring) {
		tail -= len(w.ring)
	}
	w.ring[tail] = node
	w.listed[node] = true
	w.size++
}

func (w *worklist) addAll() {
	for node := range w.ring {
		w.add(int32(node))
	}
}

func (w *worklist) take() int32 {
	node := w.ring[w.head]
	w.listed[node] = false
	w.size--
	w.head++
	if w.head == len(w.ring) {
		w.head = 0
	}
	return node
}
