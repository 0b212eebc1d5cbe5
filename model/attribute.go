package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// attributor splits a model's learned scores among the columns that they read.
type attributor struct {
	*Scores
	*surroundings
	grounding *Grounding
	weights   Weights
	bins      boost.Table
	columns   []column
	back      transposes // for the linear score alone
}

func (b *Binding) newAttributor() (*attributor, error) {
	t := b.Grounding.Template
	a := &attributor{Scores: t.Recipe.Scores, grounding: b.Grounding, weights: t.Weights(b.Model.parts.Omega)}
	var err error
	a.surroundings, _, err = a.survey(trainingLabels(b.withEvidence()), b.team)
	if err != nil {
		return nil, err
	}
	if a.logistic != nil {
		a.back = newTransposes(a.surroundings)
	}
	a.bins, a.columns, err = a.table(a.surroundings)
	return a, err
}

// ScoreTerms says what a model's learned scores rest on. For each class, it splits the
// lead of that class's potential over the mean of the others, as [Binding.Explain] does,
// and averages the terms over some nodes that are predicted to be of it. The largest
// in size come first. It returns nil for a model without learned scores.
func (p *Prediction) ScoreTerms() ([][]Contribution, error) {
	const enough = 300 // nodes a class
	if p.Grounding.Template.Recipe.Scores == nil {
		return nil, nil
	}
	a, err := p.newAttributor()
	if err != nil {
		return nil, err
	}
	classes := len(a.classes)
	members := make([][]int32, classes)
	for node, class := range p.Predicted {
		members[class] = append(members[class], int32(node))
	}
	terms := make([][]Contribution, classes)
	for class, nodes := range members {
		contrast := slices.Repeat([]float64{-1 / float64(classes-1)}, classes)
		contrast[class] = 1
		terms[class] = slices.DeleteFunc(a.terms(thinned(nodes, enough), contrast), func(c Contribution) bool { return c.Kind == "bias" })
		sortBySize(terms[class])
	}
	return terms, nil
}

func sortBySize(terms []Contribution) {
	slices.SortStableFunc(terms, func(a, b Contribution) int { return cmp.Compare(math.Abs(b.LogOdds), math.Abs(a.LogOdds)) })
}

// terms splits the mean of <contrast, theta> over some nodes.
func (a *attributor) terms(nodes []int32, contrast []float64) []Contribution {
	const rounding = 1e-3
	classes := len(a.classes)
	var byScore []float64
	for row := range slices.Chunk(a.weights.Features[0], classes) {
		byScore = append(byScore, floats.Dot(row, contrast))
	}
	// By the raw scores, which are centred and scaled to give the features.
	directions := slices.Collect(slices.Chunk(slices.Clone(byScore), classes))
	for _, direction := range directions {
		floats.AddConst(-floats.Sum(direction)/float64(classes), direction)
		floats.Scale(scoreScale, direction)
	}
	l := ledger{place: map[[2]string]int{}}
	l.add("bias", "bias", floats.Dot(a.weights.Bias, contrast))
	rest := -l.total()
	a.addTrees(&l, nodes, directions[0])
	if a.logistic != nil {
		a.addLogistic(&l, nodes, directions[1])
	}
	rest += l.total()
	x := a.grounding.features
	for _, node := range nodes {
		for at := x.Start[node]; at < x.Start[node+1]; at++ {
			rest -= byScore[x.Column[at]] * float64(x.Value[at]) / float64(len(nodes))
		}
	}
	name := "bias"
	if math.Abs(rest) > rounding {
		name = "the limit on large scores"
	}
	l.add(name, "bias", -rest)
	return l.terms
}

func (a *attributor) addTrees(l *ledger, nodes []int32, direction []float64) {
	byColumn := make([]float64, len(a.columns))
	weighted := make([]float64, len(direction))
	for fold := range a.boosters {
		for _, node := range nodes {
			if weight := a.weightOf(fold, int(node)); weight > 0 {
				floats.ScaleTo(weighted, float64(weight)/float64(len(nodes)), direction)
				l.add("bias", "bias", a.boosters[fold].Explain(byColumn, a.bins.Row(int(node)), weighted))
			}
		}
	}
	for at, c := range a.columns {
		l.add(c.name, featureKind(c.own), byColumn[at])
	}
}

// addLogistic gives each feature, at each hop, its value times its weight.
func (a *attributor) addLogistic(l *ledger, nodes []int32, direction []float64) {
	classes, names := len(a.classes), a.inputNames()
	reach, next := product.NewDense(a.graph.Nodes(), folds), product.NewDense(a.graph.Nodes(), folds)
	for _, node := range nodes {
		for fold := range folds {
			reach.Row(int(node))[fold] = a.weightOf(fold, int(node)) / float32(len(nodes))
		}
	}
	values := product.NewDense(len(names), folds)
	for hop := range logisticHops + 1 {
		a.back.xBack.Apply(values, product.Dense{}, reach, a.team)
		mass := make([]float32, folds)
		for node := range a.graph.Nodes() {
			addScaled(mass, 1, reach.Row(node))
		}
		weightOf := func(fold, row int) (total float64) {
			for class, weight := range a.logistic[fold][(row*(logisticHops+1)+hop)*classes:][:classes] {
				total += direction[class] * float64(weight)
			}
			return total
		}
		for fold := range folds {
			l.add("bias", "bias", float64(mass[fold])*weightOf(fold, len(names)))
		}
		for feature, name := range names {
			total := 0.0
			for fold, value := range values.Row(feature) {
				total += float64(value) * weightOf(fold, feature)
			}
			l.add(Template{}.FeatureName(name, hop), featureKind(hop == 0), total)
		}
		a.back.meanBack.Apply(next, product.Dense{}, reach, a.team)
		reach, next = next, reach
	}
}

func featureKind(own bool) string {
	if own {
		return "feature"
	}
	return "neighbours' feature"
}

// ledger sums the terms that share a name and a kind.
type ledger struct {
	terms []Contribution
	place map[[2]string]int
}

func (l *ledger) add(name, kind string, value float64) {
	if value == 0 {
		return
	}
	key := [2]string{kind, name}
	at, found := l.place[key]
	if !found {
		at = len(l.terms)
		l.place[key] = at
		l.terms = append(l.terms, Contribution{Name: name, Kind: kind})
	}
	l.terms[at].LogOdds += value
}

func (l *ledger) total() (total float64) {
	for _, term := range l.terms {
		total += term.LogOdds
	}
	return total
}
