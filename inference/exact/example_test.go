package exact_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
)

// The best labelling need not give each node its most probable state.
func Example() {
	pair := factor.Graph{States: []int{2, 2}, Factors: []factor.Factor{
		{Scope: []int32{0, 1}, Scores: []float64{math.Log(0.38), math.Log(0.02), math.Log(0.29), math.Log(0.31)}},
	}}
	plan, err := exact.NewPlan(context.Background(), pair, exact.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := plan.Marginals(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	best, err := plan.MAP(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("first node %.2f, best labelling %v\n", result.Marginals[0], best.States)
	// Output: first node [0.40 0.60], best labelling [0 0]
}
