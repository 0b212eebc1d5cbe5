package feature

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Plan lists the columns that the trees read, in their order. A model stores its plan, and
// runs it alike in memory and on shards. To give new models a column, add a [Group] in [NewPlan].
type Plan struct {
	// Aggregated and Plain are features of a recipe; see [Source].
	Aggregated, Plain []int32

	Codes     []Code
	CodePrior []float64 // the classes' shares in training; nil unless the plan reads rare codes

	Groups []Group
}

// Group is a run of columns: those of a source, reduced over the neighbours at some distance.
type Group struct {
	Source   Source
	Hops     int                // 0 for the node itself, 1 or 2
	Reduce   neighbour.Reduce   // empty for 0 hops
	Relation neighbour.Relation // the zero value takes all neighbours alike
}

const (
	// mostRawCounts is how many counts the trees read one by one.
	mostRawCounts = 256

	// mostAggregated is how many columns of the source Own get every reduction.
	mostAggregated = 64
)

// NewPlan chooses the trees' columns for a training graph. They include the classes
// of the labels nearby if in.Prior is set.
func NewPlan(in *Inputs) Plan {
	var p Plan
	p.Codes, p.CodePrior = fitCodes(in)
	p.Aggregated, p.Plain = chooseFeatures(in, p.Codes)
	p.Groups = []Group{{Source: Own}, {Source: Plain}}
	if len(p.Codes) > 0 {
		p.Groups = append(p.Groups, Group{Source: Codes})
	}
	if in.Graph.Edges.Len() == 0 {
		return p
	}
	addIf := func(wanted bool, groups ...Group) {
		if wanted {
			p.Groups = append(p.Groups, groups...)
		}
	}
	var all neighbour.Relation
	// With times, the aggregates of a link already describe all of a group's earlier rows.
	timed := in.Graph.Times != nil
	spread := !timed || !OnlyLinks(in.Graph)
	narrow, labelled, relations := spread && p.OwnWidth() <= mostAggregated, in.Prior != nil, relationsOf(in.Graph)
	addIf(spread, Group{Own, 1, neighbour.Mean, all})
	addIf(narrow, Group{Own, 2, neighbour.Mean, all})
	addIf(narrow && len(in.Recipe.Numbers) > 0, Group{Own, 1, neighbour.Least, all}, Group{Own, 1, neighbour.Greatest, all})
	addIf(labelled, Group{Labels, 1, neighbour.Mean, all}, Group{Labels, 2, neighbour.OutOfFold, all})
	for _, r := range relations {
		timedLink := timed && r.Typed && slices.Contains(in.Graph.Reading.Link, r.Type)
		addIf(spread && !timedLink && p.OwnWidth()*len(relations) <= 2*mostAggregated, Group{Own, 1, neighbour.Mean, r})
		addIf(labelled, Group{Labels, 1, neighbour.Mean, r})
	}
	return p
}

// OnlyLinks reports whether every edge of a graph was made by [data.Graph.Link].
func OnlyLinks(g *data.Graph) bool {
	for kind, edges := range lookup.TypeFrequencies(g) {
		if edges > 0 && !slices.Contains(g.Reading.Link, g.EdgeTypes[kind].Name) {
			return false
		}
	}
	return true
}

// chooseFeatures aggregates the components, the numbers and the commonest levels.
// The counts and the next levels are plain, if they are few. A code stands for its category's plain levels.
func chooseFeatures(in *Inputs, codes []Code) (aggregated, plain []int32) {
	const aggregatedLevels, mostLevels = 16, 128
	counts, firstLevel := len(in.Recipe.Counts), in.Recipe.Size()-oneHotBlock(in.Recipe.Categories).Size()
	var levels []int32
	for feature := range int32(in.X.Columns) {
		switch {
		case int(feature) >= firstLevel:
			levels = append(levels, feature)
		case int(feature) >= counts:
			aggregated = append(aggregated, feature)
		case counts < ManyCounts: // too few for components
			aggregated = append(aggregated, feature)
		case counts <= mostRawCounts:
			plain = append(plain, feature)
		}
	}
	frequency := seq.Frequencies(in.X.Column, in.X.Columns)
	slices.SortStableFunc(levels, func(a, b int32) int { return cmp.Compare(frequency[b], frequency[a]) })
	few := min(len(levels), aggregatedLevels)
	var coded []bool // by level
	for _, category := range in.Recipe.Categories {
		isCode := slices.ContainsFunc(codes, func(c Code) bool { return c.Columns[0] == category.Name })
		coded = append(coded, slices.Repeat([]bool{isCode}, len(category.Levels))...)
	}
	rest := slices.DeleteFunc(levels[few:], func(feature int32) bool { return coded[int(feature)-firstLevel] })
	return append(aggregated, levels[:few]...), append(plain, rest[:min(len(rest), mostLevels-few)]...)
}

