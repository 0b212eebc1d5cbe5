package boost

import (
	"math"

	"github.com/ballast-ml/ballast/model/internal/treekernel"
)

// Add adds the scores of some rows to dst, which has a row for each. It adds Base and then
// each tree in turn, so every processor gives the same bits. It is fastest on some hundreds of rows.
func (b *Booster) Add(dst []float32, table Table, rows []int32) {
	s := newScorer(len(b.Base))
	bins := newTiles(table, rows)
	scores := make([]float32, bins.count*tileRows*s.stride)
	for nth := range rows {
		for class, base := range b.Base {
			scores[nth*s.stride+class] = dst[nth*s.classes+class] + base
		}
	}
	for at := range b.Trees {
		s.add(scores, &b.Trees[at], bins)
	}
	for nth := range rows {
		for class := range b.Base {
			dst[nth*s.classes+class] = scores[nth*s.stride+class]
		}
	}
}

// scorer adds trees to rows of scores, which are padded to a stride.
type scorer struct {
	*treekernel.Kernels
	classes, stride int

	steps  [treekernel.MostNodes]treekernel.Step
	values []float32
	leaves [tileRows]uint8
}

func newScorer(classes int) *scorer {
	return &scorer{Kernels: treekernel.Choose(), classes: classes, stride: roundUp(classes, treekernel.Vector)}
}

// add adds each row's leaf to its scores. It also adds some of the tree's values to their padding.
func (s *scorer) add(scores []float32, tree *Tree, bins *tiles) {
	if len(tree.Nodes) > treekernel.MostNodes {
		s.walk(scores, tree, bins)
		return
	}
	steps := s.steps[:0]
	for at, node := range tree.Nodes {
		if node.Left == 0 {
			continue
		}
		if !node.fits(at, len(tree.Nodes), bins.columns) {
			panic("boost: a tree's split names a node or a column that it lacks")
		}
		steps = append(steps, treekernel.NewStep(uint8(at), uint8(node.Left), node.Bin, int(node.Column)))
	}
	s.values = append(s.values[:0], tree.Values[:max(1, len(tree.Nodes))*s.classes]...)
	s.values = append(s.values, make([]float32, treekernel.Vector)...)
	for at := range bins.count {
		s.Route(s.leaves[:], bins.tile(at), steps)
		s.AddLeaves(s.tileOf(scores, at), s.values, s.leaves[:], s.classes, s.stride)
	}
}

// tileOf returns the rows of a tile, among rows of scores.
func (s *scorer) tileOf(scores []float32, at int) []float32 {
	return scores[at*tileRows*s.stride:][:tileRows*s.stride]
}

// walk is add for a tree that is too large for the kernels.
func (s *scorer) walk(scores []float32, tree *Tree, bins *tiles) {
	for row := range bins.count * tileRows {
		tile, at := bins.tile(row/tileRows), 0
		for node := tree.Nodes[0]; node.Left != 0; node = tree.Nodes[at] {
			at = int(node.Left) + above(tile[int(node.Column)*tileRows+row%tileRows], node.Bin)
		}
		for class, value := range tree.Values[at*s.classes:][:s.classes] {
			scores[row*s.stride+class] += value
		}
	}
}

// AppendSoftmax appends the probabilities of some scores.
func AppendSoftmax(dst, scores []float32) []float32 {
	largest := scores[0]
	for _, score := range scores {
		largest = max(largest, score)
	}
	var total float32
	for _, score := range scores {
		power := float32(1)
		if score != largest {
			power = float32(math.Exp(float64(score - largest)))
		}
		dst = append(dst, power)
		total += power
	}
	for at := len(dst) - len(scores); at < len(dst); at++ {
		dst[at] /= total
	}
	return dst
}
