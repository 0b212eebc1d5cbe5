package inference_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ballast-ml/ballast/inference"
)

// Three nodes in a triangle like to agree, and the first is known to be in state 1.
func ExampleMarginals() {
	field := inference.Field{
		Structure: inference.Structure{Nodes: 3, States: 2, Source: []int32{0, 1, 2}, Target: []int32{1, 2, 0}},
		Potentials: inference.Potentials{
			Node:     []float64{0, 0, 0, 0, 1, 0},
			Tables:   []float64{2, 0, 0, 2},
			Evidence: []int32{1, inference.Free, inference.Free},
		},
	}
	field.Rho = field.CountingNumbers(nil, nil, 0.25)
	result, err := inference.Marginals(context.Background(), field, inference.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f, converged: %v\n", result.Marginals, result.Converged)
	// Output: [0.00 1.00 0.16 0.84 0.22 0.78], converged: true
}
