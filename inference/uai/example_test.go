package uai_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/ballast-ml/ballast/inference/solve"
	"github.com/ballast-ml/ballast/inference/uai"
)

func Example() {
	network, err := uai.ReadNetwork(strings.NewReader(`MARKOV
		2  2 3
		1  2 0 1
		6  9 1 1
		   0 2 3`))
	if err != nil {
		log.Fatal(err)
	}
	if err := network.ReadEvidence(strings.NewReader("1  0 1")); err != nil {
		log.Fatal(err)
	}
	best, _, err := solve.MAP(context.Background(), network.Graph, solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := uai.WriteMAP(os.Stdout, best.States); err != nil {
		log.Fatal(err)
	}
	// Output:
	// MAP
	// 2 1 2
}
