package scores

import (
	"errors"
	"math"

	"github.com/ballast-ml/ballast/model/feature"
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
	}
	for at, c := range sc.inputs.Components {
		s.Loadings = append(s.Loadings, format3.NewGrid(c.Loadings, feature.LoadingScale))
		s.Inputs.Components[at].Loadings = nil
	}
	for _, l := range sc.logistic {
		if sc.countScale > 0 {
			s.Counts = append(s.Counts, format3.NewGrid(l[:sc.countWeights()], sc.countScale))
			l = l[sc.countWeights():]
		}
		s.Logistic = append(s.Logistic, l.pack())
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
	if err := sc.decodeGrids(s); err != nil {
		return nil, err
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

func (sc *Scores) decodeGrids(s *format3.Scores) (err error) {
	if (s.Loadings != nil && len(s.Loadings) != len(sc.inputs.Components)) || (s.Counts != nil && len(s.Counts) != len(sc.logistic)) {
		return errors.New("the learned scores do not match their rounded weights")
	}
	for at, grid := range s.Loadings {
		sc.inputs.Components[at].Loadings, err = grid.Values(len(sc.inputs.Counts))
		if err != nil {
			return err
		}
	}
	for fold, grid := range s.Counts {
		weights, err := grid.Values(sc.countWeights())
		if err != nil {
			return err
		}
		sc.logistic[fold] = append(weights, sc.logistic[fold]...)
		sc.countScale = grid.Scale
	}
	return nil
}

// countWeights returns how many of a linear score's weights belong to the counts. They come first.
func (sc *Scores) countWeights() int {
	return len(sc.inputs.Counts) * (logisticHops + 1) * len(sc.classes)
}

// chooseCountScale returns a power of two that rounds the counts' weights to half of their root mean square or finer.
// That adds at most 2% to their variance, and since the counts have unit length, moves a score by about 0.01.
func (sc *Scores) chooseCountScale() float64 {
	const coarsest, finest = 32, 1 << 12
	squares := 0.0
	for _, l := range sc.logistic {
		for _, weight := range l[:sc.countWeights()] {
			squares += float64(weight) * float64(weight)
		}
	}
	typical := math.Sqrt(squares / float64(len(sc.logistic)*sc.countWeights()))
	return max(coarsest, min(finest, math.Exp2(math.Ceil(math.Log2(2/typical)))))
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
