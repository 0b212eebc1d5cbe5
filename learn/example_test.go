package learn_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

func Example() {
	ctx := context.Background()
	graph, err := synth.Blocks(synth.Options{Size: 1000, Classes: 3})
	if err != nil {
		log.Fatal(err)
	}
	trained, err := learn.Train(ctx, graph, learn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := trained.Predict(ctx, graph, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	test, err := learn.Evaluate(prediction, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("||w|| = %.1f\n", trained.WeightNorm())
	fmt.Println("better than 90%:", test.Accuracy > 0.9)
	// Output:
	// ||w|| = 1.0
	// better than 90%: true
}

// writePayments writes a table in which one card in five is stolen, and spends more.
func writePayments(path string, rows int) error {
	table := "id,day,card,amount,label\n"
	for row := range rows {
		card, amount, label := row*7%50, 10+row*13%89, "fine"
		if card%5 == 0 {
			amount, label = amount+70, "fraud"
		}
		table += fmt.Sprintf("p%d,%d,card%d,%d,%s\n", row, row/5, card, amount, label)
	}
	return os.WriteFile(path, []byte(table), 0o666)
}

// Time and Link are the flags --time and --link. A payment is joined to the earlier ones
// with its card, and the latest payments are the test nodes. Once the test figures are
// known, Refit learns from those labels too.
func ExampleRefit() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "payments")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "payments.csv")
	if err := writePayments(path, 500); err != nil {
		log.Fatal(err)
	}

	graph, _, err := format.Read(ctx, path, format.Options{Reading: data.Reading{Time: "day", Link: []string{"card"}}})
	if err != nil {
		log.Fatal(err)
	}
	options := learn.Options{Linear: true}
	trained, err := learn.Train(ctx, graph, options)
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := trained.Predict(ctx, graph, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	test, err := learn.Evaluate(prediction, "fraud")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("better than guessing:", test.Accuracy > test.Baseline)

	final, err := learn.Refit(ctx, trained, graph, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("labels used:", final.LabelsUsed())
	// Output:
	// better than guessing: true
	// labels used: 500
}
