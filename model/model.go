// Package model holds a trained collective classifier: a pairwise templated
// model with weights w and convexity kappa. It predicts the marginals that
// maximise <w, f(x, mu)> + kappa H(mu) over the local polytope.
//
// Package learn makes a [Model]; [Model.Save] and [Load] keep it; and
// [Model.Predict] labels a graph with it. The [Prediction] gives each node's [Result], explains it
// with [Binding.Explain], and compares the data with that of training with [Binding.Drift].
//
// The packages below this one are its building blocks, which most programs do not need.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/drift"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/provenance"
	"github.com/ballast-ml/ballast/model/template"
)

// Model is immutable, and safe to share between goroutines.
type Model struct {
	parts   Parts
	record  provenance.Record
	profile *drift.Profile // of the training data; nil in format 1
	notes   []data.Warning // of its migration, for every graph that it is bound to
	carried bool

	content []byte // the first two lines of its file: as loaded, or in the newest format
	hash    string
}

// Parts are what a model is made of.
type Parts struct {
	Template template.Template `json:"template"`
	Omega    []float64         `json:"omega"` // w / kappa, which alone decides the predictions
	Kappa    float64           `json:"kappa"`

	// Temperature and Offsets calibrate: probabilities are proportional to
	// marginals^(1 / Temperature) exp(Offsets). The offsets, by class, give back
	// the classes' shares that balanced weights took away; else they are nil.
	Temperature float64   `json:"temperature"`
	Offsets     []float64 `json:"offsets,omitempty"`

	// Evidence says whether prediction fixes the training nodes at their labels.
	Evidence bool `json:"evidence"`

	Training Training `json:"training"`

	// Tolerance is where inference stops by default; see [Model.InferenceSettings].
	Tolerance float64 `json:"tolerance,omitempty"`

	// Linear is the model of plain weights that files of format 2 carry beside learned scores; else nil.
	Linear *Parts `json:"linear,omitempty"`
}

// New makes a model that was trained on a graph's Train and Validation labels.
// It remembers which those were, how the graph was read, and a profile of its columns. It copies the parts.
func New(parts Parts, trainedOn *data.Graph) (*Model, error) {
	return newTrainedOn(parts, trainedOn, false)
}

// NewWithTestNodes is [New] for a graph whose split was drawn for this model: at random,
// or by time if it has times. The model applies that split to the same data, so that
// labels which arrive later never join its test nodes.
func NewWithTestNodes(parts Parts, trainedOn *data.Graph) (*Model, error) {
	return newTrainedOn(parts, trainedOn, true)
}

func newTrainedOn(parts Parts, g *data.Graph, drawn bool) (*Model, error) {
	record := provenance.New(g, parts.inputs().Columns(), drawn)
	return newModel(parts, record, drift.NewProfile(g, parts.columnsRead(), parts.Template.Weighted))
}

func newModel(parts Parts, record provenance.Record, profile *drift.Profile) (*Model, error) {
	if err := parts.check(); err != nil {
		return nil, err
	}
	m := &Model{parts: parts, record: record, profile: profile}
	object, err := json.Marshal(m.toFormat3())
	if err != nil {
		return nil, fmt.Errorf("the model cannot be saved: %w", err)
	}
	m.content = fmt.Appendf(nil, headerFormat+"%s\n", len(migrations), object)
	m.hash = checksum(m.content)
	m.parts = parts.clone()
	return m, nil
}

func (p Parts) clone() Parts {
	p.Template = p.Template.Clone()
	p.Omega = slices.Clone(p.Omega)
	p.Offsets = slices.Clone(p.Offsets)
	p.Training = p.Training.clone()
	p.Training.Reading.Derived.Fixed = true // later data gets the columns of training
	if p.Linear != nil {
		p.Linear = new(p.Linear.clone())
	}
	return p
}

