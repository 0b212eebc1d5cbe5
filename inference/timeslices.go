package inference

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/kernel"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// A time slice of more than smallSlice edges gets a solver of its own. There may be a million
// smaller ones, so those share one engine, which sweeps one of them at a time.
const smallSlice = 64

// sharedSlice is how many edges make a slice worth sharing among the workers.
const sharedSlice = 4096

// sliceLayouts arrange the slices of a timeline. Solvers share them, unchanged.
type sliceLayouts struct {
	timeSlices []timeSlice
	large      map[int]*layout // by slice

	small                *layout     // of all the small ones, side by side
	firstNode, firstEdge []int32     // by slice: where it starts there
	ports                []portRange // by seat
	schedule             []int32     // each small slice's seats, in the layout's order, which the cells assume
}

func newSliceLayouts(t *timeline) (*sliceLayouts, error) {
	l := &sliceLayouts{timeSlices: t.timeSlices, large: map[int]*layout{}}
	small, k := Structure{States: t.States}, kernel.New(t.States)
	var err error
	for at, m := range t.timeSlices {
		first := int32(small.Nodes)
		l.firstNode, l.firstEdge = append(l.firstNode, first), append(l.firstEdge, int32(len(small.Source)))
		if len(m.Source) > smallSlice {
			l.large[at], err = newLayout(m.Structure, k)
			if err != nil {
				return nil, err
			}
			continue
		}
		for edge, source := range m.Source {
			small.addEdge(first+source, first+m.Target[edge], m.tableOf(edge), m.Rho[edge])
		}
		small.Nodes += m.Nodes
	}
	l.small, err = newLayout(small, k)
	if err != nil {
		return nil, err
	}
	l.ports = make([]portRange, len(l.small.nodeIn))
	for _, b := range l.small.blocks {
		l.small.eachNode(b, func(seat int, ports portRange) { l.ports[seat] = ports })
	}
	l.schedule = slices.Clone(l.small.seatOf)
	for at, m := range t.timeSlices {
		if l.large[at] == nil {
			slices.Sort(l.schedule[l.firstNode[at]:][:m.Nodes])
		}
	}
	return l, nil
}

// sliceSolver is belief propagation within each time. No slice's result depends on another's.
type sliceSolver struct {
	*sliceLayouts
	solvers map[int]*Solver // of the large ones
	engine  smallEngine
	tables  []float64 // the gradient from one slice
}

func newSliceSolver(l *sliceLayouts, team *parallel.Team) *sliceSolver {
	m := &sliceSolver{sliceLayouts: l, solvers: map[int]*Solver{}}
	for at, own := range l.large {
		m.solvers[at] = &Solver{layout: own}
		if len(own.Source) > sharedSlice {
			m.solvers[at].team = team
		}
	}
	return m
}

// smallEngine is the engine of the small slices, narrowed to the seats of one.
type smallEngine struct {
	*double
	ports           []portRange
	seats, schedule []int32 // by node, and in the order of a sweep
}

func (e *smallEngine) sweep(p pass) float64 {
	e.pass = p
	w := &e.workers[0]
	for _, seat := range e.schedule {
		if p == linearPass {
			e.updateLinear(w, int(seat), e.ports[seat])
		} else {
			e.update(w, int(seat), e.ports[seat])
		}
	}
	residual := w.residual
	w.residual = 0
	return residual
}

// clearCells starts a state afresh at one seat.
func (e *smallEngine) clearCells(state doubleState, seat int32) {
	for _, port := range e.ports[seat].all {
		clear(e.row(state.cells, e.cellAt(port)))
	}
}

func (m *sliceSolver) load(tables []float64) {
	l := m.small
	if m.engine.double == nil {
		d := newDouble(l, nil)
		d.incoming, d.message = make([]float64, len(l.endIn)*l.States), make([]float64, len(l.endIn)*l.States)
		d.workers[0].allocate(l)
		m.engine = smallEngine{double: d, ports: m.ports}
	}
	m.engine.loadTables(tables)
}

