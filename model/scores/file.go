package scores

import (
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/codec"
	"github.com/ballast-ml/ballast/model/internal/format2"
	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Encode returns the scores as a model file holds them, which rounds them.
func (sc *Scores) Encode() *format3.Scores {
	s := &format3.Scores{
		Inputs: codec.EncodeRecipe(sc.inputs), Plan: codec.EncodePlan(sc.plan), Shares: sc.prior, Reach: sc.coverage,
		Forest: sc.forest.toFormat2(), Messages: seq.Map(sc.passes, forest.toFormat2),
		Logistic: seq.Map(sc.logistic, logistic.pack),
	}
	if n := sc.identity; n != nil {
		s.Identity = &format3.Identity{IDs: n.ids.Pack(), Rarity: format2.PackHalves(n.rarity), Logistic: seq.Map(n.logistic, logistic.pack)}
	}
	for tenth, members := range sc.members {
		s.Tenths[tenth] = members.Pack()
	}
	return s
}

// Decode is the inverse of [Scores.Encode]. The result needs [Scores.Check].
func Decode(s *format3.Scores, classes []string) (*Scores, error) {
	inputs, err := codec.DecodeRecipe(s.Inputs)
	if err != nil {
		return nil, err
	}
	plan, err := codec.DecodePlan(s.Plan)
	if err != nil {
		return nil, err
	}
	sc := &Scores{
		classes: classes, inputs: inputs, plan: plan, prior: s.Shares, coverage: s.Reach,
		forest: forestOf(s.Forest), passes: seq.Map(s.Messages, forestOf),
		logistic: seq.Map(s.Logistic, unpackLogistic),
	}
	if n := s.Identity; n != nil {
		ids, err := idset.Unpack(n.IDs)
		if err != nil {
			return nil, err
		}
		sc.identity = &identity{ids, format2.UnpackHalves(n.Rarity), seq.Map(n.Logistic, unpackLogistic)}
	}
	for tenth, packed := range s.Tenths {
		sc.members[tenth], err = idset.Unpack(packed)
		if err != nil {
			return nil, err
		}
	}
	return sc, nil
}

func (l logistic) pack() []byte { return format2.PackHalves(l) }

func unpackLogistic(packed []byte) logistic { return format2.UnpackHalves(packed) }

func (f forest) toFormat2() format2.Forest {
	return format2.Forest{Cuts: seq.Map(f.cuts, func(cuts boost.Cuts) []float32 { return cuts }), Boosters: seq.Map(f.boosters, boosterToFormat2)}
}

func boosterToFormat2(b boost.Booster) format2.Booster {
	return format2.Booster{Base: b.Base, Trees: seq.Map(b.Trees, func(t boost.Tree) format2.Tree {
		nodes := seq.Map(t.Nodes, func(n boost.Node) format2.Node { return format2.Node(n) })
		return format2.Tree{Nodes: format2.PackNodes(nodes), Values: format2.PackHalves(t.Values)}
	})}
}

func forestOf(f format2.Forest) forest {
	return forest{seq.Map(f.Cuts, func(cuts []float32) boost.Cuts { return cuts }), seq.Map(f.Boosters, boosterOf)}
}

func boosterOf(b format2.Booster) boost.Booster {
	return boost.Booster{Base: b.Base, Trees: seq.Map(b.Trees, func(t format2.Tree) boost.Tree {
		nodes := seq.Map(format2.UnpackNodes(t.Nodes), func(n format2.Node) boost.Node { return boost.Node(n) })
		return boost.Tree{Nodes: nodes, Values: format2.UnpackHalves(t.Values)}
	})}
}