// relationsOf returns the weights, and the directions of the commonest edge types.
func relationsOf(g *data.Graph) (relations []neighbour.Relation) {
	const most = 6
	if g.Edges.Weight != nil {
		relations = append(relations, neighbour.Relation{Weighted: true})
	}
	edges := map[data.EdgeType]int{}
	for _, kind := range g.Edges.Type {
		edges[g.EdgeTypes[kind]]++
	}
	kinds := g.CommonEdgeTypes()
	slices.SortStableFunc(kinds, func(a, b data.EdgeType) int { return cmp.Compare(edges[b], edges[a]) })
	for _, kind := range kinds {
		switch {
		case kind.Directed:
			relations = append(relations, neighbour.Relation{Typed: true, Type: kind.Name, Direction: neighbour.In}, neighbour.Relation{Typed: true, Type: kind.Name, Direction: neighbour.Out})
		case len(kinds) > 1:
			relations = append(relations, neighbour.Relation{Typed: true, Type: kind.Name})
		}
	}
	return relations[:min(most, len(relations))]
}

// ReadsRareCodes reports whether the codes are counted from the known labels of the whole graph at hand.
func (p Plan) ReadsRareCodes() bool { return p.CodePrior != nil }

// OwnWidth returns the width of the rows of the source Own.
func (p Plan) OwnWidth() int { return len(p.Aggregated) + 2 }

// Check validates the plan against its recipe, and returns the number of its columns.
// It may have the source Labels only if the model reads labels.
func (p Plan) Check(r Recipe, classes []string, readsLabels bool) (columns int, err error) {
	features := r.Size()
	outside := func(feature int32) bool { return feature < 0 || int(feature) >= features }
	if slices.ContainsFunc(slices.Concat(p.Aggregated, p.Plain), outside) {
		return 0, errors.New("the plan of columns names a feature that its recipe lacks")
	}
	improper := func(share float64) bool { return !(share > 0 && share < 1) }
	if p.ReadsRareCodes() && (len(p.CodePrior) != len(classes) || slices.ContainsFunc(p.CodePrior, improper)) {
		return 0, errors.New("the codes need a share for each class")
	}
	for _, code := range p.Codes {
		if err := code.check(r, len(classes)); err != nil {
			return 0, err
		}
	}
	names := namer{p, r, InputNames(r), classes}
	for _, g := range p.Groups {
		if !g.valid() || g.Source == Labels && !readsLabels {
			return 0, fmt.Errorf("the plan of columns has the group %+v, which cannot be computed", g)
		}
		columns += len(sources[g.Source].names(names))
	}
	return columns, nil
}

func (g Group) valid() bool {
	_, known := sources[g.Source]
	switch {
	case !known || !slices.Contains([]neighbour.Direction{neighbour.Both, neighbour.In, neighbour.Out}, g.Relation.Direction):
		return false
	case g.Source == Labels: // anything else would show a node its own label
		return g.Hops == 1 && g.Reduce == neighbour.Mean || g.Hops == 2 && g.Reduce == neighbour.OutOfFold
	case g.Hops == 0, g.Source == Codes: // a neighbour's code holds the node's own label
		return g == Group{Source: g.Source}
	case g.Reduce == neighbour.Mean:
		return g.Hops == 1 || g.Hops == 2
	}
	return g.Hops == 1 && (g.Reduce == neighbour.Least || g.Reduce == neighbour.Greatest)
}

// suffix ends the names of the group's columns.
func (g Group) suffix() string {
	switch {
	case g.Hops != 1:
		return NameAtHop("", g.Hops)
	case g.Reduce == neighbour.Mean:
		return ", " + g.Relation.String()
	}
	return fmt.Sprintf(", %s %s", g.Reduce, g.Relation)
}
