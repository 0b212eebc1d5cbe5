package inference

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/kernel"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// MaxFastRange is the largest max - min of a table that single precision
// takes. Beyond it, inference is as accurate but many times slower.
const MaxFastRange = kernel.MaxRange

const (
	singleTolerance = 2e-6 // the least residual that single precision is asked for
	defaultSweeps   = 5000
)

// Settings control marginal inference. The zero value gives the defaults.
type Settings struct {
	Tolerance float64 // on the residual; by default 2e-6, and below that in double precision
	MaxSweeps int     // by default 5000
	Cold      bool    // ignore the messages that a Solver kept from its last call
	Workers   int     // for the function Marginals; 0 means one a core

	// Stragglers is the share of the graph that may stay above the tolerance. On a
	// large graph most sweeps serve a few slow nodes, which a mean loss can ignore.
	Stragglers float64

	// Damped saves sweeps on graphs with hubs. The residual becomes the change that
	// the damped update makes; undamped, a hub's is thousands of times its error.
	// Hubs start at their neighbours' mean, and a minority of slow nodes is no
	// reason for double precision.
	Damped bool
}

func (s Settings) check() error {
	if !(s.Tolerance >= 0) || s.MaxSweeps < 0 {
		return fmt.Errorf("the tolerance (%g) and the limit on sweeps (%d) cannot be negative", s.Tolerance, s.MaxSweeps)
	}
	if !(s.Stragglers >= 0 && s.Stragglers < 1) {
		return fmt.Errorf("the share of stragglers is %g, outside [0, 1)", s.Stragglers)
	}
	return nil
}

// Result holds the marginals of a field.
type Result struct {
	Status
	Marginals []float64 // Nodes by States

	// LogPartition is the maximum of the objective: an estimate of ln Z that is
	// exact on a forest with rho = 1, and otherwise not a bound. It is 0 with Times.
	LogPartition float64
}

// Marginals maximises, over the local polytope, the expected score of a field
// plus the entropy that its Rho define, by convex belief propagation. Failing to
// converge is not an error: see the result's Status.
func Marginals(ctx context.Context, field Field, settings Settings) (Result, error) {
	solver, err := NewSolver(field.Structure, parallel.NewTeam(settings.Workers))
	if err != nil {
		return Result{}, err
	}
	result := Result{Marginals: make([]float64, field.Nodes*field.States)}
	result.Status, err = solver.Solve(ctx, result.Marginals, field.Potentials, settings)
	if err != nil {
		return Result{}, err
	}
	if field.Times == nil {
		result.LogPartition = solver.LogPartition()
	}
	return result, nil
}

// Solver finds the marginals of one structure under changing potentials, each
// time from the messages of the time before. It is not for concurrent use.
type Solver struct {
	ordered *ordered // if the structure has Times; nothing below is used then

	layout *layout
	team   *parallel.Team
	single *single
	double *double

	solved   engine // the one that holds the last solution, or nil
	start    engine // the one whose messages the next Solve starts from, or nil
	field    Field
	recorded bool
}

// NewSolver prepares inference on a structure, which must not change afterwards.
func NewSolver(structure Structure, team *parallel.Team) (*Solver, error) {
	if structure.Times != nil {
		return newOrderedSolver(structure, team)
	}
	l, err := newLayout(structure, kernel.New(structure.States))
	if err != nil {
		return nil, err
	}
	return &Solver{layout: l, team: team}, nil
}

func newOrderedSolver(structure Structure, team *parallel.Team) (*Solver, error) {
	t, err := newTimeline(structure)
	if err != nil {
		return nil, err
	}
	layouts, err := newSliceLayouts(t)
	if err != nil {
		return nil, err
	}
	return &Solver{ordered: newOrdered(t, layouts, team), team: team}, nil
}

// Fork returns a solver of the same structure with messages of its own. It
// costs much less than [NewSolver].
func (s *Solver) Fork(team *parallel.Team) *Solver {
	if o := s.ordered; o != nil {
		return &Solver{ordered: newOrdered(o.timeline, o.within.sliceLayouts, team), team: team}
	}
	return &Solver{layout: s.layout, team: team}
}

