// Package drift profiles the data that a model was trained on, and compares later data with that profile.
package drift

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Check is a graph, with what a model knows of its training data.
type Check struct {
	Graph            *data.Graph
	Labels, Evidence []int32 // as in model.Binding
	Splits           []data.Split

	// Recent are nodes whose drift the rest would hide, or nil. RecentName is a phrase that names them.
	Recent     []int32
	RecentName string

	Profile   *Profile // nil if the model has none
	Recipe    feature.Recipe
	Classes   []string
	EdgeTypes []data.EdgeType
}

// Warnings returns one for each thing that has changed.
func (c Check) Warnings() []data.Warning {
	warnings := slices.Concat(c.recentFirst(c.newNames, c.newNames), c.recentFirst(c.newWords, c.newWords), c.newEdgeTypes(), c.unknownClasses(), c.compareWithProfile())
	if bare := c.bareNodes(); len(bare) > 0 {
		warnings = append(warnings, warning("bare-nodes", "", "there is no evidence of any kind for %s, such as %.80q: no feature, no edge and no known label. The prediction is then only the model's prior",
			english.Plural(len(bare), "node", ""), c.Graph.IDs[bare[0]]))
	}
	return warnings
}

func warning(code, subject, format string, values ...any) data.Warning {
	return data.Warning{Code: code, Subject: subject, Text: fmt.Sprintf(format, values...)}
}

// mostNamed is how many classes or columns are described one by one.
const mostNamed = 5

func listSome(items []string) string {
	if len(items) > mostNamed {
		items = append(items[:mostNamed:mostNamed], fmt.Sprintf("%d more", len(items)-mostNamed))
	}
	return english.WordSeries(items, "and")
}

// bareNodes returns those with no edge, no label as evidence, and no value that the model can use.
func (c Check) bareNodes() []int32 {
	g, r := c.Graph, c.Recipe
	degrees := g.Degrees()
	bare := slices.DeleteFunc(allNodes(g), func(node int32) bool { return degrees[node] > 0 || c.Evidence[node] != inference.Free })
	if len(bare) == 0 {
		return nil
	}
	for _, column := range g.Aggregates {
		if spec, _ := g.Reading.Derived.Find(column.Name); spec.Over == aggregate.Related && (spec.Op == aggregate.Rows || spec.Op == aggregate.EarlierRows) {
			bare = slices.DeleteFunc(bare, func(node int32) bool { return column.Values[node] > 0 })
		}
	}
	numeric := lookup.ByName(g.Numbers)
	for _, number := range r.Numbers {
		if values := numeric[number.Name]; values != nil {
			bare = slices.DeleteFunc(bare, func(node int32) bool { return !math.IsNaN(values[node]) })
		}
	}
	for _, count := range r.Counts {
		if values := numeric[count.Name]; values != nil {
			bare = slices.DeleteFunc(bare, func(node int32) bool { return values[node] > 0 })
		}
	}
	for _, column := range g.Categories {
		if at := slices.IndexFunc(r.Categories, func(f feature.Category) bool { return f.Name == column.Name }); at >= 0 {
			places := seq.Positions(column.Levels, r.Categories[at].Levels)
			bare = slices.DeleteFunc(bare, func(node int32) bool { return column.Codes[node] >= 0 && places[column.Codes[node]] >= 0 })
		}
	}
	features := seq.Positions(g.Counts.Names, seq.Map(r.Counts, func(f feature.Count) string { return f.Name }))
	return slices.DeleteFunc(bare, func(node int32) bool {
		return hasCounts(g, node) && slices.ContainsFunc(g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]], func(column int32) bool { return features[column] >= 0 })
	})
}

// moves lists the columns that have moved, and how.
type moves struct{ names, changes []string }

func (m *moves) add(name string, f finding) {
	if f.found() {
		m.names = append(m.names, fmt.Sprintf("%q", name))
		m.changes = append(m.changes, f.String())
	}
}

// warnings describes the first few, and names some of the rest.
func (m moves) warnings(noun string, most int) (warnings []data.Warning) {
	for at, name := range m.names[:min(len(m.names), most)] {
		warnings = append(warnings, warning("moved-"+noun, name, "the %s %s %s", noun, name, m.changes[at]))
	}
	if len(m.names) > most {
		warnings = append(warnings, warning("more-moved", noun, "%s moved too: %s", english.Plural(len(m.names)-most, "more "+noun, ""), listSome(m.names[most:])))
	}
	return warnings
}

