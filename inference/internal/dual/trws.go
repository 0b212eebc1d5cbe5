package dual

import "slices"

// trws runs TRW-S, sequential tree-reweighted message passing (Kolmogorov, 2006).
// With b_i the sum of node i's costs and its incoming messages, a pass in
// either direction sends each neighbour j that is still to come
//
//	m_ij(y) = min over x of  share_ij (b_i(x) - min b_i) - m_ji(x) + cost_ij(x, y).
//
// A node's shares in one direction sum to at most 1. So, adding these
// inequalities, no labelling costs less than the sum of min b_i after a pass,
// whatever the messages were before it.
//
// A pass is one loop over the edges, sorted by their earlier end: that order
// completes each b_i before it is used, and so does its reverse.
type trws struct {
	*Graph
	links    []link
	messages []float64 // links by states: the latest, in whichever direction
	load     []float64 // for each node; share_ij = rho_ij / load_i
	beliefs  []float64 // nodes by states: b
	fresh    []float64 // nodes by states: costs plus the messages of the latest pass

	offer []float64
}

// link is an edge: its earlier and later ends, and a table whose rows are the
// states of the earlier.
type link struct {
	rho   float64
	ends  [2]int32
	table int32
}

// A direction is the index of the sender in link.ends.
const (
	forward  = 0
	backward = 1
)

func newTRWS(g *Graph) *trws {
	p := &trws{
		Graph: g, links: make([]link, 0, len(g.arcs)/2), messages: make([]float64, len(g.arcs)/2*g.states),
		load: make([]float64, g.nodes), beliefs: make([]float64, len(g.costs)), fresh: slices.Clone(g.costs),
		offer: make([]float64, g.states),
	}
	for node := range g.nodes {
		var earlier, later float64
		for _, a := range g.arcsOf(node) {
			if a.neighbour < node {
				earlier += a.rho
				continue
			}
			later += a.rho
			p.links = append(p.links, link{a.rho, [2]int32{node, a.neighbour}, a.table})
		}
		p.load[node] = max(earlier, later)
	}
	return p
}

// sweep passes forward with its shares multiplied by boost, then backward with
// the true shares, and returns the lower bound. With a boost of 1 the bound
// never falls.
func (p *trws) sweep(boost float64) float64 {
	p.pass(forward, boost)
	p.pass(backward, 1)
	bound := 0.0
	for belief := range slices.Chunk(p.beliefs, p.states) {
		bound += slices.Min(belief)
	}
	return bound
}

func (p *trws) pass(direction int, boost float64) {
	p.beliefs, p.fresh = p.fresh, p.beliefs
	copy(p.fresh, p.costs)
	first, step := 0, 1
	if direction == backward {
		first, step = len(p.links)-1, -1
	}
	if p.states == 3 && !p.hard {
		p.sendThree(first, step, direction, boost)
	} else {
		p.send(first, step, direction, boost)
	}
}

func (p *trws) send(first, step, direction int, boost float64) {
	states, offer := p.states, p.offer
	for index := first; uint(index) < uint(len(p.links)); index += step {
		l := &p.links[index]
		from, to := int(l.ends[direction]), int(l.ends[1-direction])
		belief, message := p.beliefs[from*states:][:states], p.messages[index*states:][:states]
		least := slices.Min(belief)
		share := boost * l.rho / p.load[from]
		for state, cost := range belief {
			offer[state] = share*(cost-least) - message[state]
		}
		minPlus(message, offer, p.table(l.table^int32(1-direction)), l.rho)
		belief, fresh := p.beliefs[to*states:][:states], p.fresh[to*states:][:states]
		for state, cost := range message {
			// After arc consistency only a forbidden state is sent +Inf, and
			// subtracting that from its belief would give NaN.
			if cost == infinity {
				message[state] = 0
			}
			belief[state] += message[state]
			fresh[state] += message[state]
		}
	}
}

// sendThree is send, unrolled for three states and no forbidden pairs.
func (p *trws) sendThree(first, step, direction int, boost float64) {
	for index := first; uint(index) < uint(len(p.links)); index += step {
		l := &p.links[index]
		from, to := int(l.ends[direction&1]), int(l.ends[^direction&1])
		b, m := (*[3]float64)(p.beliefs[3*from:]), (*[3]float64)(p.messages[3*index:])
		least := min(b[0], b[1], b[2])
		share := boost * l.rho / p.load[from]
		x0, x1, x2 := share*(b[0]-least)-m[0], share*(b[1]-least)-m[1], share*(b[2]-least)-m[2]
		t := (*[9]float64)(p.values[9*(int(l.table)^direction):])
		rho := l.rho
		y0 := min(x0+rho*t[0], x1+rho*t[3], x2+rho*t[6])
		y1 := min(x0+rho*t[1], x1+rho*t[4], x2+rho*t[7])
		y2 := min(x0+rho*t[2], x1+rho*t[5], x2+rho*t[8])
		b, fresh := (*[3]float64)(p.beliefs[3*to:]), (*[3]float64)(p.fresh[3*to:])
		m[0], m[1], m[2] = y0, y1, y2
		b[0], b[1], b[2] = b[0]+y0, b[1]+y1, b[2]+y2
		fresh[0], fresh[1], fresh[2] = fresh[0]+y0, fresh[1]+y1, fresh[2]+y2
	}
}

// conditionalCosts returns what each state of a node costs, given the labels of the
// earlier nodes and, after a sweep, the messages from the later ones. The
// result lasts until p.offer is next used.
func (p *trws) conditionalCosts(node int32, labels []int32) []float64 {
	copy(p.offer, p.fresh[int(node)*p.states:])
	for _, a := range p.arcsOf(node) {
		if a.neighbour > node {
			break
		}
		p.addGiven(p.offer, a, labels[a.neighbour])
	}
	return p.offer
}