func (m *sliceSolver) narrowTo(at int) *smallEngine {
	m.engine.seats = m.small.seatOf[m.firstNode[at]:][:m.timeSlices[at].Nodes]
	m.engine.schedule = m.schedule[m.firstNode[at]:][:m.timeSlices[at].Nodes]
	return &m.engine
}

// solve writes a slice's marginals to dst. A small one always starts cold.
func (m *sliceSolver) solve(ctx context.Context, at int, dst []float64, potentials Potentials, settings Settings) (Status, error) {
	if solver := m.solvers[at]; solver != nil {
		return solver.Solve(ctx, dst, potentials, settings)
	}
	e, field := m.narrowTo(at), Field{m.timeSlices[at].Structure, potentials}
	for node, seat := range e.seats {
		potential := e.row(e.forward.potential, int(seat))
		for state := range potential {
			potential[state] = field.allowed(node, state)
		}
		copy(e.row(e.forward.belief, int(seat)), potential)
		clear(e.row(e.marginal, int(seat)))
		e.clearCells(e.forward, seat)
	}
	r := newRun(ctx, recordPass, 1, settings)
	for r.iterate(e); !r.Over(); r.iterate(e) {
		for _, seat := range e.seats { // it has stalled, and more damping leaves the fixed point where it is
			e.tau[seat] = 2*e.tau[seat] + 1
		}
	}
	if math.IsNaN(r.Residual) {
		return r.status(), ErrImpossible
	}
	for node, seat := range e.seats {
		copy(e.row(dst, node), e.row(e.marginal, int(seat)))
	}
	return r.status(), ctx.Err()
}

// differentiate turns dst.Node from dLoss / dmu into dLoss / dtheta', and adds to dst.Tables.
// The small slices leave the latter to addSmallTables.
func (m *sliceSolver) differentiate(ctx context.Context, at int, dst Gradient, settings Settings) (Status, error) {
	if solver := m.solvers[at]; solver != nil {
		m.tables = append(m.tables[:0], dst.Tables...)
		status, err := solver.Differentiate(ctx, Gradient{dst.Node, m.tables, dst.Diagonal}, dst.Node, settings)
		floats.Add(dst.Tables, m.tables)
		return status, err
	}
	e, scale := m.narrowTo(at), 0.0
	if e.linear.potential == nil {
		e.linear = newDoubleState(e.layout)
	}
	for node, seat := range e.seats {
		direction := e.row(dst.Node, node)
		copy(e.row(e.linear.potential, int(seat)), direction)
		clear(e.row(e.linear.belief, int(seat)))
		e.clearCells(e.linear, seat)
		scale = max(scale, largestChange(e.row(e.marginal, int(seat)), direction))
	}
	r := newRun(ctx, linearPass, scale, settings)
	r.Converged = scale == 0
	r.iterate(e)
	for node, seat := range e.seats {
		floats.MulTo(e.row(dst.Node, node), e.row(e.marginal, int(seat)), e.row(e.linear.belief, int(seat)))
	}
	return r.status(), ctx.Err()
}

// addSmallTables adds the small slices' part of the gradient, once each has been differentiated.
func (m *sliceSolver) addSmallTables(dst []float64) { m.engine.tableSums(dst, linearPass, false) }

// message is [Solver.Message] within a slice.
func (m *sliceSolver) message(at, edge, node int) []float64 {
	if solver := m.solvers[at]; solver != nil {
		return solver.Message(edge, node)
	}
	return m.small.message(m.engine.double, int(m.firstEdge[at])+edge, int(m.firstNode[at])+node)
}

// resume is [Solver.Resume].
func (m *sliceSolver) resume(from *sliceSolver) {
	for at, solver := range m.solvers {
		solver.Resume(from.solvers[at])
	}
}
