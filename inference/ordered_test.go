package inference_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

// timedField has lone nodes, small slices and, with few times, large ones.
func timedField(random *rand.Rand, nodes, times, states int) inference.Field {
	f := inference.Field{Structure: inference.Structure{Nodes: nodes, States: states}}
	for range nodes {
		f.Times = append(f.Times, float64(random.IntN(times)))
		f.Evidence = append(f.Evidence, inference.Free)
		if random.Float64() < 0.1 {
			f.Evidence[len(f.Evidence)-1] = random.Int32N(int32(states))
		}
	}
	for range 4 * nodes {
		if source, target := random.Int32N(int32(nodes)), random.Int32N(int32(nodes)); source != target {
			f.Source, f.Target, f.TableOf = append(f.Source, source), append(f.Target, target), append(f.TableOf, random.Int32N(2))
		}
	}
	f.Rho = f.CountingNumbers(nil, nil, 0.25)
	f.Node, f.Tables = normals(random, nodes*states), normals(random, 2*states*states)
	return f
}

func normals(random *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for at := range values {
		values[at] = 1.5 * random.NormFloat64()
	}
	return values
}

var timedShapes = [][2]int{{40, 1000}, {40, 8}, {100, 2}, {30, 1}} // nodes and times

// timeByTime follows the definition: it solves the whole field of the edges within times
// once for each time, with the messages of the times before it added.
func timeByTime(t *testing.T, f inference.Field, revealed []int32) []float64 {
	k, result := f.States, make([]float64, len(f.Node))
	for _, time := range slices.Compact(slices.Sorted(slices.Values(f.Times))) {
		within := inference.Field{Structure: f.WithinTimes(), Potentials: inference.Potentials{Node: slices.Clone(f.Node), Tables: f.Tables, Evidence: f.Evidence}}
		for edge, rho := range f.Rho {
			earlier, later, step, stride := int(f.Source[edge]), int(f.Target[edge]), k, 1
			if f.Times[earlier] > f.Times[later] {
				earlier, later, step, stride = later, earlier, 1, k
			}
			if f.Times[later] != time || f.Times[earlier] == time {
				continue
			}
			sent := slices.Clone(result[earlier*k:][:k])
			if revealed != nil && revealed[earlier] != inference.Free {
				clear(sent)
				sent[revealed[earlier]] = 1
			}
			for state := range k {
				message := 0.0
				for other, probability := range sent {
					message += probability * math.Exp(f.Table(edge)[other*step+state*stride])
				}
				within.Node[later*k+state] += rho * math.Log(message)
			}
		}
		_, marginals := solve(t, within, inference.Settings{Tolerance: 1e-11})
		for node := range f.Nodes {
			if f.Times[node] == time {
				copy(result[node*k:][:k], marginals[node*k:])
			}
		}
	}
	return result
}

func TestOrderedMarginalsFollowTheirDefinition(t *testing.T) {
	random := seeded(11)
	for _, shape := range timedShapes {
		f := timedField(random, shape[0], shape[1], 3)
		want := timeByTime(t, f, nil)
		solver, got := solve(t, f, inference.Settings{Tolerance: 1e-10})
		if distance := fieldtest.Distance(got, want); distance > 1e-7 {
			t.Errorf("%v: off by %g", shape, distance)
		}

		f.Revealed.Horizon = float64(shape[1]-1) / 2
		for range f.Nodes {
			f.Revealed.States = append(f.Revealed.States, random.Int32N(4)-1)
		}
		late := timeByTime(t, f, f.Revealed.States)
		for node, time := range f.Times {
			if time > f.Revealed.Horizon {
				copy(want[3*node:][:3], late[3*node:])
			}
		}
		if _, err := solver.Solve(t.Context(), got, f.Potentials, inference.Settings{Tolerance: 1e-10}); err != nil || fieldtest.Distance(got, want) > 1e-7 {
			t.Errorf("%v, with revealed states: off by %g (%v)", shape, fieldtest.Distance(got, want), err)
		}
		beliefs := slices.Clone(f.Node)
		for edge, source := range f.Source {
			for _, node := range []int{int(source), int(f.Target[edge])} {
				floats.Add(beliefs[3*node:][:3], solver.Message(edge, node))
			}
		}
		for node, known := range f.Evidence {
			if belief := beliefs[3*node:][:3]; known == inference.Free && math.Abs(math.Exp(belief[0]-floats.LogSumExp(belief))-got[3*node]) > 1e-6 {
				t.Errorf("%v: the messages into node %d do not give its marginal", shape, node)
			}
		}
	}
}

