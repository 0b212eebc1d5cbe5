package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/ballast-ml/ballast/inference"
)

// The graph is a square grid whose opposite sides are joined, so each node has four neighbours.
// It is small, since the emulator logs slowly; that overstates the cost of starting a sweep.
const (
	side     = 4
	nodes    = side * side
	messages = 4 * nodes
)

// These are numbers of sweeps. The difference of two runs leaves out the loading and
// the reading out.
const shortRun, longRun = 1, 2

// problem is a field on the grid. A diagonal table is constant off its diagonal.
type problem struct {
	name     string
	classes  int
	diagonal bool
}

var problems = []problem{
	{"2 classes", 2, false},
	{"8 classes", 8, false},
	{"26 classes", 26, false},
	{"26 classes, diagonal table", 26, true},
}

func (p problem) field() inference.Field {
	f := inference.Field{Structure: inference.Structure{Nodes: nodes, States: p.classes}}
	for node := range int32(nodes) {
		f.Source = append(f.Source, node, node)
		f.Target = append(f.Target, node/side*side+(node+1)%side, (node+side)%nodes)
		f.Rho = append(f.Rho, 0.5, 0.5)
	}
	random := rand.New(rand.NewPCG(1, 1))
	f.Node, f.Tables = make([]float64, nodes*p.classes), make([]float64, p.classes*p.classes)
	for at := range f.Node {
		f.Node[at] = random.NormFloat64()
	}
	for class := range p.classes {
		f.Tables[class*p.classes+class] = 2
	}
	if !p.diagonal {
		f.Tables[1] = 1
	}
	return f
}

// begin and end mark a run in the emulator's log.
//
//go:noinline
func begin() {}

//go:noinline
func end() {}

// sweepAll makes, for each problem, a short and a long run of inference, and then of its derivative.
func sweepAll() error {
	ctx := context.Background()
	for _, p := range problems {
		f := p.field()
		solver, err := inference.NewSolver(f.Structure, nil)
		if err != nil {
			return err
		}
		out := inference.Gradient{Node: make([]float64, len(f.Node)), Tables: make([]float64, len(f.Tables)), Diagonal: p.diagonal}
		err = markRuns(func(s inference.Settings) (inference.Status, error) {
			return solver.Solve(ctx, out.Node, f.Potentials, s)
		})
		if err != nil {
			return err
		}
		err = markRuns(func(s inference.Settings) (inference.Status, error) { return solver.Differentiate(ctx, out, f.Node, s) })
		if err != nil {
			return err
		}
	}
	return nil
}

// markRuns leaves a first run unmarked, since it also allocates.
func markRuns(run func(inference.Settings) (inference.Status, error)) error {
	for at, sweeps := range []int{1, shortRun, longRun} {
		if at > 0 {
			begin()
		}
		status, err := run(inference.Settings{Cold: true, MaxSweeps: sweeps})
		end()
		if err != nil {
			return err
		}
		if status.Sweeps != sweeps {
			return fmt.Errorf("a run took %d sweeps, not %d", status.Sweeps, sweeps)
		}
	}
	return nil
}
