package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// The training labels are dealt into tenths, and each two of those make a fold.
const tenths, folds = 10, 5

// Scores are feature functions that were learned from the training labels: for each
// class, a score by boosted trees and, for wide data, one by logistic regression. Each
// fold has learners that never saw its labels. A node of a fold gets their scores, and
// a node whose label is not known the mean over the folds. They are immutable; see [FitScores].
type Scores struct {
	classes []string
	inputs  Recipe // the features that the learners read
	members [tenths]idSet

	// The trees' columns are made of these features; see eachColumn. Those that
	// are spread are also aggregated over the neighbours, if there were edges.
	spread, plain []int32
	edges         bool
	relations     []relation
	shares        []float64 // of the classes in training; nil if no label is read nearby

	reach float64 // in training; see surroundings.reach

	revealed inference.Revealed // on the graph at hand; no part of the model

	forest
	passes   []forest   // of learned messages, or nil
	logistic []logistic // by fold, or nil
}

// ReadLabels reports whether a node's scores depend on the known labels near it.
func (sc *Scores) ReadLabels() bool { return sc != nil && sc.shares != nil }

// withoutMembers returns the scores for a graph that has none of the training nodes.
func (sc Scores) withoutMembers() *Scores {
	sc.members = [tenths]idSet{}
	return &sc
}

// revealing returns the scores for a graph whose late nodes hear further labels.
func (sc Scores) revealing(revealed inference.Revealed) *Scores {
	sc.revealed = revealed
	return &sc
}

// scoreBlock is the centred scores of each learner, halved and clipped.
type scoreBlock struct{ *Scores }

const scoreScale, scoreClip = 0.5, 10

// learners counts the sets of scores.
func (b scoreBlock) learners() int {
	if b.logistic == nil {
		return 1
	}
	return 2
}

func (b scoreBlock) Account() Account { return Account{Name: "learned scores"} }

func (b scoreBlock) FittedOn(*data.Graph) bool { return false }

func (b scoreBlock) size() int { return b.learners() * len(b.classes) }

func (b scoreBlock) names() (names []string) {
	for _, learner := range []string{"the trees'", "the linear"}[:b.learners()] {
		for _, class := range b.classes {
			names = append(names, fmt.Sprintf("%s score for %s", learner, class))
		}
	}
	return names
}

func (b scoreBlock) norms() (fixed float64, fitted []float64) {
	return float64(b.size()) * scoreClip, nil
}

func (b scoreBlock) span(direction []float64) (total float64) {
	for _, weight := range direction {
		total += 2 * scoreClip * math.Abs(weight)
	}
	return total
}

func (b scoreBlock) check() error {
	if b.inputs.Scores != nil {
		return errors.New("learned scores cannot read other learned scores")
	}
	classes, features := len(b.classes), b.inputs.Size()
	outside := func(feature int32) bool { return feature < 0 || int(feature) >= features }
	huge := func(weight float32) bool { return !(math.Abs(float64(weight)) < 1e6) }
	unusable := func(l logistic) bool {
		return len(l) != (features+1)*(logisticHops+1)*classes || slices.ContainsFunc(l, huge)
	}
	switch {
	case classes < 2 || (b.logistic != nil && len(b.logistic) != folds):
		return errors.New("learned scores need two classes or more, and learners for each fold")
	case slices.ContainsFunc(slices.Concat(b.spread, b.plain), outside) || slices.ContainsFunc(b.logistic, unusable):
		return errors.New("the learned scores do not match their features")
	case b.shares != nil && (len(b.shares) != classes || !finite(b.shares...)):
		return errors.New("the learned scores need a share for each class")
	}
	for _, pass := range b.passes {
		if len(pass.cuts) != b.ownWidth()+3*classes || b.shares == nil {
			return errors.New("the learned messages do not match their features")
		}
		if err := pass.check(messageFolds, classes); err != nil {
			return err
		}
	}
	return cmp.Or(b.forest.check(folds, classes), b.inputs.check())
}

func (b scoreBlock) bind(g *data.Graph, team *parallel.Team) (r rows, notes []string, err error) {
	s, notes, err := b.survey(g, team)
	if err != nil {
		return r, nil, err
	}
	if s.reach() < b.reach/4 {
		notes = append(notes, fmt.Sprintf("the learned scores rely on labelled neighbours, which %.0f%% of the other nodes had in training and %.0f%% have here, "+
			"so the predictions may be poor; give the labelled nodes too, as evidence, or use --linear", 100*b.reach, 100*s.reach()))
	}
	table, _, err := b.table(s)
	if err != nil {
		return r, nil, err
	}
	learned := []product.Dense{b.treeScores(s, table)}
	if b.logistic != nil {
		learned = append(learned, b.logisticScores(s))
	}
	r.entries = g.Nodes() * b.size()
	r.write = func(x *rowWriter, node int) {
		for learner, scores := range learned {
			writeScores(x, learner, scores.Row(node))
		}
	}
	return r, notes, nil
}