// On a chain with rho = 1, a node's marginal is exactly that of the chain up to it, if the
// rows of the table are transition probabilities.
func TestOrderedInferenceFiltersAChain(t *testing.T) {
	const nodes = 7
	chain := func(length int) inference.Field {
		f := inference.Field{Structure: inference.Structure{Nodes: length, States: 2, Rho: inference.BetheNumbers(length - 1)}}
		f.Node, f.Tables = normals(seeded(3), 2*nodes)[:2*length], []float64{math.Log(0.9), math.Log(0.1), math.Log(0.3), math.Log(0.7)}
		for node := range int32(length - 1) {
			f.Source, f.Target = append(f.Source, node), append(f.Target, node+1)
		}
		return f
	}
	timed := chain(nodes)
	timed.Times = []float64{0, 1, 2, 3, 4, 5, 6}
	_, got := solve(t, timed, inference.Settings{})
	for node := 1; node < nodes; node++ {
		if want := fieldtest.Enumerate(chain(node + 1)).Marginals[2*node]; math.Abs(got[2*node]-want) > 1e-12 {
			t.Errorf("node %d has %g, not %g", node, got[2*node], want)
		}
	}
}

func TestOrderedDerivativesMatchFiniteDifferences(t *testing.T) {
	random := seeded(12)
	for _, shape := range timedShapes {
		f := timedField(random, shape[0], shape[1], 3)
		move := inference.Potentials{Node: normals(random, len(f.Node)), Tables: normals(random, len(f.Tables))}
		direction := normals(random, len(f.Node))
		for node := range f.Nodes { // the conditioned potentials are defined up to a constant
			row := direction[3*node:][:3]
			floats.AddConst(-floats.Sum(row)/3, row)
		}
		check := func(what string, gradient inference.Gradient, want float64) {
			if got := floats.Dot(gradient.Node, move.Node) + floats.Dot(gradient.Tables, move.Tables); math.Abs(got-want) > 1e-5*max(1, math.Abs(want)) {
				t.Errorf("%v, %s: the slope is %g, not %g", shape, what, got, want)
			}
		}
		solver, _ := solve(t, f, inference.Settings{Tolerance: 1e-12})
		gradient := differentiate(t, solver, f, direction, 1e-10)
		check("marginals", gradient, slope(t, f, move, func(_ *inference.Solver, marginals []float64) float64 { return floats.Dot(direction, marginals) }))
		if _, err := solver.DifferentiateConditioned(t.Context(), gradient, direction, inference.Settings{Tolerance: 1e-10}); err != nil {
			t.Fatal(err)
		}
		check("conditioned potentials", gradient, slope(t, f, move, func(moved *inference.Solver, rows []float64) float64 {
			moved.Conditioned(rows)
			return floats.Dot(direction, rows)
		}))
	}
}

func TestOrderedMAPIsBestGivenThePast(t *testing.T) {
	random := seeded(13)
	for range 20 {
		f := timedField(random, 12, 3, 2)
		found, err := inference.MAP(t.Context(), f, inference.MAPSettings{})
		if err == nil {
			found, err = inference.Improve(t.Context(), f, found, inference.MAPSettings{})
		}
		if err != nil {
			t.Fatal(err)
		}
		for time := range 3 {
			// Earlier nodes are fixed at their states, and later ones are cut off.
			past := inference.Field{Structure: inference.Structure{Nodes: f.Nodes, States: 2}, Potentials: f.Potentials}
			past.Evidence = slices.Clone(found.States)
			for node, own := range f.Times {
				if own == float64(time) {
					past.Evidence[node] = f.Evidence[node]
				}
			}
			for edge, source := range f.Source {
				if max(f.Times[source], f.Times[f.Target[edge]]) <= float64(time) {
					past.Source, past.Target = append(past.Source, source), append(past.Target, f.Target[edge])
					past.TableOf, past.Rho = append(past.TableOf, f.TableOf[edge]), append(past.Rho, f.Rho[edge])
				}
			}
			if got, want := past.Score(found.States), fieldtest.Enumerate(past).Optimum; math.Abs(got-want) > 1e-9 {
				t.Errorf("at time %d the score is %g, not %g", time, got, want)
			}
		}
	}
}
