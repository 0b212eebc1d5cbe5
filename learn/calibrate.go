package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// The bounds on the inverse temperature.
const leastPower, greatestPower = 0.02, 200.0

// calibration turns marginals into probabilities, as [model.Parts] describes.
type calibration struct {
	temperature float64
	offsets     []float64
	logLoss     float64 // on the labels that it was fitted to
	fitted      bool
}

// calibration calibrates a finished fit, whose last inference gave v if it has validation labels.
// Under balanced weights the marginals are far from the probabilities, so without
// such labels the setting is fitted once more, with some training labels held out.
func (s *search) calibration(ctx context.Context, f *fit, v validation) (calibration, error) {
	if s.calibrated != nil {
		return *s.calibrated, nil
	}
	c := calibration{temperature: v.temperature, logLoss: v.logLoss, fitted: v.logLoss > 0 || v.score > 0}
	if !s.options.Balanced {
		return c, nil
	}
	shares := logShares(f.sample.classCounts())
	if len(f.sample.validation) == 0 {
		held := *s.trainer
		held.cache = cache{}
		if !s.tuned {
			held.sample = held.sample.withValidation(s.options.Seed)
		}
		var err error
		f, err = held.heldOutFit(ctx, s, v.evidence)
		if f == nil {
			c.offsets = shares
			return c, err
		}
	}
	rows, truth := f.validationRows()
	return calibrateWithOffsets(rows, truth, shares), nil
}

// heldOutFit completes and validates the chosen setting. It returns nil if the labels are too few.
func (t *trainer) heldOutFit(ctx context.Context, s *search, evidence bool) (*fit, error) {
	if len(t.sample.validation) == 0 || t.sample.check() != nil {
		return nil, nil
	}
	f, err := t.complete(ctx, s.chosen, s.best)
	if errors.Is(err, ErrCollapsed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := f.validate(ctx, evidence, thorough); err != nil {
		return nil, err
	}
	return f, nil
}

// logShares gives a class without a label the share of one.
func logShares(counts []int) []float64 {
	logs := make([]float64, len(counts))
	for class, count := range counts {
		logs[class] = math.Log(float64(max(1, count)))
	}
	floats.AddConst(-floats.LogSumExp(logs), logs)
	return logs
}

// logMarginals divides each row by its largest, or a high power of many small marginals would sum to 0.
func logMarginals(rows []float64, classes int) []float64 {
	const floor = 1e-30
	logs := make([]float64, 0, len(rows))
	for row := range slices.Chunk(rows, classes) {
		largest := slices.Max(row)
		for _, value := range row {
			logs = append(logs, math.Log(max(value, floor)/largest))
		}
	}
	return logs
}

// calibrate returns the temperature with the least log loss, and that loss. The
// loss is convex in the inverse temperature, so Newton's method finds it. A standard
// normal prior on its logarithm keeps it finite when every label is predicted.
func calibrate(rows []float64, truth []int32) (temperature, loss float64) {
	const steps = 40
	classes := len(rows) / len(truth)
	logs := logMarginals(rows, classes)
	inverse := 1.0
	for range steps {
		slope, curvature := math.Log(inverse)/inverse, 1/(inverse*inverse)
		loss = 0
		for at, label := range truth {
			var total, first, second float64
			for _, value := range logs[at*classes:][:classes] {
				power := math.Exp(inverse * value)
				total += power
				first += power * value
				second += power * value * value
			}
			own, mean := logs[at*classes+int(label)], first/total
			loss = loss + math.Log(total) - inverse*own
			slope = slope + mean - own
			curvature = curvature + second/total - mean*mean
		}
		next := max(leastPower, inverse/2, min(greatestPower, 2*inverse, inverse-slope/curvature))
		if math.Abs(next-inverse) < 1e-4*inverse {
			break
		}
		inverse = next
	}
	return 1 / inverse, loss / float64(len(truth))
}

// calibrateWithOffsets is bias-corrected temperature scaling. With a = 1 / temperature, it minimises
//
//	-sum_i ln softmax(a ln mu_i + b)[y_i] + (ln a)² / 2 + ||b - prior||² / 2
//
// The prior is the logarithms of the classes' shares, which is what Bayes' rule gives for b.
func calibrateWithOffsets(rows []float64, truth []int32, prior []float64) calibration {
	classes := len(prior)
	logs, logits := logMarginals(rows, classes), make([]float64, classes)
	// x is b and then ln a.
	logLoss := func(gradient, x []float64) (loss float64) {
		clear(gradient)
		power := math.Exp(x[classes])
		for at, label := range truth {
			row := logs[at*classes:][:classes]
			floats.AddScaledTo(logits, x[:classes], power, row)
			total := floats.LogSumExp(logits)
			loss += total - logits[label]
			for class, logit := range logits {
				residual := math.Exp(logit - total)
				if class == int(label) {
					residual--
				}
				gradient[class] += residual
				gradient[classes] += residual * power * row[class]
			}
		}
		return loss
	}
	centre, spare := append(slices.Clone(prior), 0), make([]float64, classes+1)
	objective := func(gradient, x []float64) float64 {
		value := logLoss(gradient, x)
		for at := range x {
			value += (x[at] - centre[at]) * (x[at] - centre[at]) / 2
			gradient[at] += x[at] - centre[at]
		}
		return value
	}
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return objective(spare, x) },
		Grad: func(gradient, x []float64) { objective(gradient, x) },
	}
	x := slices.Clone(centre)
	// A line search that fails at the limit of precision still leaves the best point.
	found, _ := optimize.Minimize(problem, x, &optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 200}, &optimize.LBFGS{})
	if found != nil && found.F < problem.Func(x) {
		x = found.X
	}
	x[classes] = max(math.Log(leastPower), min(math.Log(greatestPower), x[classes]))
	return calibration{math.Exp(-x[classes]), x[:classes], logLoss(spare, x) / float64(len(truth)), true}
}
