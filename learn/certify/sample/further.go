package sample

// The checks on a claim about further nodes, outside the data. No census can be taken of those,
// so the test nodes are compared with the nodes that made the model.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

const (
	notRandom = "the test nodes are no random sample, and later nodes may be harder"
	byTime    = "the split is by time, so " + notRandom
)

// whyUnlikeFurtherNodes says why the test nodes cannot stand for nodes outside the data, or is empty.
func (s *Certifier) whyUnlikeFurtherNodes() string {
	whole := cmp.Or(s.pilot, s)
	if copies := whole.repeats().Tests; copies > 0 {
		return fmt.Sprintf("the rows of %s of the %s are copies of other test rows, or of rows that made the model, so fresh rows may be harder "+
			"(remove the copies, or leave the split to train)", words.Whole(copies), words.Count(len(whole.test.nodes), "test node"))
	}
	if s.Draw != nil && !s.Draw.Given { // at random, as unevenHistory has checked
		return whole.populationFollowsSplit()
	}
	return cmp.Or(whole.splitFollowsTime(), whole.populationFollowsSplit())
}

func (s *Certifier) repeats() Repeats {
	if s.repeated == nil {
		s.repeated = new(s.FindRepeats())
	}
	return *s.repeated
}

// trainingAndTestNodes returns the nodes that made the model, without those labelled later, and the test nodes of the whole graph.
func (s *Certifier) trainingAndTestNodes() (made, tested []int32) {
	for node, label := range s.Labels {
		switch {
		case s.Later[node] || s.Splits[node] == data.Copy:
		case s.reserved(node):
			made = append(made, int32(node))
		case label != data.Unlabelled && (s.Graph.Splits == nil || s.Graph.Splits[node] == data.Test):
			tested = append(tested, int32(node))
		}
	}
	return made, tested
}

func (s *Certifier) covered(nodes []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool { return !s.Covers(int(node)) })
}

// splitFollowsTime finds a split by time, in the whole graph or within the population.
func (s *Certifier) splitFollowsTime() string {
	const enough = 20 // test nodes; with fewer, a random column could look like a time
	made, tested := s.trainingAndTestNodes()
	for _, sides := range [][2][]int32{{made, tested}, {s.covered(made), s.test.nodes}} {
		if s.Graph.Times != nil && testsComeLast(sides[1], sides[0], s.Graph.Times, 1) {
			return byTime
		}
		for _, column := range s.Graph.Numbers {
			if len(sides[1]) >= enough && (testsComeLast(sides[1], sides[0], column.Values, 1) || testsComeLast(sides[1], sides[0], column.Values, -1)) {
				return fmt.Sprintf("the split follows the order of %q, as one by time would (if that column is random, --ignore it), so %s", column.Name, notRandom)
			}
		}
	}
	return ""
}

// testsComeLast orders the nodes by sign * value. It reports whether no node that made the model
// comes after any test node, and at least two in three come strictly before all of them.
func testsComeLast(tested, made []int32, values []float64, sign float64) bool {
	first := math.Inf(1)
	for _, node := range tested {
		first = min(first, sign*values[node])
	}
	earlier := 0
	for _, node := range made {
		value := sign * values[node]
		if !(value <= first) {
			return false
		}
		if value < first {
			earlier++
		}
	}
	return len(made) >= 10 && 3*earlier >= 2*len(made)
}

// populationFollowsSplit finds a named population that holds an undue share of the test nodes. Such a
// population describes the split, and not a kind of node that further ones could be of.
func (s *Certifier) populationFollowsSplit() string {
	made, tested := s.trainingAndTestNodes()
	if s.Among.Nodes == nil || len(made) == 0 || len(tested) == 0 {
		return ""
	}
	inMade, inTested := len(s.covered(made)), len(s.covered(tested))
	p, _, err := bound.Evenness(len(made)+len(tested), len(tested), []bound.Group{{Size: inMade + inTested, Sampled: inTested}})
	if err == nil && p >= falseAlarms/10 {
		return ""
	}
	return fmt.Sprintf("the split does not treat the nodes%s like the rest: they are %.1f%% of the test nodes, but %.1f%% of those that made the model, so %s",
		s.among(), 100*float64(inTested)/float64(len(tested)), 100*float64(inMade)/float64(len(made)), notRandom)
}

// knownError is a sentence on a named population in which every node has a label.
// Its error then needs no certificate.
func (s *Certifier) knownError() string {
	nodes, wrong := 0, 0
	for node, label := range s.Labels {
		switch {
		case !s.Covers(node) || s.reserved(node) || s.Splits[node] == data.Copy:
			continue
		case label == data.Unlabelled || s.Evidence[node] != inference.Free:
			return ""
		case label != s.Predicted[node]:
			wrong++
		}
		nodes++
	}
	if s.Among.Nodes == nil || nodes == 0 || s.filledIn() {
		return ""
	}
	return fmt.Sprintf(" But all of the %s%s that did not help to make the model have labels, and %s of them are predicted wrongly. "+
		"So their error is %.1f%%, which is a count and says nothing of any other node.",
		words.Count(nodes, "node"), s.among(), words.Whole(wrong), 100*float64(wrong)/float64(nodes))
}
