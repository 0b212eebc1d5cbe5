package learn

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/model"
)

// extraMemory estimates the bytes that a setting needs beyond those of the plainest
// fit, which has no folds, no neighbours' features, no components and no knots.
func (t *trainer) extraMemory(trial model.Trial) int64 {
	const perWeight, perValue, components = 320, 20, 16 // the optimiser keeps some thirty copies of a weight
	g := t.sample.graph
	nodes, edges := int64(g.Nodes()), int64(g.Edges.Len())
	classes := int64(len(t.base.Classes))
	plain := int64(t.base.Recipe.WithoutKnots().Size())
	var dense int64 // further features, which most nodes have
	if trial.Knots {
		dense += int64(t.base.Recipe.Size()) - plain
	}
	if trial.Components {
		dense += components
	}
	extra := perValue*dense*nodes + perWeight*classes*((plain+dense)*int64(trial.Hops+1)-plain)
	if trial.Hops > 0 || trial.Components { // the adjacency matrix, its transpose, and rows to multiply
		extra += 32*edges + 8*max(classes, components)*nodes
	}
	if trial.Components { // finding them takes a second copy of the counts, and its transpose
		extra += 16 * int64(len(g.Counts.Value))
	}
	if trial.Folds > 1 { // each has its own messages
		extra += int64(trial.Folds-1) * t.messageMemory(edges)
	}
	return extra
}

// messageMemory estimates the bytes of a solver's messages, on so many edges.
func (t *trainer) messageMemory(edges int64) int64 {
	classes := int64(len(t.base.Classes))
	return (classes + classes/4) * (24*edges + 28*int64(t.sample.graph.Nodes()))
}

// plainMemory estimates the bytes of a copy of the graph, and of the plainest fit on it.
func (t *trainer) plainMemory() int64 {
	const perEdge, perValue = 96, 28
	g := t.sample.graph
	edges, values := int64(g.Edges.Len()), int64(len(g.Counts.Value)+g.Nodes()*(len(g.Numbers)+len(g.Aggregates)+len(g.Categories)))
	return t.messageMemory(edges) + perEdge*edges + perValue*values
}

// fitsThinned reports whether a setting leaves room for a second graph of so many edges.
func (t *trainer) fitsThinned(trial model.Trial, edges int64) bool {
	const perEdge = 64 // its structure and layout
	return t.hasRoom(t.extraMemory(trial) + t.messageMemory(edges) + perEdge*edges)
}

// scoresMemory estimates the bytes that learned scores need beyond the plainest fit.
func (t *trainer) scoresMemory() int64 {
	const trees, perTree, perSpread = 2000, 63, 4*4 + 6 // a column that is spread has four dense copies at once, and six of bins
	g := t.sample.graph
	nodes, classes, features := int64(g.Nodes()), int64(len(t.base.Classes)), int64(t.base.Recipe.WithoutKnots().Size()+len(g.Aggregates))
	dense := features - int64(len(t.base.Recipe.Counts)) + min(32, int64(len(t.base.Recipe.Counts)))
	byNode := perSpread*min(dense, 1024) + 20*2*classes + 5*4*classes + 64
	byWeight := 3 * classes * features * (5*4 + 2*20*8) // five folds' weights, and two optimisers
	return nodes*byNode + byWeight + 32*int64(g.Edges.Len()) + 16*int64(len(g.Counts.Value)) + trees*perTree*(classes+2)*16
}

// hasRoom reports whether the limit allows so many bytes beyond the plainest fit.
func (t *trainer) hasRoom(bytes int64) bool {
	room := t.options.SpareMemory == 0 || bytes <= t.options.SpareMemory
	if !room {
		*t.cramped = true
	}
	return room
}

func (t *trainer) fitsMemory(trial model.Trial) bool { return t.hasRoom(t.extraMemory(trial)) }

// checkMemory refuses a first setting that does not fit.
func (t *trainer) checkMemory(trial model.Trial) error {
	if t.fitsMemory(trial) {
		return nil
	}
	return fmt.Errorf("folds or neighbours' features need about %s more than the memory limit allows; raise it, or train with one fold and without those features",
		humanize.IBytes(uint64(t.extraMemory(trial)-t.options.SpareMemory)))
}
