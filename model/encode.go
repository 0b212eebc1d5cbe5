package model

// The way from a model to the newest format: the inverse of migrate.go.

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
)

func (m *Model) toFormat3() format3.Model {
	f := format3.Model{Fit: m.parts.toFormat3(), Used: m.used.toFormat3(), Profile: m.profile.toFormat3()}
	if m.parts.Linear != nil {
		f.Linear = new(m.parts.Linear.toFormat3())
	}
	return f
}

func (u usedIDs) toFormat3() format3.Used {
	f := format3.Used{Train: u.train.pack(), Validation: u.validation.pack(), Added: u.added.pack(), Horizon: u.horizon}
	f.Rows = format3.Rows{Unique: u.rows.unique.pack(), Twice: u.rows.twice, Numbered: u.rows.numbered.pack()}
	if r := u.roster; r != nil {
		f.Roster = &format3.Roster{
			Nodes: r.nodes, Drawn: r.drawn, ByTime: r.byTime,
			Test: r.test.pack(), Copies: r.copies.pack(), Others: r.others.pack(), Sum: r.sum, Lowest: r.lowest.pack(),
		}
	}
	return f
}

func (p *profile) toFormat3() *format3.Profile {
	if p == nil {
		return nil
	}
	stored := func(s spread) format2.Spread { return format2.Spread(s) }
	f := &format3.Profile{RareLevels: map[string]format3.RareShare{}, RareCounts: format3.RareShare(p.Rare.Counts), RareEdges: format3.RareShare(p.Rare.Edges)}
	f.Profile = format2.Profile{
		Nodes: p.Nodes, WithEdges: p.WithEdges, WithCounts: p.WithCounts,
		Numbers: each(p.Numbers, stored), Aggregates: each(p.Aggregates, stored), Weights: stored(p.Weights), Categories: each(p.Categories, stored),
	}
	for column, share := range p.Rare.Levels {
		f.RareLevels[column] = format3.RareShare(share)
	}
	return f
}

func (p Parts) toFormat3() format3.Fit {
	reading := p.Training.Reading
	return format3.Fit{Fit: p.toFormat2(), Offsets: p.Offsets, WeightName: reading.WeightName, EdgeTime: reading.EdgeTime, Refit: p.Training.Refit}
}

func (p Parts) toFormat2() format2.Fit {
	t, n := p.Template, p.Training
	return format2.Fit{
		Template: format2.Template{
			Classes: t.Classes, EdgeTypes: each(t.EdgeTypes, func(e data.EdgeType) format1.EdgeType { return format1.EdgeType(e) }),
			Weighted: t.Weighted, Discount: t.Discount, Recipe: t.Recipe.toFormat2(), Hops: t.Hops, Modulus: t.Modulus,
		},
		Omega: p.Omega, Kappa: p.Kappa, Temperature: p.Temperature, Evidence: p.Evidence, Tolerance: p.Tolerance,
		Training: format2.Training{
			Loss: n.Loss, Penalty: n.Penalty, Lambda: n.Lambda, Gamma: n.Gamma, Radius: n.Radius, Balanced: n.Balanced, Seed: n.Seed,
			ClassCounts: n.ClassCounts, Chosen: n.Chosen.toFormat2(), Metric: n.Metric, Structures: n.Structures,
			MarginLoss: n.MarginLoss, Objective: n.Objective, StopReason: n.StopReason, Converged: n.Converged,
			Trials:   each(n.Trials, Trial.toFormat2),
			Curve:    each(n.Curve, func(s Step) format1.Step { return format1.Step(s) }),
			Warnings: n.Warnings, Reading: readingToFormat2(n.Reading),
		},
	}
}

func (r Recipe) toFormat2() format2.Recipe {
	recipe := format2.Recipe{
		Counts:     each(r.Counts, func(c Count) format1.Count { return format1.Count(c) }),
		Components: each(r.Themes, func(c Component) format1.Component { return format1.Component(c) }),
		Numbers:    each(r.Numbers, Number.toFormat2), NumberScale: r.NumberScale, Aggregates: each(r.Aggregates, Number.toFormat2),
		Categories: each(r.Categories, func(c Category) format1.Category { return format1.Category(c) }), Inductive: r.Inductive,
	}
	if r.Scores != nil {
		recipe.Scores = r.Scores.toFormat2()
	}
	return recipe
}

func (n Number) toFormat2() format2.Number {
	return format2.Number{Quantiles: n.Quantiles, Number: format1.Number{Name: n.Name, Mean: n.Mean, Deviation: n.Deviation, Bends: n.Bends, Flagged: n.Flagged}}
}

func (sc *Scores) toFormat2() *format2.Scores {
	s := &format2.Scores{
		Inputs: sc.inputs.toFormat2(), Spread: sc.spread, Plain: sc.plain, Edges: sc.edges, Shares: sc.shares, Reach: sc.reach,
		Relations: each(sc.relations, func(r relation) format2.Relation { return format2.Relation(r) }),
		Forest:    sc.forest.toFormat2(), Messages: each(sc.passes, forest.toFormat2),
		Logistic: each(sc.logistic, func(l logistic) []byte { return format2.PackHalves(l) }),
	}
	for tenth, members := range sc.members {
		s.Tenths[tenth] = members.pack()
	}
	return s
}

func (f forest) toFormat2() format2.Forest {
	return format2.Forest{Cuts: each(f.cuts, func(cuts boost.Cuts) []float32 { return cuts }), Boosters: each(f.boosters, boosterToFormat2)}
}

func boosterToFormat2(b boost.Booster) format2.Booster {
	return format2.Booster{Base: b.Base, Trees: each(b.Trees, func(t boost.Tree) format2.Tree {
		nodes := each(t.Nodes, func(n boost.Node) format2.Node { return format2.Node(n) })
		return format2.Tree{Nodes: format2.PackNodes(nodes), Values: format2.PackHalves(t.Values)}
	})}
}

func readingToFormat2(r data.Reading) format2.Reading {
	return format2.Reading{Text: r.Text, Dates: r.Dates, Link: r.Link, Time: r.Time, DateOrder: r.DateOrder, Derived: r.Derived, Legacy: r.Legacy, Reading: format1.Reading{
		Directed: r.Directed, ID: r.ID, Label: r.Label, Split: r.Split, Example: r.Example, Source: r.Source, Target: r.Target,
		EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight, Ignore: r.Ignore, Numeric: r.Numeric, Categorical: r.Categorical, Counts: r.Counts,
		Decimal: r.Decimal, UnlabelledAs: r.UnlabelledAs, Unlabelled: r.Unlabelled, SameClass: r.SameClass,
		AddMissingNodes: r.AddMissingNodes, SplitIndex: r.SplitIndex,
	}}
}

func (t Trial) toFormat2() format2.Trial {
	return format2.Trial{Diagonal: t.Diagonal, Discount: t.Discount, Scores: t.Scores, Trial: format1.Trial{
		Strength: t.Strength, Modulus: t.Modulus, Hops: t.Hops, Themes: t.Themes, Bends: t.Bends, Folds: t.Folds,
		Potts: t.Potts, Evidence: t.Evidence, Score: t.Score, LogLoss: t.LogLoss,
	}}
}
