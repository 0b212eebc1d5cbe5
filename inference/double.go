package inference

import (
	"math"
	"slices"

	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// double is belief propagation in float64, with messages as logarithms, so that
// it takes any tolerance, any coupling and forbidden pairs of states.
type double struct {
	sweeper
	workers []doubleWorker

	forward, linear   doubleState
	marginal          []float64
	incoming, message []float64 // by port, once recorded: ln q and ln M
	tau               []float64 // by seat
	anchor            []float64 // the beliefs at the double loop's last outer step, or nil
	logViews, views   []float64 // by view: W, and exp(W - top)
	top               []float64 // by view: max W
}

// doubleState is the state of the update or of its derivative. Its belief and
// cells are the two parts of iterate, the vector that Anderson's method moves.
type doubleState struct{ potential, iterate, belief, cells []float64 }

type doubleWorker struct {
	messages, sum, spare []float64
	residual             float64
	_                    cpu.CacheLinePad // keeps workers off each other's cache lines
}

func (w *doubleWorker) allocate(l *layout) {
	w.messages = make([]float64, l.largest.slots*l.States)
	w.sum, w.spare = make([]float64, l.States), make([]float64, l.States)
}

func newDouble(l *layout, team *parallel.Team) *double {
	d := &double{
		sweeper: sweeper{layout: l, team: team}, forward: newDoubleState(l),
		marginal: make([]float64, len(l.nodeIn)*l.States),
		tau:      make([]float64, len(l.nodeIn)),
		workers:  make([]doubleWorker, team.Workers()),
	}
	d.visit = d.visitBlocks
	return d
}

func newDoubleState(l *layout) doubleState {
	seats := len(l.nodeIn) * l.States
	iterate := make([]float64, seats+l.cells*l.States)
	return doubleState{make([]float64, seats), iterate, iterate[:seats], iterate[seats:]}
}

// row returns one of the vectors over the states that make up an array.
func (d *double) row(values []float64, at int) []float64 { return values[at*d.States:][:d.States] }

func (d *double) load(f Field) {
	d.loadTables(f.Tables)
	for node, seat := range d.seatOf {
		for state := range d.States {
			d.row(d.forward.potential, int(seat))[state] = f.allowed(node, state)
		}
	}
}

func (d *double) loadTables(tables []float64) {
	d.anchor = nil
	d.logViews, d.views, d.top = d.logViews[:0], d.views[:0], d.top[:0]
	for v := range view(2 * d.tables) {
		top := max(-math.MaxFloat64, slices.Max(tables[int(v/2)*d.States*d.States:][:d.States*d.States]))
		d.top = append(d.top, top)
		for receiver := range d.States {
			for sender := range d.States {
				value := tables[v.index(d.States, receiver, sender)]
				d.logViews = append(d.logViews, value)
				d.views = append(d.views, math.Exp(value-top))
			}
		}
	}
	factor := damping(tables, d.States)
	for seat, slack := range d.slack {
		d.tau[seat] = factor * float64(slack)
	}
}

func (d *double) reset() {
	copy(d.forward.belief, d.forward.potential)
	clear(d.forward.cells)
	clear(d.marginal)
}

// resume takes over the beliefs and messages that single precision reached.
func (d *double) resume(s *single) {
	for at := range d.forward.belief {
		d.forward.belief[at] = float64(s.forward.belief[at/d.States*s.kernel.Stride+at%d.States])
	}
	for at := range d.forward.cells {
		d.forward.cells[at] = math.Log(float64(s.forward.cells[at/d.States*s.kernel.Stride+at%d.States]))
	}
	clear(d.marginal)
}

func (d *double) sweep(p pass) float64 {
	if p == recordPass && d.incoming == nil {
		d.incoming, d.message = make([]float64, len(d.endIn)*d.States), make([]float64, len(d.endIn)*d.States)
	}
	d.visitColours(p)
	residual := 0.0
	for at := range d.workers {
		residual = max(residual, d.workers[at].residual)
		d.workers[at].residual = 0
	}
	return residual
}

func (d *double) visitBlocks(worker, task int) {
	w := &d.workers[worker]
	if w.sum == nil {
		w.allocate(d.layout)
	}
	for _, b := range share(d.colour, task, tasksPerColour) {
		if d.cancelled() {
			return
		}
		d.eachNode(b, func(seat int, ports portRange) {
			if d.pass == linearPass {
				d.updateLinear(w, seat, ports)
			} else {
				d.update(w, seat, ports)
			}
		})
	}
}

func (d *double) residualWeight(seat int) float64 { return max(1/(1+d.tau[seat]), d.leastStep) }

// logProduct sets dst = ln(K exp(logQ)), by a matrix product unless that
// would underflow or overflow.
func (d *double) logProduct(dst []float64, v view, logQ, spare []float64) {
	const leastAccurate = 1e-250
	for state, value := range logQ {
		spare[state] = math.Exp(value)
	}
	for receiver := range dst {
		total := 0.0
		for sender, value := range d.row(d.views, int(v)*d.States+receiver) {
			total += value * spare[sender]
		}
		dst[receiver] = math.Log(total) + d.top[v]
		if !(total > leastAccurate && total < 1/leastAccurate) {
			dst[receiver] = logDot(d.row(d.logViews, int(v)*d.States+receiver), logQ)
		}
	}
}

// conditional sets dst to the law of the sender's state, given the receiver's.
func (d *double) conditional(dst []float64, port, receiver int) {
	logMessage, logQ := d.row(d.message, port)[receiver], d.row(d.incoming, port)
	if math.IsInf(logMessage, -1) {
		clear(dst)
		return
	}
	for sender, value := range d.row(d.logViews, int(d.viewFrom(d.endIn[port]))*d.States+receiver) {
		dst[sender] = math.Exp(value + logQ[sender] - logMessage)
	}
}

// updateLinear is the derivative of update at the recorded messages. Its
// equations are those of [kernel.Kernel.Linear].
func (d *double) updateLinear(w *doubleWorker, seat int, ports portRange) {
	copy(w.sum, d.row(d.linear.potential, seat))
	for nth, port := range ports.all {
		change, moved := d.row(d.linear.cells, d.cellAt(port)), d.row(w.messages, nth)
		for receiver := range moved {
			d.conditional(w.spare, port, receiver)
			moved[receiver] = dot(w.spare, change)
			w.sum[receiver] += d.Rho[d.endIn[port].edge()] * moved[receiver]
		}
	}
	belief, marginal := d.row(d.linear.belief, seat), d.row(d.marginal, seat)
	mean := dot(marginal, w.sum)
	for state, value := range w.sum {
		move := value - mean - belief[state]
		w.residual = max(w.residual, math.Abs(marginal[state]*move)*d.residualWeight(seat))
		belief[state] += move / (1 + d.tau[seat])
	}
	for nth, port := range ports.all {
		floats.SubTo(d.row(d.linear.cells, d.cellAt(port)), belief, d.row(w.messages, nth))
	}
}

func (d *double) marginals(dst []float64) {
	for node, seat := range d.seatOf {
		copy(d.row(dst, node), d.row(d.marginal, int(seat)))
	}
}

func (d *double) loadDirection(direction []float64) (scale float64) {
	if d.linear.potential == nil {
		d.linear = newDoubleState(d.layout)
	}
	for node, seat := range d.seatOf {
		copy(d.row(d.linear.potential, int(seat)), d.row(direction, node))
		recentre(d.row(d.linear.belief, int(seat)), d.row(d.marginal, int(seat)))
		scale = max(scale, largestChange(d.row(d.marginal, int(seat)), d.row(direction, node)))
	}
	return scale
}

func (d *double) resetLinear() { clear(d.linear.iterate) }

func (d *double) changes(dst []float64) {
	for node, seat := range d.seatOf {
		floats.MulTo(d.row(dst, node), d.row(d.marginal, int(seat)), d.row(d.linear.belief, int(seat)))
	}
}

func (d *double) tableSums(dst []float64, p pass, _ bool) {
	law, zeros, ones := make([]float64, d.States), make([]float64, d.States), slices.Repeat([]float64{1}, d.States)
	received := make([]float64, d.largest.slots*d.States)
	w := &d.workers[0]
	for _, b := range d.blocks {
		if d.cancelled() {
			break
		}
		d.eachNode(b, func(seat int, ports portRange) {
			if p == linearPass {
				for nth, port := range ports.all {
					copy(d.row(received, nth), d.row(d.linear.cells, d.cellAt(port)))
				}
				d.updateLinear(w, seat, ports)
			}
			for nth, port := range ports.all {
				sent, change := zeros, ones
				if p == linearPass {
					sent, change = d.row(d.linear.cells, d.cellAt(port)), d.row(received, nth)
				}
				e := d.endIn[port]
				for receiver, probability := range d.row(d.marginal, seat) {
					d.conditional(law, port, receiver)
					for sender, value := range law {
						dst[d.viewFrom(e).index(d.States, receiver, sender)] += d.Rho[e.edge()] / 2 * probability * value * (sent[receiver] + change[sender])
					}
				}
			}
		})
	}
	w.residual = 0
}

func (d *double) recorded(port int, logIncoming, logMessage []float64) {
	copy(logIncoming, d.row(d.incoming, port))
	copy(logMessage, d.row(d.message, port))
}
