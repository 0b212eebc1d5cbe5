package inference_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
)

// potts returns a field with noisy node potentials and the table coupling * I.
func potts(nodes, states int, coupling float64, edges func(join func(a, b int))) inference.Field {
	field := inference.Field{Structure: inference.Structure{Nodes: nodes, States: states}}
	edges(func(a, b int) {
		field.Source, field.Target = append(field.Source, int32(a)), append(field.Target, int32(b))
	})
	field.Rho = field.CountingNumbers(nil, nil, 0.25)
	field.Node, field.Tables = make([]float64, nodes*states), make([]float64, states*states)
	random := seeded(6)
	for at := range field.Node {
		field.Node[at] = 0.5 * random.NormFloat64()
	}
	for state := range states {
		field.Tables[state*states+state] = coupling
	}
	return field
}

func lattice(side, states int, coupling float64) inference.Field {
	return potts(side*side, states, coupling, func(join func(a, b int)) {
		for node := range side * side {
			if node%side > 0 {
				join(node-1, node)
			}
			if node >= side {
				join(node-side, node)
			}
		}
	})
}

func complete(nodes, states int, coupling float64) inference.Field {
	return potts(nodes, states, coupling, func(join func(a, b int)) {
		for a := range nodes {
			for b := range a {
				join(a, b)
			}
		}
	})
}

func TestHardGraphsConverge(t *testing.T) {
	const leaves = 100_000
	star := potts(leaves+1, 3, 3, func(join func(a, b int)) {
		for leaf := range leaves {
			join(0, leaf+1)
		}
	})
	conflict := lattice(20, 2, 5)
	conflict.Evidence = slices.Repeat([]int32{inference.Free}, conflict.Nodes)
	for node := 0; node < conflict.Nodes; node += 3 {
		conflict.Evidence[node] = int32(node % 2)
	}
	for name, field := range map[string]inference.Field{
		"star": star, "complete": complete(60, 4, 4), "repulsive complete": complete(40, 3, -4),
		"repulsive grid": lattice(20, 2, -4), "conflicting evidence": conflict, "beyond single precision": lattice(5, 3, 60),
	} {
		t.Run(name, func(t *testing.T) {
			solver, marginals := solve(t, field, inference.Settings{})
			for edge := 0; edge < len(field.Source); edge += 1 + len(field.Source)/200 {
				rows := make([]float64, field.States)
				for at, value := range solver.EdgeMarginal(edge) {
					rows[at/field.States] += value
				}
				within(t, "local consistency", rows, marginals[int(field.Source[edge])*field.States:][:field.States], 1e-3)
			}
		})
	}
}

func TestTheLimitOnSweepsIsReported(t *testing.T) {
	result, err := inference.Marginals(t.Context(), lattice(20, 3, 6), inference.Settings{MaxSweeps: 3})
	if err != nil || result.Converged || result.Sweeps != 3 || !(result.Residual > 1e-3) {
		t.Errorf("%+v, error %v", result.Status, err)
	}
}

func TestStragglersSaveSweepsAndLittleElse(t *testing.T) {
	const tolerance = 1e-3
	field := lattice(150, 3, 2)
	strict, err := inference.Marginals(t.Context(), field, inference.Settings{Tolerance: tolerance})
	lax, laxErr := inference.Marginals(t.Context(), field, inference.Settings{Tolerance: tolerance, Stragglers: 0.2})
	if err != nil || laxErr != nil {
		t.Fatal(err, laxErr)
	}
	mean := floats.Distance(strict.Marginals, lax.Marginals, 1) / float64(len(lax.Marginals))
	if lax.Sweeps >= strict.Sweeps || lax.Residual <= tolerance || mean > tolerance {
		t.Errorf("%+v against %+v, with a mean difference of %g", lax.Status, strict.Status, mean)
	}
}

// skewed has a hub of every other node, one of every third, and so on.
func skewed(nodes, states int, coupling float64) inference.Field {
	return potts(nodes, states, coupling, func(join func(a, b int)) {
		for hub := range 6 {
			for node := 6 + hub; node < nodes; node += hub + 2 {
				join(hub, node)
			}
		}
	})
}

func TestTheDampedResidualSavesSweepsAtHubs(t *testing.T) {
	field := skewed(6000, 3, 10)
	run := func(settings inference.Settings) inference.Result {
		result, err := inference.Marginals(t.Context(), field, settings)
		if err != nil || !result.Converged {
			t.Fatalf("%+v, error %v", result.Status, err)
		}
		return result
	}
	plain, damped := run(inference.Settings{Tolerance: 1e-3}), run(inference.Settings{Tolerance: 1e-3, Damped: true})
	if 3*damped.Sweeps > 2*plain.Sweeps {
		t.Errorf("%d sweeps, against %d undamped", damped.Sweeps, plain.Sweeps)
	}
	solver, tight := solve(t, field, inference.Settings{Damped: true})
	if solver.UsedDouble() {
		t.Error("a few hubs sent the graph to double precision")
	}
	within(t, "damped marginals", damped.Marginals, tight, 0.03)
	within(t, "undamped marginals", plain.Marginals, tight, 0.03)
}

func TestResumeCopiesAWarmStart(t *testing.T) {
	for _, tolerance := range []float64{1e-5, 1e-10} {
		field, settings := lattice(10, 3, 3), inference.Settings{Tolerance: tolerance}
		solver, want := solve(t, field, settings)
		before := solver.LogPartition()
		fork, got := solver.Fork(nil), make([]float64, len(want))
		fork.Resume(solver)
		status, err := fork.Solve(t.Context(), got, field.Potentials, inference.Settings{Tolerance: 1e-4})
		if err != nil || status.Sweeps > 2 || solver.LogPartition() != before {
			t.Errorf("%+v, error %v", status, err)
		}
		within(t, "resumed marginals", got, want, 1e-4)
	}
}

func TestCouplingMatchesItsDefinition(t *testing.T) {
	random := seeded(9)
	for states := 1; states < 12; states++ {
		table := make([]float64, states*states)
		for at := range table {
			table[at] = random.NormFloat64() * float64(1+at/states%3)
		}
		want := 0.0
		for ab, first := range table {
			for cd, second := range table {
				want = max(want, first+second-table[ab/states*states+cd%states]-table[cd/states*states+ab%states])
			}
		}
		within(t, "Delta", []float64{inference.Coupling(table, states)}, []float64{want}, 1e-12)
		if bound := inference.BoundCoupling(table, states, 2); bound < want-1e-12 {
			t.Errorf("%d states: the bound %g is below %g", states, bound, want)
		}
	}
}
