package scores

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Term is one part of a potential.
type Term struct {
	Name   string // of a feature or a column, whether it is the node's own or its neighbours'
	Origin Origin
	Value  float64
}

// Origin says where a [Term] comes from.
type Origin int

// The origins.
const (
	Bias Origin = iota
	OwnColumn
	NeighboursColumn
	Neighbourhood // of no one column
)

// OriginOf returns the origin of a column's term.
func OriginOf(own bool) Origin {
	if own {
		return OwnColumn
	}
	return NeighboursColumn
}

// Attributor splits the potentials of learned scores among the columns that they read.
type Attributor struct {
	scores *Scores
	*graphInputs
	features      *product.Sparse
	weights, bias []float64
	bins          boost.Table
	columns       []feature.Column
	back          transposes    // for the linear score alone
	identity      product.Dense // that score, by node
}

// NewAttributor takes a graph whose only labels are those that may be read, the features X
// that the scores gave it, and the weights of the potentials X U + b.
func (sc *Scores) NewAttributor(g *data.Graph, features *product.Sparse, weights, bias []float64, team *parallel.Team) (*Attributor, error) {
	in, _, err := sc.inMemory(g, team)
	if err != nil {
		return nil, err
	}
	a := &Attributor{scores: sc, graphInputs: in, features: features, weights: weights, bias: bias}
	if sc.logistic != nil {
		a.back = newTransposes(in.X, in.memory.All)
	}
	p := sc.compile(in)
	a.bins, a.columns = p.table()
	if sc.identity != nil {
		a.identity = sc.identity.scores(in, p.identity)
	}
	return a, nil
}

// WeightedNode is a node with its weight in a sum.
type WeightedNode struct {
	Node   int
	Weight float64
}

// Terms splits the weighted sum of <contrast, theta> over some nodes, where theta is their potentials.
func (a *Attributor) Terms(nodes []WeightedNode, contrast []float64) []Term {
	const rounding = 1e-3
	classes := len(a.Classes)
	var byScore []float64
	for row := range slices.Chunk(a.weights, classes) {
		byScore = append(byScore, floats.Dot(row, contrast))
	}
	// By the raw scores, which are centred and scaled to give the features.
	directions := slices.Collect(slices.Chunk(slices.Clone(byScore), classes))
	for _, direction := range directions {
		floats.AddConst(-floats.Sum(direction)/float64(classes), direction)
		floats.Scale(scoreScale, direction)
	}
	l := termSums{place: map[Term]int{}}
	for _, n := range nodes {
		l.add("bias", Bias, n.Weight*floats.Dot(a.bias, contrast))
	}
	rest := -l.total()
	a.addTrees(&l, nodes, directions[0])
	if a.scores.logistic != nil {
		a.addLogistic(&l, nodes, directions[1])
	}
	if a.scores.identity != nil {
		a.addIdentity(&l, nodes, directions[len(directions)-1])
	}
	rest += l.total()
	x := a.features
	for _, n := range nodes {
		for at := x.Start[n.Node]; at < x.Start[n.Node+1]; at++ {
			rest -= n.Weight * byScore[x.Column[at]] * float64(x.Value[at])
		}
	}
	name := "bias"
	if math.Abs(rest) > rounding {
		name = "the limit on large scores"
	}
	l.add(name, Bias, -rest)
	return l.terms
}

func (a *Attributor) addTrees(l *termSums, nodes []WeightedNode, direction []float64) {
	byColumn := make([]float64, len(a.columns))
	weighted := make([]float64, len(direction))
	for fold := range a.scores.boosters {
		for _, n := range nodes {
			if weight := a.weightOf(fold, n.Node); weight > 0 {
				floats.ScaleTo(weighted, float64(weight)*n.Weight, direction)
				l.add("bias", Bias, a.scores.boosters[fold].Explain(byColumn, a.bins.Row(n.Node), weighted))
			}
		}
	}
	for at, c := range a.columns {
		if c.Of == "" {
			l.add(c.Name, Neighbourhood, byColumn[at])
		} else {
			l.add(c.Of, OriginOf(c.Own), byColumn[at])
		}
	}
}

// addLogistic gives each feature, at each hop, its value times its weight.
func (a *Attributor) addLogistic(l *termSums, nodes []WeightedNode, direction []float64) {
	classes, names := len(a.Classes), feature.InputNames(a.Recipe)
	influence, next := product.NewDense(a.Graph.Nodes(), folds), product.NewDense(a.Graph.Nodes(), folds)
	for _, n := range nodes {
		for fold := range folds {
			influence.Row(n.Node)[fold] += a.weightOf(fold, n.Node) * float32(n.Weight)
		}
	}
	values := product.NewDense(len(names), folds)
	for hop := range logisticHops + 1 {
		a.back.xBack.Apply(values, product.Dense{}, influence, a.Team)
		mass := make([]float32, folds)
		for node := range a.Graph.Nodes() {
			product.AddScaled(mass, 1, influence.Row(node))
		}
		weightOf := func(fold, row int) (total float64) {
			for class, weight := range a.scores.logistic[fold][(row*(logisticHops+1)+hop)*classes:][:classes] {
				total += direction[class] * float64(weight)
			}
			return total
		}
		for fold := range folds {
			l.add("bias", Bias, float64(mass[fold])*weightOf(fold, len(names)))
		}
		for row, name := range names {
			total := 0.0
			for fold, value := range values.Row(row) {
				total += float64(value) * weightOf(fold, row)
			}
			l.add(name, OriginOf(hop == 0), total)
		}
		a.back.meanBack.Apply(next, product.Dense{}, influence, a.Team)
		influence, next = next, influence
	}
}

// addIdentity gives the score on who the neighbours are one term, apart from its offsets.
func (a *Attributor) addIdentity(l *termSums, nodes []WeightedNode, direction []float64) {
	for _, n := range nodes {
		for class, score := range a.identity.Row(n.Node) {
			var offset float32
			for fold, weights := range a.scores.identity.logistic {
				offset += a.weightOf(fold, n.Node) * weights[len(weights)-len(direction)+class]
			}
			weight := direction[class] * n.Weight
			l.add("bias", Bias, weight*float64(offset))
			l.add(identityName, Neighbourhood, weight*float64(score-offset))
		}
	}
}

// termSums sums the terms that share a name and an origin.
type termSums struct {
	terms []Term
	place map[Term]int
}

func (l *termSums) add(name string, origin Origin, value float64) {
	if value == 0 {
		return
	}
	key := Term{Name: name, Origin: origin}
	at, found := l.place[key]
	if !found {
		at = len(l.terms)
		l.place[key] = at
		l.terms = append(l.terms, key)
	}
	l.terms[at].Value += value
}

func (l *termSums) total() (total float64) {
	for _, term := range l.terms {
		total += term.Value
	}
	return total
}
