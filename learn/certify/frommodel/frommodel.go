// Package frommodel describes a model's output in the plain terms of package sample.
// It is a building block; may change.
package frommodel

import (
	"cmp"
	"fmt"

	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// Prediction returns the plain predictions. They share their lists with p.
func Prediction(p *model.Prediction) *sample.Predictions {
	plain := Binding(p.Binding)
	plain.Predicted, plain.Probabilities = p.Predicted, p.Probabilities
	plain.Predictor.UsesMAP = p.MAP != nil
	return plain
}

// Binding returns all of them but the classes and their probabilities, for the caller to add.
func Binding(b *model.Binding) *sample.Predictions {
	training := b.Model.Training()
	plain := &sample.Predictions{
		Graph: b.Graph, Classes: b.Model.Classes(), Labels: b.Labels, Splits: b.Splits,
		Predictor: predictor(b, training), History: history(b, training),
	}
	if among := b.Options.Among; among != nil {
		plain.Among = sample.Population{Name: among.Name, Nodes: among.Nodes}
	}
	return plain
}

// The labels are shared, so the two packages must mark an unseen class alike.
var _ = [1]struct{}{}[model.Unseen-sample.Unseen]

func predictor(b *model.Binding, training model.Training) sample.Predictor {
	recipe := b.Model.Template().Recipe
	decoding := decodingOf(b)
	return sample.Predictor{
		Hash: b.Model.Hash(), Decoding: decoding, DecoderFlags: decoderFlags(decoding),
		ClassCounts: training.ClassCounts, LabelsUsed: b.Model.LabelsUsed(),
		Transductive: !recipe.Inductive && recipe.Size() > 0, FilledIn: training.Reading.UnlabelledAs != "",
		LearnedScores: recipe.Scores != nil, Linear: b.Model.Carried(), Refit: training.Refit,
	}
}

func decodingOf(b *model.Binding) sample.Decoding {
	o := b.Options
	d := sample.Decoding{Decoder: string(o.Decoder), Evidence: string(o.Evidence)}
	d.Tolerance = cmp.Or(b.Model.InferenceSettings(o.Tolerance).Tolerance, marginal.Tolerance)
	switch o.Decoder {
	case model.Gibbs, model.GibbsMAP:
		d.Sigma, d.Seed = o.Sigma, &o.Seed
	case model.Perturb:
		d.Seed = &o.Seed
	}
	return d
}

// decoderFlags names any decoder but the default.
func decoderFlags(d sample.Decoding) string {
	if model.Decoder(d.Decoder) == model.Marginal {
		return ""
	}
	flags := "--decoder " + d.Decoder
	if d.Sigma > 0 {
		flags += " --sigma " + words.Exact(d.Sigma)
	}
	if d.Seed != nil {
		flags += fmt.Sprintf(" --seed %d", *d.Seed)
	}
	return flags
}

func history(b *model.Binding, training model.Training) sample.History {
	h := sample.History{
		Used: b.Used, Evidence: b.Evidence, Later: b.Later, New: b.New, OtherRows: b.OtherRows,
		NewTests: b.Options.NewTests, SameGraph: b.Options.SameGraph, NewGraph: b.Options.NewGraph,
	}
	h.FindRepeats = func() sample.Repeats {
		found := b.Repeats()
		return sample.Repeats{Nodes: found.Nodes, Tests: found.Tests}
	}
	if d := b.Draw; d != nil {
		h.Draw = &sample.Draw{
			Given: d.Given, ByTime: d.ByTime, Lost: d.Lost, Grown: d.Grown,
			Pool: d.Pool, Tests: d.Tests, Removed: d.Removed, RemovedTests: d.RemovedTests,
		}
	}
	if b.Revealed.States != nil {
		h.Revealed, h.Late = make([]bool, b.Graph.Nodes()), make([]bool, b.Graph.Nodes())
		for node := range h.Late {
			h.Revealed[node], h.Late[node] = b.Reveals(node), b.Late(node)
		}
	}
	switch {
	case b.OtherRows:
		h.WhyNoTests = model.ErrOtherRows
	case training.Refit:
		h.WhyNoTests = model.ErrRefit
	}
	return h
}
