package model

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Result is the prediction for one node.
type Result struct {
	Node       int // its index in the graph
	ID         string
	Class      string
	Confidence float64 // the probability of Class

	// Probabilities are in the order of [Model.Classes]. They are the prediction's own, and read-only.
	Probabilities []float64
}

// Result returns the prediction for the node at an index of the graph.
func (p *Prediction) Result(node int) Result {
	classes := len(p.Model.parts.Template.Classes)
	row := p.Probabilities[node*classes:][:classes:classes]
	return Result{Node: node, ID: p.Graph.IDs[node], Class: p.Class(node), Confidence: row[p.Predicted[node]], Probabilities: row}
}

// Lookup returns the prediction for the node with an id, and whether there is such a node.
func (p *Prediction) Lookup(id string) (Result, bool) {
	node, found := p.Graph.Find(id)
	if !found {
		return Result{}, false
	}
	return p.Result(node), true
}

// Results yields the predictions in the order in which the nodes were read. It skips any outside Options.Among.
func (p *Prediction) Results() iter.Seq[Result] {
	return func(yield func(Result) bool) {
		for row := range p.Graph.Nodes() {
			node := row
			if p.Graph.InputOrder != nil {
				node = int(p.Graph.InputOrder[row])
			}
			if p.Covers(node) && !yield(p.Result(node)) {
				return
			}
		}
	}
}

// Top returns at most count unlabelled nodes, those with the highest probability of a class first.
// Equals stay in the order of their ids. For the class, see [Model.PositiveClass]. The ranking skips
// the nodes outside Options.Among, and includes those that Reading.UnlabelledAs gave a class.
func (p *Prediction) Top(class string, count int) ([]Result, error) {
	positive, err := p.Model.PositiveClass(class)
	if err != nil {
		return nil, err
	}
	g, classes := p.Graph, len(p.Model.parts.Template.Classes)
	var nodes []int
	for node, label := range g.Labels {
		if p.Covers(node) && (label == data.Unlabelled || g.Classes[label] == g.Reading.UnlabelledAs) {
			nodes = append(nodes, node)
		}
	}
	probability := func(node int) float64 { return p.Probabilities[node*classes+positive] }
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(probability(b), probability(a)), cmp.Compare(a, b)) })
	return seq.Map(nodes[:max(0, min(count, len(nodes)))], p.Result), nil
}
