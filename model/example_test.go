package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// A model trained on one graph is saved, loaded, and applied to another.
func Example() {
	ctx := context.Background()
	old, _ := synth.Blocks(synth.Options{Size: 500, Signal: 4})
	trained, err := learn.Train(ctx, old, learn.Options{NoTune: true})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := trained.Save(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := model.Load(&file)
	if err != nil {
		log.Fatal(err)
	}

	fresh, _ := synth.Blocks(synth.Options{Size: 100, Signal: 4, Seed: 1})
	prediction, err := loaded.Predict(ctx, fresh, model.Options{NewGraph: true})
	if err != nil {
		log.Fatal(err)
	}
	why, err := prediction.Explain(ctx, fresh.IDs[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("predicted", prediction.Class(0), "and truly", fresh.Classes[fresh.Labels[0]])
	fmt.Println("mostly because of a", why.Contributions[0].Kind)
	// Output:
	// predicted c1 and truly c1
	// mostly because of a feature
}

// train returns a model of a synthetic graph, with that graph.
func train() (*model.Model, *data.Graph) {
	graph, err := synth.Blocks(synth.Options{Size: 500, Classes: 2, Dims: 4, Signal: 4})
	if err != nil {
		log.Fatal(err)
	}
	trained, err := learn.Train(context.Background(), graph, learn.Options{NoTune: true})
	if err != nil {
		log.Fatal(err)
	}
	return trained, graph
}

// A prediction gives one node by its id, every node in turn, or the likeliest of a class.
func ExampleModel_Predict() {
	trained, graph := train()
	for node := range 100 { // so that there are unlabelled nodes to rank
		graph.Labels[node] = data.Unlabelled
	}
	prediction, err := trained.Predict(context.Background(), graph, model.Options{})
	if err != nil {
		log.Fatal(err)
	}

	one, found := prediction.Lookup(graph.IDs[0])
	fmt.Println(found, "with", len(one.Probabilities), "probabilities")

	rows := 0
	for range prediction.Results() {
		rows++
	}
	fmt.Println(rows, "rows")

	top, err := prediction.Top("c1", 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range top {
		fmt.Println(result.Class, result.Confidence > 0.9)
	}
	// Output:
	// true with 2 probabilities
	// 500 rows
	// c1 true
	// c1 true
}

// Drift notices that a column now comes in cents. Binding a model to a graph runs no inference.
func ExampleBinding_Drift() {
	trained, graph := train()
	for node := range graph.Nodes() {
		graph.Numbers[0].Values[node] *= 100
	}
	binding, err := trained.Bind(graph, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range binding.Drift() {
		fmt.Printf("%.49s\n", warning)
	}
	// Output:
	// the column "x0" is far from its range in training
}
