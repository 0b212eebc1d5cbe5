package model

// What a model does with nodes that have times: nothing later than a node reaches its prediction.

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// timedStructure is structureOf for nodes with times. An undirected edge between two times
// points to its later end, and takes its type's second table; see tablesInOrder.
func timedStructure(t Template, times []float64, edges data.Edges) inference.Structure {
	s := inference.Structure{
		Nodes: len(times), States: len(t.Classes), Times: times,
		Source: slices.Clone(edges.Source), Target: slices.Clone(edges.Target), TableOf: make([]int32, edges.Len()),
	}
	copy(s.TableOf, edges.Type)
	for edge, source := range edges.Source {
		target := edges.Target[edge]
		if times[source] == times[target] || t.EdgeTypes[s.TableOf[edge]].Directed {
			continue
		}
		s.TableOf[edge] += int32(len(t.EdgeTypes))
		if times[source] > times[target] {
			s.Source[edge], s.Target[edge] = target, source
		}
	}
	if t.Modulus == 0 {
		s.Rho = inference.BetheNumbers(edges.Len())
	} else {
		s.Rho = inference.CountingNumbersInOrder(times, s.Source, s.Target, edges.Weight, t.Modulus)
	}
	return s
}

// directed returns the template whose tables are A + c I for every edge type.
func (t Template) directed() Template {
	t.EdgeTypes = each(t.EdgeTypes, func(kind data.EdgeType) data.EdgeType { return data.EdgeType{Name: kind.Name, Directed: true} })
	return t
}

// TablesBetweenTimes is [Template.Tables] for the edges that join two times. Those have a direction,
// so an undirected type's table need not be symmetric: it has a row for each class of the earlier node.
func (t Template) TablesBetweenTimes(omega []float64) []float64 { return t.directed().Tables(omega) }

// tablesInOrder returns the tables within a time, and then those between times.
func (t Template) tablesInOrder(omega []float64) []float64 {
	return append(t.Tables(omega), t.TablesBetweenTimes(omega)...)
}

// horizonOf returns the time of the latest node that trained, tuned or tested a model.
func horizonOf(g *data.Graph) *float64 {
	if g.Times == nil || g.Splits == nil {
		return nil
	}
	var horizon *float64
	for node, split := range g.Splits {
		counts := split == data.Test || g.Labels[node] != data.Unlabelled && (split == data.Train || split == data.Validation)
		if counts && (horizon == nil || g.Times[node] > *horizon) {
			horizon = new(g.Times[node])
		}
	}
	return horizon
}

// Late reports whether a node is later than every label that the model was made from or tested on.
func (b *Binding) Late(node int) bool {
	return b.Graph.Times != nil && b.Graph.Times[node] > b.Revealed.Horizon
}

// findHorizon takes the horizon from the model or, if its file has none, from the nodes that it names.
// With only some of those here, the data may have been cut short, and no node is taken to be late.
func (b *Binding) findHorizon() float64 {
	g, used := b.Graph, b.Model.used
	switch {
	case used.horizon != nil:
		return *used.horizon
	case g.Times == nil || b.Model.parts.Training.Reading.Time == "":
		return math.Inf(1)
	}
	horizon, found, named := math.Inf(-1), 0, used.labels()
	if used.roster != nil {
		named += len(used.roster.test)
	}
	for node, role := range b.Used {
		if role != data.NoSplit || used.roster != nil && used.roster.test.has(data.HashID(g.IDs[node])) {
			horizon = max(horizon, g.Times[node])
			found++
		}
	}
	if 0 < found && found < named {
		return math.Inf(1)
	}
	return horizon
}

// reveal gives the late nodes every earlier label that is not evidence already. A late node that a
// split column marks as test is held out, and so is any test node or copy under Options.HideTests.
func (b *Binding) reveal() {
	g := b.Graph
	b.Revealed.Horizon = b.findHorizon()
	if b.Options.Evidence != EvidenceEarlier || g.Times == nil || slices.Max(g.Times) <= b.Revealed.Horizon {
		return
	}
	states, found := slices.Repeat([]int32{inference.Free}, g.Nodes()), false
	for node, label := range b.Labels {
		heldOut := b.Late(node) && splitOf(g, node) == data.Test || b.Options.HideTests && (b.Splits[node] == data.Test || b.Splits[node] == data.Copy)
		if label >= 0 && b.Evidence[node] == inference.Free && !heldOut {
			states[node], found = label, true
		}
	}
	if found {
		b.Revealed.States = states
	}
}

// RevealsTests reports whether the label of a test node is evidence for later nodes; see [Options.HideTests].
func (b *Binding) RevealsTests() bool {
	return slices.ContainsFunc(b.Labelled(data.Test), func(node int32) bool { return b.Reveals(int(node)) })
}

// Reveals reports whether a node's label is evidence for the late nodes after it, and not for the node itself.
func (b *Binding) Reveals(node int) bool {
	return b.Revealed.States != nil && b.Revealed.States[node] != inference.Free
}
