package certify_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Certify a model from its test labels, and hold it to a limit.
func Example() {
	ctx := context.Background()
	g := must(synth.Blocks(synth.Options{Size: 1000, Signal: 3}))
	m := must(learn.Train(ctx, g, learn.Options{NoTune: true}))
	p := must(m.Predict(ctx, g, model.Options{}))

	report := must(certify.Certify(ctx, p, certify.Options{Delta: 0.01}))
	for _, c := range report.Certificates {
		fmt.Printf("%s: valid %v, vacuous %v\n", c.Kind, c.Valid, c.Vacuous)
	}
	fmt.Println("at most 20% wrong:", must(report.Gate(0.2)).Met)
	// Output:
	// holdout: valid true, vacuous false
	// theorem6: valid false, vacuous true
	// at most 20% wrong: true
}

// withUnlabelled returns a graph in which only half of the nodes have a label, and the labels of all.
func withUnlabelled() (g *data.Graph, truth []int32) {
	g = must(synth.Blocks(synth.Options{Size: 4000, Signal: 2, Train: 0.2}))
	truth = slices.Clone(g.Labels)
	for node := 1; node < g.Nodes(); node += 2 {
		g.Labels[node], g.Splits[node] = data.Unlabelled, data.NoSplit
	}
	return g, truth
}

// Accept the confident predictions, so that at most 3% of them are wrong, and review the rest.
func ExampleDecide() {
	ctx := context.Background()
	g, truth := withUnlabelled()
	m := must(learn.Train(ctx, g, learn.Options{NoTune: true}))
	p := must(m.Predict(ctx, g, model.Options{}))

	report := must(certify.Decide(p, certify.Options{MaxError: 0.03}))
	var accepted, wrong, toReview int
	for node, covered := range report.Decisions.Covered {
		switch {
		case !covered: // its label is known
		case report.Decisions.Accepted[node]:
			accepted++
			if p.Class(node) != g.Classes[truth[node]] {
				wrong++
			}
		default:
			toReview++
		}
	}
	fmt.Println("decided:", accepted+toReview)
	fmt.Println("most are accepted:", accepted > toReview)
	fmt.Println("at most 3% of those are wrong:", 100*wrong <= 3*accepted)
	// Output:
	// decided: 2000
	// most are accepted: true
	// at most 3% of those are wrong: true
}

// Draw unlabelled nodes, have them labelled, and certify the rest. To hand the
// audit to someone as a file, use Audit.Save and ReadAudit.
func ExampleAudit() {
	ctx := context.Background()
	g, truth := withUnlabelled()
	m := must(learn.Train(ctx, g, learn.Options{NoTune: true}))
	p := must(m.Predict(ctx, g, model.Options{}))

	audit := must(certify.DrawAudit(p, certify.AuditOptions{Size: 100, Seed: 1}))
	for at, row := range audit.Rows {
		node, _ := g.Find(row.ID)
		audit.Rows[at].Label = g.Classes[truth[node]]
	}
	c := must(certify.Certify(ctx, p, certify.Options{Audit: audit})).Find(certify.Holdout)
	for _, premise := range c.Premises {
		fmt.Printf("%s: %s\n", premise.Status, premise.Name)
	}
	// Output:
	// checked: there are test labels
	// checked: the model was not trained, tuned or calibrated on a test label
	// checked: no test label is evidence
	// checked: the audited nodes are a uniform sample
	// assumed: the predictions were fixed before the test labels were seen
	// assumed: the audit's labels are true
}

// Certify another classifier. This one always gives the first class a probability of 0.9.
func ExampleProbabilities() {
	g, _ := withUnlabelled()
	p := &sample.Predictions{
		Graph: g, Classes: g.Classes, Labels: g.Labels, Splits: g.Splits,
		Probabilities: slices.Repeat([]float64{0.9, 0.05, 0.05}, g.Nodes()),
	}
	report := must(certify.Probabilities(p, certify.Options{}))
	fmt.Println("valid:", report.Find(certify.Holdout).Valid)
	fmt.Println("at most 20% wrong:", must(report.Gate(0.2)).Met)
	// Output:
	// valid: true
	// at most 20% wrong: false
}