// writeScores centres one learner's scores for a node in place, and writes them halved and clipped.
func writeScores(x *rowWriter, learner int, row []float32) {
	centre(row)
	for class, score := range row {
		x.set(int32(learner*len(row)+class), max(-scoreClip, min(scoreClip, scoreScale*float64(score))))
	}
}

// survey prepares a graph whose only labels are those that may be read.
func (sc *Scores) survey(g *data.Graph, team *parallel.Team) (*surroundings, []string, error) {
	x, notes, err := featureMatrix(g, team, sc.inputs.Blocks()...)
	if err != nil {
		return nil, nil, err
	}
	s := &surroundings{graph: g, team: team, x: x, revealed: sc.revealed, tenth: make([]int8, g.Nodes())}
	s.mean = neighbourMean(g, discounted(g.Edges, 1), "")
	s.known = Template{Classes: sc.classes}.Labels(g)
	if len(sc.inputs.Counts) <= mostRawCounts {
		s.counts, _, err = featureMatrix(g, team, tfidfBlock{counts: sc.inputs.Counts, raw: true})
		if err != nil {
			return nil, nil, err
		}
	}
	team.Ranges(g.Nodes(), rowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			s.tenth[node] = sc.tenthOf(g.IDs[node], s.known[node] >= 0)
		}
	})
	return s, notes, nil
}

// tenthOf returns the tenth that a node was dealt to in training. Any other node gets
// one by its id if its label is known, so that it too can be hidden from itself; else -1.
func (sc *Scores) tenthOf(id string, known bool) int8 {
	hash := data.HashID(id)
	for tenth, members := range sc.members {
		if _, found := slices.BinarySearch(members, hash); found {
			return int8(tenth)
		}
	}
	if known {
		return int8(hash % tenths)
	}
	return -1
}

// weightOf returns how much a fold's learners count in a node's scores.
func (s *surroundings) weightOf(fold, node int) float32 {
	switch tenth := int(s.tenth[node]); {
	case tenth < 0:
		return 1.0 / folds
	case tenth%folds == fold:
		return 1
	}
	return 0
}

// table returns the bins of the trees' columns, and those columns without their values.
func (sc *Scores) table(s *surroundings) (table boost.Table, all []column, err error) {
	table = boost.Table{Columns: len(sc.cuts), Bins: make([]uint8, s.graph.Nodes()*len(sc.cuts))}
	sc.eachColumn(s, func(columns []column) {
		first := len(all)
		for _, c := range columns {
			all = append(all, column{name: c.name, own: c.own})
		}
		if len(all) > len(sc.cuts) {
			return
		}
		s.team.Ranges(s.graph.Nodes(), rowsPerTask, func(from, to int) {
			for node := from; node < to; node++ {
				for at, c := range columns {
					table.Row(node)[first+at] = sc.cuts[first+at].Bin(c.value(node))
				}
			}
		})
	})
	if len(all) != len(sc.cuts) {
		return table, nil, fmt.Errorf("%w: its trees have %d columns, not %d", ErrDamaged, len(sc.cuts), len(all))
	}
	return table, all, nil
}

func (sc *Scores) treeScores(s *surroundings, table boost.Table) product.Dense {
	classes := len(sc.classes)
	scores := product.NewDense(s.graph.Nodes(), classes)
	s.team.Ranges(s.graph.Nodes(), rowsPerTask/4, func(from, to int) {
		for fold := range sc.boosters {
			var nodes []int32
			for node := from; node < to; node++ {
				if s.weightOf(fold, node) > 0 {
					nodes = append(nodes, int32(node))
				}
			}
			own := make([]float32, len(nodes)*classes)
			sc.boosters[fold].Add(own, table, nodes)
			for nth, node := range nodes {
				addScaled(scores.Row(int(node)), s.weightOf(fold, int(node)), own[nth*classes:])
			}
		}
	})
	return scores
}

func (sc *Scores) logisticScores(s *surroundings) product.Dense {
	scores, each := product.NewDense(s.graph.Nodes(), len(sc.classes)), newScorer(s, len(sc.classes))
	for fold, weights := range sc.logistic {
		each.score(weights)
		for node := range s.graph.Nodes() {
			addScaled(scores.Row(node), s.weightOf(fold, node), each.scores.Row(node))
		}
	}
	return scores
}

func centre(scores []float32) {
	var mean float32
	for _, score := range scores {
		mean += score / float32(len(scores))
	}
	for at := range scores {
		scores[at] -= mean
	}
}

func addScaled(dst []float32, factor float32, values []float32) {
	for at := range dst {
		dst[at] += factor * values[at]
	}
}
