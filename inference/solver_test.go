package inference_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// precisions pairs a tolerance for each engine with the accuracy expected of it.
var precisions = []struct{ tolerance, accuracy float64 }{{0, 1e-4}, {1e-11, 1e-7}}

// stateCounts reaches every layout of the kernel, full and padded.
var stateCounts = []int{2, 3, 4, 5, 8, 9, 17, 26}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func solve(t testing.TB, field inference.Field, settings inference.Settings) (*inference.Solver, []float64) {
	t.Helper()
	solver, err := inference.NewSolver(field.Structure, parallel.NewTeam(max(1, settings.Workers)))
	if err != nil {
		t.Fatal(err)
	}
	marginals := make([]float64, len(field.Node))
	if status, err := solver.Solve(t.Context(), marginals, field.Potentials, settings); err != nil || !status.Converged {
		t.Fatalf("%+v, error %v", status, err)
	}
	return solver, marginals
}

func within(t testing.TB, what string, got, want []float64, accuracy float64) {
	t.Helper()
	if distance := fieldtest.Distance(got, want); !(distance <= accuracy) {
		t.Fatalf("%s: off by %g, more than %g", what, distance, accuracy)
	}
}

func TestMarginalsMatchTheReference(t *testing.T) {
	for _, c := range fieldtest.Reference(t) {
		for _, p := range precisions {
			solver, marginals := solve(t, c.Field, inference.Settings{Tolerance: p.tolerance})
			within(t, c.Name, marginals, c.ConvexMarginals, p.accuracy)
			within(t, c.Name+" ln Z", []float64{solver.LogPartition()}, []float64{c.ConvexLogPartition}, p.accuracy)
		}
	}
}

func TestForestsMatchEnumeration(t *testing.T) {
	random := seeded(1)
	for _, recipe := range []fieldtest.Recipe{{}, {Evidence: 0.3}, {Scale: 8}, {Scale: 500}, {Forbidden: 0.2, Evidence: 0.1}, {Nodes: 3, States: 11}} {
		recipe.Forest = true
		for range 100 {
			field := fieldtest.Random(random, recipe)
			want := fieldtest.Enumerate(field)
			for _, p := range precisions {
				got, err := inference.Marginals(t.Context(), field, inference.Settings{Tolerance: p.tolerance, Workers: 1})
				if want.Marginals == nil {
					if !errors.Is(err, inference.ErrImpossible) {
						t.Fatalf("%+v: an impossible field gave the error %v", recipe, err)
					}
					continue
				}
				if err != nil || !got.Converged {
					t.Fatalf("%+v: %+v, error %v", recipe, got.Status, err)
				}
				within(t, "marginals", got.Marginals, want.Marginals, p.accuracy)
				within(t, "ln Z", []float64{got.LogPartition}, []float64{want.LogPartition}, p.accuracy*max(1, recipe.Scale))
			}
		}
	}
}

func TestEdgeMarginalsAgreeWithTheirNodes(t *testing.T) {
	random := seeded(2)
	for _, states := range stateCounts {
		field := fieldtest.Random(random, fieldtest.Recipe{Nodes: 30, States: states, Tables: 3, Modulus: 0.25, Scale: 1.5, Evidence: 0.1})
		var solutions [][]float64
		for _, p := range precisions {
			solver, marginals := solve(t, field, inference.Settings{Tolerance: p.tolerance})
			for edge, source := range field.Source {
				rows, columns := make([]float64, states), make([]float64, states)
				for at, value := range solver.EdgeMarginal(edge) {
					rows[at/states] += value
					columns[at%states] += value
				}
				within(t, "rows", rows, marginals[int(source)*states:][:states], p.accuracy)
				within(t, "columns", columns, marginals[int(field.Target[edge])*states:][:states], p.accuracy)
			}
			solutions = append(solutions, marginals)
		}
		within(t, "single against double precision", solutions[0], solutions[1], 1e-4)
	}
}

// relabel renames nodes and states, and turns each edge round.
func relabel(f inference.Field, nodeTo, stateTo []int) inference.Field {
	g, k := f, f.States
	g.Source, g.Target, g.Node, g.Tables, g.Evidence = nil, nil, slices.Clone(f.Node), slices.Clone(f.Tables), slices.Clone(f.Evidence)
	for edge, source := range f.Source {
		g.Source, g.Target = append(g.Source, int32(nodeTo[f.Target[edge]])), append(g.Target, int32(nodeTo[source]))
	}
	for at, value := range f.Node {
		g.Node[nodeTo[at/k]*k+stateTo[at%k]] = value
	}
	for at, value := range f.Tables {
		g.Tables[at/(k*k)*k*k+stateTo[at%k]*k+stateTo[at/k%k]] = value
	}
	for node, state := range f.Evidence {
		g.Evidence[nodeTo[node]] = state
		if state != inference.Free {
			g.Evidence[nodeTo[node]] = int32(stateTo[state])
		}
	}
	return g
}

