package scores

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
)

// Fit learns scores from the labels of a graph's Train split, over the features
// of a recipe. Of the Validation split it reads only which nodes are in it.
// If the trees' log loss is above baselineLoss, learned messages are not tried. See [Scores.WithoutMemo].
func Fit(ctx context.Context, g *data.Graph, recipe feature.Recipe, baselineLoss float64, seed uint64, team *parallel.Team) (*Scores, error) {
	return learnScores(ctx, g, recipe, baselineLoss, seed, team, readsNearbyLabels)
}

// Refit is [Fit] on other labels. It keeps the choices that validation made for these
// scores: whether to read nearby labels, and whether to try learned messages.
func (sc *Scores) Refit(ctx context.Context, g *data.Graph, recipe feature.Recipe, seed uint64, team *parallel.Team) (*Scores, error) {
	baselineLoss := 0.0
	if sc.passes != nil {
		baselineLoss = math.Inf(1)
	}
	return learnScores(ctx, g, recipe, baselineLoss, seed, team, func(*graphInputs) bool { return sc.prior != nil })
}

func learnScores(ctx context.Context, g *data.Graph, recipe feature.Recipe, baselineLoss float64, seed uint64, team *parallel.Team, readsLabels func(*graphInputs) bool) (*Scores, error) {
	g = feature.TrainingLabels(g)
	sc := &Scores{classes: g.Classes}
	sample := boost.Sample{Classes: len(g.Classes), Folds: folds}
	for node, label := range g.Labels {
		if label != data.Unlabelled && g.Omitted.Scores(node) {
			sample.Rows = append(sample.Rows, int32(node))
			sample.Labels = append(sample.Labels, label)
		}
	}
	if len(sample.Rows) < tenths || len(g.Classes) < 2 {
		return nil, errors.New("learned scores need ten training labels or more, of two classes or more")
	}
	for nth, tenth := range assignTenths(g, sample.Rows, seed) {
		sc.members[tenth] = append(sc.members[tenth], data.HashID(g.IDs[sample.Rows[nth]]))
		sample.FoldOf = append(sample.FoldOf, tenth%folds)
	}
	for _, members := range sc.members {
		slices.Sort(members)
	}
	var err error
	sc.inputs, err = recipe.ForTrees(g, team)
	if err != nil {
		return nil, err
	}
	s, notes, err := sc.inMemory(g, team)
	if err != nil {
		return nil, err
	}
	if readsLabels(s) {
		sc.setPrior(s, sample)
	}
	sc.plan = feature.NewPlan(s.Inputs)
	table, err := sc.fitTrees(ctx, s, sample, baselineLoss, seed)
	if err != nil {
		return nil, err
	}
	if err := sc.fitLogistic(ctx, s, sample); err != nil {
		return nil, err
	}
	sc.identity, err = fitIdentity(ctx, s, sample)
	if err != nil {
		return nil, err
	}
	sc, err = Decode(sc.Encode(), sc.classes) // rounded as in a file
	if err != nil {
		return nil, err
	}
	sc.memo = &memo{graph: unlabelled(g), labels: s.Labels.Class, rows: sc.compileLinear(s).rows(table), notes: notes}
	return sc, nil
}

// readsNearbyLabels lets the trees read nearby labels, unless the nodes to be predicted
// have far fewer of those than the training nodes, as after a split by graph.
func readsNearbyLabels(s *graphInputs) bool {
	const least = 0.5
	validated := slices.Contains(s.Graph.Splits, data.Validation)
	var reached, count [2]float64 // of the training nodes, and of those to be predicted
	for node, split := range s.Graph.Splits {
		side := 0
		switch {
		case !s.Graph.Omitted.Scores(node):
			continue
		case s.Labels.Class[node] >= 0:
		case split == data.Validation || !validated:
			side = 1
		default:
			continue
		}
		count[side]++
		for at := s.memory.All.Start[node]; at < s.memory.All.Start[node+1]; at++ {
			if s.Labels.Class[s.memory.All.Column[at]] >= 0 {
				reached[side] += float64(s.memory.All.Value[at])
			}
		}
	}
	return reached[1] > 0 && reached[1]/count[1] >= least*reached[0]/count[0]
}

func (sc *Scores) setPrior(s *graphInputs, sample boost.Sample) {
	sc.coverage = s.memory.Coverage(&s.Labels)
	sc.prior = make([]float64, sample.Classes)
	for _, label := range sample.Labels {
		sc.prior[label] += 1 / float64(len(sample.Labels))
	}
	s.Prior = sc.prior
}

// fitTrees keeps learned messages if they clearly lower the trees' out-of-fold loss. It returns every node's bins.
func (sc *Scores) fitTrees(ctx context.Context, s *graphInputs, sample boost.Sample, baselineLoss float64, seed uint64) (boost.Table, error) {
	const worthwhile = 0.03
	settings := boost.Defaults(sample.Classes)
	settings.Seed = seed
	settings.EveryBin = s.Graph.Times != nil && len(s.Graph.Reading.Link) > 0 // a rare event may lie beyond one threshold of an aggregate
	width, err := sc.plan.Check(sc.inputs, sc.classes, sc.prior != nil)
	if err != nil {
		return boost.Table{}, err
	}
	bins := newBinned(s.Graph.Nodes(), width)
	s.run(sc.plan.Compile(s.Inputs, s.neighbours), func(columns []feature.Column) { bins.add(columns, sample.Rows, s.Team) })
	trees, loss, err := bins.fit(ctx, sample, settings, s.Team)
	sc.forest = trees
	if err != nil || loss > baselineLoss || !sc.suitsMessages(s) {
		return bins.table, err
	}
	own := sc.plan.Compile(s.Inputs, s.neighbours).Own()
	sc.passes, err = sc.fitMessages(ctx, s, own, seed)
	if err != nil {
		return boost.Table{}, err
	}
	wide := bins.widened(messageReductions * len(sc.classes))
	wide.add(sc.messageColumns(s, own), sample.Rows, s.Team)
	trees, withMessages, err := wide.fit(ctx, sample, settings, s.Team)
	if withMessages < (1-worthwhile)*loss {
		sc.forest = trees
		return wide.table, err
	}
	sc.passes = nil
	return bins.table, err
}

// fitLogistic fits the linear score, if the counts are too many for trees alone.
func (sc *Scores) fitLogistic(ctx context.Context, s *graphInputs, sample boost.Sample) (err error) {
	if len(sc.inputs.Counts) < feature.ManyCounts {
		return nil
	}
	alone := *s.Inputs
	alone.Team = nil
	sc.logistic, err = crossFitLogistic(ctx, &alone, newTransposes(s.X, s.memory.All), sample, s.Team)
	if err != nil {
		return err
	}
	sc.countScale = sc.chooseCountScale()
	return nil
}
