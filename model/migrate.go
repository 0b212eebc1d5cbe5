package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
)

// fromFormat1 migrates the JSON object of a file of format 1.
func fromFormat1(object []byte) (*Model, error) {
	var f format1.Model
	if err := decodeStrictly(&f, object); err != nil {
		return nil, err
	}
	return modelOf(format3.Upgrade(format2.Upgrade(f)))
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

func modelOf(f format3.Model) (*Model, error) {
	parts, err := partsOf(f.Fit)
	if err == nil && f.Linear != nil {
		parts.Linear = new(Parts)
		*parts.Linear, err = partsOf(*f.Linear)
	}
	used, usedErr := usedOf(f.Used)
	described := profileOf(f.Profile)
	return &Model{parts: parts, used: used, profile: described}, cmp.Or(err, usedErr, described.check())
}

func profileOf(f *format3.Profile) *profile {
	if f == nil {
		return nil
	}
	read := func(s format2.Spread) spread { return spread(s) }
	rare := rareShares{map[string]rareShare{}, rareShare(f.RareCounts), rareShare(f.RareEdges)}
	for column, share := range f.RareLevels {
		rare.Levels[column] = rareShare(share)
	}
	return &profile{f.Nodes, f.WithEdges, f.WithCounts, each(f.Numbers, read), each(f.Aggregates, read), read(f.Weights), each(f.Categories, read), rare}
}

func usedOf(f format3.Used) (used usedIDs, err error) {
	unpack := func(packed []byte) idSet {
		ids, malformed := unpackIDs(packed)
		err = cmp.Or(err, malformed)
		return ids
	}
	used = usedIDs{train: unpack(f.Train), validation: unpack(f.Validation), added: unpack(f.Added), horizon: f.Horizon}
	used.rows = usedRows{unique: unpack(f.Rows.Unique), twice: f.Rows.Twice, numbered: unpack(f.Rows.Numbered)}
	if r := f.Roster; r != nil {
		used.roster = &roster{
			nodes: r.Nodes, drawn: r.Drawn, byTime: r.ByTime,
			test: unpack(r.Test), copies: unpack(r.Copies), others: unpack(r.Others), sum: r.Sum, lowest: unpack(r.Lowest),
		}
	}
	if used.rows.twice < 0 || used.rows.unique != nil && used.labels() == 0 || used.rows.numbered != nil && used.roster == nil {
		return used, errors.New("the record of the rows does not match that of the ids")
	}
	return used, err
}

func partsOf(f format3.Fit) (Parts, error) {
	t, n := f.Template, f.Training
	recipe, err := recipeOf(t.Recipe, t.Classes)
	edgeTypes := each(t.EdgeTypes, func(e format1.EdgeType) data.EdgeType { return data.EdgeType(e) })
	template := Template{Classes: t.Classes, EdgeTypes: edgeTypes, Weighted: t.Weighted, Recipe: recipe, Hops: t.Hops, Modulus: t.Modulus, Discount: t.Discount}
	training := Training{
		n.Loss, n.Penalty, n.Lambda, n.Gamma, n.Radius, n.Balanced, n.Seed, n.ClassCounts,
		trialOf(n.Chosen), each(n.Trials, trialOf), n.Metric, n.Structures,
		n.MarginLoss, n.Objective, n.StopReason, n.Converged, each(n.Curve, func(s format1.Step) Step { return Step(s) }),
		n.Warnings, readingOf(n.Reading), f.Refit,
	}
	training.Reading.WeightName, training.Reading.EdgeTime = f.WeightName, f.EdgeTime
	return Parts{
		Template: template, Omega: f.Omega, Kappa: f.Kappa, Temperature: f.Temperature, Offsets: f.Offsets,
		Evidence: f.Evidence, Training: training, Tolerance: f.Tolerance,
	}, err
}

func recipeOf(r format2.Recipe, classes []string) (recipe Recipe, err error) {
	recipe = Recipe{
		Counts:  each(r.Counts, func(c format1.Count) Count { return Count(c) }),
		Themes:  each(r.Components, func(c format1.Component) Component { return Component(c) }),
		Numbers: each(r.Numbers, numberOf), NumberScale: r.NumberScale, Aggregates: each(r.Aggregates, numberOf),
		Categories: each(r.Categories, func(c format1.Category) Category { return Category(c) }), Inductive: r.Inductive,
	}
	if r.Scores != nil {
		recipe.Scores, err = scoresOf(*r.Scores, classes)
	}
	return recipe, err
}

func numberOf(n format2.Number) Number {
	return Number{n.Name, n.Mean, n.Deviation, n.Bends, n.Flagged, n.Quantiles}
}

func scoresOf(s format2.Scores, classes []string) (*Scores, error) {
	inputs, err := recipeOf(s.Inputs, classes)
	sc := &Scores{
		classes: classes, inputs: inputs, spread: s.Spread, plain: s.Plain, edges: s.Edges, shares: s.Shares, reach: s.Reach,
		relations: each(s.Relations, func(r format2.Relation) relation { return relation(r) }),
		forest:    forestOf(s.Forest), passes: each(s.Messages, forestOf),
		logistic: each(s.Logistic, func(packed []byte) logistic { return format2.UnpackHalves(packed) }),
	}
	for tenth, packed := range s.Tenths {
		var malformed error
		sc.members[tenth], malformed = unpackIDs(packed)
		err = errors.Join(err, malformed)
	}
	return sc, err
}

func forestOf(f format2.Forest) forest {
	return forest{each(f.Cuts, func(cuts []float32) boost.Cuts { return cuts }), each(f.Boosters, boosterOf)}
}

func boosterOf(b format2.Booster) boost.Booster {
	return boost.Booster{Base: b.Base, Trees: each(b.Trees, func(t format2.Tree) boost.Tree {
		nodes := each(format2.UnpackNodes(t.Nodes), func(n format2.Node) boost.Node { return boost.Node(n) })
		return boost.Tree{Nodes: nodes, Values: format2.UnpackHalves(t.Values)}
	})}
}

func readingOf(r format2.Reading) data.Reading {
	return data.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex, Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time,
		DateOrder: r.DateOrder, Derived: r.Derived, Legacy: r.Legacy,
	}
}

func trialOf(t format2.Trial) Trial {
	return Trial{
		Strength: t.Strength, Modulus: t.Modulus, Hops: t.Hops, Themes: t.Themes, Bends: t.Bends, Folds: t.Folds, Potts: t.Potts,
		Evidence: t.Evidence, Score: t.Score, LogLoss: t.LogLoss, Diagonal: t.Diagonal, Discount: t.Discount, Scores: t.Scores,
	}
}