func TestOrderAndDirectionDoNotMatter(t *testing.T) {
	random := seeded(3)
	for range 60 {
		field := fieldtest.Random(random, fieldtest.Recipe{Nodes: 20, States: 2 + random.IntN(9), Modulus: 0.25, Evidence: 0.1})
		k := field.States
		nodeTo, stateTo := random.Perm(field.Nodes), random.Perm(k)
		_, want := solve(t, field, inference.Settings{})
		_, moved := solve(t, relabel(field, nodeTo, stateTo), inference.Settings{})
		got := make([]float64, len(want))
		for at := range got {
			got[at] = moved[nodeTo[at/k]*k+stateTo[at%k]]
		}
		within(t, "marginals", got, want, 1e-4)
	}
}

func TestWorkersChangeNoBit(t *testing.T) {
	for _, tolerance := range []float64{1e-4, 1e-7} {
		field := fieldtest.Random(seeded(4), fieldtest.Recipe{Nodes: 2500, States: 3, Tables: 2, Modulus: 0.25})
		var want []float64
		for _, workers := range []int{1, 2, 5} {
			solver, marginals := solve(t, field, inference.Settings{Tolerance: tolerance, Workers: workers})
			gradient := differentiate(t, solver, field, field.Node, tolerance)
			got := slices.Concat(marginals, gradient.Node, gradient.Tables, []float64{solver.LogPartition()})
			if workers == 1 {
				want = got
			}
			within(t, "results", got, want, 0)
		}
	}
}

func TestWarmStartsSaveSweepsAndChangeNothing(t *testing.T) {
	random := seeded(5)
	field := fieldtest.Random(random, fieldtest.Recipe{Nodes: 200, States: 4, Tables: 1, Modulus: 0.25, Evidence: 0.2})
	solver, got := solve(t, field, inference.Settings{})
	field.Node[3] += 0.01
	warm, _ := solver.Solve(t.Context(), got, field.Potentials, inference.Settings{})
	cold, _ := solver.Solve(t.Context(), got, field.Potentials, inference.Settings{Cold: true})
	if _, want := solve(t, field, inference.Settings{}); !slices.Equal(got, want) || warm.Sweeps >= cold.Sweeps {
		t.Errorf("%d warm sweeps and %d cold; a cold start must also equal a new solver's", warm.Sweeps, cold.Sweeps)
	}
	for range 10 {
		field.Potentials = fieldtest.Random(random, fieldtest.Recipe{Nodes: 200, States: 4, Tables: 1, Evidence: 0.2}).Potentials
		if _, err := solver.Solve(t.Context(), got, field.Potentials, inference.Settings{}); err != nil {
			t.Fatal(err)
		}
		_, want := solve(t, field, inference.Settings{})
		within(t, "after other evidence", got, want, 1e-4)
	}
}

func TestSweepsAllocateNothing(t *testing.T) {
	field := lattice(30, 8, 6)
	solver, marginals := solve(t, field, inference.Settings{Tolerance: 0.1})
	allocations := func(sweeps int) float64 {
		return testing.AllocsPerRun(3, func() {
			if status, _ := solver.Solve(t.Context(), marginals, field.Potentials, inference.Settings{Cold: true, MaxSweeps: sweeps}); status.Sweeps != sweeps {
				t.Errorf("%d sweeps, not %d", status.Sweeps, sweeps)
			}
		})
	}
	if few, many := allocations(2), allocations(40); many > few {
		t.Errorf("%g allocations in 2 sweeps, and %g in 40", few, many)
	}
}

func TestBadFieldsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*inference.Field){
		"NaN":           func(f *inference.Field) { f.Node[1] = math.NaN() },
		"infinity":      func(f *inference.Field) { f.Tables[0] = math.Inf(1) },
		"self loop":     func(f *inference.Field) { f.Target[0] = f.Source[0] },
		"unknown node":  func(f *inference.Field) { f.Target[0] = 99 },
		"rho":           func(f *inference.Field) { f.Rho[0] = 0 },
		"short nodes":   func(f *inference.Field) { f.Node = f.Node[1:] },
		"short tables":  func(f *inference.Field) { f.Tables = nil },
		"unknown state": func(f *inference.Field) { f.Evidence = slices.Repeat([]int32{7}, f.Nodes) },
	} {
		field := lattice(3, 2, 1)
		spoil(&field)
		if _, err := inference.Marginals(t.Context(), field, inference.Settings{}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := inference.Marginals(ctx, lattice(3, 2, 1), inference.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave the error %v", err)
	}
}
