package marginal

import (
	"context"
	"math"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// Tolerance is the least residual that single precision reaches.
const Tolerance = 2e-6

// Stability is the largest change in a decoder's output, in the 1-norm, that a
// replacement made: a measured lower bound on the paper's beta.
type Stability struct {
	Largest      float64 // NaN if nothing was measured
	Node         int     // whose features were replaced
	Replacements int     // after which inference settled
}

// Measure decodes again after each replacement, with the prediction's own decoder
// and evidence.
//
// Marginals go on from the prediction's messages for a fixed number of sweeps. Over
// a large graph, their drift toward the fixed point would outweigh any one node's
// effect. So they are compared with a control: as many sweeps, with no replacement.
func Measure(ctx context.Context, p *model.Prediction, swaps []Replacement) (Stability, error) {
	s := Stability{Largest: math.NaN()}
	if len(swaps) == 0 || !converged(p) {
		return s, nil
	}
	if p.LooseMAP() && len(swaps) > fewestReplacements { // each takes a whole search
		swaps = []Replacement{swaps[0], swaps[len(swaps)-1]}
	}
	settings := settingsAfter(p)
	control := p
	if p.MAP == nil {
		var err error
		control, err = p.Replaced(ctx, 0, 0, settings)
		if err != nil || !settled(control, settings) {
			return s, err
		}
	}
	for _, swap := range swaps {
		after, err := p.Replaced(ctx, swap.Node, swap.Donor, settings)
		if err != nil {
			return s, err
		}
		if !settled(after, settings) {
			continue
		}
		s.Replacements++
		if change := distance(control, after); !(change <= s.Largest) {
			s.Largest, s.Node = change, swap.Node
		}
	}
	return s, nil
}

// The work of measuring follows from the graph's size and the prediction's sweeps,
// and never from a clock, so that the result is the same on every machine.
const (
	fewestReplacements, mostReplacements  = 2, 32
	fewestSweeps, usualSweeps, mostSweeps = 15, 40, 1000
	measuringWork                         = 4_000_000 // in messages of up to eight classes
)

// affordableSweeps returns how many sweeps make up measuringWork.
func affordableSweeps(s inference.Structure) int {
	return measuringWork / max(1, (s.Nodes+2*len(s.Source))*((s.States+7)/8))
}

func replacementCount(s inference.Structure) int {
	return max(fewestReplacements, min(mostReplacements, affordableSweeps(s)/usualSweeps))
}

// settingsAfter lets the control and the fewest replacements together take the sweeps
// of one prediction; or more, on a small graph. The plain Bethe entropy has many
// fixed points, so there only a cold start finds what a prediction would.
func settingsAfter(p *model.Prediction) inference.Settings {
	s := p.Grounding.Structure
	if p.Grounding.Template.Modulus == 0 {
		return inference.Settings{Tolerance: Tolerance, MaxSweeps: min(mostSweeps, 2*p.Status.Sweeps+100), Cold: true}
	}
	sweeps := max(fewestSweeps, p.Status.Sweeps/(1+fewestReplacements), affordableSweeps(s)/replacementCount(s))
	return inference.Settings{Tolerance: Tolerance, MaxSweeps: min(mostSweeps, sweeps), Damped: true}
}

func converged(p *model.Prediction) bool {
	if p.MAP != nil {
		return p.MAP.Converged
	}
	return p.Status.Converged
}

// settled reports whether an output is near enough to its limit to be compared.
func settled(p *model.Prediction, settings inference.Settings) bool {
	const loosest = 0.02 // a residual
	return converged(p) || (p.MAP == nil && !settings.Cold && p.Status.Residual <= loosest)
}

// distance is the 1-norm of a change, less what the errors of inference could add.
// After equal sweeps they cancel, but for rounding. Otherwise, the slower the
// convergence, the further a marginal may be from its limit.
func distance(control, after *model.Prediction) (total float64) {
	if after.MAP != nil {
		return 2 * float64(Differences(control.Predicted, after.Predicted))
	}
	noise := Tolerance
	if control.Status.Sweeps != after.Status.Sweeps {
		noise *= float64(max(control.Status.Sweeps, after.Status.Sweeps))
	}
	for at, value := range control.Marginals {
		total += max(0, math.Abs(after.Marginals[at]-value)-noise)
	}
	return total
}

// Differences counts the nodes on which two labellings differ.
func Differences(first, second []int32) (count int) {
	for node, class := range first {
		if class != second[node] {
			count++
		}
	}
	return count
}
