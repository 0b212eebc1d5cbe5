package model

import (
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/provenance"
)

// ErrOtherRows means that the test nodes cannot be told from the rest; see Binding.OtherRows.
var ErrOtherRows = errors.New("the model knows its rows by numbers or ids that stand at other rows here, as after sorting a table that has no ids; " +
	"restore the order, train again with a column of ids, or if no row is one of training, give --new-graph")

// LabelsUsed returns the number of nodes whose labels trained, tuned or calibrated the model.
func (m *Model) LabelsUsed() int { return m.record.Labels() }

// WithRoster returns a model that was trained on a sample, remembering the split of the
// whole graph. So every training label can be evidence, and none passes for a later one.
// Drawn says that the split was made for this model.
func (m *Model) WithRoster(r provenance.Roster, drawn bool) (*Model, error) {
	return newModel(m.parts, m.record.WithRoster(r, drawn), m.profile)
}

func (b *Binding) query() provenance.Query {
	parts := b.Model.parts
	return provenance.Query{
		Graph: b.Graph, Labels: b.Labels, Columns: parts.inputs().Columns(), ClassCounts: parts.Training.ClassCounts, Refit: parts.Training.Refit,
		NewGraph: b.Options.NewGraph, SameGraph: b.Options.SameGraph, Covers: b.Covers, Team: b.team,
	}
}

func (b *Binding) assignRoles() {
	r := b.Model.record.Assign(b.query())
	b.Splits, b.Used = r.Splits, r.Used
	b.Later, b.New = r.Later, r.New
	b.OtherRows, b.Draw = r.OtherRows, r.Draw
}

// Repeats finds the nodes whose rows stand in the data more than once, or made the model under another id.
func (b *Binding) Repeats() provenance.Repeats {
	return b.Model.record.Repeats(b.query(), provenance.Roles{Splits: b.Splits, Used: b.Used}, b.Appended)
}

// LaterLabels counts the labels that arrived after training drew its test nodes. Those that
// are scored stand in for test nodes that are absent, and those that are unused are in no split.
func (b *Binding) LaterLabels() (scored, unused int) {
	for node, later := range b.Later {
		if later && b.Splits[node] == data.Test {
			scored++
		} else if later && b.Splits[node] == data.NoSplit {
			unused++
		}
	}
	return scored, unused
}

// Covers reports whether a node is in the population that the options name.
func (b *Binding) Covers(node int) bool { return b.Options.Among == nil || b.Options.Among.Nodes[node] }

// Appended reports whether a node is new, and so had no chance to be among the test nodes.
// If some test nodes are new too, the sample is taken to be one of the graph as it is now.
func (b *Binding) Appended(node int) bool { return b.New[node] && !b.Options.NewTests }

// narrowTests keeps the test nodes within the population. If none of those that training
// drew is there, the later labels are scored instead; no certificate rests on those.
// It comes after the choice of evidence, which must not depend on the population.
func (b *Binding) narrowTests() {
	if b.Options.Among != nil {
		b.Splits = slices.Clone(b.Splits)
		for node, split := range b.Splits {
			if split == data.Test && !b.Covers(node) {
				b.Splits[node] = data.NoSplit
			}
		}
	}
	if b.Draw == nil || b.Draw.Given || slices.Contains(b.Splits, data.Test) {
		return
	}
	for node, later := range b.Later {
		if later && b.Covers(node) && b.Splits[node] == data.NoSplit && !b.Options.Evidence.admits(data.NoSplit) {
			b.Splits[node] = data.Test
		}
	}
}

// findNewTests completes Options.NewTests.
func (b *Binding) findNewTests() {
	isNew := func(node int32) bool { return b.New[node] }
	b.Options.NewTests = b.Options.NewTests || slices.ContainsFunc(b.Labelled(data.Test), isNew)
}
