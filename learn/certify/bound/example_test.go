package bound_test

import (
	"fmt"
	"log"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// A uniform sample of 1,000 of 2,068 nodes has 171 errors.
func ExampleUnseen() {
	most, err := bound.Unseen(2068, 1000, 171, 0.05)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at most %d of the other 1,068 nodes are wrong\n", most)
	// Output: at most 213 of the other 1,068 nodes are wrong
}

// Theorem 2 for one chain of a million nodes, whose transition rows differ by a half.
func Example() {
	dependence, err := bound.MarkovChain(0.5)
	if err != nil {
		log.Fatal(err)
	}
	sample := bound.Sample{Graphs: 1, Nodes: 1_000_000, Dependence: dependence, Delta: 0.05}
	gap, err := bound.Theorem2(sample, bound.Loss{Range: 1, Lipschitz: 2}, bound.Posterior{KL: 50, Beta: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the risk exceeds the training loss by at most %.4f\n", gap)
	// Output: the risk exceeds the training loss by at most 0.1451
}
