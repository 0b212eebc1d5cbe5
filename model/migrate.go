package model

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/model/internal/codec"
	"github.com/ballast-ml/ballast/model/internal/drift"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/provenance"
	"github.com/ballast-ml/ballast/model/scores"
	"github.com/ballast-ml/ballast/model/template"
)

// fromFormat1 migrates the JSON object of a file of format 1.
func fromFormat1(object []byte) (*Model, error) {
	var f format1.Model
	if err := decodeStrictly(&f, object); err != nil {
		return nil, err
	}
	m, err := modelOf(format3.Upgrade(format2.Upgrade(f)))
	if err != nil {
		return nil, err
	}
	m.notes = []data.Warning{{Code: "old-readers", Text: "this model predates corrections to the readers; train it again if its data was Parquet or Matrix Market"}}
	return m, nil
}

func fromFormat2(object []byte) (*Model, error) {
	var f format2.Model
	if err := decodeStrictly(&f, object); err != nil {
		return nil, err
	}
	return modelOf(format3.Upgrade(f))
}

func fromFormat3(object []byte) (*Model, error) {
	var f format3.Model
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

func modelOf(f format3.Model) (m *Model, err error) {
	m = &Model{}
	m.parts, err = partsOf(f.Fit)
	if err != nil {
		return nil, err
	}
	if f.Linear != nil {
		linear, err := partsOf(*f.Linear)
		if err != nil {
			return nil, err
		}
		m.parts.Linear = &linear
	}
	m.record, err = provenance.Decode(f.Used)
	if err != nil {
		return nil, err
	}
	m.profile, err = drift.Decode(f.Profile)
	return m, err
}

func partsOf(f format3.Fit) (Parts, error) {
	t, n := f.Template, f.Training
	recipe, err := codec.DecodeRecipe(t.Recipe)
	if err == nil && f.Scores != nil {
		recipe.Scores, err = scores.Decode(f.Scores, t.Classes)
	}
	edgeTypes := seq.Map(t.EdgeTypes, func(e format1.EdgeType) data.EdgeType { return data.EdgeType(e) })
	form := template.Template{Classes: t.Classes, EdgeTypes: edgeTypes, Weighted: t.Weighted, Recipe: recipe, Hops: t.Hops, Modulus: t.Modulus, Discount: t.Discount}
	training := Training{
		Loss(n.Loss), Penalty(n.Penalty), n.Lambda, n.Gamma, n.Radius, n.Balanced, n.Seed, n.ClassCounts,
		trialOf(n.Chosen), seq.Map(n.Trials, trialOf), n.Metric, (*Coupling)(f.Coupling), n.Structures,
		n.MarginLoss, n.Objective, StopReason(n.StopReason), n.Converged, seq.Map(n.Curve, func(s format1.Step) Step { return Step(s) }),
		n.Warnings, readingOf(n.Reading), f.Refit,
	}
	training.Chosen.Uncoupled = slices.Contains(f.Uncoupled, 0)
	for at := range training.Trials {
		training.Trials[at].Uncoupled = slices.Contains(f.Uncoupled, at+1)
	}
	training.Reading.EdgeTime = f.EdgeTime
	training.Reading.Clocks, training.Reading.EarlyRules = f.Clocks, f.EarlyRules
	training.Reading.Tables = seq.Map(f.Tables, func(t format3.Table) data.RelatedTable { return data.RelatedTable(t) })
	training.Reading.Derived = aggregate.Plan{Fixed: true, Specs: seq.Map(f.Derived, specOf)}
	return Parts{
		Template: form, Omega: f.Omega, Kappa: f.Kappa, Temperature: f.Temperature, Offsets: f.Offsets,
		Evidence: f.Evidence, Training: training, Tolerance: f.Tolerance,
	}, err
}

func specOf(d format3.Derived) aggregate.Spec {
	return aggregate.Spec{Name: d.Name, Over: aggregate.Over(d.Over), Key: d.Key, OneType: d.OneType, Op: aggregate.Op(d.Op), Column: d.Column, Weight: d.Weight, From: d.From, Level: d.Level}
}

func readingOf(r format2.Reading) data.Reading {
	return data.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex, Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time,
		DateOrder: r.DateOrder,
	}
}

func trialOf(t format2.Trial) Trial {
	return Trial{
		Strength: t.Strength, Modulus: t.Modulus, Hops: t.Hops, Components: t.Components, Knots: t.Knots, Folds: t.Folds, Potts: t.Potts,
		Evidence: t.Evidence, Score: t.Score, LogLoss: t.LogLoss, Diagonal: t.Diagonal, Discount: t.Discount, Scores: t.Scores,
	}
}
