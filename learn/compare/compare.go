// Package compare sets a model's decoders side by side. It answers one question:
// on this graph, is the most probable joint labelling (MAP) better than each
// node's most probable class (marginal inference)?
//
// Every decoder gets the same weights, evidence and test nodes. Work is limited
// by counting sweeps, not seconds, so only the times differ between runs.
package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// Options control a comparison. The evidence, seed, sigma, tolerance and workers
// are those of the binding, whose decoder is ignored.
type Options struct {
	Delta float64 // the chance that the certified difference is wrong; by default certify.DefaultDelta

	// Progress, if not nil, is told what is starting and about how much of the
	// work is done, from 0 to 1.
	Progress func(fraction float64, activity string)
}

// study is a comparison under way.
type study struct {
	*model.Binding
	team     *parallel.Team
	tested   []int32
	budget   budget
	delta    float64
	progress func(fraction float64, activity string)

	refutation string // of the holdout certificate by the data's other labels, if any
}

// Compare runs every decoder, and sweeps kappa from MAP to near-uniform
// marginals. With no test labels, the accuracies are undefined and the rest stands.
func Compare(ctx context.Context, b *model.Binding, options Options) (*Comparison, error) {
	return compareWithin(ctx, b, options, budgetFor(b.Grounding.Structure))
}

func newStudy(b *model.Binding, options Options, limit budget) (*study, error) {
	s := &study{
		Binding: b, team: parallel.NewTeam(b.Options.Workers), tested: b.Labelled(data.Test),
		budget: limit, delta: cmp.Or(options.Delta, certify.DefaultDelta), progress: options.Progress,
	}
	if s.progress == nil {
		s.progress = func(float64, string) {}
	}
	if slices.ContainsFunc(s.tested, func(node int32) bool { return b.Evidence[node] != inference.Free }) {
		return nil, errors.New("a test label is evidence, so the decoders cannot be scored: choose other evidence")
	}
	return s, certify.Options{Delta: s.delta}.Validate()
}

func compareWithin(ctx context.Context, b *model.Binding, options Options, limit budget) (*Comparison, error) {
	s, err := newStudy(b, options, limit)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Nodes: b.Graph.Nodes(), TestNodes: len(s.tested), Evidence: b.Options.Evidence, Kappa: b.Model.Kappa()}
	s.progress(0, "decoding")
	own, joint, err := s.run(ctx, c)
	if err != nil {
		return nil, err
	}
	s.contrast(c, own.Predicted, joint.Classes)
	c.Certified, err = s.certifyDifference(own, joint.Classes, c.Paired)
	if err != nil {
		return nil, err
	}
	c.Sweep, err = s.sweep(ctx, outputOf(own), joint)
	if err != nil {
		return nil, err
	}
	c.Verdict = c.verdict()
	c.setNotes(s.notes(c))
	s.progress(1, "compared")
	return c, nil
}

func (s *study) score(classes []int32) (accuracy, macroF1 eval.Number) {
	metrics := eval.Measure(eval.Input{Classes: s.Grounding.Template.Classes, Truth: s.Labels, Predicted: classes, Scored: s.tested})
	return metrics.Accuracy, metrics.MacroF1
}

// contrast lists the nodes on which two labellings differ, and tests which is
// the more accurate.
func (s *study) contrast(c *Comparison, likeliest, joint []int32) {
	names := s.Grounding.Template.Classes
	c.Disagreeing = []Disagreement{}
	for node, class := range likeliest {
		if class == joint[node] {
			continue
		}
		found := Disagreement{ID: s.Graph.IDs[node], Marginal: names[class], MAP: names[joint[node]]}
		if label := s.Graph.Labels[node]; label != data.Unlabelled && s.Splits[node] == data.Test {
			found.Label = s.Graph.Classes[label]
		}
		c.Disagreeing = append(c.Disagreeing, found)
	}
	c.Disagreements = len(c.Disagreeing)
	if len(s.tested) > 0 {
		c.Paired = new(eval.PairedTest(s.Labels, likeliest, joint, s.tested))
	}
}
