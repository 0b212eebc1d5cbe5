package learn

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/scores"
)

// Refit fits a model's setting again on every label of the graph, with the options that trained it.
// No label is then left to test or calibrate with: the new model keeps the calibration of the
// earlier one, whose test figures are all that is known of it until an audit.
func Refit(ctx context.Context, earlier *model.Model, g *data.Graph, options Options) (*model.Model, error) {
	if err := cmp.Or(options.Validate(), g.Validate()); err != nil {
		return nil, err
	}
	newModel, splits := model.New, slices.Clone(g.Splits)
	if splits == nil {
		newModel, splits = model.NewWithTestNodes, g.RandomSplit(options.Seed)
	}
	for node, label := range g.Labels {
		if splits[node] == data.Copy {
			continue
		}
		splits[node] = data.NoSplit
		if label != data.Unlabelled {
			splits[node] = data.Train
		}
	}
	g = visibleLabels(g.WithSplits(splits))
	t, err := newTrainer(g, options.withDefaults())
	if err != nil {
		return nil, err
	}
	var parts model.Parts
	if earlier.Template().Recipe.Scores == nil {
		parts, err = t.refit(ctx, earlier, t.warmStart(earlier))
	} else {
		parts, err = t.refitScores(ctx, earlier)
	}
	if err != nil {
		return nil, err
	}
	t.progress.report(Progress{1, t.progress.activity})
	return newModel(parts, g)
}

// warmStart returns a model's weights, unless the further labels or rows have changed its classes or edge types.
func (t *trainer) warmStart(m *model.Model) *checkpoint {
	form := m.Template()
	if !slices.Equal(form.Classes, t.base.Classes) || !slices.Equal(form.EdgeTypes, t.base.EdgeTypes) {
		return nil
	}
	return &checkpoint{template: form, omega: m.Omega()}
}

func (t *trainer) refitScores(ctx context.Context, earlier *model.Model) (model.Parts, error) {
	t.progress.begin("learning scores", 0.5, 20)
	learned, err := scores.Of(earlier.Template().Recipe).Refit(ctx, t.sample.graph, t.base.Recipe, t.options.Seed, t.team)
	if err != nil {
		return model.Parts{}, err
	}
	scored := t.over(learned)
	return scored.refit(ctx, earlier, atScores(scored.base))
}

// refit completes the setting of an earlier model, from some weights.
func (t *trainer) refit(ctx context.Context, earlier *model.Model, from *checkpoint) (model.Parts, error) {
	record := earlier.Training()
	chosen := record.Chosen
	s := &search{
		trainer: t, chosen: chosen, best: from, trials: record.Trials, coupling: record.Coupling, tuned: len(record.Trials) > 0,
		validation: validation{score: chosen.Score, logLoss: chosen.LogLoss, temperature: earlier.Temperature(), evidence: chosen.Evidence},
		calibrated: &calibration{temperature: earlier.Temperature(), logLoss: chosen.LogLoss, fitted: chosen.LogLoss > 0 || chosen.Score > 0},
	}
	if offsets := earlier.Offsets(); offsets != nil {
		s.calibrated.offsets = t.carryOffsets(earlier.Classes(), offsets)
	}
	parts, err := t.finish(ctx, s)
	parts.Training.Refit = true
	return parts, err
}

// carryOffsets gives a class that is new since the earlier fit the offset of the rarest.
func (t *trainer) carryOffsets(classes []string, offsets []float64) (carried []float64) {
	for _, class := range t.base.Classes {
		offset := slices.Min(offsets)
		if at := slices.Index(classes, class); at >= 0 {
			offset = offsets[at]
		}
		carried = append(carried, offset)
	}
	return carried
}
