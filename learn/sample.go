package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/scores"
)

// sample is a graph from visibleLabels, with its labelled nodes listed by split.
type sample struct {
	graph             *data.Graph
	train, validation []int32
	unscored          []int32 // training labels that are only evidence; see [data.Omitted]
}

// visibleLabels returns the graph with only the labels that training may read,
// those of Train and Validation, and only their classes. Training holds no other
// graph, so nothing in it can read a test label.
func visibleLabels(g *data.Graph) *data.Graph {
	visible := *g
	visible.Classes = nil
	visible.Labels = slices.Repeat([]int32{data.Unlabelled}, g.Nodes())
	s := newSample(g)
	nodes := slices.Concat(s.train, s.validation, s.unscored)
	seen := make([]bool, len(g.Classes))
	for _, node := range nodes {
		seen[g.Labels[node]] = true
	}
	renumbered := make([]int32, len(g.Classes))
	for class, name := range g.Classes {
		if seen[class] {
			renumbered[class] = int32(len(visible.Classes))
			visible.Classes = append(visible.Classes, name)
		}
	}
	for _, node := range nodes {
		visible.Labels[node] = renumbered[g.Labels[node]]
	}
	return &visible
}

// Reasons for which [Train] refuses a graph.
var (
	ErrNoLabels = errors.New("no node in the training split has a label")
	ErrOneClass = errors.New("training needs two classes or more, and its labels have only one class")
)

func newSample(g *data.Graph) sample {
	s := sample{graph: g}
	for node, label := range g.Labels {
		switch {
		case label == data.Unlabelled:
		case g.Splits[node] == data.Train && !g.Omitted.Scores(node):
			s.unscored = append(s.unscored, int32(node))
		case g.Splits[node] == data.Train:
			s.train = append(s.train, int32(node))
		case g.Splits[node] == data.Validation:
			s.validation = append(s.validation, int32(node))
		}
	}
	return s
}

// check requires training labels of two classes or more.
func (s sample) check() error {
	if len(s.train) == 0 {
		return ErrNoLabels
	}
	labels := pick(s.graph.Labels, s.train)
	if slices.Min(labels) == slices.Max(labels) {
		return fmt.Errorf("%w: %q", ErrOneClass, s.graph.Classes[labels[0]])
	}
	return nil
}

func (s sample) classCounts() []int {
	counts := make([]int, len(s.graph.Classes))
	for _, node := range s.train {
		counts[s.graph.Labels[node]]++
	}
	return counts
}

// evidence fixes the training nodes at their labels.
func (s sample) evidence() []int32 {
	evidence := slices.Repeat([]int32{inference.Free}, s.graph.Nodes())
	for _, node := range slices.Concat(s.train, s.unscored) {
		evidence[node] = s.graph.Labels[node]
	}
	return evidence
}

// stratify splits the training nodes into stratified folds, each in ascending order.
func (s sample) stratify(parts int, seed uint64) [][]int32 {
	folds := make([][]int32, parts)
	for nth, fold := range scores.StratifiedFolds(s.graph.Labels, s.train, parts, seed) {
		folds[fold] = append(folds[fold], s.train[nth])
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// withValidation moves a fifth of the training nodes to validation: whole
// graphs, if they lie in five or more; or else the latest, if they have times.
func (s sample) withValidation(seed uint64) sample {
	const parts = 5
	held := s.stratify(parts, seed)[parts-1]
	if times := s.graph.Times; s.graph.SplitsByTime() {
		shuffled := slices.Concat(s.stratify(parts, seed)...) // so that equal times do not go by id
		byTime := slices.SortedStableFunc(slices.Values(shuffled), func(a, b int32) int { return cmp.Compare(times[b], times[a]) })
		held = byTime[:len(held)]
	}
	if examples := s.trainingExamples(); len(examples) >= parts {
		chosen := make([]bool, len(s.graph.Examples))
		for _, at := range rand.New(rand.NewPCG(seed, 0)).Perm(len(examples))[:len(examples)/parts] {
			chosen[examples[at]] = true
		}
		held = slices.DeleteFunc(slices.Clone(s.train), func(node int32) bool { return !chosen[s.graph.ExampleOf[node]] })
	}
	splits := slices.Clone(s.graph.Splits)
	for _, node := range held {
		splits[node] = data.Validation
	}
	return newSample(s.graph.WithSplits(splits))
}

// trainingExamples returns the separate graphs that have a training node.
func (s sample) trainingExamples() []int32 {
	if s.graph.ExampleOf == nil {
		return nil
	}
	var examples []int32
	for _, node := range s.train {
		examples = append(examples, s.graph.ExampleOf[node])
	}
	slices.Sort(examples)
	return slices.Compact(examples)
}

// withoutFuture leaves out the nodes that are later than every label. They cannot affect a
// loss, and must not shape the features.
func (s sample) withoutFuture() sample {
	times := s.graph.Times
	if times == nil {
		return s
	}
	last := slices.Max(pick(times, slices.Concat(s.train, s.validation)))
	var nodes []int32
	for node, time := range times {
		if time <= last {
			nodes = append(nodes, int32(node))
		}
	}
	if len(nodes) == len(times) {
		return s
	}
	return newSample(subgraph(s.graph, nodes))
}

// withoutCopies returns the graph in which each row stands once, so that copies cannot make one row's value look common.
func (s sample) withoutCopies() *data.Graph {
	if !slices.Contains(s.graph.Splits, data.Copy) {
		return s.graph
	}
	var nodes []int32
	for node, split := range s.graph.Splits {
		if split != data.Copy {
			nodes = append(nodes, int32(node))
		}
	}
	return subgraph(s.graph, nodes)
}

// keeping returns the sample without its unlabelled parts, if that leaves fewer than most nodes.
func (s sample) keeping(partOf []int32, most int) sample {
	labelled := make([]bool, slices.Max(partOf)+1)
	for node, label := range s.graph.Labels {
		labelled[partOf[node]] = labelled[partOf[node]] || label != data.Unlabelled
	}
	var nodes []int32
	for node, part := range partOf {
		if labelled[part] {
			nodes = append(nodes, int32(node))
		}
	}
	if len(nodes) >= most {
		return s
	}
	return newSample(subgraph(s.graph, nodes))
}
