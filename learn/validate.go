package learn

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// validation is how a fit does on the validation labels.
type validation struct {
	score       float64 // by trainer.metric
	logLoss     float64 // after calibration
	temperature float64
	evidence    bool
	byEvidence  float64 // what it adds to the merit, if both were tried
}

// merit ranks settings. The score alone moves by whole nodes, so that on a few
// hundred labels it would mostly choose noise; the log loss steadies it.
func (v validation) merit() float64 { return v.score - v.logLoss/2 }

func (v validation) record(trial model.Trial) model.Trial {
	trial.Evidence = v.evidence
	trial.Score, trial.LogLoss = v.score, v.logLoss
	return trial
}

func (t *trainer) metric() string {
	switch {
	case len(t.base.Classes) == 2:
		return "ROC AUC"
	case t.options.Balanced:
		return "balanced accuracy"
	}
	return "accuracy"
}

// foldOf returns the inference with or without the training labels as evidence.
func (f *fit) foldOf(evidence bool) fold {
	if evidence {
		return f.risk.clamped
	}
	return fold{solver: f.cache.free}
}

// validate scores the fit with or without the training labels as evidence.
func (f *fit) validate(ctx context.Context, evidence bool, settings inference.Settings) (validation, error) {
	f.risk.require(settings)
	f.risk.begin(f.omega)
	if err := f.risk.solve(ctx, f.foldOf(evidence)); err != nil {
		return validation{}, err
	}
	classes := len(f.base.Classes)
	truth := pick(f.sample.graph.Labels, f.sample.validation)
	rows := make([]float64, 0, len(truth)*classes)
	for _, node := range f.sample.validation {
		rows = append(rows, f.risk.marginals[int(node)*classes:][:classes]...)
	}
	v := validation{evidence: evidence, score: f.score(rows, truth)}
	v.temperature, v.logLoss = calibrate(rows, truth)
	return v, nil
}

func (t *trainer) score(rows []float64, truth []int32) float64 {
	classes := len(t.base.Classes)
	if classes == 2 {
		odds, positive := make([]float64, len(truth)), make([]bool, len(truth))
		for at, label := range truth {
			odds[at] = rows[2*at+1] / rows[2*at]
			positive[at] = label == 1
		}
		if area := eval.ROCAUC(odds, positive); area.Defined() {
			return float64(area)
		}
	}
	right, all := make([]float64, classes), make([]float64, classes)
	for at, class := range model.Likeliest(rows, classes) {
		group := int32(0)
		if t.options.Balanced {
			group = truth[at]
		}
		all[group]++
		if class == truth[at] {
			right[group]++
		}
	}
	var total, groups float64
	for group, count := range all {
		if count > 0 {
			total += right[group] / count
			groups++
		}
	}
	return total / groups
}

// calibrate returns the temperature with the least log loss, and that loss. The
// loss is convex in the inverse temperature, so Newton's method finds it. A standard
// normal prior on its logarithm keeps it finite when every label is predicted.
func calibrate(rows []float64, truth []int32) (temperature, loss float64) {
	const floor, lowest, highest, steps = 1e-30, 0.02, 200.0, 40
	classes := len(rows) / len(truth)
	logs := make([]float64, len(rows))
	for at := range truth {
		row := rows[at*classes:][:classes]
		largest := slices.Max(row) // or a high power of many small marginals would sum to 0
		for class, value := range row {
			logs[at*classes+class] = math.Log(max(value, floor) / largest)
		}
	}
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
		next := max(lowest, inverse/2, min(highest, 2*inverse, inverse-slope/curvature))
		if math.Abs(next-inverse) < 1e-4*inverse {
			break
		}
		inverse = next
	}
	return 1 / inverse, loss / float64(len(truth))
}
