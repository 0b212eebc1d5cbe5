package learn

import (
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// layouts keeps solvers without messages, which are cheap to fork. The trainers of one graph
// share it, since the structure depends on a setting's modulus and discount alone.
type layouts struct {
	modulus, discount float64
	solvers           map[edgeSet]*inference.Solver
}

// edgeSet names the edges that inference runs on.
type edgeSet int

const (
	allEdges edgeSet = iota
	thinnedEdges
	noEdges
)

// solver returns a new solver for some of the edges of the cache's grounding, which is that of the setting.
func (t *trainer) solver(trial model.Trial, edges edgeSet) (*inference.Solver, error) {
	l := t.layouts
	if l.solvers == nil || l.modulus != trial.Modulus || l.discount != trial.Discount {
		*l = layouts{trial.Modulus, trial.Discount, map[edgeSet]*inference.Solver{}}
	}
	if kept := l.solvers[edges]; kept != nil {
		return kept.Fork(t.team), nil
	}
	structure := t.cache.grounding.Structure
	switch edges {
	case thinnedEdges:
		structure = thinned(structure, t.options.Seed)
	case noEdges:
		structure = inference.Structure{Nodes: structure.Nodes, States: structure.States}
	}
	solver, err := inference.NewSolver(structure, t.team)
	if err != nil {
		return nil, err
	}
	if t.options.SpareMemory == 0 { // the estimates of memory leave no room for it
		l.solvers[edges] = solver.Fork(t.team)
	}
	return solver, nil
}
