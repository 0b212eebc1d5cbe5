// Package scores learns a score for each class from the training labels, by boosted trees and
// logistic regression. A template uses the [Scores] as its one block of features.
//
// It is a building block; may change.
package scores

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// The training labels are split into tenths, and each two tenths make a fold.
const tenths, folds = feature.CodeFolds, 5

// Scores are features that were learned from the training labels: for each class, a score by
// boosted trees; for wide data, one by logistic regression; and where it helps, one by logistic
// regression on who the neighbours are. They are cross-fitted: a node of
// a fold is scored by the learners that never saw that fold's labels, and a node whose label is
// not known gets the mean over the folds. Scores are immutable; see [Fit].
type Scores struct {
	classes []string
	inputs  feature.Recipe // the features that the learners read
	plan    feature.Plan   // the trees' columns
	members [tenths]idset.Set

	prior    []float64 // the classes' shares in training; nil if no label is read nearby
	coverage float64   // in training; see neighbour.Memory.Coverage

	revealed inference.Revealed // on the graph at hand; no part of the model
	memo     *memo              // or nil

	forest
	passes   []forest   // of learned messages, or nil
	logistic []logistic // by fold, or nil
	identity *identity  // or nil

	countScale float64 // the linear score's weights of the counts are multiples of its inverse; 0 if they are not
}

// Of returns the learned scores of a recipe, or nil.
func Of(r feature.Recipe) *Scores {
	sc, _ := r.Scores.(*Scores)
	return sc
}

// Classes returns the classes that are scored. The slice is read-only.
func (sc *Scores) Classes() []string { return sc.classes }

// Inputs returns the recipe of the features that the learners read. Its slices are read-only.
func (sc *Scores) Inputs() feature.Recipe { return sc.inputs }

// HasMessages reports whether the trees read learned messages, which need the whole graph.
func (sc *Scores) HasMessages() bool { return sc != nil && sc.passes != nil }

// ReadLabels reports whether a node's scores depend on the known labels near it, or on those that share a code.
func (sc *Scores) ReadLabels() bool { return sc != nil && (sc.prior != nil || sc.ReadRareCodes()) }

// ReadRareCodes reports whether the trees read the labels of the rows that share a rare code, which needs the whole graph.
func (sc *Scores) ReadRareCodes() bool { return sc != nil && sc.plan.ReadsRareCodes() }

// WithoutMembers returns the scores for a graph that has none of the training nodes.
func (sc Scores) WithoutMembers() *Scores {
	sc.memo = nil
	sc.members = [tenths]idset.Set{}
	sc.identity = sc.identity.forgotten(len(sc.classes))
	return &sc
}

// Revealing returns the scores for a graph whose late nodes read further labels.
func (sc Scores) Revealing(revealed inference.Revealed) *Scores {
	sc.memo = nil
	sc.revealed = revealed
	return &sc
}

// A feature is a learner's centred score, scaled and clipped.
const scoreScale, scoreClip = 0.5, 10

// learners names the sets of scores, in their order.
func (sc *Scores) learners() []string {
	names := []string{"the trees'"}
	if sc.logistic != nil {
		names = append(names, "the linear")
	}
	if sc.identity != nil {
		names = append(names, "the neighbours'")
	}
	return names
}

// Guarantees gives none, since scores are made of labels and of neighbours.
func (sc *Scores) Guarantees() feature.Guarantees { return feature.Guarantees{Name: "learned scores"} }

// FittedOn is false, since the fit is not repeated.
func (sc *Scores) FittedOn(*data.Graph) bool { return false }

// Size returns the number of features: one for each learner and class.
func (sc *Scores) Size() int { return len(sc.learners()) * len(sc.classes) }

// Names returns a name for each feature.
func (sc *Scores) Names() (names []string) {
	for _, learner := range sc.learners() {
		for _, class := range sc.classes {
			names = append(names, fmt.Sprintf("%s score for %s", learner, class))
		}
	}
	return names
}

