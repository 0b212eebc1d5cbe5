package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/scores"
)

// The terms of an explanation.

// ownTerms splits theta(first) - theta(second).
func (x explainer) ownTerms(node, first, second int) []Contribution {
	if x.attributor == nil {
		return x.linearTerms(node, first, second)
	}
	contrast := make([]float64, x.Grounding.Structure.States)
	contrast[first], contrast[second] = 1, -1
	return contributionsOf(x.attributor.Terms([]int32{int32(node)}, contrast))
}

// linearTerms gives each weight its value times the derivative. The share of a
// principal component goes to its counts.
func (b *Binding) linearTerms(node, first, second int) []Contribution {
	t, omega := b.Grounding.Template, b.Model.parts.Omega
	classes := len(t.Classes)
	gradient := inference.Gradient{Node: make([]float64, b.Graph.Nodes()*classes), Tables: make([]float64, len(t.EdgeTypes)*classes*classes)}
	gradient.Node[node*classes+first] = 1
	derivative := make([]float64, len(omega))
	b.Grounding.Backward(derivative, gradient)

	w := t.Weights(omega)
	names := t.Recipe.Names()
	terms := []Contribution{{Name: "bias", Kind: KindBias, LogOdds: w.Bias[first] - w.Bias[second]}}
	for hop, rows := range t.Weights(derivative).Features {
		values, weights := make([]float64, len(names)), make([]float64, len(names))
		for feature := range names {
			at := feature * classes
			values[feature] = rows[at+first]
			weights[feature] = w.Features[hop][at+first] - w.Features[hop][at+second]
		}
		whole := floats.Dot(values, weights)
		t.Recipe.FoldComponents(weights)
		terms[0].LogOdds += whole - floats.Dot(values, weights) // the components' means
		kind := KindFeature
		if hop > 0 {
			kind = KindNeighboursFeature
		}
		for at, name := range names {
			term := Contribution{Name: feature.NameAtHop(name, hop), Kind: kind, LogOdds: values[at] * weights[at]}
			if term.LogOdds != 0 {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

func (b *Binding) neighbourTerm(edge, node int, likeliest []int32) Contribution {
	t, s := b.Grounding.Template, b.Grounding.Structure
	kind := t.EdgeTypes[0]
	if s.TableOf != nil {
		kind = t.EdgeTypes[int(s.TableOf[edge])%len(t.EdgeTypes)]
	}
	neighbour, direction := s.Source[edge], "in"
	if int(neighbour) == node {
		neighbour, direction = s.Target[edge], "out"
	}
	if !kind.Directed {
		direction = ""
	}
	id, class := b.Graph.IDs[neighbour], likeliest[neighbour]
	if b.Late(node) && b.Reveals(int(neighbour)) && b.Graph.Times[neighbour] < b.Graph.Times[node] {
		class = b.Revealed.States[neighbour]
	}
	return Contribution{
		Name: "neighbour " + id, Kind: KindNeighbour,
		Neighbour: id, Class: t.Classes[class], EdgeType: kind.Name, Direction: direction,
	}
}

func (b *Binding) newAttributor() (*scores.Attributor, error) {
	t := b.Grounding.Template
	w := t.Weights(b.Model.parts.Omega)
	return scores.Of(t.Recipe).NewAttributor(feature.TrainingLabels(b.withEvidence()), b.Grounding.Features(), w.Features[0], w.Bias, b.team)
}

func contributionsOf(terms []scores.Term) []Contribution {
	kinds := [...]ContributionKind{scores.Bias: KindBias, scores.OwnColumn: KindFeature, scores.NeighboursColumn: KindNeighboursFeature}
	return seq.Map(terms, func(t scores.Term) Contribution {
		return Contribution{Name: t.Name, Kind: kinds[t.Origin], LogOdds: t.Value}
	})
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
	classes := p.Grounding.Structure.States
	members := make([][]int32, classes)
	for node, class := range p.Predicted {
		members[class] = append(members[class], int32(node))
	}
	terms := make([][]Contribution, classes)
	for class, nodes := range members {
		contrast := slices.Repeat([]float64{-1 / float64(classes-1)}, classes)
		contrast[class] = 1
		all := contributionsOf(a.Terms(seq.Thin(nodes, enough), contrast))
		terms[class] = slices.DeleteFunc(all, func(c Contribution) bool { return c.Kind == KindBias })
		sortBySize(terms[class])
	}
	return terms, nil
}

func sortBySize(terms []Contribution) {
	slices.SortStableFunc(terms, func(a, b Contribution) int { return cmp.Compare(math.Abs(b.LogOdds), math.Abs(a.LogOdds)) })
}
