package certify

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// sample is the labelled part of a population.
type sample struct {
	nodes, labels []int32
	others        []int32 // the rest of the population

	ticket, labelsHash string // of an audit
}

func (t sample) audited() bool { return t.ticket != "" }

// reserved reports whether a node's label made the model, or was set aside to.
func reserved(b *model.Binding, node int) bool {
	return b.Used[node] != data.NoSplit || b.Splits[node] == data.Train || b.Splits[node] == data.Validation
}

func testSample(p *model.Prediction) (test sample) {
	for node, label := range p.Labels {
		if label != data.Unlabelled && p.Splits[node] == data.Test {
			test.nodes = append(test.nodes, int32(node))
			test.labels = append(test.labels, label)
		} else if !reserved(p.Binding, node) && p.Evidence[node] == inference.Free {
			test.others = append(test.others, int32(node))
		}
	}
	return test
}

// errors counts the wrong guesses, and gives their rate: the sum of their
// weights, or if there are none their share.
func (t sample) errors(weights []float64, guess func(node int32) int32) (errors int, rate float64) {
	for at, node := range t.nodes {
		if guess(node) == t.labels[at] {
			continue
		}
		errors++
		if weights != nil {
			rate += weights[at]
		}
	}
	if weights == nil {
		return errors, float64(errors) / float64(len(t.nodes))
	}
	return errors, min(1, rate)
}

func (t sample) unknownClasses() string {
	unknown := 0
	for _, label := range t.labels {
		if label == model.Unseen {
			unknown++
		}
	}
	if unknown == 0 {
		return ""
	}
	return "a class that the model lacks counts as an error and as a miss for every class, and was given to " + count(unknown, "node")
}
