package learn

import (
	"errors"
	"fmt"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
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

	// Warnings say what flatters or undermines these figures.
	Warnings []Warning `json:"-"`

	Input eval.Input `json:"-"` // for the curves of package eval
}

// Evaluate scores a prediction on the test split. With two classes, the ranking
// metrics are for the class called positive: if empty, the rarer in training.
func Evaluate(p *model.Prediction, positive string) (*Evaluation, error) {
	class, err := p.Model.PositiveClass(positive)
	if err != nil {
		return nil, err
	}
	in := eval.Input{Classes: p.Model.Classes(), Truth: p.Labels, Predicted: p.Predicted, Probabilities: p.Probabilities, Scored: p.Labelled(data.Test), Positive: class}
	if len(in.Scored) == 0 && p.OtherRows {
		return nil, fmt.Errorf("%w, because %w", ErrNoTestNodes, model.ErrOtherRows)
	} else if len(in.Scored) == 0 {
		return nil, ErrNoTestNodes
	}
	commonest := p.Model.Training().Commonest()
	e := &Evaluation{Baseline: eval.Baseline(p.Labels, in.Scored, int32(commonest)), BaselineClass: in.Classes[commonest], Input: in}
	for _, node := range in.Scored {
		if p.Evidence[node] != inference.Free {
			return nil, errors.New("a test label was evidence, so it cannot be scored")
		}
		if p.Used[node] != data.NoSplit {
			e.Reused++
		}
	}
	e.Copied = p.Repeats().Tests
	e.Metrics = eval.Measure(in)
	e.Warnings = e.warnings(p)
	return e, nil
}
