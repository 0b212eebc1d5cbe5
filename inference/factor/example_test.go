package factor_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
)

// Two rare faults can each set off an alarm, and it is ringing.
func Example() {
	rare, never := []float64{math.Log(0.9), math.Log(0.1)}, math.Inf(-1)
	g := factor.Graph{
		States: []int{2, 2, 2},
		Factors: []factor.Factor{
			{Scope: []int32{0}, Scores: rare},
			{Scope: []int32{1}, Scores: rare},
			{Scope: []int32{0, 1, 2}, Scores: []float64{0, never, never, 0, never, 0, never, 0}},
		},
		Evidence: []int32{inference.Free, inference.Free, 1},
	}
	found, err := factor.Marginals(context.Background(), g, 0, inference.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("P(alarm) = %.2f, P(first fault | alarm) = %.3f\n", math.Exp(found.LogPartition), found.Marginals[0][1])
	// Output: P(alarm) = 0.19, P(first fault | alarm) = 0.526
}
