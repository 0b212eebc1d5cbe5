// Package sample certifies any classifier from a uniform sample of true labels: the holdout bound,
// the decisions, audits, and the check that a sample is uniform. It needs only [Predictions], and
// imports no model. It is a building block; may change. Package certify is the usual way in.
package sample

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// Unseen is the label of a node whose true class the classifier lacks.
const Unseen = -2

// Predictions are a classifier's output on some nodes, with their labels and splits. Every list
// is by node. The fields down to Probabilities are needed, and the zero value of any other is fine.
type Predictions struct {
	// Graph gives the ids, and the columns and edges by which the sample is checked for uniformity.
	Graph   *data.Graph
	Classes []string

	Labels []int32      // indices into Classes, data.Unlabelled or Unseen
	Splits []data.Split // the labelled Test nodes are the sample

	// Probabilities are nodes by classes. All but Sets and Recall can do with Predicted and Confidences instead.
	Probabilities []float64

	Predicted   []int32   // by default each node's likeliest class
	Confidences []float64 // the probability of each predicted class; used if there are no Probabilities

	Among     Population // the nodes to speak of; by default all
	Predictor Predictor
	History

	Unlisted *Unlisted // nil unless the graph is on shards
	DataHash string    // by default that of Graph
}

// Population is some of the nodes, chosen without regard to the test labels.
type Population struct {
	Name  string // for claims, such as "region=north"
	Nodes []bool // nil for all
}

// Predictor describes the classifier.
type Predictor struct {
	Hash         string
	Decoding     Decoding
	DecoderFlags string // what a claim calls a decoder other than the default, such as "--decoder map"
	UsesMAP      bool

	// ClassCounts are those of its training labels. By default they are counted in the Train split,
	// or if that has no labels, among the predicted classes.
	ClassCounts []int

	// LabelsUsed trained, tuned or calibrated it, and History.Used should find them all. Without
	// a count, the certificates can only assume that it never saw the test labels.
	LabelsUsed int

	Transductive  bool // its preprocessing was fitted on every node of the training data
	FilledIn      bool // the reader made up some of its training labels
	Refit         bool // it was fitted again on every label, which leaves none to test with
	LearnedScores bool // it predicts from learned scores
	Linear        bool // it is the linear model that a file carries beside such scores
}

// Decoding records the options that made the predictions. Sigma and Seed are set only for the
// decoders that use them, and none is set for another program's predictions.
type Decoding struct {
	Decoder   string  `json:"decoder,omitempty"`
	Sigma     float64 `json:"sigma,omitempty"`
	Seed      *uint64 `json:"seed,omitempty"`
	Evidence  string  `json:"evidence,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`
}

// History says which labels the classifier has seen, and what has changed in the data since.
type History struct {
	Used     []data.Split // what each label did for the classifier: Train, Validation or NoSplit
	Evidence []int32      // the class at which prediction fixed each node, or inference.Free
	Later    []bool       // the node got its label after the test nodes were drawn
	New      []bool       // the data of training lacked the node

	// With inference in time order, the Revealed labels were evidence for the Late nodes after them.
	// Both are nil if no label was.
	Revealed, Late []bool

	Draw *Draw // nil unless the test nodes are those that training had

	NewTests  bool // some test nodes are New, so the sample is one of the data as it is now
	SameGraph bool // this is a part of the data of training, even if no node here was Used
	NewGraph  bool // the ids were declared new, and were not compared with those of training
	OtherRows bool // the ids of training stand at other rows here, and were not compared

	WhyNoTests  error          // why the data can have no test nodes, if that is known
	FindRepeats func() Repeats // called only if a check needs them; by default there are none
}

// Draw says how training chose the test nodes, and counts the nodes removed or unlabelled since.
type Draw struct {
	Given  bool // they came with the data
	ByTime bool // training took the latest
	Lost   int  // those that are here without a label
	Grown  bool // the data has, or may have, new nodes that History.New cannot name

	// The draw took Tests of Pool nodes. The data now has Removed fewer of the pool, and
	// RemovedTests of those were drawn.
	Pool, Tests, Removed, RemovedTests int
}

// Repeats are the nodes whose rows stand in the data more than once, or made the classifier under another id.
type Repeats struct {
	Nodes []bool // nil if there are none
	Tests int    // the test nodes that repeat another test node, or a row that made the classifier
}

// Validate reports the first list that has the wrong length, or a value out of range.
// The other functions of this package require predictions that pass.
func (p *Predictions) Validate() error {
	if p.Graph == nil || len(p.Classes) == 0 {
		return errors.New("the predictions need a graph and classes")
	}
	if err := p.validateLengths(); err != nil {
		return err
	}
	classes := int32(len(p.Classes))
	const rounding = 1e-6 // of single precision
	outsideUnit := func(value float64) bool { return !(value >= 0 && value <= 1+rounding) }
	switch {
	case slices.ContainsFunc(p.Labels, func(label int32) bool { return label < Unseen || label >= classes }):
		return fmt.Errorf("a label is not one of the %d classes, data.Unlabelled or Unseen", classes)
	case slices.ContainsFunc(p.Predicted, func(class int32) bool { return class < 0 || class >= classes }):
		return fmt.Errorf("a predicted class is not one of the %d classes", classes)
	case slices.ContainsFunc(p.Probabilities, outsideUnit) || slices.ContainsFunc(p.Confidences, outsideUnit):
		return errors.New("a probability is outside [0, 1]")
	}
	return nil
}