// Resume makes the next Solve start from the messages of another solver, which it
// leaves alone. It panics unless this solver is a [Solver.Fork] of that one.
func (s *Solver) Resume(from *Solver) {
	if s.layout != from.layout || s.ordered != nil && s.ordered.timeline != from.ordered.timeline {
		panic("inference: the solvers have different structures")
	}
	if s.ordered != nil {
		s.ordered.within.resume(from.ordered.within)
		return
	}
	s.solved, s.start = nil, nil
	if from.solved == nil {
		return
	}
	if from.single != nil {
		s.needSingle()
		s.single.resume(from.single)
		s.start = s.single
	}
	if from.solved == from.double {
		s.needDouble()
		copy(s.double.forward.iterate, from.double.forward.iterate)
		s.start = s.double
	}
}

// Solve writes the node marginals to dst, Nodes by States. The solver's other
// methods describe this solution, as long as the potentials are left unchanged.
func (s *Solver) Solve(ctx context.Context, dst []float64, potentials Potentials, settings Settings) (Status, error) {
	if o := s.ordered; o != nil {
		if err := errors.Join(settings.check(), s.checkSize(dst), potentials.check(o.Nodes, o.States, o.tables, s.team)); err != nil {
			return Status{}, err
		}
		return o.solve(ctx, dst, potentials, settings)
	}
	l := s.layout
	previous := s.start
	s.solved, s.start = nil, nil
	s.field = Field{l.Structure, potentials}
	s.recorded = false
	if err := errors.Join(settings.check(), s.checkSize(dst), potentials.check(l.Nodes, l.States, l.tables, s.team)); err != nil {
		return Status{}, err
	}
	if settings.Cold {
		previous = nil
	}
	r := newRun(ctx, forwardPass, 1, settings)
	solved := s.propagate(r, previous)
	if err := ctx.Err(); err != nil {
		return r.status(), err
	}
	if math.IsNaN(r.Residual) {
		return r.status(), ErrImpossible
	}
	s.solved, s.start = solved, solved
	solved.marginals(dst)
	return r.status(), nil
}

// propagate goes as far as it can in single precision, and the rest in double.
func (s *Solver) propagate(r *run, previous engine) engine {
	fast := fitsSingle(s.field.Tables, s.field.States)
	if fast {
		cold := previous == nil || s.single == nil
		s.needSingle()
		s.single.load(s.field)
		if cold {
			s.single.reset()
		}
		if cold && r.Damped {
			s.single.centreHubs()
		}
		r.iterateSingle(s.single)
		if r.Over() {
			return s.single
		}
	}
	s.needDouble()
	s.double.load(s.field)
	switch {
	case fast:
		s.double.resume(s.single)
	case previous != s.double || slices.Contains(s.double.forward.cells, math.Inf(-1)):
		s.double.reset() // a message of -Inf would keep forbidding its state
	}
	r.solveDouble(s.double, doubleLadder)
	return s.double
}

func (s *Solver) needSingle() {
	if s.single == nil {
		s.single = newSingle(s.layout, s.team)
	}
}

func (s *Solver) needDouble() {
	if s.double == nil {
		s.double = newDouble(s.layout, s.team)
	}
}

func (s *Solver) checkSize(rows []float64) error {
	if own := s.structure(); len(rows) != own.Nodes*own.States {
		return fmt.Errorf("%d values, not %d nodes by %d states", len(rows), own.Nodes, own.States)
	}
	return nil
}

func (s *Solver) structure() *Structure {
	if s.ordered != nil {
		return &s.ordered.Structure
	}
	return &s.layout.Structure
}

// record returns the engine of the last solution, with its messages kept.
func (s *Solver) record(ctx context.Context) engine {
	if s.solved == nil {
		panic("inference: the solver has no solution")
	}
	s.solved.begin(ctx, 1)
	if !s.recorded {
		s.solved.sweep(recordPass)
		s.recorded = true
	}
	return s.solved
}
