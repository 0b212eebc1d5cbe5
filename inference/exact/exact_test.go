package exact_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*(1+math.Abs(want)) }

func marginals(ctx context.Context, field inference.Field, settings exact.Settings) (factor.Result, error) {
	plan, err := exact.NewPlan(ctx, fieldtest.GraphOf(field), settings)
	if err != nil {
		return factor.Result{}, err
	}
	return plan.Marginals(ctx)
}

func check(t *testing.T, field inference.Field, want fieldtest.Answer) {
	t.Helper()
	result, err := marginals(t.Context(), field, exact.Settings{})
	best, bestErr := fieldtest.Optimum(t.Context(), field)
	if math.IsInf(want.Optimum, -1) {
		if !errors.Is(err, inference.ErrImpossible) || !errors.Is(bestErr, inference.ErrImpossible) {
			t.Fatalf("errors %v and %v for the impossible field %+v", err, bestErr, field)
		}
		return
	}
	if err := errors.Join(err, bestErr); err != nil {
		t.Fatal(err)
	}
	if fieldtest.Distance(slices.Concat(result.Marginals...), want.Marginals) > 1e-9 || !near(result.LogPartition, want.LogPartition) ||
		!near(field.Score(best.States), want.Optimum) {
		t.Fatalf("got %+v and %+v, want %+v for %+v", result, best, want, field)
	}
}

func TestReferenceModels(t *testing.T) {
	for _, c := range fieldtest.Reference(t) {
		check(t, c.Field, c.Exact)
	}
}

func TestAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	for _, recipe := range []fieldtest.Recipe{
		{},
		{Forest: true, Ties: true},
		{Tables: 1, Modulus: 0.25, Evidence: 0.4},
		{Forbidden: 0.15, Evidence: 0.1},
		{Scale: 1e4},
		{Nodes: 10, States: 2, Edges: 60},
	} {
		for range 100 {
			field := fieldtest.Random(random, recipe)
			check(t, field, fieldtest.Enumerate(field))
		}
	}
}

// grid draws a field whose nodes are joined in rows and columns.
func grid(random *rand.Rand, rows, columns int, recipe fieldtest.Recipe) inference.Field {
	recipe.Nodes, recipe.Edges = rows*columns, 2*rows*columns-rows-columns
	field := fieldtest.Random(random, recipe)
	field.Source, field.Target = nil, nil
	for node := range int32(field.Nodes) {
		if int(node)%columns > 0 {
			field.Source, field.Target = append(field.Source, node-1), append(field.Target, node)
		}
		if int(node) >= columns {
			field.Source, field.Target = append(field.Source, node-int32(columns)), append(field.Target, node)
		}
	}
	return field
}

func TestApproximateMAPBracketsExactOnGrids(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 2))
	for _, recipe := range []fieldtest.Recipe{{Attractive: true}, {Attractive: true, Ties: true}, {States: 3}, {States: 3, Forbidden: 0.03}} {
		for range 10 {
			field := grid(random, 6, 30, recipe)
			best, exactErr := fieldtest.Optimum(t.Context(), field)
			found, err := inference.MAP(t.Context(), field, inference.MAPSettings{})
			if !errors.Is(err, exactErr) || found.Score > best.Score+1e-9 || found.UpperBound < best.Score-1e-9 ||
				recipe.Attractive && !near(found.UpperBound, found.Score) {
				t.Fatalf("%+v: [%g, %g] with error %v, want %g with %v", recipe, found.Score, found.UpperBound, err, best.Score, exactErr)
			}
		}
	}
}

func TestGridsGetTheirTrueWidth(t *testing.T) {
	field := grid(rand.New(rand.NewPCG(5, 3)), 20, 20, fieldtest.Recipe{States: 2})
	_, err := marginals(t.Context(), field, exact.Settings{MaxMemory: 1 << 20})
	var wide *exact.TooWideError
	if !errors.As(err, &wide) || wide.Width != 20 || wide.AtLeast || !strings.Contains(err.Error(), "width is 20") {
		t.Errorf("error %v, want a width of 20", err)
	}
}

func TestLargeGraphIsRefused(t *testing.T) {
	field := fieldtest.Random(rand.New(rand.NewPCG(5, 4)), fieldtest.Recipe{Nodes: 100_000, States: 3, Tables: 1})
	_, err := fieldtest.Optimum(t.Context(), field)
	var wide *exact.TooWideError
	if !errors.As(err, &wide) || wide.Bytes <= float64(wide.Limit) || !wide.AtLeast {
		t.Errorf("error %v, want too wide", err)
	}
}

func TestForbiddenStatesCostNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	field := fieldtest.Random(random, fieldtest.Recipe{Nodes: 60, States: 30, Edges: 1500, Tables: 1, Evidence: 0.9})
	for index := range field.Node {
		if field.Evidence[index/30] == inference.Free && index%30 > 1 {
			field.Node[index] = math.Inf(-1)
		}
	}
	if _, err := marginals(t.Context(), field, exact.Settings{MaxMemory: 1 << 16}); err != nil {
		t.Error(err)
	}
}

func TestStar(t *testing.T) {
	const leaves = 100_000
	var field inference.Field
	field.Nodes, field.States, field.Rho = leaves+1, 2, inference.BetheNumbers(leaves)
	field.Node, field.Tables = make([]float64, 2*field.Nodes), []float64{1, 0, 0, 1}
	for leaf := range int32(leaves) {
		field.Source, field.Target = append(field.Source, 0), append(field.Target, leaf+1)
	}
	plan, err := exact.NewPlan(t.Context(), fieldtest.GraphOf(field), exact.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := plan.Marginals(t.Context())
	if want := math.Ln2 + leaves*math.Log(1+math.E); err != nil || !near(result.LogPartition, want) || plan.Width() != 1 {
		t.Errorf("ln Z = %g at width %d with error %v, want %g", result.LogPartition, plan.Width(), err, want)
	}
}

func TestFailures(t *testing.T) {
	field := fieldtest.Random(rand.New(rand.NewPCG(5, 6)), fieldtest.Recipe{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := marginals(cancelled, field, exact.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
	for _, potential := range []float64{math.NaN(), math.MaxFloat64} {
		field.Node[0], field.Node[field.States] = potential, potential
		if _, err := marginals(t.Context(), field, exact.Settings{}); err == nil {
			t.Errorf("no error for potentials of %g", potential)
		}
	}
}
