package inference_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

var (
	fallbacks = map[string]inference.Method{"Anderson": inference.Anderson, "double loop": inference.DoubleLoop}
	precise   = inference.Settings{Tolerance: 1e-11}
)

func solveBy(t *testing.T, method inference.Method, field inference.Field, settings inference.Settings) (*inference.Solver, []float64, inference.Status) {
	t.Helper()
	solver, err := inference.NewSolver(field.Structure, nil)
	if err != nil {
		t.Fatal(err)
	}
	marginals := make([]float64, len(field.Node))
	return solver, marginals, solver.SolveBy(t.Context(), method, marginals, field.Potentials, settings)
}

// requireStationary checks the first-order conditions of the objective, from the
// marginals alone: edges agree with their nodes, and every labelling y has
//
//	score(y) = ln Z + sum_i ln mu_i + sum_e rho_e ln(mu_e / (mu_i mu_j)).
func requireStationary(t *testing.T, solver *inference.Solver, field inference.Field, marginals []float64) {
	t.Helper()
	k := field.States
	node := func(i int32) []float64 { return marginals[int(i)*k:][:k] }
	joints := make([][]float64, len(field.Rho))
	for edge := range joints {
		joints[edge] = solver.EdgeMarginal(edge)
		rows, columns := make([]float64, k), make([]float64, k)
		for at, value := range joints[edge] {
			rows[at/k] += value
			columns[at%k] += value
		}
		within(t, "rows", rows, node(field.Source[edge]), 1e-7)
		within(t, "columns", columns, node(field.Target[edge]), 1e-7)
	}
	random := seeded(8)
	labels := make([]int32, field.Nodes)
	for range 50 {
		got := solver.LogPartition()
		for i := range int32(field.Nodes) {
			labels[i] = random.Int32N(int32(k))
			got += math.Log(node(i)[labels[i]])
		}
		for edge, rho := range field.Rho {
			i, j := field.Source[edge], field.Target[edge]
			got += rho * math.Log(joints[edge][int(labels[i])*k+int(labels[j])]/(node(i)[labels[i]]*node(j)[labels[j]]))
		}
		within(t, "score", []float64{got}, []float64{field.Score(labels)}, 1e-5)
	}
}

func requirePlainFails(t *testing.T, field inference.Field) {
	t.Helper()
	if _, _, status := solveBy(t, inference.Plain, field, precise); status.Converged {
		t.Fatalf("the plain update converges here, so nothing else is tested: %+v", status)
	}
}

func TestEachFallbackMatchesTheReference(t *testing.T) {
	for name, method := range fallbacks {
		for _, c := range fieldtest.Reference(t) {
			solver, marginals, status := solveBy(t, method, c.Field, precise)
			if !status.Converged {
				t.Errorf("%s on %s: %+v", name, c.Name, status)
			}
			within(t, name+" on "+c.Name, marginals, c.ConvexMarginals, 1e-7)
			within(t, name+" on "+c.Name+", ln Z", []float64{solver.LogPartition()}, []float64{c.ConvexLogPartition}, 1e-7)
		}
	}
}

func TestEachFallbackMatchesEnumerationOnForests(t *testing.T) {
	for name, method := range fallbacks {
		random := seeded(9)
		for range 40 {
			field := fieldtest.Random(random, fieldtest.Recipe{Forest: true, Forbidden: 0.1, Evidence: 0.1})
			want := fieldtest.Enumerate(field)
			if want.Marginals == nil {
				continue
			}
			_, marginals, status := solveBy(t, method, field, precise)
			if !status.Converged {
				t.Errorf("%s: %+v", name, status)
			}
			within(t, name, marginals, want.Marginals, 1e-7)
		}
	}
}

// With strong attraction the plain update needs more than its 5,000 sweeps.
func TestAndersonConvergesWhereThePlainUpdateIsTooSlow(t *testing.T) {
	for _, field := range []inference.Field{lattice(5, 3, 10), complete(8, 3, 10)} {
		requirePlainFails(t, field)
		solver, marginals := solve(t, field, precise)
		if solver.UsedDoubleLoop() {
			t.Error("Anderson's extrapolation gave up")
		}
		requireStationary(t, solver, field, marginals)

		// The linearised run is as slow, and has the same remedy.
		move := fieldtest.Random(seeded(10), fieldtest.Recipe{Nodes: field.Nodes, States: field.States, Tables: 1}).Potentials
		gradient := differentiate(t, solver, field, field.Node, 1e-9)
		got := floats.Dot(gradient.Node, move.Node) + floats.Dot(gradient.Tables, move.Tables)
		want := slope(t, field, move, func(_ *inference.Solver, moved []float64) float64 { return floats.Dot(moved, field.Node) })
		within(t, "derivative", []float64{got}, []float64{want}, 1e-4)
	}
}

// On a repulsive complete graph with rho = 1, belief propagation oscillates.
func TestTheDoubleLoopConvergesWhereNothingElseDoes(t *testing.T) {
	for _, field := range []inference.Field{complete(12, 3, -3), complete(12, 3, -5)} {
		field.Rho = inference.BetheNumbers(len(field.Rho))
		requirePlainFails(t, field)
		solver, marginals := solve(t, field, precise)
		if !solver.UsedDoubleLoop() {
			t.Error("the double loop was not reached")
		}
		requireStationary(t, solver, field, marginals)
	}
}

func TestAndersonKeepsStatesForbidden(t *testing.T) {
	field := lattice(5, 3, 4)
	field.Node[0], field.Node[40] = math.Inf(-1), math.Inf(-1)
	_, want, plain := solveBy(t, inference.Plain, field, precise)
	_, got, status := solveBy(t, inference.Anderson, field, precise)
	if !plain.Converged || !status.Converged || status.Sweeps >= plain.Sweeps {
		t.Errorf("%+v, against the plain update's %+v", status, plain)
	}
	within(t, "marginals", got, want, 1e-7)
}

// The proof of convergence needs the inner loop to maximise a bound that stays
// fixed. At the hub of a star whose d leaves are known to be in state 0, the first
// bound's maximum is softmax(theta + sum of W / d), here with W = coupling * I.
func TestTheInnerLoopMaximisesItsBound(t *testing.T) {
	const leaves, coupling = 3, 1.5
	field := potts(leaves+1, 2, coupling, func(join func(a, b int)) {
		for leaf := range leaves {
			join(0, leaf+1)
		}
	})
	field.Rho = inference.BetheNumbers(leaves)
	field.Evidence = []int32{inference.Free, 0, 0, 0}
	_, marginals, _ := solveBy(t, inference.DoubleLoop, field, inference.Settings{MaxSweeps: 3})
	want := 1 / (1 + math.Exp(field.Node[1]-field.Node[0]-coupling))
	within(t, "the hub's marginal", marginals[:1], []float64{want}, 1e-12)
}
