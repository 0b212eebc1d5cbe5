package sample

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

var errConfidencesOnly = errors.New("it needs the probability of every class, and not only the confidences")

// Sets gives each node a set of classes, so that at least a share of the sets holds the truth.
func (s *Certifier) Sets(coverage float64) (claim.Statement, error) {
	if s.Probabilities == nil {
		return claim.Statement{}, errConfidencesOnly
	}
	return s.decide(&DecisionInputs{Rate: coverage}, s.sets)
}

// Recall flags the nodes that may be of a class, so that at least a share of the class is flagged.
// With no name, the class is the rarest in training.
func (s *Certifier) Recall(minRecall float64, class string) (claim.Statement, error) {
	if s.Probabilities == nil {
		return claim.Statement{}, errConfidencesOnly
	}
	return s.decide(&DecisionInputs{Rate: minRecall, Class: class}, s.recall)
}

// allowanceAfter returns j, the misses that the sample may have (see [bound.Allowance]), once some nodes
// have left the population. How many left may depend on the sample, so delta is shared among every
// j that could result. It is shared even if none left, if a review or a running audit could have taken some.
func (t sample) allowanceAfter(gone int, delta float64, allowance func(gone int, delta float64) (int, error)) (j int, share float64, err error) {
	j, err = allowance(0, delta)
	fixed := !t.running && t.departed() == 0
	if err != nil || j < 0 || fixed {
		return j, delta, err
	}
	share = delta / float64(j+1)
	fewer, err := allowance(gone, share)
	return min(j, fewer), share, err
}

// sets keeps every class whose probability reaches the (J+1)th lowest that the sample gives to the truth.
func (s *Certifier) sets(test sample, in *DecisionInputs) (verdict, error) {
	allowanceOf := func(size int) (int, float64, error) {
		return test.allowanceAfter(in.Departed, test.share(s.delta), func(gone int, delta float64) (int, error) {
			return bound.Allowance(in.Population, size, bound.Part(complement(in.Rate), in.Population-size-gone), delta)
		})
	}
	j, delta, err := allowanceOf(in.Sample)
	if err != nil {
		return verdict{}, err
	}
	purpose := "a coverage of " + words.Rate(in.Rate)
	if j < 0 {
		return verdict{reason: s.tooFew(purpose, in, func(size int) bool {
			j, _, err := allowanceOf(size)
			return err == nil && j >= 0
		})}, nil
	}
	scores := slices.Repeat([]float64{math.Inf(-1)}, len(test.nodes))
	for at, label := range test.labels {
		if label >= 0 {
			scores[at] = s.probability(test.nodes[at], label)
		}
	}
	slices.Sort(scores)
	threshold := scores[j]
	if threshold < 0 {
		return verdict{reason: "too many nodes of the sample have a class that the model lacks for " + purpose}, nil
	}
	classes := len(s.Classes)
	s.decisions.Sets = make([]bool, s.Graph.Nodes()*classes)
	members := 0
	for _, node := range test.others {
		size := 0
		for class := range classes {
			if s.probability(node, int32(class)) >= threshold {
				s.decisions.Sets[int(node)*classes+class] = true
				size++
			}
		}
		members += size
		if size == 1 {
			in.Chosen++
		}
	}
	in.Threshold = eval.Number(threshold)
	in.Errors = j
	in.MeanSize = float64(members) / float64(in.Nodes)
	in.MostErrors, err = bound.Unseen(in.Population, in.Sample, j, delta)
	return verdict{
		risk: shareUp(in.MostErrors, in.Nodes),
		promise: fmt.Sprintf("at least %s of the sets of %s hold the true class. A set has %.2f classes on average, and %s of them have just one",
			words.Rate(in.Rate), s.spokenFor(), in.MeanSize, sharePercent(in.Chosen, in.Nodes)),
	}, err
}

// recall flags the nodes that reach the (j+1)th lowest probability of the sampled members.
func (s *Certifier) recall(test sample, in *DecisionInputs) (verdict, error) {
	positive, err := s.positive(in)
	if err != nil {
		return verdict{}, err
	}
	var scores []float64
	for at, label := range test.labels {
		if label == positive {
			scores = append(scores, s.probability(test.nodes[at], positive))
		}
	}
	slices.Sort(scores)
	in.Members = len(scores)
	departed := s.departedMembers(test, positive)
	allowanceOf := func(size, members int) (int, error) {
		j, _, err := test.allowanceAfter(departed, test.share(s.delta), func(gone int, delta float64) (int, error) {
			return bound.Membership{Population: in.Population, Sample: size, Members: members, Gone: gone}.Allowance(complement(in.Rate), delta)
		})
		return j, err
	}
	j, err := allowanceOf(in.Sample, in.Members)
	if err != nil {
		return verdict{}, err
	}
	threshold := 0.0
	if j >= 0 {
		threshold, in.Errors = scores[j], j
	}
	in.Threshold = eval.Number(threshold)
	flagged := slices.DeleteFunc(slices.Clone(test.others), func(node int32) bool { return s.probability(node, positive) < threshold })
	s.decisions.Recalled = s.marked(flagged)
	in.Chosen = len(flagged)
	if j >= 0 {
		return verdict{risk: complement(in.Rate), promise: fmt.Sprintf("the flags catch at least %s of the class %q within %s. That takes %s, or %s of them",
			words.Rate(in.Rate), in.Class, s.spokenFor(), words.Count(in.Chosen, "flagged node"), sharePercent(in.Chosen, in.Nodes))}, nil
	}
	expected := 0.0
	for _, node := range test.others {
		expected += s.probability(node, positive) / float64(in.Nodes)
	}
	share := cmp.Or(float64(in.Members)/float64(max(1, in.Sample)), expected)
	return verdict{remark: "Every node is flagged, because " + s.tooFew(fmt.Sprintf("a recall of %s for %q", words.Rate(in.Rate), in.Class), in, func(size int) bool {
		j, err := allowanceOf(size, int(0.8*share*float64(size))) // allowing for a sample with fewer members than its share
		return err == nil && j >= 0
	}) + "."}, nil
}

// departedMembers counts the departed nodes that are, or may be, of a class.
func (s *Certifier) departedMembers(test sample, class int32) (members int) {
	for _, label := range test.laterLabels {
		if label == class {
			members++
		}
	}
	for _, node := range slices.Concat(test.usedLater, test.late) {
		if s.Labels[node] == class || s.Labels[node] == data.Unlabelled {
			members++
		}
	}
	return members + test.removed
}

// complement is 1 - rate, without the noise in its last digits.
func complement(rate float64) float64 { return math.Round((1-rate)*1e15) / 1e15 }
