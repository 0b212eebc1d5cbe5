package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// Explanation splits a node's log-odds, ln(mu_for / mu_against) before calibration,
// into terms that sum to it.
type Explanation struct {
	Node      string  `json:"node"`
	Predicted string  `json:"predicted"`
	RunnerUp  string  `json:"runner_up"`
	LogOdds   float64 `json:"log_odds"`

	// For and Against are Predicted and RunnerUp, unless another class was asked about;
	// then they are that class and Predicted.
	For     string `json:"for"`
	Against string `json:"against"`

	// Confidence and Probability are those that prediction gives to Predicted and to For.
	Confidence  float64 `json:"confidence"`
	Probability float64 `json:"probability"`

	// Likeliest is the most probable class, if balanced weights predict another.
	Likeliest string `json:"likeliest,omitempty"`

	// Known is true if the node is evidence, and so predicted as its label. The
	// terms are then those it would have without its own label.
	Known bool `json:"known"`

	Contributions []Contribution   `json:"contributions"` // the largest in size first
	Status        inference.Status `json:"inference"`
}

// Contribution is one term of an [Explanation].
type Contribution struct {
	Name    string           `json:"name"`
	Kind    ContributionKind `json:"kind"`
	LogOdds float64          `json:"log_odds"`

	// Value is what the data has in the column, worded for people. Of the neighbours it is their median.
	Value string `json:"value,omitempty"`

	// With lists the near copies of the column. Their terms are added to its own, since apart they may cancel.
	With []NearCopy `json:"with,omitempty"`

	// For a neighbour's message: its id, its predicted class, the edge's type,
	// and for a directed edge "in" or "out".
	Neighbour string `json:"neighbour,omitempty"`
	Class     string `json:"class,omitempty"`
	EdgeType  string `json:"edge_type,omitempty"`
	Direction string `json:"direction,omitempty"`
}

// NearCopy is a column whose term is added to that of another.
type NearCopy struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// ContributionKind says where a [Contribution] comes from.
type ContributionKind string

// The kinds of contribution.
const (
	KindFeature           ContributionKind = "feature"             // a column of the node itself
	KindNeighboursFeature ContributionKind = "neighbours' feature" // a column, reduced over the nodes nearby
	KindBias              ContributionKind = "bias"
	KindNeighbour         ContributionKind = "neighbour" // the message along one edge
)

