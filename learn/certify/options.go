package certify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/internal/theory"
)

// Defaults of [Options].
const (
	DefaultDelta = 0.05
	DefaultDraws = 1000
)

// Options control certification. The zero value gives the kinds that cost
// little: Holdout, Theorem6, and Theorem5 for a model with a radius.
//
// Every option must be chosen before the certificates are seen: the best of
// several runs is not covered by delta.
type Options struct {
	Kinds []Kind
	Delta float64 // the chance, in (0, 1), that a certificate is wrong

	// Audit, if not nil, takes the place of the test labels. Certify then always includes Holdout.
	Audit *Audit

	// Dependence is a known bound, 1 or more, on the norm of the data's
	// dependency matrix (see package bound). OneGraph needs it. Without it the
	// theorems take 1, the most favourable value.
	Dependence float64

	// Each of these rates, in (0, 1), adds the certificate of a decision; see [Decisions].
	MaxError     float64 // Selective: at most this share of the accepted nodes is wrong
	Coverage     float64 // Sets: at least this share of the sets holds the truth
	MinPrecision float64 // Precision: at least this share of the flagged nodes is Positive
	MinRecall    float64 // Recall: at least this share of the Positive nodes is flagged
	Positive     string  // a class; by default the rarest in training

	// For PACBayes.
	Sigma float64 // of the Gibbs predictor's weights; by default chosen on pilot draws
	Draws int     // of the weights, to estimate the Gibbs predictor's training error
	Seed  uint64

	Progress func(learn.Progress) // called from one goroutine at a time; may be nil
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	const mostDraws = 10_000_000
	if err := o.validateKinds(); err != nil {
		return err
	}
	switch {
	case !(o.Delta >= 0 && o.Delta < 1):
		return fmt.Errorf("delta is %g, outside (0, 1): it is the chance that a certificate is wrong, such as 0.05", o.Delta)
	case o.Dependence != 0 && !(o.Dependence >= 1 && o.Dependence < math.Inf(1)):
		return fmt.Errorf("the dependence is %g, but it must be finite and at least 1, which is its value for independent nodes", o.Dependence)
	case !(o.Sigma >= 0 && o.Sigma <= 1e6):
		return fmt.Errorf("sigma is %g, outside (0, 1e6]", o.Sigma)
	case o.Draws < 0 || o.Draws > mostDraws:
		return fmt.Errorf("%d draws are outside 1 to %d", o.Draws, mostDraws)
	}
	return nil
}

// validateKinds checks the names of the kinds, and the rates of those that decide.
func (o Options) validateKinds() error {
	for _, kind := range o.Kinds {
		if !slices.Contains(allKinds(), kind) {
			return fmt.Errorf("no certificate is called %q: the kinds are %q", kind, allKinds())
		}
	}
	for _, d := range kinds {
		if !d.decides() {
			continue
		}
		rate := d.rate(o)
		if rate == 0 && slices.Contains(o.Kinds, d.kind) {
			return fmt.Errorf("the %s certificate needs its rate, %s", d.kind, d.flag)
		}
		if !(rate >= 0 && rate < 1) {
			return fmt.Errorf("%s is %g, outside (0, 1): write 5%% as 0.05", d.flag, rate)
		}
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Delta = cmp.Or(o.Delta, DefaultDelta)
	o.Draws = cmp.Or(o.Draws, DefaultDraws)
	if o.Progress == nil {
		o.Progress = func(learn.Progress) {}
	}
	return o
}

func (o Options) forTheory() theory.Options {
	return theory.Options{
		Delta: o.Delta, Dependence: o.Dependence, Named: len(o.Kinds) > 0, Sigma: o.Sigma, Draws: o.Draws, Seed: o.Seed,
		Progress: func(fraction float64, activity string) {
			o.Progress(learn.Progress{Fraction: fraction, Activity: activity})
		},
	}
}