func (p *Predictions) validateLengths() error {
	nodes, classes := p.Graph.Nodes(), len(p.Classes)
	for _, list := range []struct {
		name         string
		length, want int
		needed       bool
	}{
		{"Labels", len(p.Labels), nodes, true},
		{"Splits", len(p.Splits), nodes, true},
		{"Probabilities", len(p.Probabilities), nodes * classes, p.Probabilities != nil || p.Confidences == nil},
		{"Predicted", len(p.Predicted), nodes, p.Predicted != nil || p.Probabilities == nil},
		{"Confidences", len(p.Confidences), nodes, p.Confidences != nil},
		{"Among.Nodes", len(p.Among.Nodes), nodes, p.Among.Nodes != nil},
		{"ClassCounts", len(p.Predictor.ClassCounts), classes, p.Predictor.ClassCounts != nil},
		{"Used", len(p.Used), nodes, p.Used != nil},
		{"Evidence", len(p.Evidence), nodes, p.Evidence != nil},
		{"Later", len(p.Later), nodes, p.Later != nil},
		{"New", len(p.New), nodes, p.New != nil},
		{"Revealed", len(p.Revealed), nodes, p.Revealed != nil},
		{"Late", len(p.Late), nodes, p.Revealed != nil},
	} {
		if list.needed && list.length != list.want {
			return fmt.Errorf("%s has %d entries, but %d nodes and %d classes need %d", list.name, list.length, nodes, classes, list.want)
		}
	}
	return nil
}

// WithDefaults returns a copy that has every optional list. It shares those that were given.
func (p Predictions) WithDefaults() *Predictions {
	nodes := p.Graph.Nodes()
	p.Used = orFilled(p.Used, nodes, data.NoSplit)
	p.Evidence = orFilled(p.Evidence, nodes, inference.Free)
	p.Later = orFilled(p.Later, nodes, false)
	p.New = orFilled(p.New, nodes, false)
	if p.Predicted == nil {
		for row := range slices.Chunk(p.Probabilities, len(p.Classes)) {
			p.Predicted = append(p.Predicted, int32(floats.MaxIdx(row)))
		}
	}
	if len(p.Predictor.ClassCounts) == 0 {
		p.Predictor.ClassCounts = p.trainingCounts()
	}
	if p.FindRepeats == nil {
		p.FindRepeats = func() Repeats { return Repeats{} }
	}
	return &p
}

func orFilled[Value any](list []Value, length int, value Value) []Value {
	if list == nil {
		return slices.Repeat([]Value{value}, length)
	}
	return list
}

func (p *Predictions) trainingCounts() []int {
	counts := make([]int, len(p.Classes))
	for node, label := range p.Labels {
		if label >= 0 && p.Splits[node] == data.Train {
			counts[label]++
		}
	}
	if slices.Max(counts) > 0 {
		return counts
	}
	for node, class := range p.Predicted {
		if p.Covers(node) {
			counts[class]++
		}
	}
	return counts
}

// ProbabilitiesOf returns a node's row of the Probabilities.
func (p *Predictions) ProbabilitiesOf(node int) []float64 {
	return p.Probabilities[node*len(p.Classes):][:len(p.Classes)]
}

// Confidence returns the probability of a node's predicted class.
func (p *Predictions) Confidence(node int) float64 {
	if p.Probabilities == nil {
		return p.Confidences[node]
	}
	return p.ProbabilitiesOf(node)[p.Predicted[node]]
}

// Covers reports whether a node is in the population.
func (p *Predictions) Covers(node int) bool { return p.Among.Nodes == nil || p.Among.Nodes[node] }

// appended reports whether a node is new, and so had no chance to be among the test nodes.
func (p *Predictions) appended(node int) bool { return p.New[node] && !p.NewTests }

// usedNodes counts the nodes here whose labels made the classifier.
func (p *Predictions) usedNodes() (count int) {
	for _, role := range p.Used {
		if role != data.NoSplit {
			count++
		}
	}
	return count
}

// isOpaque reports whether nothing is known of the labels that made the classifier.
func (p Predictor) isOpaque() bool { return p.LabelsUsed == 0 }

// PositiveClass returns the index of a named class, or for no name, that of the rarest in training.
func (p *Predictions) PositiveClass(name string) (int, error) {
	if name == "" {
		return p.Predictor.rarest(), nil
	}
	class := data.FindClass(p.Classes, name)
	if class < 0 {
		return 0, fmt.Errorf("the model has no class %q, only %q", name, p.Classes)
	}
	return class, nil
}

// Commonest returns the class with the most training labels; among equals, the first.
func (p Predictor) Commonest() int { return slices.Index(p.ClassCounts, slices.Max(p.ClassCounts)) }

// rarest returns the class with the fewest; among equals the last, as in "0, 1" and "no, yes".
func (p Predictor) rarest() (rarest int) {
	for class, count := range p.ClassCounts {
		if count <= p.ClassCounts[rarest] {
			rarest = class
		}
	}
	return rarest
}
