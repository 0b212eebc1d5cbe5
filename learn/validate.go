package learn

import (
	"context"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// validation is how a fit does on the validation labels.
type validation struct {
	score       float64 // by trainer.metric
	logLoss     float64 // at the temperature
	temperature float64
	evidence    bool
	byEvidence  float64 // what it adds to the selectionScore, if both were tried
}

// selectionScore ranks settings. The score alone moves by whole nodes, so that on a few
// hundred labels it would mostly choose noise; the log loss steadies it.
func (v validation) selectionScore() float64 { return v.score - v.logLoss/2 }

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
	rows, truth := f.validationRows()
	v := validation{evidence: evidence, score: f.score(rows, truth)}
	v.temperature, v.logLoss = calibrate(rows, truth)
	return v, nil
}

// validationRows returns the validation nodes' marginals in the last inference, and their labels.
func (f *fit) validationRows() (rows []float64, truth []int32) {
	classes := len(f.base.Classes)
	for _, node := range f.sample.validation {
		rows = append(rows, f.risk.marginals[int(node)*classes:][:classes]...)
	}
	return rows, pick(f.sample.graph.Labels, f.sample.validation)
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
