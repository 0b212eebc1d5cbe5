package inference

import (
	"math"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/ballast-ml/ballast/inference/internal/kernel"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// single is belief propagation in float32, with messages as probabilities. It
// feeds package kernel.
type single struct {
	sweeper
	workers []singleWorker

	forward, linear   singleState
	marginal          []float32
	incoming, message []float32 // by port, once recorded
	step              []float32 // by seat: 1 / (1 + tau)
	tables            singleTables
	residuals         []float32 // by block, in the last sweep; never empty
	peak              float64   // the largest entry of any direction since resetLinear
}

// singleState is the state of the update or of its derivative.
type singleState struct{ potential, belief, cells []float32 }

type singleWorker struct {
	block             kernel.Block
	incoming, message []float32
	_                 cpu.CacheLinePad // keeps workers off each other's cache lines
}

func newSingle(l *layout, team *parallel.Team) *single {
	s := &single{
		sweeper: sweeper{layout: l, team: team}, forward: newSingleState(l),
		marginal:  allocate(len(l.nodeIn) * l.kernel.Stride),
		step:      make([]float32, len(l.nodeIn)),
		residuals: make([]float32, max(1, len(l.blocks))),
		workers:   make([]singleWorker, team.Workers()),
	}
	s.visit = s.visitBlocks
	return s
}

func newSingleState(l *layout) singleState {
	seats := len(l.nodeIn) * l.kernel.Stride
	return singleState{allocate(seats), allocate(seats), allocate(l.cells * l.kernel.Stride)}
}

func (s *single) load(f Field) {
	s.tables.load(s.layout, f.Tables)
	factor := float32(damping(f.Tables, s.States))
	stride := s.kernel.Stride
	s.team.Ranges(len(s.nodeIn), nodesPerTask, func(from, to int) {
		prefetch(f.Node, s.nodeIn[from:to], s.States)
		for seat := from; seat < to; seat++ {
			s.step[seat] = 1 / (1 + factor*s.slack[seat])
			loadPotential(s.forward.potential[seat*stride:][:stride], f, int(s.nodeIn[seat]))
		}
	})
}

// loadPotential writes a node's potential less its maximum, which keeps the most
// digits. Evidence allows one state only, and an unused seat only state 0.
func loadPotential(dst []float32, f Field, node int) {
	for state := range dst {
		dst[state] = float32(math.Inf(-1))
	}
	switch {
	case node == unused:
		dst[0] = 0
	case f.Evidence != nil && f.Evidence[node] != Free:
		dst[f.Evidence[node]] = 0
	default:
		row := f.Node[node*f.States:][:f.States]
		largest := slices.Max(row)
		for state, value := range row {
			dst[state] = float32(value - largest)
		}
	}
}

// reset starts from uniform messages and the potentials as beliefs. The
// marginals are 0, so that the first sweep cannot appear to have converged.
func (s *single) reset() {
	for at, value := range s.forward.potential {
		s.forward.belief[at] = max(value, kernel.BeliefFloor)
	}
	for at := range s.forward.cells {
		s.forward.cells[at] = 1
	}
	clear(s.marginal)
}

// centreHubs starts each heavily damped node at the mean of its neighbours'
// potentials. From its own, a hub would first drag them all to its class, and
// take half of the sweeps to let go.
func (s *single) centreHubs() {
	const heavy, floor = 0.25, -20 // a step; and the least potential that counts
	stride := s.kernel.Stride
	s.team.Run(len(s.blocks), func(_, task int) {
		s.eachNode(s.blocks[task], func(seat int, ports portRange) {
			belief := s.forward.belief[seat*stride:][:s.States]
			if s.step[seat] > heavy || slices.Min(belief) == kernel.BeliefFloor {
				return
			}
			weight := float32(1)
			for _, port := range ports.all {
				neighbour := int(s.seatOf[s.nodeAt(s.endIn[port].opposite())])
				for state, value := range s.forward.potential[neighbour*stride:][:s.States] {
					belief[state] += s.rho[port] * max(value, floor)
				}
				weight += s.rho[port]
			}
			for state := range belief {
				belief[state] /= weight
			}
		})
	})
}

// resume takes over another's beliefs and messages.
func (s *single) resume(from *single) {
	copy(s.forward.belief, from.forward.belief)
	copy(s.forward.cells, from.forward.cells)
	copy(s.marginal, from.marginal)
}

func (s *single) sweep(p pass) float64 {
	if p == recordPass && s.incoming == nil {
		size := len(s.endIn) * s.kernel.Stride
		s.incoming, s.message = allocate(size), allocate(size)
	}
	s.visitColours(p)
	return float64(slices.Max(s.residuals))
}

// shareAbove returns the share of the last sweep's work that lay in blocks with
// a residual above a limit.
func (s *single) shareAbove(limit float64) float64 {
	above := 0
	for _, b := range s.blocks {
		if float64(s.residuals[b.index]) > limit {
			above += b.groups + b.slots
		}
	}
	return float64(above) / float64(max(1, len(s.degrees)+len(s.table)))
}

func (s *single) visitBlocks(worker, task int) {
	w := &s.workers[worker]
	run := s.tables.kernel.Forward
	if s.pass == linearPass {
		run = s.tables.kernel.Linear
	}
	for _, b := range share(s.colour, task, tasksPerColour) {
		if s.cancelled() {
			return
		}
		s.residuals[b.index] = run(s.kernelBlock(w, b, s.pass))
	}
}

// kernelBlock sets a worker's kernel.Block to the slices of a block.
func (s *single) kernelBlock(w *singleWorker, b block, p pass) *kernel.Block {
	k, lanes, pack := &w.block, s.kernel.Lanes, s.kernel.Pack()
	if k.Spare == nil {
		slots := max(1, s.largest.slots) * pack
		k.Sum, k.Spare = allocate(s.largest.groups*pack), allocate(pack)
		k.Change, k.Scratch, w.incoming, w.message = allocate(slots), allocate(slots), allocate(slots), allocate(slots)
	}
	k.Shape, k.LeastStep = s.tables.kernel.Shape, float32(s.leastStep)
	state := &s.forward
	if p == linearPass {
		state = &s.linear
	}
	k.Degrees, k.Step = s.degrees[b.group:][:b.groups], s.step[b.group*lanes:]
	k.Potential, k.Belief, k.Marginal = state.potential[b.group*pack:], state.belief[b.group*pack:], s.marginal[b.group*pack:]
	k.Cell, k.Rho, k.Table = s.cell[b.slot*lanes:], s.rho[b.slot*lanes:], s.table[b.slot:][:b.slots]
	k.Cells, k.Tables = state.cells, s.tables.entries
	k.Incoming, k.Message = w.incoming, w.message
	if p != forwardPass {
		k.Incoming, k.Message = s.incoming[b.slot*pack:], s.message[b.slot*pack:]
	}
	return k
}

// eachRow calls visit with each node's row in an array by node, and the offset
// of its seat's vector in the arrays that it reads.
func (s *single) eachRow(rows []float64, visit func(row []float64, at int), reads ...[]float32) {
	s.team.Ranges(s.Nodes, nodesPerTask, func(from, to int) {
		for _, vectors := range reads {
			prefetch(vectors, s.seatOf[from:to], s.kernel.Stride)
		}
		for node := from; node < to; node++ {
			visit(rows[node*s.States:][:s.States], int(s.seatOf[node])*s.kernel.Stride)
		}
	})
}

func (s *single) marginals(dst []float64) {
	s.eachRow(dst, func(row []float64, at int) {
		total := 0.0
		for state, value := range s.marginal[at:][:len(row)] {
			row[state] = float64(value)
			if value < 0x1p-80 { // near Scale e^BeliefFloor, which stands for 0
				row[state] = 0
			}
			total += row[state]
		}
		factor := 1 / total
		for state := range row {
			row[state] *= factor
		}
	}, s.marginal)
}

func (s *single) loadDirection(direction []float64) float64 {
	if s.linear.potential == nil {
		s.linear = newSingleState(s.layout)
	}
	scales, sizes := make([]float64, s.Nodes/nodesPerTask+1), make([]float64, s.Nodes/nodesPerTask+1)
	s.team.Ranges(s.Nodes, nodesPerTask, func(from, to int) {
		var scale, size float64
		prefetch(s.marginal, s.seatOf[from:to], s.kernel.Stride)
		prefetch(s.linear.potential, s.seatOf[from:to], s.kernel.Stride)
		prefetch(s.linear.belief, s.seatOf[from:to], s.kernel.Stride)
		for node := from; node < to; node++ {
			row := direction[node*s.States:][:s.States]
			at := int(s.seatOf[node]) * s.kernel.Stride
			potential := s.linear.potential[at:][:len(row)]
			recentre(s.linear.belief[at:][:len(row)], s.marginal[at:])
			largest := 0.0
			for state, value := range row {
				potential[state] = float32(value)
				largest = max(largest, math.Abs(value))
			}
			if largest != 0 {
				scale = max(scale, largestChange(s.marginal[at:], potential))
				size = max(size, largest)
			}
		}
		scales[from/nodesPerTask], sizes[from/nodesPerTask] = scale, size
	})
	// The linearised update keeps any constant added to a cell. If a much larger
	// direction left one, its rounding error would swamp this direction.
	size := slices.Max(sizes)
	if s.peak > 64*size {
		s.resetLinear()
	}
	s.peak = max(s.peak, size)
	return slices.Max(scales)
}

func (s *single) resetLinear() {
	clear(s.linear.belief)
	clear(s.linear.cells)
	s.peak = 0
}

func (s *single) changes(dst []float64) {
	s.eachRow(dst, func(row []float64, at int) {
		belief := s.linear.belief[at:][:len(row)]
		for state, value := range s.marginal[at:][:len(row)] {
			row[state] = float64(value) / kernel.Scale * float64(belief[state])
		}
	}, s.marginal, s.linear.belief)
}

func (s *single) recorded(port int, logIncoming, logMessage []float64) {
	at := port * s.kernel.Stride
	middle := s.tables.middle[s.tableOf(s.endIn[port].edge())]
	for state := range logIncoming {
		logIncoming[state] = math.Log(float64(s.incoming[at+state]))
	}
	for state := range logMessage {
		logMessage[state] = math.Log(float64(s.message[at+state])) + middle
	}
}
