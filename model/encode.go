package model

// The way from a model to the newest format: the inverse of migrate.go.

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/model/internal/codec"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/scores"
)

func (m *Model) toFormat3() format3.Model {
	f := format3.Model{Fit: m.parts.toFormat3(), Used: m.record.Encode(), Profile: m.profile.Encode()}
	if m.parts.Linear != nil {
		f.Linear = new(m.parts.Linear.toFormat3())
	}
	return f
}

func (p Parts) toFormat3() format3.Fit {
	reading := p.Training.Reading
	f := format3.Fit{Fit: p.toFormat2(), Offsets: p.Offsets, EdgeTime: reading.EdgeTime, Refit: p.Training.Refit}
	f.Clocks, f.EarlyRules = reading.Clocks, reading.EarlyRules
	f.Derived = seq.Map(reading.Derived.Specs, func(s aggregate.Spec) format3.Derived {
		return format3.Derived{Name: s.Name, Over: string(s.Over), Key: s.Key, OneType: s.OneType, Op: string(s.Op), Column: s.Column, Weight: s.Weight, From: s.From, Level: s.Level}
	})
	f.Coupling = (*format3.Coupling)(p.Training.Coupling)
	for at, trial := range append([]Trial{p.Training.Chosen}, p.Training.Trials...) {
		if trial.Uncoupled {
			f.Uncoupled = append(f.Uncoupled, at)
		}
	}
	f.Tables = seq.Map(reading.Tables, func(t data.RelatedTable) format3.Table { return format3.Table(t) })
	if sc := scores.Of(p.Template.Recipe); sc != nil {
		f.Scores = sc.Encode()
	}
	return f
}

// toFormat2 returns the fields that format 3 shares with format 2.
func (p Parts) toFormat2() format2.Fit {
	t, n := p.Template, p.Training
	return format2.Fit{
		Template: format2.Template{
			Classes: t.Classes, EdgeTypes: seq.Map(t.EdgeTypes, func(e data.EdgeType) format1.EdgeType { return format1.EdgeType(e) }),
			Weighted: t.Weighted, Discount: t.Discount, Recipe: codec.EncodeRecipe(t.Recipe), Hops: t.Hops, Modulus: t.Modulus,
		},
		Omega: p.Omega, Kappa: p.Kappa, Temperature: p.Temperature, Evidence: p.Evidence, Tolerance: p.Tolerance,
		Training: format2.Training{
			Loss: string(n.Loss), Penalty: string(n.Penalty), Lambda: n.Lambda, Gamma: n.Gamma, Radius: n.Radius, Balanced: n.Balanced, Seed: n.Seed,
			ClassCounts: n.ClassCounts, Chosen: n.Chosen.toFormat2(), Metric: n.Metric, Structures: n.Structures,
			MarginLoss: n.MarginLoss, Objective: n.Objective, StopReason: string(n.StopReason), Converged: n.Converged,
			Trials:   seq.Map(n.Trials, Trial.toFormat2),
			Curve:    seq.Map(n.Curve, func(s Step) format1.Step { return format1.Step(s) }),
			Warnings: n.Warnings, Reading: readingToFormat2(n.Reading),
		},
	}
}

func readingToFormat2(r data.Reading) format2.Reading {
	return format2.Reading{Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time, DateOrder: r.DateOrder, Reading: format1.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex,
	}}
}

func (t Trial) toFormat2() format2.Trial {
	return format2.Trial{Diagonal: t.Diagonal, Discount: t.Discount, Scores: t.Scores, Trial: format1.Trial{
		Strength: t.Strength, Modulus: t.Modulus, Hops: t.Hops, Components: t.Components, Knots: t.Knots, Folds: t.Folds,
		Potts: t.Potts, Evidence: t.Evidence, Score: t.Score, LogLoss: t.LogLoss,
	}}
}
