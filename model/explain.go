package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
)

// Explanation splits a node's log-odds, ln(mu_predicted / mu_runnerUp) before
// calibration, into terms that sum to it.
type Explanation struct {
	Node      string  `json:"node"`
	Predicted string  `json:"predicted"`
	RunnerUp  string  `json:"runner_up"`
	LogOdds   float64 `json:"log_odds"`

	// Known is true if the node is evidence, and so predicted as its label. The
	// terms are then those it would have without its own label.
	Known bool `json:"known"`

	Contributions []Contribution   `json:"contributions"` // the largest in size first
	Status        inference.Status `json:"inference"`
}

// Contribution is one term of an [Explanation].
type Contribution struct {
	Name    string  `json:"name"`
	Kind    string  `json:"kind"` // "feature", "neighbours' feature", "bias" or "neighbour"
	LogOdds float64 `json:"log_odds"`

	// For a neighbour's message: its id, its predicted class, the edge's type,
	// and for a directed edge "in" or "out".
	Neighbour string `json:"neighbour,omitempty"`
	Class     string `json:"class,omitempty"`
	EdgeType  string `json:"edge_type,omitempty"`
	Direction string `json:"direction,omitempty"`
}

// Explain says why marginal inference gives a node its class.
func (b *Binding) Explain(ctx context.Context, id string) (*Explanation, error) {
	node, found := b.Graph.Find(id)
	if !found {
		if at := slices.IndexFunc(b.Graph.IDs, func(other string) bool { return strings.EqualFold(other, id) }); at >= 0 {
			return nil, fmt.Errorf("no node has the id %q; did you mean %q?", id, b.Graph.IDs[at])
		}
		return nil, fmt.Errorf("no node has the id %q", id)
	}
	classes := b.Grounding.Template.Classes
	field := b.Field()
	field.Evidence = slices.Clone(field.Evidence)
	field.Evidence[node] = inference.Free
	solver, err := inference.NewSolver(field.Structure, b.team)
	if err != nil {
		return nil, err
	}
	marginals := make([]float64, len(field.Node))
	e := &Explanation{Node: id, Known: b.Evidence[node] != inference.Free}
	e.Status, err = solver.Solve(ctx, marginals, field.Potentials, b.Model.InferenceSettings(b.Options.Tolerance))
	if err != nil {
		return nil, err
	}
	likeliest := Likeliest(marginals, field.States)

	// The log-belief ranks the classes even where their marginals underflow.
	belief := slices.Clone(field.Node[node*field.States:][:field.States])
	var edges []int
	for edge, source := range field.Source {
		if int(source) == node || int(field.Target[edge]) == node {
			edges = append(edges, edge)
			floats.Add(belief, solver.Message(edge, node))
		}
	}
	first, second := int(likeliest[node]), -1
	if e.Known {
		first = int(b.Evidence[node])
	}
	for class, value := range belief {
		if class != first && (second < 0 || value > belief[second]) {
			second = class
		}
	}
	e.Predicted, e.RunnerUp = classes[first], classes[second]
	e.LogOdds = belief[first] - belief[second]
	e.Contributions, err = b.ownTerms(node, first, second)
	if err != nil {
		return nil, err
	}
	for _, edge := range edges {
		message := solver.Message(edge, node)
		term := b.neighbourTerm(edge, node, likeliest)
		term.LogOdds = message[first] - message[second]
		e.Contributions = append(e.Contributions, term)
	}
	sortBySize(e.Contributions)
	return e, nil
}

// ownTerms splits theta(first) - theta(second).
func (b *Binding) ownTerms(node, first, second int) ([]Contribution, error) {
	if b.Grounding.Template.Recipe.Scores == nil {
		return b.linearTerms(node, first, second), nil
	}
	a, err := b.newAttributor()
	if err != nil {
		return nil, err
	}
	contrast := make([]float64, len(a.classes))
	contrast[first], contrast[second] = 1, -1
	return a.terms([]int32{int32(node)}, contrast), nil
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
	terms := []Contribution{{Name: "bias", Kind: "bias", LogOdds: w.Bias[first] - w.Bias[second]}}
	for hop, rows := range t.Weights(derivative).Features {
		values, weights := make([]float64, len(names)), make([]float64, len(names))
		for feature := range names {
			at := feature * classes
			values[feature] = rows[at+first]
			weights[feature] = w.Features[hop][at+first] - w.Features[hop][at+second]
		}
		whole := floats.Dot(values, weights)
		t.Recipe.tfidf().foldComponents(weights)
		terms[0].LogOdds += whole - floats.Dot(values, weights) // the components' means
		for feature, name := range names {
			term := Contribution{Name: t.FeatureName(name, hop), Kind: featureKind(hop == 0), LogOdds: values[feature] * weights[feature]}
			if term.LogOdds != 0 {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// FeatureName describes a feature of the recipe as it enters at a hop.
func (t Template) FeatureName(name string, hop int) string {
	switch {
	case hop > 1:
		return fmt.Sprintf("%s, %d steps away", name, hop)
	case hop == 1:
		return name + ", among neighbours"
	}
	return name
}

func (b *Binding) neighbourTerm(edge, node int, likeliest []int32) Contribution {
	t, s := b.Grounding.Template, b.Grounding.Structure
	kind := t.EdgeTypes[0]
	if s.TableOf != nil {
		kind = t.EdgeTypes[s.TableOf[edge]]
	}
	neighbour, direction := s.Source[edge], "in"
	if int(neighbour) == node {
		neighbour, direction = s.Target[edge], "out"
	}
	if !kind.Directed {
		direction = ""
	}
	id := b.Graph.IDs[neighbour]
	return Contribution{
		Name: "neighbour " + id, Kind: "neighbour",
		Neighbour: id, Class: t.Classes[likeliest[neighbour]], EdgeType: kind.Name, Direction: direction,
	}
}