func (p Parts) check() error {
	const largest = 1e12 // far above any trained weight, and safe in single precision
	if err := cmp.Or(p.Template.Check(), p.checkOffsets()); err != nil {
		return err
	}
	switch {
	case len(p.Omega) != p.Template.Size():
		return fmt.Errorf("%d weights, where the template has %d", len(p.Omega), p.Template.Size())
	case !seq.Finite(p.Omega...) || floats.Norm(p.Omega, math.Inf(1)) > largest:
		return errors.New("a weight is too large, or not a number")
	case !(seq.Finite(p.Kappa, p.Temperature) && p.Kappa > 0 && p.Temperature > 0):
		return fmt.Errorf("kappa (%g) and the temperature (%g) must be positive and finite", p.Kappa, p.Temperature)
	case !(p.Tolerance >= 0 && p.Tolerance < 1):
		return fmt.Errorf("the tolerance is %g, outside [0, 1)", p.Tolerance)
	case p.Training.Structures < 1 || !(p.Training.Gamma > 0) || len(p.Training.ClassCounts) != len(p.Template.Classes):
		return errors.New("the training record needs a margin, and counts of the structures and of each class")
	case p.Training.Reading.Derived.Has(func(s aggregate.Spec) bool { return !s.Known() }):
		return errors.New("an aggregate is of an unknown kind")
	case p.Linear == nil:
		return nil
	case p.Template.Recipe.Scores == nil:
		return errors.New("only learned scores can have a linear model beside them")
	case p.Linear.Template.Recipe.Scores != nil || !slices.Equal(p.Linear.Template.Classes, p.Template.Classes):
		return errors.New("the linear model must have the same classes, and no learned scores")
	}
	return p.Linear.check()
}

// Template returns a copy of the model's form.
func (m *Model) Template() template.Template { return m.parts.Template.Clone() }

// Classes returns the names of the classes.
func (m *Model) Classes() []string { return slices.Clone(m.parts.Template.Classes) }

// Omega returns a copy of w / kappa.
func (m *Model) Omega() []float64 { return slices.Clone(m.parts.Omega) }

// Kappa returns the convexity: how much the model hedges. Only w / kappa is
// identifiable, so ||w||_2 = 1 by convention, unless kappa was given.
func (m *Model) Kappa() float64 { return m.parts.Kappa }

// WeightNorm returns ||w||_2.
func (m *Model) WeightNorm() float64 { return m.parts.Kappa * floats.Norm(m.parts.Omega, 2) }

// Temperature returns the temperature that calibrates the probabilities.
func (m *Model) Temperature() float64 { return m.parts.Temperature }

// Offsets returns a copy of the calibration's offsets by class, or nil; see [Parts].
func (m *Model) Offsets() []float64 { return slices.Clone(m.parts.Offsets) }

// UsesEvidence reports whether, by default, prediction fixes the training nodes
// at their labels.
func (m *Model) UsesEvidence() bool { return m.parts.Evidence }

// InferenceSettings returns how prediction runs inference, at a tolerance or, for
// 0, at the model's own. A model that has none gets the defaults of package
// inference. One that has is held to the damped residual.
func (m *Model) InferenceSettings(tolerance float64) inference.Settings {
	own := m.parts.Tolerance
	return inference.Settings{Tolerance: cmp.Or(tolerance, own), Damped: own > 0}
}

// Training returns a copy of the record of how the model was trained.
func (m *Model) Training() Training { return m.parts.Training.clone() }

// PositiveClass returns the index of a named class, or for no name, that of the
// class with the fewest training labels.
func (m *Model) PositiveClass(name string) (int, error) {
	if name == "" {
		counts := m.Training().ClassCounts
		slices.Reverse(counts) // among equals the last, as in "0, 1" and "no, yes"
		return len(counts) - 1 - slices.Index(counts, slices.Min(counts)), nil
	}
	class := data.FindClass(m.Classes(), name)
	if class < 0 {
		return 0, fmt.Errorf("the model has no class %q, only %q", name, m.Classes())
	}
	return class, nil
}