func (then *Profile) compare(g *data.Graph, nodes []int32) (warnings []data.Warning) {
	now := countNodes(g, nodes)
	edgesChange, edgesMoved := shareMoved(then.WithEdges, then.Nodes, now.WithEdges, now.Nodes)
	if edgesMoved {
		warnings = append(warnings, warning("share-with-edges", "", "the share of the nodes that have an edge is %s; check that the edges are complete, and use the nodes' ids", edgesChange))
	}
	if change, moved := shareMoved(then.WithCounts, then.Nodes, now.WithCounts, now.Nodes); moved && then.WithCounts > 0 {
		warnings = append(warnings, warning("share-with-counts", "", "the share of the nodes that have words or sparse features is %s; check that those are complete", change))
	}
	warnings = append(warnings, then.compareColumns(g, nodes)...)
	if then.Weights.Rows > 0 {
		if f := then.Weights.compare(weightsOf(g), false); f.found() {
			warnings = append(warnings, warning("moved-weights", "", "the weight of the edges %s", f))
		}
	}
	if warnings != nil { // the aggregates are made of these, and would only repeat them
		return warnings
	}
	var aggregates moves
	tableMoved := false
	derived := lookup.ByName(g.Aggregates)
	for _, s := range then.Aggregates {
		spec, _ := g.Reading.Derived.Find(s.Name)
		if g.Times != nil && growsWithHistory(spec) {
			continue
		}
		f := finding{s.compare(valuesAt(derived[s.Name], nodes), true).change, checkSums}
		tableMoved = tableMoved || f.found() && spec.Over == aggregate.Related && spec.Column != ""
		aggregates.add(s.Name, f)
	}
	if g.Times != nil && !tableMoved && 4*len(aggregates.names) <= len(then.Aggregates) { // some grow with a group's history
		return nil
	}
	return aggregates.warnings("aggregate", 1)
}

// growsWithHistory reports whether an aggregate of a related table rises by nature as its rows pile up.
func growsWithHistory(s aggregate.Spec) bool {
	growing := []aggregate.Op{aggregate.EarlierRows, aggregate.SinceFirst, aggregate.SinceTenthLast, aggregate.Total, aggregate.Distinct}
	return s.Over == aggregate.Related && slices.Contains(growing, s.Op)
}

// valuesAt returns nil for a column that is missing.
func valuesAt(column []float64, nodes []int32) []float64 {
	if column == nil {
		return nil
	}
	return seq.Map(nodes, func(node int32) float64 { return column[node] })
}

func (then *Profile) compareColumns(g *data.Graph, nodes []int32) []data.Warning {
	var columns moves
	numeric := lookup.ByName(g.Numbers)
	for _, s := range then.Numbers {
		values := valuesAt(numeric[s.Name], g.OncePerKey(s.Name, nodes))
		if part, _ := g.Reading.Derived.Find(s.Name); !part.OfDate() || part.Op == aggregate.Gap {
			columns.add(s.Name, s.compare(values, false))
		} else if part.Op == aggregate.Days || part.Op == aggregate.Age { // dates move on by nature
			dates, _ := sampleOf(s.Name, values)
			columns.add(s.Name, s.compareBlanks(dates))
		}
		if len(nodes) < g.Nodes() && s.Blanks == 0 && len(values) >= data.FewestRows && floats.Count(math.IsNaN, values) == len(values) {
			columns.add(s.Name, finding{"is wholly blank, and had no blank in training", checkExport})
		}
	}
	for _, column := range g.Categories {
		if at := slices.IndexFunc(then.Categories, func(s columnProfile) bool { return s.Name == column.Name }); at >= 0 {
			columns.add(column.Name, then.Categories[at].compareBlanks(blanksOf(column, nodes)))
		}
	}
	return columns.warnings("column", mostNamed)
}

func (c Check) compareWithProfile() []data.Warning {
	if c.Profile == nil {
		return []data.Warning{warning("no-profile", "", "the model has no profile of its training data, so the columns are not checked for drift; train it again to get one")}
	}
	columns := func(nodes []int32) []data.Warning { return c.Profile.compareColumns(c.Graph, nodes) }
	everything := func(nodes []int32) []data.Warning { return c.Profile.compare(c.Graph, nodes) }
	return c.recentFirst(columns, everything)
}

// recentFirst checks the recent nodes alone, and then the whole graph if they show nothing.
func (c Check) recentFirst(ofRecent, ofAll func(nodes []int32) (warnings []data.Warning)) []data.Warning {
	if c.Recent != nil {
		if warnings := ofRecent(c.Recent); warnings != nil {
			return seq.Map(warnings, func(w data.Warning) data.Warning { return warning(w.Code, w.Subject, "%s, %s", c.RecentName, w) })
		}
	}
	return ofAll(distinctNodes(allNodes(c.Graph), c.Splits))
}
