package model

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
)

// fromFormat1 migrates the JSON object of a file of format 1.
func fromFormat1(object []byte) (*Model, error) {
	var f format1.Model
	if err := decodeStrictly(&f, object); err != nil {
		return nil, err
	}
	return modelOf(format2.Upgrade(f))
}

func fromFormat2(object []byte) (*Model, error) {
	var f format2.Model
	if err := decodeStrictly(&f, object); err != nil {
		return nil, err
	}
	return modelOf(f)
}

func decodeStrictly(dst any, object []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	return decoder.Decode(dst)
}

func modelOf(f format2.Model) (*Model, error) {
	t, r, n := f.Template, f.Template.Recipe, f.Training
	recipe := Recipe{
		each(r.Counts, func(c format1.Count) Count { return Count(c) }),
		each(r.Components, func(c format1.Component) Component { return Component(c) }),
		each(r.Numbers, func(n format1.Number) Number { return Number(n) }), r.NumberScale,
		each(r.Categories, func(c format1.Category) Category { return Category(c) }), r.Inductive,
	}
	edgeTypes := each(t.EdgeTypes, func(e format1.EdgeType) data.EdgeType { return data.EdgeType(e) })
	template := Template{t.Classes, edgeTypes, t.Weighted, recipe, t.Hops, t.Modulus}
	training := Training{
		n.Loss, n.Penalty, n.Lambda, n.Gamma, n.Radius, n.Balanced, n.Seed, n.ClassCounts,
		trialOf(n.Chosen), each(n.Trials, trialOf), n.Metric, n.Structures,
		n.MarginLoss, n.Objective, n.StopReason, n.Converged, each(n.Curve, func(s format1.Step) Step { return Step(s) }),
		n.Warnings, readingOf(n.Reading),
	}
	train, trainErr := unpackIDs(f.Used.Train)
	validation, validationErr := unpackIDs(f.Used.Validation)
	m := &Model{parts: Parts{template, f.Omega, f.Kappa, f.Temperature, f.Evidence, training, f.Tolerance}, used: usedIDs{train, validation}}
	return m, cmp.Or(trainErr, validationErr)
}

func readingOf(r format2.Reading) data.Reading {
	return data.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex, Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time,
	}
}

func readingToFormat2(r data.Reading) format2.Reading {
	return format2.Reading{Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time, Reading: format1.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex,
	}}
}

func trialOf(t format2.Trial) Trial {
	return Trial{t.Strength, t.Modulus, t.Hops, t.Themes, t.Bends, t.Folds, t.Potts, t.Evidence, t.Score, t.LogLoss, t.Diagonal}
}

func (t Trial) toFormat2() format2.Trial {
	return format2.Trial{Diagonal: t.Diagonal, Trial: format1.Trial{
		Strength: t.Strength, Modulus: t.Modulus, Hops: t.Hops, Themes: t.Themes, Bends: t.Bends, Folds: t.Folds,
		Potts: t.Potts, Evidence: t.Evidence, Score: t.Score, LogLoss: t.LogLoss,
	}}
}

// toFormat2 is the inverse of modelOf.
func (m *Model) toFormat2() format2.Model {
	p := m.parts
	t, r, n := p.Template, p.Template.Recipe, p.Training
	recipe := format1.Recipe{
		Counts:     each(r.Counts, func(c Count) format1.Count { return format1.Count(c) }),
		Components: each(r.Themes, func(c Component) format1.Component { return format1.Component(c) }),
		Numbers:    each(r.Numbers, func(n Number) format1.Number { return format1.Number(n) }), NumberScale: r.NumberScale,
		Categories: each(r.Categories, func(c Category) format1.Category { return format1.Category(c) }), Inductive: r.Inductive,
	}
	edgeTypes := each(t.EdgeTypes, func(e data.EdgeType) format1.EdgeType { return format1.EdgeType(e) })
	return format2.Model{
		Template: format1.Template{Classes: t.Classes, EdgeTypes: edgeTypes, Weighted: t.Weighted, Recipe: recipe, Hops: t.Hops, Modulus: t.Modulus},
		Omega:    p.Omega, Kappa: p.Kappa, Temperature: p.Temperature, Evidence: p.Evidence, Tolerance: p.Tolerance,
		Training: format2.Training{
			Loss: n.Loss, Penalty: n.Penalty, Lambda: n.Lambda, Gamma: n.Gamma, Radius: n.Radius, Balanced: n.Balanced, Seed: n.Seed,
			ClassCounts: n.ClassCounts, Chosen: n.Chosen.toFormat2(), Metric: n.Metric, Structures: n.Structures,
			MarginLoss: n.MarginLoss, Objective: n.Objective, StopReason: n.StopReason, Converged: n.Converged,
			Trials:   each(n.Trials, Trial.toFormat2),
			Curve:    each(n.Curve, func(s Step) format1.Step { return format1.Step(s) }),
			Warnings: n.Warnings, Reading: readingToFormat2(n.Reading),
		},
		Used: format1.Used{Train: m.used.train.pack(), Validation: m.used.validation.pack()},
	}
}
