package drift

import (
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Encode returns the profile as a model file holds it. Nil stays nil.
func (p *Profile) Encode() *format3.Profile {
	if p == nil {
		return nil
	}
	stored := func(s columnProfile) format2.Spread { return format2.Spread(s) }
	f := &format3.Profile{RareLevels: map[string]format3.RareShare{}, RareCounts: format3.RareShare(p.Rare.Counts), RareEdges: format3.RareShare(p.Rare.Edges)}
	f.Profile = format2.Profile{
		Nodes: p.Nodes, WithEdges: p.WithEdges, WithCounts: p.WithCounts,
		Numbers: seq.Map(p.Numbers, stored), Aggregates: seq.Map(p.Aggregates, stored), Weights: stored(p.Weights), Categories: seq.Map(p.Categories, stored),
	}
	for column, share := range p.Rare.Levels {
		f.RareLevels[column] = format3.RareShare(share)
	}
	return f
}

// Decode is the inverse of [Profile.Encode].
func Decode(f *format3.Profile) (*Profile, error) {
	if f == nil {
		return nil, nil
	}
	read := func(s format2.Spread) columnProfile { return columnProfile(s) }
	rare := rareShares{map[string]rareShare{}, rareShare(f.RareCounts), rareShare(f.RareEdges)}
	for column, share := range f.RareLevels {
		rare.Levels[column] = rareShare(share)
	}
	p := &Profile{f.Nodes, f.WithEdges, f.WithCounts, seq.Map(f.Numbers, read), seq.Map(f.Aggregates, read), read(f.Weights), seq.Map(f.Categories, read), rare}
	return p, p.check()
}
