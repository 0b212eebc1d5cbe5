package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// Loss is what training minimises, beside the penalty.
type Loss = model.Loss

// The losses.
const (
	Margin     Loss = "margin"     // the paper's margin loss on the marginals, smoothed; the default
	Log        Loss = "log"        // -ln of each label's marginal
	Likelihood Loss = "likelihood" // a conditional random field's, with the convexified partition function
	Hinge      Loss = "hinge"      // a structured support vector machine's, smoothed
)

// Penalty is what lambda multiplies.
type Penalty = model.Penalty

// The penalties.
const (
	Ratio    Penalty = "ratio"    // ||w||_2 / kappa; the default
	Theorem6 Penalty = "theorem6" // that theorem's whole complexity term, as published
)

// Defaults of [Options].
const (
	DefaultGamma   = 0.3
	DefaultModulus = 0.25
)

// Options control training. The zero value gives the defaults. Tuning leaves
// alone whatever is set here.
type Options struct {
	Loss    Loss
	Penalty Penalty
	Lambda  float64 // the weight of the penalty
	Gamma   float64 // the margin, in (0, 1]
	Modulus float64 // of the convexified entropy, in (0, 1]
	Bethe   bool    // the plain Bethe entropy, which has no modulus

	// Kappa and Radius, given together, choose Theorem 5's class: kappa is fixed,
	// and ||w||_inf <= Radius.
	Kappa, Radius float64

	Balanced          bool // give each class the same total weight
	NeighbourFeatures bool // add the mean of the neighbours' features

	// Folds cuts the training labels into that many parts, and scores each with
	// the others as evidence. It is 0 to let training choose, or 1 for no evidence.
	Folds int

	// NoTune makes one linear fit with the defaults.
	NoTune bool

	// Linear keeps tuning from trying learned scores; see [scores.Scores]. So do
	// Kappa and the penalty Theorem6, which are there for the theorems' sake.
	Linear bool

	// SpareMemory is how many bytes a setting may take beyond the plainest fit, which
	// package format estimates. Tuning skips those that need more. 0 means no limit.
	SpareMemory int64

	// KeepScores lets a model with learned scores keep those of this graph, so that predicting on
	// it is quicker. The graph must then not be changed in place while the model is in use.
	KeepScores bool

	Seed     uint64         // for a random split, and for the folds
	Workers  int            // 0 means one a core
	Progress func(Progress) // called from one goroutine at a time; may be nil
}

// Progress says how far a long call is.
type Progress struct {
	Fraction float64 // from 0 to 1; an estimate that never falls
	Activity string  // such as "tuning" or "fitting"
}

// leastGamma is about the least margin that single precision can tell from 0.
const leastGamma = 1e-6

// mostFolds limits memory, since each fold keeps its own messages.
const mostFolds = 20

// Validate reports the first option that is out of range or contradicts another.
func (o Options) Validate() error {
	within := func(value, high float64) bool { return value >= 0 && value <= high }
	switch {
	case !slices.Contains([]Loss{"", Margin, Log, Likelihood, Hinge}, o.Loss):
		return fmt.Errorf("no loss is called %q", o.Loss)
	case !slices.Contains([]Penalty{"", Ratio, Theorem6}, o.Penalty):
		return fmt.Errorf("no penalty is called %q", o.Penalty)
	case !within(o.Lambda, 1e12):
		return fmt.Errorf("lambda is %g, outside (0, 1e12]", o.Lambda)
	case !within(o.Gamma, 1) || !within(o.Modulus, 1):
		return fmt.Errorf("gamma (%g) and the modulus (%g) must lie in (0, 1]", o.Gamma, o.Modulus)
	case o.Gamma > 0 && o.Gamma < leastGamma:
		return fmt.Errorf("gamma is %g, and cannot be below %g", o.Gamma, leastGamma)
	case o.Bethe && o.Modulus != 0:
		return errors.New("the plain Bethe entropy has no modulus")
	case !within(o.Kappa, math.MaxFloat32) || !within(o.Radius, math.MaxFloat32) || (o.Kappa == 0) != (o.Radius == 0):
		return errors.New("kappa and the radius must be given together, and be positive")
	case o.Kappa > 0 && o.Radius/o.Kappa < bound.Quantum:
		return fmt.Errorf("radius / kappa is %g, so every weight would round to 0: it must be at least %g", o.Radius/o.Kappa, bound.Quantum)
	case o.SpareMemory < 0:
		return fmt.Errorf("the spare memory is %d, and cannot be negative", o.SpareMemory)
	case o.Folds < 0 || o.Folds > mostFolds:
		return fmt.Errorf("%d folds are outside 1 to %d", o.Folds, mostFolds)
	case o.Balanced && (o.Loss == Likelihood || o.Loss == Hinge):
		return fmt.Errorf("the %s loss scores a whole labelling, so it cannot weight classes: use the margin or the log loss", o.Loss)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Loss = cmp.Or(o.Loss, Margin)
	o.Penalty = cmp.Or(o.Penalty, Ratio)
	o.Gamma = cmp.Or(o.Gamma, DefaultGamma)
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	return o
}
