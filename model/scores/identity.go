package scores

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// identity is the linear score on who a node's neighbours are. Their ids are its words:
//
//	score(i) = b + (sum over neighbours j of r_j U_j) / sqrt(sum over neighbours j of r_j^2)
//
// where r_j is the IDF of j, or 0 if j is not among the ids.
type identity struct {
	ids      idset.Set
	rarity   []float32  // r, by id
	logistic []logistic // by fold; without hops
}

// identityName is the score's name in an explanation.
const identityName = "who the neighbours are"

func (n *identity) check(classes int) error {
	if n == nil {
		return nil
	}
	unusable := func(l logistic) bool { return !l.fits((len(n.ids) + 1) * classes) }
	if len(n.logistic) != folds || slices.ContainsFunc(n.logistic, unusable) || !logistic(n.rarity).fits(len(n.ids)) {
		return errors.New("the score on who the neighbours are does not match its ids")
	}
	return nil
}

// forgotten returns the score for another graph, where no id means anything: b alone.
func (n *identity) forgotten(classes int) *identity {
	if n == nil {
		return nil
	}
	return &identity{logistic: seq.Map(n.logistic, func(l logistic) logistic { return l[len(l)-classes:] })}
}

// placesOf returns the place of each node among the ids, or -1.
func (n *identity) placesOf(s *graphInputs) []int32 {
	return seq.Map(s.hashes, func(hash uint64) int32 {
		if place, found := slices.BinarySearch(n.ids, hash); found {
			return int32(place)
		}
		return -1
	})
}

// exprs returns the means over the neighbours of r U for each fold, and then of r^2.
func (n *identity) exprs(s *graphInputs) (exprs []*neighbour.Expr) {
	places, classes := n.placesOf(s), len(s.Classes)
	add := func(width int, weights []float32) {
		own := &neighbour.Expr{Width: width, Term: func(dst product.Dense) {
			for node, place := range places {
				clear(dst.Row(node))
				if place >= 0 {
					product.AddScaled(dst.Row(node), n.rarity[place], weights[int(place)*width:])
				}
			}
		}}
		exprs = append(exprs, own.Over(neighbour.Relation{}, neighbour.Mean))
	}
	for _, l := range n.logistic {
		add(classes, l)
	}
	add(1, n.rarity)
	return exprs
}

// scores takes the result of exprs.
func (n *identity) scores(s *graphInputs, exprs []*neighbour.Expr) product.Dense {
	scores := product.NewDense(s.Graph.Nodes(), len(s.Classes))
	squares, scale := s.neighbours.Rows(exprs[folds]), make([]float32, s.Graph.Nodes())
	for node, degree := range s.neighbours.Degrees(neighbour.Relation{}) {
		if square := squares.Row(node)[0]; square > 0 {
			scale[node] = float32(math.Sqrt(float64(degree) / float64(square)))
		}
	}
	for fold, l := range n.logistic {
		means, offsets := s.neighbours.Rows(exprs[fold]), l[len(l)-scores.Width:]
		for node := range scale {
			weight := s.weightOf(fold, node)
			product.AddScaled(scores.Row(node), weight*scale[node], means.Row(node))
			product.AddScaled(scores.Row(node), weight, offsets)
		}
	}
	return scores
}

// suitsIdentity is true of one whole graph without times. The edges of a link
// join a row to a few of its group by chance, so who those are says nothing.
func suitsIdentity(g *data.Graph) bool {
	return g.Edges.Len() > 0 && g.ExampleOf == nil && g.Omitted == nil && g.Times == nil && !feature.OnlyLinks(g)
}

// fitIdentity returns nil unless the score's out-of-fold loss is clearly below that of the classes' shares.
func fitIdentity(ctx context.Context, s *graphInputs, sample boost.Sample) (*identity, error) {
	const worthwhile = 0.01
	if !suitsIdentity(s.Graph) {
		return nil, nil
	}
	n := chooseIDs(s, sample.Rows)
	if len(n.ids) == 0 {
		return nil, nil
	}
	// Only the training nodes have rows, in the order of the sample.
	in := &feature.Inputs{X: n.words(s, sample.Rows), Labels: neighbour.Labels{Class: sample.Labels}}
	sample.Rows = make([]int32, len(sample.Rows))
	for row := range sample.Rows {
		sample.Rows[row] = int32(row)
	}
	var err error
	n.logistic, err = crossFitLogistic(ctx, in, newTransposes(in.X, nil), sample, s.Team)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, sample.Classes)
	for _, label := range sample.Labels {
		shares[label] += 1 / float64(len(sample.Labels))
	}
	if n.heldLoss(in.X, sample) > (1-worthwhile)*stat.Entropy(shares) {
		return nil, nil
	}
	return n, nil
}

// chooseIDs keeps the nodes that are neighbours of the most training nodes, and of three at least.
func chooseIDs(s *graphInputs, training []int32) *identity {
	const mostIDs = 20_000
	p, nodes := s.memory.All, s.Graph.Nodes()
	frequency, last := make([]int, nodes), slices.Repeat([]int32{-1}, nodes)
	var kept []int32
	for _, node := range training {
		for _, other := range p.Column[p.Start[node]:p.Start[node+1]] {
			if last[other] == node { // a second edge between the two
				continue
			}
			last[other] = node
			frequency[other]++
			if frequency[other] == data.FewestRows {
				kept = append(kept, other)
			}
		}
	}
	byHash := func(a, b int32) int { return cmp.Compare(s.hashes[a], s.hashes[b]) }
	slices.SortFunc(kept, func(a, b int32) int { return cmp.Or(cmp.Compare(frequency[b], frequency[a]), byHash(a, b)) })
	kept = kept[:min(len(kept), mostIDs)]
	slices.SortFunc(kept, byHash)
	n := &identity{}
	for _, node := range kept {
		n.ids = append(n.ids, s.hashes[node])
		n.rarity = append(n.rarity, float32(1+math.Log(float64(1+len(training))/float64(1+frequency[node]))))
	}
	return n
}

// words returns the TF-IDF rows of some nodes.
func (n *identity) words(s *graphInputs, nodes []int32) *product.Sparse {
	p, places := s.memory.All, n.placesOf(s)
	x := &product.Sparse{Columns: len(n.ids), Start: []int{0}}
	for _, node := range nodes {
		first, squares := len(x.Value), 0.0
		for _, other := range p.Column[p.Start[node]:p.Start[node+1]] {
			if place := places[other]; place >= 0 {
				x.Column = append(x.Column, place)
				x.Value = append(x.Value, n.rarity[place])
				squares += float64(n.rarity[place] * n.rarity[place])
			}
		}
		length := float32(math.Sqrt(squares))
		for at := first; at < len(x.Value); at++ {
			x.Value[at] /= length
		}
		x.Start = append(x.Start, len(x.Value))
	}
	return x
}

// heldLoss returns the mean log loss of the rows, each under the weights that never saw it.
func (n *identity) heldLoss(x *product.Sparse, sample boost.Sample) (loss float64) {
	scores, logits := make([]float32, sample.Classes), make([]float64, sample.Classes)
	for row, label := range sample.Labels {
		l := n.logistic[sample.FoldOf[row]]
		copy(scores, l[len(l)-len(scores):])
		for at := x.Start[row]; at < x.Start[row+1]; at++ {
			product.AddScaled(scores, x.Value[at], l[int(x.Column[at])*len(scores):])
		}
		for class, score := range scores {
			logits[class] = float64(score)
		}
		loss += floats.LogSumExp(logits) - logits[label]
	}
	return loss / float64(len(sample.Labels))
}
