package inference_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

func differentiate(t testing.TB, solver *inference.Solver, field inference.Field, direction []float64, tolerance float64) inference.Gradient {
	t.Helper()
	gradient := inference.Gradient{Node: make([]float64, len(field.Node)), Tables: make([]float64, len(field.Tables))}
	if status, err := solver.Differentiate(t.Context(), gradient, direction, inference.Settings{Tolerance: tolerance}); err != nil || !status.Converged {
		t.Fatalf("%+v, error %v", status, err)
	}
	return gradient
}

// slope is the central difference of value along a move of the potentials.
func slope(t *testing.T, field inference.Field, move inference.Potentials, value func(*inference.Solver, []float64) float64) float64 {
	const step = 1e-4
	at := func(distance float64) float64 {
		moved := field
		moved.Node, moved.Tables = slices.Clone(field.Node), slices.Clone(field.Tables)
		floats.AddScaled(moved.Node, distance, move.Node)
		floats.AddScaled(moved.Tables, distance, move.Tables)
		return value(solve(t, moved, inference.Settings{Tolerance: 1e-12}))
	}
	return (at(step) - at(-step)) / (2 * step)
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	random := seeded(7)
	for _, states := range stateCounts {
		recipe := fieldtest.Recipe{Nodes: 13, States: states, Tables: 2, Modulus: 0.25, Evidence: 0.15}
		field, move, direction := fieldtest.Random(random, recipe), fieldtest.Random(random, recipe).Potentials, fieldtest.Random(random, recipe).Node
		along := func(node, tables []float64) float64 {
			return floats.Dot(node, move.Node) + floats.Dot(tables, move.Tables)
		}
		want := []float64{
			slope(t, field, move, func(_ *inference.Solver, marginals []float64) float64 { return floats.Dot(marginals, direction) }),
			slope(t, field, move, func(solver *inference.Solver, _ []float64) float64 { return solver.LogPartition() }),
		}
		for _, p := range precisions {
			solver, marginals := solve(t, field, inference.Settings{Tolerance: p.tolerance})
			gradient, counts := differentiate(t, solver, field, direction, p.tolerance), make([]float64, len(field.Tables))
			solver.TableCounts(counts)
			within(t, "slopes of a loss and of ln Z", []float64{along(gradient.Node, gradient.Tables), along(marginals, counts)}, want, 10*p.accuracy)
		}
	}
}

func TestAHugeDirectionLeavesNoTrace(t *testing.T) {
	field := lattice(12, 5, 2)
	solver, _ := solve(t, field, inference.Settings{})
	want := differentiate(t, solver, field, field.Node, 1e-5)
	differentiate(t, solver, field, floats.ScaleTo(slices.Clone(field.Node), -1e7, field.Node), 1e-2)
	within(t, "the gradient", differentiate(t, solver, field, field.Node, 1e-5).Node, want.Node, 1e-4)
}

// Double precision has no kernel for diagonal tables, and so is the reference.
func TestDiagonalTablesMatchDoublePrecision(t *testing.T) {
	for _, kernel := range []string{"vector", "portable"} {
		t.Setenv("BALLAST_KERNEL", kernel)
		for _, coupling := range []float64{-12, -2, 0, 4, 30} {
			const states = 35
			field, direction := lattice(4, states, coupling), potts(16, states, 0, func(func(a, b int)) {}).Node
			field.Tables[0]++
			floats.AddConst(2, field.Tables)
			exact, wantMarginals := solve(t, field, inference.Settings{Tolerance: 1e-10, MaxSweeps: 50_000})
			want := differentiate(t, exact, field, direction, 1e-7)
			solver, marginals := solve(t, field, inference.Settings{})
			within(t, "marginals", marginals, wantMarginals, 2e-3)
			within(t, "the whole gradient", differentiate(t, solver, field, direction, 1e-5).Tables, want.Tables, 2e-3)

			got := inference.Gradient{Node: make([]float64, len(field.Node)), Tables: make([]float64, len(field.Tables)), Diagonal: true}
			if _, err := solver.Differentiate(t.Context(), got, direction, inference.Settings{Tolerance: 1e-5}); err != nil {
				t.Fatal(err)
			}
			within(t, "the nodes' gradient", got.Node, want.Node, 2e-3)
			for at := 0; at < len(got.Tables); at += states + 1 {
				within(t, "the diagonal's gradient", got.Tables[at:at+1], want.Tables[at:at+1], 2e-3)
			}
		}
	}
}

// The marginals of an edge sum to 1, so the derivatives of its table sum to 0.
func TestAWarmDerivativeAtHubsStaysCentred(t *testing.T) {
	field := skewed(3000, 3, 4)
	direction := slices.Repeat([]float64{1, 0, 0}, field.Nodes)
	settings := inference.Settings{Tolerance: 1e-2, Damped: true}
	solver, marginals := solve(t, field, settings)
	gradient := inference.Gradient{Node: make([]float64, len(field.Node)), Tables: make([]float64, len(field.Tables))}
	for range 3 {
		floats.AddScaled(field.Node, 0.2, direction)
		_, err := solver.Solve(t.Context(), marginals, field.Potentials, settings)
		if err == nil {
			_, err = solver.Differentiate(t.Context(), gradient, direction, settings)
		}
		if sum := floats.Sum(gradient.Tables); err != nil || math.Abs(sum) > 1e-3*floats.Norm(gradient.Tables, 1) {
			t.Errorf("the table's gradient %.3g sums to %g, with the error %v", gradient.Tables, sum, err)
		}
	}
}
