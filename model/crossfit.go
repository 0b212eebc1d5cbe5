package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/boost"
)

// FitScores learns scores from the labels of a graph's Train split, over the features
// of a recipe. Of the Validation split it reads only which nodes are in it. Rival is the
// log loss of another model: if the trees are behind it, they are spared further work.
func FitScores(ctx context.Context, g *data.Graph, recipe Recipe, rival float64, seed uint64, team *parallel.Team) (*Scores, error) {
	return learnScores(ctx, g, recipe, rival, seed, team, readsNearbyLabels)
}

// Refit is [FitScores] on other labels. It keeps the choices that validation made for these
// scores: whether to read nearby labels, and whether to try learned messages.
func (sc *Scores) Refit(ctx context.Context, g *data.Graph, recipe Recipe, seed uint64, team *parallel.Team) (*Scores, error) {
	rival := 0.0
	if sc.passes != nil {
		rival = math.Inf(1)
	}
	return learnScores(ctx, g, recipe, rival, seed, team, func(*surroundings) bool { return sc.ReadLabels() })
}

func learnScores(ctx context.Context, g *data.Graph, recipe Recipe, rival float64, seed uint64, team *parallel.Team, readsLabels func(*surroundings) bool) (*Scores, error) {
	g = trainingLabels(g)
	sc := &Scores{classes: g.Classes, edges: g.Edges.Len() > 0, relations: relationsOf(g)}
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
	for nth, tenth := range deal(g, sample.Rows, seed) {
		sc.members[tenth] = append(sc.members[tenth], data.HashID(g.IDs[sample.Rows[nth]]))
		sample.FoldOf = append(sample.FoldOf, tenth%folds)
	}
	for _, members := range sc.members {
		slices.Sort(members)
	}
	if err := sc.chooseInputs(g, recipe, team); err != nil {
		return nil, err
	}
	s, _, err := sc.survey(g, team)
	if err != nil {
		return nil, err
	}
	sc.chooseColumns(s)
	if readsLabels(s) {
		sc.setShares(s, sample)
	}
	if err := sc.fitTrees(ctx, s, sample, rival, seed); err != nil {
		return nil, err
	}
	if err := sc.fitLogistic(ctx, s, sample); err != nil {
		return nil, err
	}
	return scoresOf(*sc.toFormat2(), sc.classes) // rounded as in a file
}

// deal returns the tenth of each training node: by class, so that each tenth has its
// share of a rare one; or by whole graphs, if there are enough.
func deal(g *data.Graph, nodes []int32, seed uint64) []int32 {
	random := rand.New(rand.NewPCG(seed, tenths))
	dealt := make([]int32, len(nodes))
	if g.ExampleOf != nil {
		examples := each(nodes, func(node int32) int32 { return g.ExampleOf[node] })
		distinct := slices.Compact(slices.Sorted(slices.Values(examples)))
		if len(distinct) >= 2*tenths {
			order := random.Perm(len(distinct))
			for nth, example := range examples {
				at, _ := slices.BinarySearch(distinct, example)
				dealt[nth] = int32(order[at] % tenths)
			}
			return dealt
		}
	}
	order := random.Perm(len(nodes))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(g.Labels[nodes[a]], g.Labels[nodes[b]]) })
	for at, nth := range order {
		dealt[nth] = int32(at % tenths)
	}
	return dealt
}

// chooseInputs adds to the recipe the graph's aggregates, and principal components
// through which the trees see many counts at once.
func (sc *Scores) chooseInputs(g *data.Graph, recipe Recipe, team *parallel.Team) (err error) {
	const components = 32
	if recipe.Aggregates == nil {
		recipe.Aggregates = currentRules.fitAggregates(g)
	}
	sc.inputs = recipe.Straight().clone()
	sc.inputs.Themes, err = sc.inputs.fitComponents(g, data.Edges{}, components, team)
	return err
}

