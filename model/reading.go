package model

// The check that a graph was read as a model needs.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
)

// ErrReading means that a graph was read or built otherwise than the model needs, so
// that its predictions would be wrong. [Model.Reading] says how to read it.
var ErrReading = errors.New("the data was not read as the model needs")

// readingCheck compares a graph with the reading of training. A choice that the graph's reading
// makes otherwise, such as another name for a column, is deliberate. One that it leaves out is a fault.
type readingCheck struct {
	*data.Graph
	parts   Parts
	trained data.Reading

	types    []data.EdgeType // those that some edge has
	weighted bool            // some edge's weight is not 1
}

func (m *Model) newReadingCheck(g *data.Graph) readingCheck {
	return readingCheck{Graph: g, parts: m.parts, trained: m.Reading()}
}

func (m *Model) checkReading(g *data.Graph) error {
	c := m.newReadingCheck(g)
	c.weighted = g.Edges.Weight != nil
	for kind, edges := range typeFrequencies(g) {
		if edges > 0 {
			c.types = append(c.types, g.EdgeTypes[kind])
		}
	}
	return c.run()
}

func (m *Model) checkShardReading(g *data.Graph, arcs *shard.Arcs) error {
	c := m.newReadingCheck(g)
	c.weighted = slices.ContainsFunc(arcs.Weight, func(weight float32) bool { return weight != 1 })
	for kind, count := range frequencies(arcs.Type, len(arcs.Types)) {
		if count > 0 {
			c.types = append(c.types, arcs.Types[kind])
		}
	}
	return c.run()
}

func (c readingCheck) run() error {
	for _, fault := range []func() string{c.roles, c.options, c.labels, c.kinds, c.links, c.times, c.edgeTypes, c.weights, c.aggregates} {
		switch text := fault(); {
		case text == "":
		case c.Reading.Inherited:
			return fmt.Errorf("%w: %s", ErrReading, text)
		case c.Headings.FromFiles:
			return fmt.Errorf("%w: %s; read it with format.Options{Reading: m.Reading(), Predicting: true}", ErrReading, text)
		default:
			return fmt.Errorf("%w: %s; build it with data.Builder{Reading: m.Reading()}, and with all that training had", ErrReading, text)
		}
	}
	return nil
}

func hasFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func hasType(types []data.EdgeType, name string) bool {
	return slices.ContainsFunc(types, func(kind data.EdgeType) bool { return kind.Name == name })
}

// roles finds a column that training named and the reader did not use, or that training ignored and it did.
func (c readingCheck) roles() string {
	then, now, found := c.trained, c.Reading, c.Headings
	for _, role := range []struct{ flag, then, now, found string }{
		{"--id", then.ID, now.ID, found.ID},
		{"--label", then.Label, now.Label, found.Label},
		{"--split", then.Split, now.Split, found.Split},
		{"--graph", then.Example, now.Example, found.Example},
		{"--source", then.Source, now.Source, found.Source},
		{"--target", then.Target, now.Target, found.Target},
		{"--edge-type", then.EdgeType, now.EdgeType, found.EdgeType},
		{"--edge-weight", then.EdgeWeight, now.EdgeWeight, found.EdgeWeight},
	} {
		switch {
		case !found.FromFiles || role.now != "":
		case role.then != "" && !strings.EqualFold(role.then, role.found):
			return fmt.Sprintf("training had %s %q", role.flag, role.then)
		case role.found != "" && hasFold(then.Ignore, role.found) && !hasFold(now.Ignore, role.found):
			return fmt.Sprintf("training had --ignore %q", role.found)
		}
	}
	return ""
}

// options checks the choices that leave no trace in a graph. Where the zero value
// is a choice too, only a reading that began as a model's can have meant it.
func (c readingCheck) options() string {
	then, now := c.trained, c.Reading
	switch {
	case !c.Headings.FromFiles:
	case then.Decimal != "" && now.Decimal == "":
		return fmt.Sprintf("training had --decimal %q", then.Decimal)
	case then.AddMissingNodes && !now.AddMissingNodes && !now.Inherited:
		return "training had --add-missing-nodes"
	case then.SplitIndex > 0 && now.SplitIndex == 0 && !now.Inherited:
		return fmt.Sprintf("training had --split-index %d", then.SplitIndex)
	case now.Legacy && !then.Legacy:
		return "it was read as for a model of format 1"
	}
	return ""
}

// labels matter to a prediction as its evidence.
func (c readingCheck) labels() string {
	then, now := c.trained, c.Reading
	read := c.Headings.Label != "" // and so perhaps respelled or dropped
	if read && then.UnlabelledAs != "" && now.UnlabelledAs == "" {
		return fmt.Sprintf("training had --unlabelled-as %q", then.UnlabelledAs)
	}
	for _, label := range then.Unlabelled {
		if slices.Contains(c.Classes, label) && (!read || !slices.Contains(now.Unlabelled, label)) && label != now.UnlabelledAs {
			return fmt.Sprintf("training had --unlabelled %q", label)
		}
	}
	classes := c.parts.Template.Classes
	for _, label := range slices.Sorted(maps.Keys(then.SameClass)) {
		_, renamed := now.SameClass[label]
		unknown := slices.Contains(c.Classes, label) && !slices.Contains(classes, label)
		if read && !renamed || !c.Headings.FromFiles && !now.Inherited && unknown {
			return fmt.Sprintf("training had --same-class %q", label+"="+then.SameClass[label])
		}
	}
	for _, class := range c.Classes {
		if read && then.Legacy && !now.Legacy && !slices.Contains(classes, class) && slices.Contains(classes, class+".0") {
			return fmt.Sprintf("the model, of format 1, spells the class %q as %q", class, class+".0")
		}
	}
	return ""
}

