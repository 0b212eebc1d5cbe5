package inference

import (
	"math"
	"slices"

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
	kernels           []float32 // by mix: K = exp(W - middle)
	middle            []float64 // by table
	residuals         []float32 // by block, in the last sweep; never empty
	peak              float64   // the largest entry of any direction since resetLinear
}

// singleState is the state of the update or of its derivative.
type singleState struct{ potential, belief, cells []float32 }

type singleWorker struct {
	block             kernel.Block
	incoming, message []float32
	_                 [64]byte // keeps workers off each other's cache lines
}

func newSingle(l *layout, team *parallel.Team) *single {
	s := &single{
		sweeper: sweeper{layout: l, team: team}, forward: newSingleState(l),
		marginal:  allocate(len(l.nodeIn) * l.kernel.Stride),
		step:      make([]float32, len(l.nodeIn)),
		kernels:   allocate(len(l.mixes) * l.kernel.TableSize()),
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

// fitsSingle reports whether every table is within the kernel's range.
func fitsSingle(tables []float64, states int) bool {
	for table := range slices.Chunk(tables, states*states) {
		if !(slices.Max(table)-slices.Min(table) <= kernel.MaxSpread) {
			return false
		}
	}
	return true
}

func (s *single) load(f Field) {
	s.loadTables(f.Tables)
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

func (s *single) loadTables(tables []float64) {
	states := s.States
	s.middle = s.middle[:0]
	powers := make([]float32, 0, len(tables))
	for table := range slices.Chunk(tables, states*states) {
		middle := (slices.Max(table) + slices.Min(table)) / 2
		s.middle = append(s.middle, middle)
		for _, value := range table {
			powers = append(powers, float32(math.Exp(value-middle)))
		}
	}
	for at, views := range s.mixes {
		entry := s.kernels[at*s.kernel.TableSize():]
		for lane, view := range views[:s.kernel.Lanes] {
			for receiver := range s.kernel.Stride {
				for sender := range states {
					power := float32(1)
					if receiver < states {
						power = powers[view.index(states, receiver, sender)]
					}
					entry[s.kernel.Place(lane, receiver, sender)] = power
				}
			}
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
	run := s.kernel.Forward
	if s.pass == linearPass {
		run = s.kernel.Linear
	}
	for _, b := range share(s.colour, task, tasksPerColour) {
		s.residuals[b.index] = run(s.kernelBlock(w, b, s.pass))
	}
}

// kernelBlock sets a worker's kernel.Block to the slices of a block.
func (s *single) kernelBlock(w *singleWorker, b block, p pass) *kernel.Block {
	k, lanes, pack := &w.block, s.kernel.Lanes, s.kernel.Pack()
	if k.Spare == nil {
		slots := max(1, s.largest.slots) * pack
		k.Shape = s.kernel.Shape
		k.Sum, k.Spare = allocate(s.largest.groups*pack), allocate(pack)
		k.Change, k.Scratch, w.incoming, w.message = allocate(slots), allocate(slots), allocate(slots), allocate(slots)
	}
	state := &s.forward
	if p == linearPass {
		state = &s.linear
	}
	k.Degrees, k.Step = s.degrees[b.group:][:b.groups], s.step[b.group*lanes:]
	k.Potential, k.Belief, k.Marginal = state.potential[b.group*pack:], state.belief[b.group*pack:], s.marginal[b.group*pack:]
	k.Cell, k.Rho, k.Table = s.cell[b.slot*lanes:], s.rho[b.slot*lanes:], s.table[b.slot:][:b.slots]
	k.Cells, k.Tables = state.cells, s.kernels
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
		for node := from; node < to; node++ {
			row := direction[node*s.States:][:s.States]
			at := int(s.seatOf[node]) * s.kernel.Stride
			potential := s.linear.potential[at:][:len(row)]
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

// tableSums gives each of a fixed number of tasks its own sums, and adds them
// in order, so that the workers do not matter.
func (s *single) tableSums(dst []float64, p pass) {
	const budget = 1 << 22
	tasks := max(1, min(tasksPerColour, budget/max(1, len(s.kernels)), len(s.blocks)/max(1, len(s.colours))))
	sums := allocate(tasks * len(s.kernels))
	for _, colour := range s.colours {
		s.team.Run(min(len(colour), tasks), func(worker, task int) {
			for _, b := range share(colour, task, tasks) {
				k := s.kernelBlock(&s.workers[worker], b, p)
				if p == linearPass {
					s.kernel.Linear(k)
				} else {
					for at := range k.Change[:b.slots*k.Pack()] {
						k.Change[at] = 0.5
					}
				}
				k.Tables = sums[task*len(s.kernels):]
				s.kernel.Outer(k)
			}
		})
	}
	for at, views := range s.mixes {
		for lane, view := range views[:s.kernel.Lanes] {
			for receiver := range s.States {
				for sender := range s.States {
					place := at*s.kernel.TableSize() + s.kernel.Place(lane, receiver, sender)
					total := 0.0
					for task := range tasks {
						total += float64(sums[task*len(s.kernels)+place])
					}
					dst[view.index(s.States, receiver, sender)] += total * float64(s.kernels[place])
				}
			}
		}
	}
}

func (s *single) recorded(port int, logIncoming, logMessage []float64) {
	at := port * s.kernel.Stride
	middle := s.middle[s.tableOf(s.endIn[port].edge())]
	for state := range logIncoming {
		logIncoming[state] = math.Log(float64(s.incoming[at+state]))
	}
	for state := range logMessage {
		logMessage[state] = math.Log(float64(s.message[at+state])) + middle
	}
}