// NormBound bounds the 1-norm of any row.
func (sc *Scores) NormBound() float64 { return float64(sc.Size()) * scoreClip }

// Range bounds <x - x', direction> for any two rows.
func (sc *Scores) Range(direction []float64) (total float64) {
	for _, weight := range direction {
		total += 2 * scoreClip * math.Abs(weight)
	}
	return total
}

// Check reports a part that does not fit the others.
func (sc *Scores) Check() error {
	if err := sc.inputs.Check(); err != nil {
		return err
	}
	classes, features := len(sc.classes), sc.inputs.Size()
	unusable := func(l logistic) bool { return !l.fits((features + 1) * (logisticHops + 1) * classes) }
	switch {
	case classes < 2 || (sc.logistic != nil && len(sc.logistic) != folds):
		return errors.New("learned scores need two classes or more, and learners for each fold")
	case slices.ContainsFunc(sc.logistic, unusable):
		return errors.New("the learned scores do not match their features")
	case sc.prior != nil && (len(sc.prior) != classes || !seq.Finite(sc.prior...)):
		return errors.New("the learned scores need a share for each class")
	}
	for _, pass := range sc.passes {
		if len(pass.cuts) != sc.plan.OwnWidth()+3*classes || sc.prior == nil {
			return errors.New("the learned messages do not match their features")
		}
		if err := pass.check(messageFolds, classes); err != nil {
			return err
		}
	}
	if err := cmp.Or(sc.checkColumns(), sc.identity.check(classes)); err != nil {
		return err
	}
	return sc.forest.check(folds, classes)
}

func (sc *Scores) checkColumns() error {
	columns, err := sc.plan.Check(sc.inputs, sc.classes, sc.prior != nil)
	if err != nil {
		return err
	}
	if sc.HasMessages() {
		columns += messageReductions * len(sc.classes)
	}
	if columns != len(sc.cuts) {
		return fmt.Errorf("the trees have %d columns, and their plan has %d", len(sc.cuts), columns)
	}
	return nil
}

// Bind scores a whole graph, whose only labels are those that may be read.
func (sc *Scores) Bind(g *data.Graph, team *parallel.Team) (feature.Rows, []data.Warning, error) {
	if sc.remembers(g) {
		return sc.memo.rows, sc.memo.notes, nil
	}
	in, notes, err := sc.inMemory(g, team)
	if err != nil {
		return feature.Rows{}, nil, err
	}
	if coverage := in.memory.Coverage(&in.Labels); coverage < sc.coverage/4 {
		text := fmt.Sprintf("the learned scores rely on labelled neighbours, which %.0f%% of the other nodes had in training and %.0f%% have here, "+
			"so the predictions may be poor; give the labelled nodes too, as evidence, or train with --linear", 100*sc.coverage, 100*coverage)
		notes = append(notes, data.Warning{Code: "few-labelled-neighbours", Text: text})
	}
	return sc.compile(in).Rows(), notes, nil
}

// WorkingMemory estimates the bytes that scoring a graph takes. The classes are padded as in a product.
func (sc *Scores) WorkingMemory(nodes, edges, paddedClasses int64) int64 {
	byNode := int64(len(sc.cuts)+4*len(sc.plan.Plain)+3*4*sc.plan.OwnWidth()) + 32*paddedClasses // bins, dense columns and scores
	bytes := sc.inputs.DenseMemory(nodes) + byNode*nodes + 32*edges
	if sc.logistic != nil {
		bytes += 4 * (logisticHops + 1) * paddedClasses * (int64(sc.inputs.Size()) + nodes)
		bytes += 4 * int64(len(sc.logistic)*sc.countWeights()) // which the file holds deflated
	}
	bytes += 4 * int64(len(sc.plan.Codes)*(len(sc.classes)+1)) * nodes
	if sc.identity != nil { // the rows of each id, their means and the scores
		bytes += 3 * 4 * paddedClasses * nodes
	}
	if sc.passes != nil { // m and q on both arcs
		bytes += 16 * int64(len(sc.classes)) * edges
	}
	return bytes
}