// kinds finds a feature column that was read as another kind. One of numbers or
// categories that is absent altogether is left to its block, which names it.
func (c readingCheck) kinds() string {
	numbers, categories, counts := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, column := range c.Numbers {
		numbers[column.Name] = true
	}
	for _, column := range c.Categories {
		categories[column.Name] = true
	}
	for _, name := range slices.Concat(c.Counts.Names, c.Reading.Counts) {
		counts[name] = true
	}
	for _, column := range c.trained.Numeric {
		if !numbers[column] && (categories[column] || counts[column]) {
			return fmt.Sprintf("training read the column %q as numbers", column)
		}
	}
	for _, column := range c.trained.Categorical {
		if !categories[column] && (numbers[column] || counts[column]) {
			return fmt.Sprintf("training read the column %q as categories", column)
		}
	}
	for _, column := range c.trained.Counts {
		lost := c.Headings.FromFiles && !hasFold(c.Reading.Ignore, column) // in memory, an absent count is 0
		if !counts[column] && (lost || numbers[column] || categories[column]) {
			return fmt.Sprintf("training read the column %q as counts", column)
		}
	}
	for _, column := range c.trained.Text {
		isWord := func(name string) bool { return isPartOf([]string{column}, name) }
		asked := c.Headings.FromFiles && (slices.Contains(c.Reading.Text, column) || hasFold(c.Reading.Ignore, column))
		if !asked && !slices.ContainsFunc(c.Counts.Names, isWord) {
			return fmt.Sprintf("training counted the words of the column %q", column)
		}
	}
	return ""
}

func (c readingCheck) links() string {
	for _, column := range c.trained.Link {
		asked := c.Headings.FromFiles && slices.Contains(c.Reading.Link, column)
		if !asked && !hasType(c.EdgeTypes, column) {
			return fmt.Sprintf("training had --link %q", column)
		}
	}
	for _, column := range c.Reading.Link {
		if !hasFold(c.trained.Link, column) && !hasType(c.parts.Template.EdgeTypes, column) {
			return fmt.Sprintf("training had no --link %q", column)
		}
	}
	return ""
}

// times decide which neighbours and rows a node sees.
func (c readingCheck) times() string {
	switch {
	case c.parts.Template.Local() && c.Edges.Len() == 0:
	case c.trained.Time != "" && c.Times == nil:
		return fmt.Sprintf("training had --time %q", c.trained.Time)
	case c.trained.Time == "" && c.Reading.Time != "":
		return "training had no --time"
	case c.trained.EdgeTime != "" && c.Reading.EdgeTime == "" && c.Headings.Source != "" && c.Edges.Len() > 0 && !c.Reading.Inherited:
		return fmt.Sprintf("training had --edge-time %q", c.trained.EdgeTime)
	}
	return ""
}

func (c readingCheck) edgeTypes() string {
	known := c.parts.Template.EdgeTypes
	isNamed := func(kind data.EdgeType) bool { return kind.Name != "" && !slices.Contains(c.trained.Link, kind.Name) }
	lost := slices.ContainsFunc(known, isNamed) && !slices.ContainsFunc(c.types, isNamed)
	for _, kind := range c.types {
		other := data.EdgeType{Name: kind.Name, Directed: !kind.Directed}
		switch {
		case !slices.Contains(known, kind) && slices.Contains(known, other):
			return fmt.Sprintf("the edge type %s was %s in training; see --directed", describeType(kind), describeType(other))
		case kind.Name == "" && lost && c.Headings.FromFiles && c.Headings.EdgeType == "":
			return "the edges had types in training, and these have none; name their column with --edge-type"
		}
	}
	return ""
}

func (c readingCheck) weights() string {
	t := c.parts.Template
	matter := t.Discount < 1 || t.Recipe.Scores != nil || len(t.Recipe.Aggregates) > 0
	listed := slices.ContainsFunc(c.types, func(kind data.EdgeType) bool { return !slices.Contains(c.trained.Link, kind.Name) })
	switch {
	case t.Weighted && matter && listed && !c.weighted && c.Headings.EdgeWeight == "":
		return "the edges had weights in training, and these have none; name their column with --edge-weight"
	case !t.Weighted && c.weighted && c.trained.EdgeWeight == "":
		return fmt.Sprintf("the edges have weights, and had none in training; leave them out with --ignore %q", c.Headings.EdgeWeight)
	}
	return ""
}

// aggregates finds one that was not made. If the reader was asked for it, the data lacks its column, of which the reader warns.
func (c readingCheck) aggregates() string {
	made := byName(c.Aggregates)
	for _, number := range c.parts.columnsRead().Aggregates {
		_, found := made[number.Name]
		if !found && !(c.Headings.FromFiles && slices.Contains(c.Reading.Derived, number.Name)) {
			return fmt.Sprintf("it lacks the aggregate %q", number.Name)
		}
	}
	return ""
}
