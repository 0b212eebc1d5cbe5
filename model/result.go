package model

import (
	"iter"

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
		for node := range p.Graph.InInputOrder(p.Covers) {
			if !yield(p.Result(node)) {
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
	probability := func(node int) float64 { return p.Result(node).Probabilities[positive] }
	return seq.Map(p.Graph.TopUnlabelled(count, p.Covers, probability), p.Result), nil
}
