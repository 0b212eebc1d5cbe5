package learn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// objective is what training minimises. With omega = w / kappa and n labels,
//
//	J(omega) = (1 / n) sum_i s(mu_i(omega), y_i) + lambda ||w||_2 / kappa
//
// where mu(omega) are the marginals of convexified belief propagation, s is the
// smoothed margin loss, and ||w|| / kappa is what Theorem 6's bound grows with.
// Options can choose another loss or penalty, and the first two stages of a fit do.
type objective struct {
	risk    *risk // the mean loss
	loss    Loss
	gamma   float64
	lambda  float64
	penalty penalty

	floor float64   // lambda times the penalty at omega = 0
	slope []float64 // the penalty's gradient
}

// penalty returns a measure of the size of omega, and sets gradient to its derivative.
type penalty func(gradient, omega []float64) float64

// nodeLoss returns the loss of one node's marginal, and sets gradient to its derivative.
type nodeLoss func(gradient, marginal []float64, label int32) float64

// evaluate returns J(omega) - floor, and sets gradient to its derivative. Left
// in, that constant would hide relative changes from the stopping rule.
func (o *objective) evaluate(ctx context.Context, gradient, omega []float64) (float64, error) {
	value, err := o.meanLoss(ctx, gradient, omega)
	value += o.lambda*o.penalty(o.slope, omega) - o.floor
	floats.AddScaled(gradient, o.lambda, o.slope)
	return value, err
}

// value returns J(omega), without the work of a gradient where that can be spared.
func (o *objective) value(ctx context.Context, omega []float64) (float64, error) {
	var gradient []float64
	if o.loss == Likelihood || o.loss == Hinge {
		gradient = o.slope
	}
	loss, err := o.meanLoss(ctx, gradient, omega)
	return loss + o.lambda*o.penalty(o.slope, omega), err
}

func (o *objective) meanLoss(ctx context.Context, gradient, omega []float64) (float64, error) {
	switch o.loss {
	case Likelihood:
		return o.risk.joint(ctx, gradient, omega, 1, 0)
	case Hinge:
		return o.risk.joint(ctx, gradient, omega, hingeTemperature, 1)
	case Log:
		return o.risk.marginal(ctx, gradient, omega, logLoss)
	}
	return o.risk.marginal(ctx, gradient, omega, marginLoss(o.gamma))
}

// marginLoss is
//
//	s(mu, y) = T ln(1 + sum_{y' != y} exp((gamma + mu(y') - mu(y)) / T))
//
// s / (T ln 2) is a smooth upper bound on the paper's margin loss, which is 1
// when mu(y) leads the other classes by gamma or less.
func marginLoss(gamma float64) nodeLoss {
	const temperature = 0.15
	return func(gradient, marginal []float64, label int32) float64 {
		others := 0.0
		for class, value := range marginal {
			if class != int(label) {
				gradient[class] = math.Exp((gamma + value - marginal[label]) * (1 / temperature))
				others += gradient[class]
			}
		}
		gradient[label] = -others
		factor := 1 / (1 + others)
		for class := range gradient {
			gradient[class] *= factor
		}
		return temperature * math.Log(1+others)
	}
}

// logLoss is -ln mu(y). The floor keeps the derivative finite.
func logLoss(gradient, marginal []float64, label int32) float64 {
	const floor = 1e-6
	clear(gradient)
	gradient[label] = -1 / (marginal[label] + floor)
	return -math.Log(marginal[label] + floor)
}

// ratio is ||w||_2 / kappa = ||omega||_2.
func ratio(gradient, omega []float64) float64 {
	norm := math.Sqrt(floats.Dot(omega, omega))
	floats.ScaleTo(gradient, 1/max(norm, 1e-300), omega)
	return norm
}

// halfSquare is ||omega||^2 / 2. Unlike the ratio it is smooth at 0, where a fit starts.
func halfSquare(gradient, omega []float64) float64 {
	copy(gradient, omega)
	return floats.Dot(omega, omega) / 2
}
