package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/scores"
)

// splitter splits potentials into parts, which its subjects add up into terms.
type splitter struct {
	*Binding
	subjects
	attributor *scores.Attributor // nil without learned scores
}

func (b *Binding) newSplitter() (s splitter, err error) {
	s = splitter{Binding: b, subjects: newSubjects(b.Graph, b.Model.parts.inputs(), b.team)}
	if t := b.Grounding.Template; t.Recipe.Scores != nil {
		w := t.Weights(b.Model.parts.Omega)
		s.attributor, err = scores.Of(t.Recipe).NewAttributor(feature.TrainingLabels(b.withEvidence()), b.Grounding.Features(), w.Features[0], w.Bias, b.team)
	}
	return s, err
}

// split divides the weighted sum of <contrast, theta> over some nodes, where theta is their potentials.
func (s splitter) split(nodes []scores.WeightedNode, contrast []float64) []scores.Term {
	if s.attributor == nil {
		return s.linearTerms(nodes, contrast)
	}
	return s.attributor.Terms(nodes, contrast)
}

// linearTerms gives each weight its value times the derivative. The share of a
// principal component goes to its counts.
func (b *Binding) linearTerms(nodes []scores.WeightedNode, contrast []float64) []scores.Term {
	t, omega := b.Grounding.Template, b.Model.parts.Omega
	classes := len(t.Classes)
	gradient := inference.Gradient{Node: make([]float64, b.Graph.Nodes()*classes), Tables: make([]float64, len(t.EdgeTypes)*classes*classes)}
	w := t.Weights(omega)
	terms := []scores.Term{{Name: "bias", Origin: scores.Bias}}
	for _, n := range nodes {
		gradient.Node[n.Node*classes] += n.Weight // the first class's derivatives are then the features
		terms[0].Value += n.Weight * floats.Dot(w.Bias, contrast)
	}
	derivative := make([]float64, len(omega))
	b.Grounding.Backward(derivative, gradient)

	names := t.Recipe.Names()
	for hop, rows := range t.Weights(derivative).Features {
		values, weights := make([]float64, len(names)), make([]float64, len(names))
		for at := range names {
			values[at] = rows[at*classes]
			weights[at] = floats.Dot(w.Features[hop][at*classes:][:classes], contrast)
		}
		whole := floats.Dot(values, weights)
		t.Recipe.FoldComponents(weights)
		terms[0].Value += whole - floats.Dot(values, weights) // the components' means
		for at, name := range names {
			if value := values[at] * weights[at]; value != 0 {
				terms = append(terms, scores.Term{Name: name, Origin: scores.OriginOf(hop == 0), Value: value})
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

func sortBySize(terms []Contribution) {
	slices.SortStableFunc(terms, func(a, b Contribution) int { return cmp.Compare(math.Abs(b.LogOdds), math.Abs(a.LogOdds)) })
}
