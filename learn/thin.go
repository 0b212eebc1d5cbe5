package learn

import (
	"math/rand/v2"

	"github.com/ballast-ml/ballast/inference"
)

// leastRho is the least rho of a thinned graph. The rho of a graph sum to less than
// its nodes, so a node is left with at most 16 neighbours on average.
const leastRho = 0.125

// thinned samples the edges so that each keeps its expected rho: one whose rho is
// below leastRho stays with the chance rho / leastRho, and gets leastRho.
func thinned(s inference.Structure, seed uint64) inference.Structure {
	thin := inference.Structure{Nodes: s.Nodes, States: s.States, Times: s.Times}
	random := rand.New(rand.NewPCG(seed, 0))
	for edge, rho := range s.Rho {
		if random.Float64()*leastRho >= rho {
			continue
		}
		thin.Source = append(thin.Source, s.Source[edge])
		thin.Target = append(thin.Target, s.Target[edge])
		thin.Rho = append(thin.Rho, max(rho, leastRho))
		if s.TableOf != nil {
			thin.TableOf = append(thin.TableOf, s.TableOf[edge])
		}
	}
	return thin
}

// suitsThinning reports whether thinning would drop most edges. Training with
// evidence needs them all, since few may lead to a label.
func (f *fit) suitsThinning() bool {
	rhos, kept := f.risk.grounding.Structure.Rho, 0.0
	for _, rho := range rhos {
		kept += min(1, rho/leastRho)
	}
	return f.trial.Folds == 0 && 2*kept < float64(len(rhos)) && f.fitsThinned(f.trial, int64(kept))
}

// onThinned does some fitting with inference on a thinned graph. That moves the
// weights most of the way, for a fraction of the cost.
func (f *fit) onThinned(fitting func() error) error {
	return f.on(thinnedEdges, fitting)
}

// needsNoEdges reports whether the loss is the same without the edges, as it is when every table is 0.
func (f *fit) needsNoEdges() bool {
	return f.trial.Uncoupled && f.trial.Folds == 0 && (f.options.Loss == Margin || f.options.Loss == Log)
}

// on does some fitting with inference on fewer edges.
func (f *fit) on(edges edgeSet, fitting func() error) error {
	solver, err := f.solver(f.trial, edges)
	if err != nil {
		return err
	}
	r := f.risk
	free, clamped, inferences := r.folds[0].solver, r.clamped.solver, r.inferences
	r.folds[0].solver, r.clamped.solver = solver, solver.Fork(f.team)
	err = fitting()
	r.folds[0].solver, r.clamped.solver = free, clamped
	r.inferences = inferences + (r.inferences-inferences)/2 // each costs at most that much
	return err
}
