package inference

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ballast-ml/ballast/inference/internal/kernel"
)

// unused marks the seats and ports that only pad a group.
const unused = -1

// layout is a structure arranged for the kernel, whose package comment explains
// groups, lanes, slots and cells. A seat is a lane of a group, and holds a node;
// a port is a lane of a slot, and holds an end. Solvers share it, unchanged.
type layout struct {
	Structure
	kernel kernel.Kernel
	tables int

	colours [][]block
	blocks  []block
	largest block // the most groups and the most slots of any block

	degrees []int32   // by group
	nodeIn  []int32   // by seat
	slack   []float32 // by seat: the sum of rho (1 - rho)

	endIn []end     // by port
	cell  []uint32  // by port: an offset in floats
	rho   []float32 // by port
	cells int

	table []uint32 // by slot: the offset of its mix
	mixes []mix    // the distinct ones

	// seatOf and portOf invert nodeIn and endIn.
	seatOf []int32
	portOf func() []int32
}

// block is a run of groups of one colour that fits in the first-level cache.
type block struct {
	index         int // in layout.blocks
	group, groups int
	slot, slots   int
}

// mix names the view of each lane of a slot.
type mix [kernel.MaxLanes]view

// view is a table as one end sees it, with that end's states as rows: 2 * table
// from the source, one more from the target.
type view int32

func (s Structure) viewFrom(e end) view { return view(2*s.tableOf(e.edge())) + view(e&1) }

func (s Structure) nodeAt(e end) int32 {
	if e&1 == 1 {
		return s.Target[e.edge()]
	}
	return s.Source[e.edge()]
}

// index locates a pair of states in Potentials.Tables.
func (v view) index(states, receiver, sender int) int {
	if v&1 == 1 {
		receiver, sender = sender, receiver
	}
	return (int(v>>1)*states+receiver)*states + sender
}

func newLayout(s Structure, k kernel.Kernel) (*layout, error) {
	tables, err := s.check()
	if err != nil {
		return nil, err
	}
	// With padding, an edge can take 2 Lanes ports and 2 Lanes - 1 cells. Ports are
	// counted in an int32, and the floats of the cells in a uint32.
	most := min(math.MaxInt32/(2*kernel.MaxLanes), math.MaxInt32/((2*k.Lanes-1)*k.Stride/2))
	if len(s.Source) > most || 2*tables*k.TableSize() > math.MaxInt32 {
		return nil, fmt.Errorf("%d edges and %d tables of %d states are more than inference can index", len(s.Source), tables, s.States)
	}
	l := &layout{Structure: s, kernel: k, tables: tables, seatOf: make([]int32, s.Nodes)}
	in := newIncidence(s)
	l.seatNodes(in)
	l.placeEnds(in)
	l.mixTables()
	l.portOf = sync.OnceValue(func() []int32 {
		ports := make([]int32, 2*len(s.Source))
		for port, e := range l.endIn {
			if e != unused {
				ports[e] = int32(port)
			}
		}
		return ports
	})
	return l, nil
}

func (l *layout) seatNodes(in incidence) {
	const blockFloats = 3072
	lanes := l.kernel.Lanes
	slots := 0
	for _, colour := range in.schedule() {
		var blocks []block
		for group := range slices.Chunk(colour, lanes) {
			if len(blocks) == 0 || (blocks[len(blocks)-1].slots+blocks[len(blocks)-1].groups)*l.kernel.Pack() > blockFloats {
				blocks = append(blocks, block{index: len(l.blocks) + len(blocks), group: len(l.degrees), slot: slots})
			}
			var degree int32
			for _, node := range group {
				l.seatOf[node] = int32(len(l.nodeIn))
				l.nodeIn = append(l.nodeIn, node)
				degree = max(degree, in.degree(node))
			}
			for range lanes - len(group) {
				l.nodeIn = append(l.nodeIn, unused)
			}
			l.degrees = append(l.degrees, degree)
			last := &blocks[len(blocks)-1]
			last.groups++
			last.slots += int(degree)
			slots += int(degree)
			l.largest.groups, l.largest.slots = max(l.largest.groups, last.groups), max(l.largest.slots, last.slots)
		}
		l.colours = append(l.colours, blocks)
		l.blocks = append(l.blocks, blocks...)
	}
	l.table = make([]uint32, slots)
}

// placeEnds numbers the cells in the order of their first use, so that half of
// a sweep's accesses to them are sequential.
func (l *layout) placeEnds(in incidence) {
	lanes := l.kernel.Lanes
	ports := len(l.table) * lanes
	l.endIn, l.rho = make([]end, ports), make([]float32, ports)
	l.cell = make([]uint32, ports, ports+kernel.Lookahead)
	l.slack = make([]float32, len(l.nodeIn))
	cellOf := make([]uint32, len(l.Source)) // from 1; 0 until used
	port := 0
	for group, degree := range l.degrees {
		for slot := range degree {
			for seat := group * lanes; seat < (group+1)*lanes; seat++ {
				cell := new(uint32)
				l.endIn[port] = unused
				if node := l.nodeIn[seat]; node != unused && slot < in.degree(node) {
					e := in.at(node)[slot]
					rho := float32(l.Rho[e.edge()])
					l.endIn[port], l.rho[port] = e, rho
					cell = &cellOf[e.edge()]
					l.slack[seat] += rho * (1 - rho)
				}
				if *cell == 0 {
					l.cells++
					*cell = uint32(l.cells)
				}
				l.cell[port] = (*cell - 1) * uint32(l.kernel.Stride)
				port++
			}
		}
	}
}

func (l *layout) mixTables() {
	lanes := l.kernel.Lanes
	known := map[mix]uint32{}
	for slot := range l.table {
		var views mix
		for lane, e := range l.endIn[slot*lanes:][:lanes] {
			if e != unused {
				views[lane] = l.viewFrom(e)
			}
		}
		offset, found := known[views]
		if !found {
			offset = uint32(len(l.mixes) * l.kernel.TableSize())
			known[views] = offset
			l.mixes = append(l.mixes, views)
		}
		l.table[slot] = offset
	}
}

// eachNode calls visit with the seat of each node of a block and its ports.
func (l *layout) eachNode(b block, visit func(seat int, ports portRange)) {
	lanes := l.kernel.Lanes
	slot := b.slot
	for group := b.group; group < b.group+b.groups; group++ {
		for lane := range lanes {
			ports := portRange{slot*lanes + lane, (slot + int(l.degrees[group])) * lanes, lanes}
			for ports.to > ports.from && l.endIn[ports.to-lanes+lane] == unused {
				ports.to -= lanes
			}
			if seat := group*lanes + lane; l.nodeIn[seat] != unused {
				visit(seat, ports)
			}
		}
		slot += int(l.degrees[group])
	}
}

// portRange is the ports from, from + step, ... below to.
type portRange struct{ from, to, step int }

func (r portRange) all(yield func(nth, port int) bool) {
	for nth, port := 0, r.from; port < r.to; nth, port = nth+1, port+r.step {
		if !yield(nth, port) {
			return
		}
	}
}

// cellAt returns the number of a port's cell.
func (l *layout) cellAt(port int) int { return int(l.cell[port]) / l.kernel.Stride }
