// Package readcheck checks that a graph was read as a model needs.
package readcheck

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/template"
)

// Check compares a graph with the reading of training. A choice that the graph's reading
// makes otherwise, such as another name for a column, is deliberate. One that it leaves out is a fault.
type Check struct {
	*data.Graph
	Present Edges

	Trained        data.Reading
	Template       template.Template
	ReadAggregates []feature.Number // those that the model reads
}

// Edges sums up the edges of a graph or a shard.
type Edges struct {
	types    []data.EdgeType // those that some edge has
	weighted bool            // some edge's weight is not 1
}

// EdgesOf sums up the edges of a graph.
func EdgesOf(g *data.Graph) Edges {
	return Edges{presentTypes(g.EdgeTypes, lookup.TypeFrequencies(g)), g.Edges.Weight != nil}
}

// EdgesOfShard sums up the arcs of a shard.
func EdgesOfShard(arcs *shard.Arcs) Edges {
	weighted := slices.ContainsFunc(arcs.Weight, func(weight float32) bool { return weight != 1 })
	return Edges{presentTypes(arcs.Types, seq.Frequencies(arcs.Type, len(arcs.Types))), weighted}
}

func presentTypes(types []data.EdgeType, counts []int) (present []data.EdgeType) {
	for kind, count := range counts {
		if count > 0 {
			present = append(present, types[kind])
		}
	}
	return present
}

