package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/scores"
)

// Overview says what a model's predictions rest on, over many nodes. For each class it takes the nodes
// likeliest to be of it, as many as the probabilities expect. It splits their lead for that class as
// [Binding.Explain] does, without the neighbours' messages, and subtracts the terms of the average node.
type Overview struct {
	Importances []Importance  `json:"importances"` // the largest first
	ByClass     [][]ClassTerm `json:"-"`           // the terms that speak for each class, the largest first
}

// Importance is a term's share of what sets the classes apart. The shares sum to 1.
type Importance struct {
	Name    string     `json:"name"`
	With    []NearCopy `json:"with,omitempty"`
	Columns []string   `json:"columns"` // the nodes' columns and sparse features that it is made of
	Share   float64    `json:"share"`
}

// ClassTerm is a term that speaks for a class. Its Value is typical of the class: a median, a share, or a level that marks it.
type ClassTerm struct {
	Contribution
	Overall string // the same of all nodes, unless the Value is a level
}

// Overview summarises the explanations of the nodes that the prediction covers.
func (p *Prediction) Overview(ctx context.Context) (*Overview, error) {
	const longest = 8 // terms for a class
	s, err := p.newSplitter()
	if err != nil {
		return nil, err
	}
	s.subjects = s.until(math.Inf(1))
	classes := p.Grounding.Structure.States
	enough := min(300, max(40, 2400/classes)) // nodes in a sample, each of which is split once for each class
	nodes := slices.DeleteFunc(slices.Clone(s.shuffled), func(node int) bool { return !p.Covers(node) })
	all := newGroup(p.Graph, seq.Thin(nodes, 2*enough))
	o := &Overview{ByClass: make([][]ClassTerm, classes)}
	var overall []scores.Term
	for class := range classes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		members := p.likeliestOf(class, slices.Clone(nodes))
		sampled := newGroup(p.Graph, seq.Thin(members, enough))
		contrast := slices.Repeat([]float64{-1 / float64(classes-1)}, classes)
		contrast[class] = 1
		parts := s.split(append(weighted(sampled.nodes, 1), weighted(all.nodes, -1)...), contrast)
		for _, part := range parts {
			part.Value *= float64(len(members))
			overall = append(overall, part)
		}
		terms := s.positiveTerms(parts)
		for _, t := range terms[:min(len(terms), longest)] {
			shown := ClassTerm{Contribution: s.contribution(t, noValue)}
			shown.Value, shown.Overall = s.typical(t.subject, sampled, all)
			o.ByClass[class] = append(o.ByClass[class], shown)
		}
	}
	o.Importances = s.importances(s.positiveTerms(overall))
	return o, nil
}

func noValue(subject) string { return "" }

// likeliestOf sorts the nodes by their probability of a class, and returns as many as those probabilities sum to.
func (p *Prediction) likeliestOf(class int, nodes []int) []int {
	probability := func(node int) float64 { return p.Probabilities[node*p.Grounding.Structure.States+class] }
	expected := 0.0
	for _, node := range nodes {
		expected += probability(node)
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(probability(b), probability(a)), a-b) })
	return nodes[:max(1, int(math.Round(expected)))]
}

// weighted shares a total equally among some nodes.
func weighted(nodes []int, total float64) []scores.WeightedNode {
	return seq.Map(nodes, func(node int) scores.WeightedNode {
		return scores.WeightedNode{Node: node, Weight: total / float64(len(nodes))}
	})
}

// positiveTerms merges some parts, and keeps the terms of columns that add something, the largest first.
func (s subjects) positiveTerms(parts []scores.Term) []term {
	terms := slices.DeleteFunc(s.merge(parts), func(t term) bool { return t.origin == scores.Bias || t.value <= 0 })
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(b.value, a.value) })
	return terms
}

func (s subjects) importances(terms []term) []Importance {
	total := 0.0
	for _, t := range terms {
		total += t.value
	}
	importances := []Importance{}
	for _, t := range terms {
		c, columns := s.contribution(t, noValue), append([]string{}, s.sources(t.subject)...)
		for _, near := range t.copies {
			columns = append(columns, s.sources(near)...)
		}
		slices.Sort(columns)
		importances = append(importances, Importance{c.Name, c.With, slices.Compact(columns), t.value / total})
	}
	return importances
}