// chooseColumns gives the trees the components, the numbers and the commonest
// levels, to be spread; and the counts and the next levels, if they are few.
func (sc *Scores) chooseColumns(s *surroundings) {
	const spreadLevels, mostLevels = 16, 128
	counts, firstLevel := len(sc.inputs.Counts), sc.inputs.Size()-oneHotBlock(sc.inputs.Categories).size()
	var levels []int32
	for feature := range int32(s.x.Columns) {
		switch {
		case int(feature) >= firstLevel:
			levels = append(levels, feature)
		case int(feature) >= counts:
			sc.spread = append(sc.spread, feature)
		case counts < manyCounts: // too few for components
			sc.spread = append(sc.spread, feature)
		case counts <= mostRawCounts:
			sc.plain = append(sc.plain, feature)
		}
	}
	frequency := make([]int, s.x.Columns)
	for _, feature := range s.x.Column {
		frequency[feature]++
	}
	slices.SortStableFunc(levels, func(a, b int32) int { return cmp.Compare(frequency[b], frequency[a]) })
	few := min(len(levels), spreadLevels)
	sc.spread = append(sc.spread, levels[:few]...)
	sc.plain = append(sc.plain, levels[few:min(len(levels), mostLevels)]...)
}

// readsNearbyLabels lets the trees read nearby labels, unless the nodes to be predicted
// have far fewer of those than the training nodes, as after a split by graph.
func readsNearbyLabels(s *surroundings) bool {
	const least = 0.5
	validated := slices.Contains(s.graph.Splits, data.Validation)
	var reached, count [2]float64 // of the training nodes, and of those to be predicted
	for node, split := range s.graph.Splits {
		side := 0
		switch {
		case !s.graph.Omitted.Scores(node):
			continue
		case s.known[node] >= 0:
		case split == data.Validation || !validated:
			side = 1
		default:
			continue
		}
		count[side]++
		for at := s.mean.Start[node]; at < s.mean.Start[node+1]; at++ {
			if s.known[s.mean.Column[at]] >= 0 {
				reached[side] += float64(s.mean.Value[at])
			}
		}
	}
	return reached[1] > 0 && reached[1]/count[1] >= least*reached[0]/count[0]
}

func (sc *Scores) setShares(s *surroundings, sample boost.Sample) {
	sc.reach = s.reach()
	sc.shares = make([]float64, sample.Classes)
	for _, label := range sample.Labels {
		sc.shares[label] += 1 / float64(len(sample.Labels))
	}
}

// fitTrees keeps learned messages if they clearly lower the trees' out-of-fold loss.
func (sc *Scores) fitTrees(ctx context.Context, s *surroundings, sample boost.Sample, rival float64, seed uint64) error {
	const worthwhile = 0.03
	settings := boost.Defaults(sample.Classes)
	settings.Seed = seed
	var bins binned
	add := func(columns []column) { bins.add(columns, sample.Rows, s.team) }
	sc.eachColumn(s, add)
	trees, loss, err := bins.fit(ctx, sample, settings, s.team)
	sc.forest = trees
	if err != nil || loss > rival || !sc.suitsMessages(s) {
		return err
	}
	own, _ := sc.ownColumns(s)
	sc.passes, err = sc.fitMessages(ctx, s, own, seed)
	if err != nil {
		return err
	}
	add(sc.messageColumns(s, own))
	trees, withMessages, err := bins.fit(ctx, sample, settings, s.team)
	if withMessages < (1-worthwhile)*loss {
		sc.forest = trees
	} else {
		sc.passes = nil
	}
	return err
}

// fitLogistic fits the linear score, if the counts are too many for trees alone.
func (sc *Scores) fitLogistic(ctx context.Context, s *surroundings, sample boost.Sample) error {
	if len(sc.inputs.Counts) < manyCounts {
		return nil
	}
	alone := *s // each fold has one worker
	alone.team = nil
	t := newTransposes(s)
	sc.logistic = make([]logistic, folds)
	failures := make([]error, folds)
	s.team.Run(folds, func(_, fold int) {
		var nodes []int32
		for nth, node := range sample.Rows {
			if int(sample.FoldOf[nth]) != fold {
				nodes = append(nodes, node)
			}
		}
		sc.logistic[fold], failures[fold] = fitLogistic(ctx, &alone, t, sample.Classes, nodes)
	})
	return cmp.Or(failures...)
}
