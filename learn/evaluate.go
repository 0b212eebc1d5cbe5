package learn

import (
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	plain "github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// ErrNoTestNodes means that no labelled node is in the test split.
var ErrNoTestNodes = errors.New("the data has no labelled test nodes")

// Evaluation is how a prediction does on the test split.
type Evaluation struct {
	eval.Metrics

	// Baseline is the accuracy of always guessing BaselineClass, the commonest
	// class in training.
	Baseline      eval.Number `json:"baseline"`
	BaselineClass string      `json:"baseline_class"`

	// Reused counts the test nodes whose labels helped to make the model, and
	// so flatter it.
	Reused int `json:"reused"`

	// Copied counts the test nodes that repeat the row of another test node, or of one that
	// helped to make the model. A split that training drew has none.
	Copied int `json:"copied"`

	UnseenClasses []UnseenClass `json:"unseen_classes"` // of the nodes that count as Unseen

	// Warnings say what flatters or undermines these figures.
	Warnings []Warning `json:"-"`

	Input eval.Input `json:"-"` // for the curves of package eval
}

// Evaluate scores a prediction on the test split. With two classes, the ranking
// metrics are for the class called positive: if empty, the rarer in training.
func Evaluate(p *model.Prediction, positive string) (*Evaluation, error) {
	return evaluate(frommodel.Prediction(p), positive, missedClassRemedy(p))
}

// EvaluateProbabilities is [Evaluate] for the output of any classifier.
func EvaluateProbabilities(p *plain.Predictions, positive string) (*Evaluation, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return evaluate(p, positive, "predict --top ranks the nodes, and --min-recall flags them")
}

// evaluate takes the advice to give if a class is never predicted.
func evaluate(p *plain.Predictions, positive, remedy string) (*Evaluation, error) {
	p = p.WithDefaults()
	class, err := p.PositiveClass(positive)
	if err != nil {
		return nil, err
	}
	in := eval.Input{Classes: p.Classes, Truth: p.Labels, Predicted: p.Predicted, Probabilities: p.Probabilities, Positive: class}
	for node, label := range p.Labels {
		if label != data.Unlabelled && p.Splits[node] == data.Test {
			in.Scored = append(in.Scored, int32(node))
		}
	}
	if len(in.Scored) == 0 && p.WhyNoTests != nil {
		return nil, fmt.Errorf("%w, because %w", ErrNoTestNodes, p.WhyNoTests)
	} else if len(in.Scored) == 0 {
		return nil, ErrNoTestNodes
	}
	commonest := p.Predictor.Commonest()
	e := &Evaluation{Baseline: eval.Baseline(p.Labels, in.Scored, int32(commonest)), BaselineClass: in.Classes[commonest], Input: in}
	for _, node := range in.Scored {
		if p.Evidence[node] != inference.Free {
			return nil, errors.New("a test label was evidence, so it cannot be scored")
		}
		if p.Used[node] != data.NoSplit {
			e.Reused++
		}
	}
	e.Copied = p.FindRepeats().Tests
	e.Metrics = eval.Measure(in)
	e.UnseenClasses = unseenClasses(p.Graph, in)
	e.Warnings = e.warnings(remedy)
	return e, nil
}
