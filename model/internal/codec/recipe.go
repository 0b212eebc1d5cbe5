// Package codec converts recipes and plans to and from the structs of the newest model format.
package codec

import (
	"errors"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/format1"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// EncodeRecipe returns a recipe as a file holds it, without its scores.
func EncodeRecipe(r feature.Recipe) format2.Recipe {
	return format2.Recipe{
		Counts:     seq.Map(r.Counts, func(c feature.Count) format1.Count { return format1.Count(c) }),
		Components: seq.Map(r.Components, func(c feature.Component) format1.Component { return format1.Component(c) }),
		Numbers:    seq.Map(r.Numbers, encodeNumber), NumberScale: r.NumberScale, Aggregates: seq.Map(r.Aggregates, encodeNumber),
		Categories: seq.Map(r.Categories, func(c feature.Category) format1.Category { return format1.Category(c) }), Inductive: r.Inductive,
	}
}

// DecodeRecipe is the inverse of [EncodeRecipe].
func DecodeRecipe(r format2.Recipe) (feature.Recipe, error) {
	if r.Scores != nil {
		return feature.Recipe{}, errors.New("a recipe has learned scores where none can be")
	}
	return feature.Recipe{
		Counts:     seq.Map(r.Counts, func(c format1.Count) feature.Count { return feature.Count(c) }),
		Components: seq.Map(r.Components, func(c format1.Component) feature.Component { return feature.Component(c) }),
		Numbers:    seq.Map(r.Numbers, decodeNumber), NumberScale: r.NumberScale, Aggregates: seq.Map(r.Aggregates, decodeNumber),
		Categories: seq.Map(r.Categories, func(c format1.Category) feature.Category { return feature.Category(c) }), Inductive: r.Inductive,
	}, nil
}

func encodeNumber(n feature.Number) format2.Number {
	return format2.Number{Quantiles: n.Quantiles, Number: format1.Number{Name: n.Name, Mean: n.Mean, Deviation: n.Deviation, Knots: n.Knots, Flagged: n.Flagged}}
}

func decodeNumber(n format2.Number) feature.Number {
	return feature.Number{Name: n.Name, Mean: n.Mean, Deviation: n.Deviation, Knots: n.Knots, Flagged: n.Flagged, Quantiles: n.Quantiles}
}

// EncodePlan returns a plan as a file holds it.
func EncodePlan(p feature.Plan) format3.Plan {
	codes := seq.Map(p.Codes, func(c feature.Code) format3.Code {
		return format3.Code{Columns: c.Columns, Keys: c.Keys.Pack(), Entries: seq.Map(c.Entries, func(entry int8) byte { return byte(entry) })}
	})
	return format3.Plan{Aggregated: p.Aggregated, Plain: p.Plain, Codes: codes, CodePrior: p.CodePrior, Groups: seq.Map(p.Groups, func(g feature.Group) format3.Group {
		r := g.Relation
		group := format3.Group{Source: string(g.Source), Hops: g.Hops, Reduce: string(g.Reduce), Direction: string(r.Direction), Weighted: r.Weighted}
		if r.Typed {
			group.EdgeType = &r.Type
		}
		return group
	})}
}

// DecodePlan is the inverse of [EncodePlan].
func DecodePlan(p format3.Plan) (feature.Plan, error) {
	var codes []feature.Code
	for _, c := range p.Codes {
		keys, err := idset.Unpack(c.Keys)
		if err != nil {
			return feature.Plan{}, err
		}
		codes = append(codes, feature.Code{Columns: c.Columns, Keys: keys, Entries: seq.Map(c.Entries, func(entry byte) int8 { return int8(entry) })})
	}
	return feature.Plan{Aggregated: p.Aggregated, Plain: p.Plain, Codes: codes, CodePrior: p.CodePrior, Groups: seq.Map(p.Groups, func(g format3.Group) feature.Group {
		r := neighbour.Relation{Direction: neighbour.Direction(g.Direction), Weighted: g.Weighted}
		if g.EdgeType != nil {
			r.Typed, r.Type = true, *g.EdgeType
		}
		return feature.Group{Source: feature.Source(g.Source), Hops: g.Hops, Reduce: neighbour.Reduce(g.Reduce), Relation: r}
	})}, nil
}
