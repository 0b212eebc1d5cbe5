package learn

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// cautious is L-BFGS with short trial steps. A wild one costs dozens of sweeps
// to follow, and as many to come back from. Steps are measured by the fall that
// their slope promises, as a share of the value.
type cautious struct {
	optimize.LBFGS
	firstFall    float64
	value, slope float64 // where the last step began
	length       float64 // of its first trial
}

// The preconditioner aims at a curvature of 1, so a step of length l may cost l^2 / 2.
const mostFall, longStep = 0.3, 0.25

// InitDirection is part of optimize.NextDirectioner.
func (c *cautious) InitDirection(at *optimize.Location, direction []float64) (step float64) {
	c.LBFGS.InitDirection(at, direction)
	c.value, c.slope = at.F, floats.Dot(at.Gradient, direction)
	fall := c.firstFall * at.F
	length := floats.Norm(direction, 2)
	step = min(fall/-c.slope, max(min(longStep, math.Sqrt(2*fall)), c.length)/length)
	c.length = step * length
	return step
}

// NextDirection is part of optimize.NextDirectioner. After a step along which the
// objective was not convex, it starts afresh with a longer one.
func (c *cautious) NextDirection(at *optimize.Location, direction []float64) (step float64) {
	const leastFall, flatter, longer, mostGrowth = 1e-4, 0.99, 3, 20
	fall := max(c.value/at.F-1, leastFall)
	if floats.Dot(at.Gradient, direction) < flatter*c.slope {
		c.firstFall = min(mostFall, longer*fall)
		return c.InitDirection(at, direction)
	}
	c.LBFGS.NextDirection(at, direction)
	c.value, c.slope = at.F, floats.Dot(at.Gradient, direction)
	length := floats.Norm(direction, 2)
	step = min(1, min(mostFall, mostGrowth*fall)*at.F/math.Abs(c.slope), max(longStep, longer*c.length)/length)
	c.length = step * length
	return step
}

// noisySearch backtracks, for values that are slightly wrong. Within the noise the
// slopes say whether a step went down, as in Hager and Zhang's approximate Wolfe conditions.
type noisySearch struct {
	noise        float64 // of a value, as a share of it
	value, slope float64 // at the start
	step         float64
	tries        int
}

const bothEvaluations = optimize.FuncEvaluation | optimize.GradEvaluation

// Init is part of optimize.Linesearcher.
func (s *noisySearch) Init(value, slope, step float64) optimize.Operation {
	*s = noisySearch{noise: s.noise, value: value, slope: slope, step: step}
	return bothEvaluations
}

// Iterate is part of optimize.Linesearcher.
func (s *noisySearch) Iterate(value, slope float64) (optimize.Operation, float64, error) {
	const armijo, mostTries = 1e-4, 4
	descends := optimize.ArmijoConditionMet(value, s.value, s.slope, s.step, armijo)
	seemsTo := value <= s.value*(1+s.noise) && slope < -s.slope
	if descends || seemsTo {
		return optimize.MajorIteration, s.step, nil
	}
	s.tries++
	if s.tries == mostTries {
		return optimize.NoOperation, s.step, optimize.ErrLinesearcherFailure
	}
	// The least of the parabola through both values.
	least := -s.slope * s.step * s.step / (2 * (value - s.value - s.slope*s.step))
	s.step = max(s.step/10, min(s.step/2, least))
	return bothEvaluations, s.step, nil
}
