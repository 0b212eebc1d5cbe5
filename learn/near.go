package learn

import (
	"context"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// within returns the nodes within some steps of the given ones, in ascending order.
func within(g *data.Graph, centres []int32, steps int) (nodes []int32) {
	reached := make([]bool, g.Nodes())
	for _, node := range centres {
		reached[node] = true
	}
	for range steps {
		before := slices.Clone(reached)
		for edge, source := range g.Edges.Source {
			if target := g.Edges.Target[edge]; before[source] || before[target] {
				reached[source], reached[target] = true, true
			}
		}
	}
	for node, is := range reached {
		if is {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// excerpt is subgraph with a count of the edges that were cut, so that those left keep their rho.
func excerpt(g *data.Graph, nodes []int32) *data.Graph {
	place := make([]int, g.Nodes()) // from 1
	for at, node := range nodes {
		place[node] = at + 1
	}
	omitted := &data.Omitted{Edges: make([]float64, len(nodes))}
	if g.Edges.Weight != nil {
		omitted.Weights = make([]float64, len(nodes))
	}
	for edge, source := range g.Edges.Source {
		a, b := place[source], place[g.Edges.Target[edge]]
		if (a == 0) == (b == 0) {
			continue
		}
		omitted.Edges[a+b-1]++
		if omitted.Weights != nil {
			omitted.Weights[a+b-1] += float64(g.Edges.Weight[edge])
		}
	}
	part := subgraph(g, nodes)
	part.Omitted = omitted
	return part
}

// nearLabels returns a trainer on the nodes within two steps of the training labels, which
// nearly decide the loss. It is nil unless those are under half of a large graph.
func (t *trainer) nearLabels() *trainer {
	const steps, fewestNodes = 2, 5000
	g := t.sample.graph
	if g.Nodes() < fewestNodes || g.Omitted != nil || g.Times != nil || t.options.Bethe || t.base.Recipe.Size() == 0 {
		return nil
	}
	nodes := within(g, t.sample.train, steps)
	if 2*len(nodes) > g.Nodes() {
		return nil
	}
	near := *t
	near.sample = newSample(excerpt(g, nodes))
	near.cache, near.layouts = cache{}, &layouts{}
	if near.sample.graph.Edges.Len() == 0 || !t.hasRoom(near.plainMemory()) {
		return nil
	}
	return &near
}

// warmUpNear is warmUp near the labels, where that suits. The fit that it returns is on the whole graph.
func (s *search) warmUpNear(ctx context.Context, trial model.Trial, from *checkpoint) (*fit, error) {
	if s.near == nil || trial.Folds > 0 || !s.hasRoom(s.extraMemory(trial)+s.near.plainMemory()+s.near.extraMemory(trial)) {
		return s.warmUp(ctx, trial, from)
	}
	s.near.hasty = s.hasty
	f, err := s.near.warmUp(ctx, trial, from)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(f.trial, f.template); err != nil {
		return nil, err
	}
	inferences := f.risk.inferences
	f.trainer, f.preconditioner = s.trainer, nil
	f.risk = s.newRisk(0)
	f.risk.inferences = inferences
	return f, nil
}
