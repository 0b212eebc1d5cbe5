package model

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/ballast-ml/ballast/data"
)

// ErrRefit says why a model whose Training is a Refit has no test nodes.
var ErrRefit = errors.New("the model was fitted again on every label (--refit), which leaves none to test it with; an audit can certify it: draw one with certify --sample N -o FILE")

// Loss is what training minimised, beside the penalty. Package learn has its values.
type Loss string

// Penalty is what lambda multiplied. Package learn has its values.
type Penalty string

// The reasons for which training stops.
const (
	StopConverged StopReason = "converged"
	StopStalled   StopReason = "stalled" // no step lowered the objective, as happens at the noise of inference
	StopStepLimit StopReason = "step limit"
)

// StopReason says why training stopped.
type StopReason string

// Training records how a model was made. It holds nothing that depends on a
// test label, a clock or a path.
type Training struct {
	Loss     Loss    `json:"loss"`
	Penalty  Penalty `json:"penalty"`
	Lambda   float64 `json:"lambda"`
	Gamma    float64 `json:"gamma"`
	Radius   float64 `json:"radius,omitempty"` // ||w||_inf <= Radius in Theorem 5's class; else 0
	Balanced bool    `json:"balanced,omitempty"`
	Seed     uint64  `json:"seed"`

	// ClassCounts has the number of training labels of each class.
	ClassCounts []int `json:"class_counts"`

	// Chosen is the setting that the weights were fitted with. Trials are all
	// that were tried, scored by Metric on the validation labels.
	Chosen Trial   `json:"chosen"`
	Trials []Trial `json:"trials,omitempty"`
	Metric string  `json:"metric,omitempty"` // "accuracy", "balanced accuracy" or "ROC AUC"

	// Coupling is nil unless tuning tried the chosen setting both with the edges' tables and without.
	Coupling *Coupling `json:"coupling,omitempty"`

	// Structures counts the templates that tuning could have chosen, whether or
	// not it tried them; it is 1 without tuning.
	Structures int `json:"structures"`

	MarginLoss float64    `json:"margin_loss"` // the share of training nodes with a margin of at most Gamma
	Objective  float64    `json:"objective"`
	StopReason StopReason `json:"stop_reason"`
	Converged  bool       `json:"converged"`
	Curve      []Step     `json:"curve"`

	Warnings []string     `json:"warnings,omitempty"`
	Reading  data.Reading `json:"reading"`

	// Refit is true if the chosen setting was fitted again on every label. The trials,
	// their scores and the calibration are then those of the earlier fit.
	Refit bool `json:"refit,omitempty"`
}

// Trial is one setting of the choices that tuning makes.
type Trial struct {
	Strength   float64 `json:"strength"` // C, from which lambda follows
	Modulus    float64 `json:"modulus"`
	Hops       int     `json:"hops"`     // of neighbours' features
	Components bool    `json:"themes"`   // the counts' principal components, as further features
	Knots      bool    `json:"bends"`    // spline knots for the numeric columns
	Folds      int     `json:"folds"`    // of evidence in training; 0 for none
	Potts      bool    `json:"potts"`    // no bias, and only the "same class" weight of each edge type
	Evidence   bool    `json:"evidence"` // in prediction

	// On the validation labels; both are 0 if there were none.
	Score   float64 `json:"score"`
	LogLoss float64 `json:"log_loss"` // at the best temperature, without offsets

	Diagonal bool `json:"diagonal,omitempty"` // each A is 0 off its diagonal, as suits many classes

	Discount float64 `json:"discount,omitempty"` // of the edges' weights; see [template.Template]
	Scores   bool    `json:"scores,omitempty"`   // learned scores, in place of the columns

	Uncoupled bool `json:"uncoupled,omitempty"` // every edge's table is 0
}

// Coupling is what the edges' tables were worth: the validation scores of one setting with them,
// and with tables of 0. Whatever the node potentials read of the neighbours counts in both.
type Coupling struct {
	With    float64 `json:"with"`
	Without float64 `json:"without"`
}

// Step is a point on the training curve. Objectives of different stages are not
// comparable.
type Step struct {
	Stage     int     `json:"stage"`
	Objective float64 `json:"objective"`
	Kappa     float64 `json:"kappa"`
}

// clone copies through JSON, which reaches every slice however deep.
func (t Training) clone() (copied Training) {
	var text bytes.Buffer
	if json.NewEncoder(&text).Encode(t) != nil || json.NewDecoder(&text).Decode(&copied) != nil {
		panic("model: the training record does not survive JSON")
	}
	return copied
}
