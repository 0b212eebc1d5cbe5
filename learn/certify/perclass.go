package certify

import (
	"cmp"
	"math"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/eval"
)

// perClass bounds each class's precision and recall. The sampled nodes that are
// predicted as a class are a uniform sample of all such nodes, and likewise those
// that are not. Each class makes two claims, which share delta.
func (s *certifier) perClass(predicted []int32, test sample) ([]ClassBound, error) {
	bounds := make([]ClassBound, len(s.template.Classes))
	for _, node := range test.others {
		bounds[predicted[node]].Predicted++
	}
	for at, node := range test.nodes {
		guess, label := predicted[node], test.labels[at]
		bounds[guess].Predicted++
		bounds[guess].Sampled++
		if guess == label {
			continue
		}
		bounds[guess].FalsePositives++
		if label >= 0 {
			bounds[label].FalseNegatives++
			continue
		}
		// A label that the model lacks may be a slip for any class.
		for class := range bounds {
			if class != int(guess) {
				bounds[class].FalseNegatives++
			}
		}
	}
	delta := s.options.Delta / float64(2*len(bounds))
	for class := range bounds {
		b := &bounds[class]
		b.Class = s.template.Classes[class]
		var err error
		if len(test.others) == 0 {
			err = b.inInfinite(delta)
		} else {
			err = b.inFinite(len(test.nodes)+len(test.others), len(test.nodes), delta)
		}
		if err != nil {
			return nil, err
		}
	}
	return bounds, nil
}

// inFinite bounds the nodes outside the sample: recall >= hits / (hits + misses),
// for the fewest hits and the most misses that the sample allows.
func (b *ClassBound) inFinite(population, sample int, delta float64) error {
	falseAlarms, err := bound.Unseen(b.Predicted, b.Sampled, b.FalsePositives, delta)
	misses, missesErr := bound.Unseen(population-b.Predicted, sample-b.Sampled, b.FalseNegatives, delta)
	flagged := b.Predicted - b.Sampled
	hits := flagged - falseAlarms
	b.Precision, b.Recall = shareDown(hits, flagged), shareDown(hits, max(1, hits+misses))
	return cmp.Or(err, missesErr)
}

// inInfinite bounds a population that is much larger than the sample.
func (b *ClassBound) inInfinite(delta float64) error {
	members := b.Sampled - b.FalsePositives + b.FalseNegatives
	falseAlarms, err := bound.ClopperPearson(b.Sampled, b.FalsePositives, delta)
	misses, missesErr := bound.ClopperPearson(members, b.FalseNegatives, delta)
	b.Precision, b.Recall = eval.Number(1-falseAlarms), eval.Number(1-misses)
	if b.Sampled == 0 {
		b.Precision = undefined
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
