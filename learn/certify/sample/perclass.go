package sample

import (
	"cmp"
	"math"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Baseline is the test error of always guessing the commonest class in training.
type Baseline struct {
	Class string  `json:"class"`
	Error float64 `json:"error"`

	// Predicted is true if no training labels are known, so that Class is the commonest prediction.
	Predicted bool `json:"-"`
}

// ClassBound holds lower bounds for one class, on the nodes that the holdout
// certificate speaks for. Those of all classes hold together with probability
// 1 - delta; this is a statement apart from the bound on the error.
type ClassBound struct {
	Class     string      `json:"class"`
	Precision eval.Number `json:"precision"` // undefined if no such node is predicted as the class
	Recall    eval.Number `json:"recall"`

	Predicted      int `json:"predicted"`       // nodes of the population that are predicted as the class
	Sampled        int `json:"sampled"`         // those of them in the sample
	FalsePositives int `json:"false_positives"` // in the sample
	FalseNegatives int `json:"false_negatives"` // in the sample, counting any label that the model lacks
}

// perClass bounds each class's precision and recall. The sampled nodes that are
// predicted as a class are a uniform sample of all such nodes, and likewise those
// that are not. Each class makes two claims, which share delta.
func (s *Certifier) perClass(predicted []int32, test sample) ([]ClassBound, error) {
	classes := len(s.Classes)
	bounds := classCounts(classes, predicted, test.nodes, test.labels)
	known := classCounts(classes, predicted, test.labelledLater, test.laterLabels)
	for _, node := range test.others {
		bounds[predicted[node]].Predicted++
	}
	for class, nodes := range test.unlisted.Predicted {
		bounds[class].Predicted += nodes
	}
	delta := test.share(s.delta) / float64(2*classes)
	for class := range bounds {
		b := &bounds[class]
		b.Class = s.Classes[class]
		var err error
		if test.outside() == 0 {
			err = b.inInfinite(delta)
		} else {
			err = b.inFinite(test, known[class], delta)
		}
		if err != nil {
			return nil, err
		}
	}
	return bounds, nil
}

// classCounts counts the predictions and the mistakes of each class among some nodes.
func classCounts(classes int, predicted, nodes, labels []int32) []ClassBound {
	counts := make([]ClassBound, classes)
	for at, node := range nodes {
		guess, label := predicted[node], labels[at]
		counts[guess].Predicted++
		counts[guess].Sampled++
		if guess == label {
			continue
		}
		counts[guess].FalsePositives++
		if label >= 0 {
			counts[label].FalseNegatives++
			continue
		}
		// A label that the model lacks may be a slip for any class.
		for class := range counts {
			if class != int(guess) {
				counts[class].FalseNegatives++
			}
		}
	}
	return counts
}

// inFinite bounds the nodes outside the sample: recall >= hits / (hits + misses),
// for the fewest hits and the most misses that the sample allows. The bounds are for the
// population as it was drawn from, in which a node that was used later, or removed, may have had any prediction.
func (b *ClassBound) inFinite(test sample, known ClassBound, delta float64) error {
	predicted, flagged := b.Predicted+known.Predicted, b.Predicted-b.Sampled
	falseAlarms, err := bound.Unseen(predicted+test.unpredicted(), b.Sampled, b.FalsePositives, delta)
	misses, missesErr := bound.Unseen(test.drawnFrom()-predicted, len(test.nodes)-b.Sampled, b.FalseNegatives, delta)
	hits := max(0, flagged-withoutKnown(falseAlarms, known.FalsePositives))
	b.Precision = shareDown(hits, flagged)
	b.Recall = shareDown(hits, max(1, hits+withoutKnown(misses, known.FalseNegatives)))
	return cmp.Or(err, missesErr)
}

// withoutKnown takes the known errors from a bound, unless they refute it.
func withoutKnown(most, known int) int {
	if known > most {
		return most
	}
	return most - known
}

// inInfinite bounds a population that is much larger than the sample.
func (b *ClassBound) inInfinite(delta float64) error {
	members := b.Sampled - b.FalsePositives + b.FalseNegatives
	falseAlarms, err := bound.ClopperPearson(b.Sampled, b.FalsePositives, delta)
	misses, missesErr := bound.ClopperPearson(members, b.FalseNegatives, delta)
	b.Precision, b.Recall = eval.Number(1-falseAlarms), eval.Number(1-misses)
	if b.Sampled == 0 {
		b.Precision = claim.Undefined
	}
	return cmp.Or(err, missesErr)
}

// shareDown is part / whole rounded down, and undefined for 0 of 0.
func shareDown(part, whole int) eval.Number {
	share := float64(part) / float64(whole)
	if math.FMA(share, float64(whole), -float64(part)) > 0 {
		share = math.Nextafter(share, 0)
	}
	return eval.Number(share)
}

// shareUp is part / whole rounded up.
func shareUp(part, whole int) float64 {
	share := float64(part) / float64(whole)
	if math.FMA(share, float64(whole), -float64(part)) < 0 {
		share = math.Nextafter(share, math.Inf(1))
	}
	return share
}
