package stream_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/stream"
)

// Any classifier's probabilities will do. These are too doubtful for an error of 5%.
func ExampleRun() {
	folder, err := os.MkdirTemp("", "stream")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	today := &sample.Predictions{
		Graph: &data.Graph{IDs: []string{"a", "b"}}, Classes: []string{"fraud", "ok"},
		Labels: []int32{data.Unlabelled, data.Unlabelled}, Splits: make([]data.Split, 2),
		Probabilities: []float64{0.4, 0.6, 0.7, 0.3},
	}
	in := stream.Input{Settings: stream.Settings{MaxError: 0.05}, Predictions: today}
	err = stream.Run(context.Background(), filepath.Join(folder, "ledger.json"), in, func(r *stream.Result) error {
		for _, row := range r.Actions {
			fmt.Println(row.ID, row.Action)
		}
		fmt.Println(r.Claim)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// a review
	// b review
	// No row has been accepted yet.
}