// Explain says why marginal inference gives a node its class.
func (b *Binding) Explain(ctx context.Context, id string) (*Explanation, error) {
	all, err := b.ExplainNodes(ctx, []string{id}, "")
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// ExplainNodes is [Binding.Explain] for several nodes. If a class is named, the terms are
// for and against that class, whether or not it is the predicted one.
func (b *Binding) ExplainNodes(ctx context.Context, ids []string, class string) ([]*Explanation, error) {
	x := explainer{wanted: data.FindClass(b.Grounding.Template.Classes, class)}
	if class != "" && x.wanted < 0 {
		return nil, fmt.Errorf("the model has no class %q, only %q", class, b.Grounding.Template.Classes)
	}
	nodes, err := b.find(ids)
	if err == nil {
		x.splitter, err = b.newSplitter()
	}
	if err != nil {
		return nil, err
	}
	if b.Graph.Times == nil { // otherwise each node has near copies of its own
		x.subjects = x.until(math.Inf(1))
	}
	var all []*Explanation
	var shared *beliefs // of the nodes that are no evidence
	for _, node := range nodes {
		own := shared
		if own == nil || b.Evidence[node] != inference.Free {
			own, err = b.beliefsWithout(ctx, node)
		}
		if err != nil {
			return nil, err
		}
		if b.Evidence[node] == inference.Free {
			shared = own
		}
		all = append(all, x.explain(node, own))
	}
	return all, nil
}

func (b *Binding) find(ids []string) (nodes []int, err error) {
	for _, id := range ids {
		node, found := b.Graph.Find(id)
		if found {
			nodes = append(nodes, node)
			continue
		}
		if at := slices.IndexFunc(b.Graph.IDs, func(other string) bool { return strings.EqualFold(other, id) }); at >= 0 {
			return nil, fmt.Errorf("no node has the id %q; did you mean %q?", id, b.Graph.IDs[at])
		}
		return nil, fmt.Errorf("no node has the id %q", id)
	}
	return nodes, nil
}

// beliefs are the result of marginal inference, with its messages.
type beliefs struct {
	field     inference.Field
	solver    *inference.Solver
	marginals []float64
	likeliest []int32
	status    inference.Status
}

// beliefsWithout runs inference as prediction does, but with one node's label unknown.
func (b *Binding) beliefsWithout(ctx context.Context, node int) (*beliefs, error) {
	field := b.Field()
	field.Evidence = slices.Clone(field.Evidence)
	field.Evidence[node] = inference.Free
	solver, err := inference.NewSolver(field.Structure, b.team)
	if err != nil {
		return nil, err
	}
	marginals := make([]float64, len(field.Node))
	status, err := solver.Solve(ctx, marginals, field.Potentials, b.Model.InferenceSettings(b.Options.Tolerance))
	return &beliefs{field, solver, marginals, Likeliest(marginals, field.States), status}, err
}

// explainer holds what the explanations of several nodes share.
type explainer struct {
	splitter
	wanted int // a class, or -1
}

func (x explainer) explain(node int, from *beliefs) *Explanation {
	classes, field := x.Grounding.Template.Classes, from.field
	e := &Explanation{Node: x.Graph.IDs[node], Known: x.Evidence[node] != inference.Free, Status: from.status}

	// The log-belief ranks the classes even where their marginals underflow.
	belief := slices.Clone(field.Node[node*field.States:][:field.States])
	var edges, neighbours []int
	for edge, source := range field.Source {
		target := field.Target[edge]
		incoming := field.Times == nil || max(field.Times[source], field.Times[target]) == field.Times[node]
		if (int(source) == node || int(target) == node) && incoming {
			edges, neighbours = append(edges, edge), append(neighbours, int(source+target)-node)
			floats.Add(belief, from.solver.Message(edge, node))
		}
	}
	probabilities := slices.Clone(from.marginals[node*field.States:][:field.States])
	x.Model.parts.calibrate(probabilities)
	first, second := int(from.likeliest[node]), -1
	if e.Known {
		first = int(x.Evidence[node])
		clear(probabilities)
		probabilities[first] = 1
	}
	for class, value := range belief {
		if class != first && (second < 0 || value > belief[second]) {
			second = class
		}
	}
	e.Predicted, e.RunnerUp, e.Confidence = classes[first], classes[second], probabilities[first]
	if likeliest := floats.MaxIdx(probabilities); probabilities[likeliest] > e.Confidence {
		e.Likeliest = classes[likeliest]
	}
	if x.wanted >= 0 && x.wanted != first {
		first, second = x.wanted, first
	}
	e.For, e.Against, e.Probability = classes[first], classes[second], probabilities[first]
	e.LogOdds = belief[first] - belief[second]
	if x.Graph.Times != nil { // so that nothing later shapes the explanation
		x.subjects = x.until(x.Graph.Times[node])
	}
	contrast := make([]float64, field.States)
	contrast[first], contrast[second] = 1, -1
	for _, t := range x.merge(x.split(weighted([]int{node}, 1), contrast)) {
		valueOf := func(of subject) string { return x.valueAround(of, node, neighbours) }
		e.Contributions = append(e.Contributions, x.contribution(t, valueOf))
	}
	for _, edge := range edges {
		message := from.solver.Message(edge, node)
		term := x.neighbourTerm(edge, node, from.likeliest)
		term.LogOdds = message[first] - message[second]
		e.Contributions = append(e.Contributions, term)
	}
	sortBySize(e.Contributions)
	return e
}