// Run returns the first fault, with its remedy.
func (c Check) Run() error {
	for _, fault := range []func() string{c.roles, c.options, c.labels, c.kinds, c.links, c.tables, c.times, c.edgeTypes, c.weights, c.aggregates} {
		switch text := fault(); {
		case text == "":
		case c.Reading.Inherited:
			return errors.New(text)
		case c.Headings.FromFiles:
			return fmt.Errorf("%s; read it with format.Options{Reading: m.Reading(), Predicting: true}", text)
		default:
			return fmt.Errorf("%s; build it with data.Builder{Reading: m.Reading()}, and with all that training had", text)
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
func (c Check) roles() string {
	then, now, found := c.Trained, c.Reading, c.Headings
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
func (c Check) options() string {
	then, now := c.Trained, c.Reading
	switch {
	case !c.Headings.FromFiles:
	case then.Decimal != "" && now.Decimal == "":
		return fmt.Sprintf("training had --decimal %q", then.Decimal)
	case then.AddMissingNodes && !now.AddMissingNodes && !now.Inherited:
		return "training had --add-missing-nodes"
	case then.SplitIndex > 0 && now.SplitIndex == 0 && !now.Inherited:
		return fmt.Sprintf("training had --split-index %d", then.SplitIndex)
	}
	return ""
}

// labels matter to a prediction as its evidence.
func (c Check) labels() string {
	then, now := c.Trained, c.Reading
	read := c.Headings.Label != "" // and so perhaps respelled or dropped
	if read && then.UnlabelledAs != "" && now.UnlabelledAs == "" {
		return fmt.Sprintf("training had --unlabelled-as %q", then.UnlabelledAs)
	}
	for _, label := range then.Unlabelled {
		if slices.Contains(c.Classes, label) && (!read || !slices.Contains(now.Unlabelled, label)) && label != now.UnlabelledAs {
			return fmt.Sprintf("training had --unlabelled %q", label)
		}
	}
	classes := c.Template.Classes
	for _, label := range slices.Sorted(maps.Keys(then.SameClass)) {
		_, renamed := now.SameClass[label]
		unknown := slices.Contains(c.Classes, label) && !slices.Contains(classes, label)
		if read && !renamed || !c.Headings.FromFiles && !now.Inherited && unknown {
			return fmt.Sprintf("training had --same-class %q", label+"="+then.SameClass[label])
		}
	}
	return ""
}

// kinds finds a feature column that was read as another kind. One of numbers or
// categories that is absent altogether is left to its block, which names it.
func (c Check) kinds() string {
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
	for _, column := range c.Trained.Numeric {
		if !numbers[column] && (categories[column] || counts[column]) {
			return fmt.Sprintf("training read the column %q as numbers", column)
		}
	}
	for _, column := range c.Trained.Categorical {
		if !categories[column] && (numbers[column] || counts[column]) {
			return fmt.Sprintf("training read the column %q as categories", column)
		}
	}
	for _, column := range c.Trained.Counts {
		lost := c.Headings.FromFiles && !hasFold(c.Reading.Ignore, column) // in memory, an absent count is 0
		if !counts[column] && (lost || numbers[column] || categories[column]) {
			return fmt.Sprintf("training read the column %q as counts", column)
		}
	}
	for _, column := range c.Trained.Text {
		isWord := func(name string) bool { return lookup.IsPartOf([]string{column}, name) }
		asked := c.Headings.FromFiles && (slices.Contains(c.Reading.Text, column) || hasFold(c.Reading.Ignore, column))
		if !asked && !slices.ContainsFunc(c.Counts.Names, isWord) {
			return fmt.Sprintf("training counted the words of the column %q", column)
		}
	}
	return ""
}

func (c Check) links() string {
	for _, column := range c.Trained.Link {
		asked := c.Headings.FromFiles && slices.Contains(c.Reading.Link, column)
		if !asked && !hasType(c.EdgeTypes, column) {
			return fmt.Sprintf("training had --link %q", column)
		}
	}
	for _, column := range c.Reading.Link {
		if !hasFold(c.Trained.Link, column) && !hasType(c.Template.EdgeTypes, column) {
			return fmt.Sprintf("training had no --link %q", column)
		}
	}
	return ""
}

func (c Check) tables() string {
	for _, then := range c.Trained.Tables {
		if !slices.ContainsFunc(c.Reading.Tables, func(now data.RelatedTable) bool { return now.Name == then.Name }) {
			return fmt.Sprintf("training had --table %q, with the key %q", then.Name, then.Key)
		}
	}
	return ""
}

// times decide which neighbours and rows a node sees.
func (c Check) times() string {
	switch {
	case c.Template.Local() && c.Edges.Len() == 0:
	case c.Trained.Time != "" && c.Times == nil:
		return fmt.Sprintf("training had --time %q", c.Trained.Time)
	case c.Trained.Time == "" && c.Reading.Time != "":
		return "training had no --time"
	case c.Trained.EdgeTime != "" && c.Reading.EdgeTime == "" && c.Headings.Source != "" && c.Edges.Len() > 0 && !c.Reading.Inherited:
		return fmt.Sprintf("training had --edge-time %q", c.Trained.EdgeTime)
	}
	return ""
}

func (c Check) edgeTypes() string {
	known := c.Template.EdgeTypes
	isNamed := func(kind data.EdgeType) bool { return kind.Name != "" && !slices.Contains(c.Trained.Link, kind.Name) }
	lost := slices.ContainsFunc(known, isNamed) && !slices.ContainsFunc(c.Present.types, isNamed)
	for _, kind := range c.Present.types {
		other := data.EdgeType{Name: kind.Name, Directed: !kind.Directed}
		switch {
		case !slices.Contains(known, kind) && slices.Contains(known, other):
			return fmt.Sprintf("the edge type %s was %s in training; see --directed", lookup.DescribeType(kind), lookup.DescribeType(other))
		case kind.Name == "" && lost && c.Headings.FromFiles && c.Headings.EdgeType == "":
			return "the edges had types in training, and these have none; name their column with --edge-type"
		}
	}
	return ""
}

func (c Check) weights() string {
	t := c.Template
	matter := t.Discount < 1 || t.Recipe.Scores != nil || len(t.Recipe.Aggregates) > 0
	listed := slices.ContainsFunc(c.Present.types, func(kind data.EdgeType) bool { return !slices.Contains(c.Trained.Link, kind.Name) })
	switch {
	case t.Weighted && matter && listed && !c.Present.weighted && c.Headings.EdgeWeight == "":
		return "the edges had weights in training, and these have none; name their column with --edge-weight"
	case !t.Weighted && c.Present.weighted && c.Trained.EdgeWeight == "":
		return fmt.Sprintf("the edges have weights, and had none in training; leave them out with --ignore %q", c.Headings.EdgeWeight)
	}
	return ""
}

// aggregates finds one that was not made. If the reader was asked for it, the data lacks its column, of which the reader warns.
func (c Check) aggregates() string {
	made := lookup.ByName(c.Aggregates)
	for _, number := range c.ReadAggregates {
		_, found := made[number.Name]
		_, asked := c.Reading.Derived.Find(number.Name)
		if !found && !(c.Headings.FromFiles && asked) {
			return fmt.Sprintf("it lacks the aggregate %q", number.Name)
		}
	}
	return ""
}
