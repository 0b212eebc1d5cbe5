package model

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/drift"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Drift compares the graph with the one that the model was trained on, and returns a warning
// for each thing that has moved: the levels, the classes, a column's range or blanks, or the share of
// nodes with edges. It also counts the nodes of which nothing is known. It finds gross changes, such as
// another unit, so its silence does not show that the data is alike.
func (b *Binding) Drift() []string { return seq.Map(b.drift(), data.Warning.String) }

// Warnings returns those of [Binding.Drift] with their codes, after what the data lacks of what the model reads.
func (b *Binding) Warnings() []data.Warning { return slices.Concat(b.Grounding.Notes, b.drift()) }

func (b *Binding) drift() []data.Warning {
	parts := b.Model.parts
	c := drift.Check{
		Graph: b.Graph, Labels: b.Labels, Splits: b.Splits, Evidence: b.Evidence,
		Profile: b.Model.profile, Recipe: parts.columnsRead(), Classes: parts.Template.Classes, EdgeTypes: parts.Template.EdgeTypes,
	}
	c.Recent, c.RecentName = b.recentNodes()
	return c.Warnings()
}

// recentNodes returns the nodes whose drift the rest would hide, and a phrase that names them: those that
// the options name, or else the late or the new ones. It returns nil if those are none, or all.
func (b *Binding) recentNodes() (nodes []int32, which string) {
	g := b.Graph
	isRecent := func(node int32) bool { return b.Late(int(node)) || g.Times == nil && b.New[node] }
	for node := range g.Nodes() {
		if b.Covers(node) {
			nodes = append(nodes, int32(node))
		}
	}
	switch {
	case b.Options.Among == nil:
		nodes = slices.DeleteFunc(nodes, func(node int32) bool { return !isRecent(node) })
		which = "in the " + english.Plural(len(nodes), "new row", "")
	case g.Times != nil || slices.ContainsFunc(nodes, isRecent):
		which = "among " + b.Options.Among.Name
	}
	if which == "" || len(nodes) == 0 || len(nodes) == g.Nodes() {
		return nil, ""
	}
	return nodes, which
}
