package model

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

// Drift compares the graph with the one that the model was trained on, and returns a warning
// for each thing that has moved: the levels, the classes, a column's range or blanks, or the share of
// nodes with edges. It also counts the nodes of which nothing is known. It finds gross changes, such as
// another unit, so its silence does not show that the data is alike.
func (b *Binding) Drift() []string {
	warnings := slices.Concat(b.recentFirst(b.newNames, b.newNames), b.recentFirst(b.newWords, b.newWords), b.newEdgeTypes(), b.unknownClasses())
	if then := b.Model.profile; then != nil {
		columns := func(nodes []int32) []string { return then.compareColumns(b.Graph, nodes) }
		everything := func(nodes []int32) []string { return then.compare(b.Graph, nodes) }
		warnings = append(warnings, b.recentFirst(columns, everything)...)
	} else {
		warnings = append(warnings, compareMoments(b.Model.parts.columnsRead().Numbers, b.Graph)...)
	}
	if bare := b.bareNodes(); len(bare) > 0 {
		warnings = append(warnings, fmt.Sprintf("there is no evidence of any kind for %s, such as %.80q: no feature, no edge and no known label. The prediction is then only the model's prior",
			english.Plural(len(bare), "node", ""), b.Graph.IDs[bare[0]]))
	}
	return warnings
}

// mostNamed is how many classes or columns are described one by one.
const mostNamed = 5

func (b *Binding) unknownClasses() []string {
	counts := make([]int, len(b.Graph.Classes))
	total := 0
	for node, label := range b.Labels {
		if label == Unseen {
			counts[b.Graph.Labels[node]]++
			total++
		}
	}
	if total == 0 {
		return nil
	}
	classes := b.Model.parts.Template.Classes
	var named, flags []string
	for label, name := range b.Graph.Classes {
		if counts[label] == 0 {
			continue
		}
		named = append(named, fmt.Sprintf("%.80q (%d)", name, counts[label]))
		if at := slices.IndexFunc(classes, func(class string) bool { return spelledAlike(name, class) }); at >= 0 {
			flags = append(flags, "--same-class "+shellescape.Quote(name+"="+classes[at]))
		}
	}
	remedy := "if they are its classes in another spelling, use " + strings.Join(flags, " ")
	if flags == nil {
		known := each(classes, func(class string) string { return fmt.Sprintf("%.80q", class) })
		remedy = "its classes are " + some(known) + ", and --same-class OLD=NEW reads a label as one of them"
	}
	return []string{fmt.Sprintf("the model lacks the class of %s: %s. Such a label is no evidence, and in a test it is an error; %s",
		english.Plural(total, "labelled node", ""), some(named), remedy)}
}

func some(items []string) string {
	if len(items) > mostNamed {
		items = append(items[:mostNamed:mostNamed], fmt.Sprintf("%d more", len(items)-mostNamed))
	}
	return english.WordSeries(items, "and")
}

// spelledAlike reports whether two labels are one number, or one word but for capitals and spacing.
func spelledAlike(a, b string) bool {
	plain := func(label string) string {
		label = strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(label))
		if value, err := strconv.ParseFloat(label, 64); err == nil {
			return fmt.Sprint(value)
		}
		if truth, ok := map[string]string{"true": "1", "false": "0"}[label]; ok {
			return truth
		}
		return strings.ReplaceAll(label, "-", "")
	}
	return plain(a) == plain(b)
}

// bareNodes returns those with no edge, no label as evidence, and no value that the model can use.
func (b *Binding) bareNodes() []int32 {
	g, r := b.Graph, b.Model.parts.columnsRead()
	degrees := g.Degrees()
	bare := slices.DeleteFunc(allNodes(g), func(node int32) bool { return degrees[node] > 0 || b.Evidence[node] != inference.Free })
	if len(bare) == 0 {
		return nil
	}
	numeric := byName(g.Numbers)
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
		if at := slices.IndexFunc(r.Categories, func(c Category) bool { return c.Name == column.Name }); at >= 0 {
			places := positions(column.Levels, r.Categories[at].Levels)
			bare = slices.DeleteFunc(bare, func(node int32) bool { return column.Codes[node] >= 0 && places[column.Codes[node]] >= 0 })
		}
	}
	features := positions(g.Counts.Names, each(r.Counts, func(c Count) string { return c.Name }))
	return slices.DeleteFunc(bare, func(node int32) bool {
		return hasCounts(g, node) && slices.ContainsFunc(g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]], func(column int32) bool { return features[column] >= 0 })
	})
}

// chance bounds the gap between the distribution functions of two samples of one population,
// but for a probability of about 1e-4: the Kolmogorov-Smirnov limit, sqrt(ln(2/p) (1/m + 1/n) / 2).
func chance(m, n int) float64 { return 2.2 * math.Sqrt(1/float64(m)+1/float64(n)) }

// atLeast returns the probability of k or more events in n trials, each of probability p.
func atLeast(k, n int, p float64) float64 {
	return distuv.Binomial{N: float64(n), P: p}.Survival(float64(k - 1))
}

// shareMoved describes the change from k of m to l of n, if it is beyond chance and over a
// tenth. Where the share was all or none, a fiftieth is enough.
func shareMoved(k, m, l, n int) (change string, moved bool) {
	then, now, pooled := float64(k)/float64(m), float64(l)/float64(n), float64(k+l)/float64(m+n)
	margin := 0.1
	if k == 0 || k == m {
		margin = 0.02
	}
	moved = math.Abs(now-then) > margin+2*math.Sqrt(pooled*(1-pooled))*chance(m, n) // false for NaN
	// That limit is too narrow for a few rows, so one of the counts must be improbable too.
	moved = moved && min(atLeast(k, m, pooled), atLeast(m-k, m, 1-pooled), atLeast(l, n, pooled), atLeast(n-l, n, 1-pooled)) < 1e-3
	return fmt.Sprintf("%.0f%%, against %.0f%% in training", 100*now, 100*then), moved
}

// moves lists the columns that have moved, and how.
type moves struct{ names, changes []string }

func (m *moves) add(name, change string) {
	if change != "" {
		m.names = append(m.names, fmt.Sprintf("%q", name))
		m.changes = append(m.changes, change)
	}
}

// warnings describes the first few, and names some of the rest.
func (m moves) warnings(noun string, most int) (warnings []string) {
	for at, name := range m.names[:min(len(m.names), most)] {
		warnings = append(warnings, fmt.Sprintf("the %s %s %s", noun, name, m.changes[at]))
	}
	if len(m.names) > most {
		warnings = append(warnings, fmt.Sprintf("%s moved too: %s", english.Plural(len(m.names)-most, "more "+noun, ""), some(m.names[most:])))
	}
	return warnings
}

func (then *profile) compare(g *data.Graph, nodes []int32) (warnings []string) {
	now := countNodes(g, nodes)
	edgesChange, edgesMoved := shareMoved(then.WithEdges, then.Nodes, now.WithEdges, now.Nodes)
	if edgesMoved {
		warnings = append(warnings, "the share of the nodes that have an edge is "+edgesChange+"; check that the edges are complete, and use the nodes' ids")
	}
	if change, moved := shareMoved(then.WithCounts, then.Nodes, now.WithCounts, now.Nodes); moved && then.WithCounts > 0 {
		warnings = append(warnings, "the share of the nodes that have words or sparse features is "+change+"; check that those are complete")
	}
	warnings = append(warnings, then.compareColumns(g, nodes)...)
	if then.Weights.Rows > 0 {
		if change := then.Weights.compare(weightsOf(g), false); change != "" {
			warnings = append(warnings, "the weight of the edges "+change)
		}
	}
	if warnings != nil { // the aggregates are made of these, and would only repeat them
		return warnings
	}
	var aggregates moves
	derived := byName(g.Aggregates)
	for _, s := range then.Aggregates {
		if change, _, moved := strings.Cut(s.compare(valuesAt(derived[s.Name], nodes), true), ";"); moved {
			aggregates.add(s.Name, change+"; check that the rows and edges that it sums up are complete, earlier ones too, and in the same units")
		}
	}
	if g.Times != nil && 4*len(aggregates.names) <= len(then.Aggregates) { // some grow with a group's history
		return nil
	}
	return aggregates.warnings("aggregate", 1)
}

// valuesAt returns nil for a column that is missing.
func valuesAt(column []float64, nodes []int32) []float64 {
	if column == nil {
		return nil
	}
	return each(nodes, func(node int32) float64 { return column[node] })
}

func (then *profile) compareColumns(g *data.Graph, nodes []int32) []string {
	var columns moves
	numeric := byName(g.Numbers)
	for _, s := range then.Numbers {
		values := valuesAt(numeric[s.Name], nodes)
		if g.Reading.DateOf(s.Name) == "" {
			columns.add(s.Name, s.compare(values, false))
		} else if strings.HasSuffix(s.Name, data.PartOf("", "days since 1970")) { // dates move on by nature
			dates, _ := sampleOf(s.Name, values)
			columns.add(s.Name, s.compareBlanks(dates))
		}
		if len(nodes) < g.Nodes() && s.Blanks == 0 && len(values) >= data.FewestRows && floats.Count(math.IsNaN, values) == len(values) {
			columns.add(s.Name, "is wholly blank, and had no blank in training; check how it was exported")
		}
	}
	for _, column := range g.Categories {
		if at := slices.IndexFunc(then.Categories, func(s spread) bool { return s.Name == column.Name }); at >= 0 {
			columns.add(column.Name, then.Categories[at].compareBlanks(blanksOf(column, nodes)))
		}
	}
	return columns.warnings("column", mostNamed)
}

// recentNodes returns the nodes whose drift the rest would hide, and a phrase that names them: those that
// the options name, or else the late or the new ones. It returns nil if those are none, or all.
func (b *Binding) recentNodes() (nodes []int32, which string) {
	g := b.Graph
	isRecent := func(node int32) bool { return b.Late(int(node)) || g.Times == nil && b.New[node] }
	nodes = slices.DeleteFunc(allNodes(g), func(node int32) bool { return !b.Covers(int(node)) })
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

// recentFirst checks the recent nodes alone, and then the whole graph if they show nothing.
func (b *Binding) recentFirst(ofRecent, ofAll func(nodes []int32) (warnings []string)) []string {
	if nodes, which := b.recentNodes(); nodes != nil {
		if warnings := ofRecent(nodes); warnings != nil {
			return each(warnings, func(warning string) string { return which + ", " + warning })
		}
	}
	return ofAll(distinctNodes(allNodes(b.Graph), b.Splits))
}

const checkUnit = "; check its unit and its meaning, or train again"

// compareBlanks passes over a column that is wholly blank, of which its block tells.
func (then spread) compareBlanks(now spread) string {
	if change, moved := shareMoved(then.Blanks, then.Rows, now.Blanks, now.Rows); moved && now.Blanks < now.Rows {
		return "has a share of blanks of " + change + "; check how it was exported"
	}
	return ""
}

// compare says how a column's values differ from those described, or returns "".
func (then spread) compare(values []float64, blurred bool) string {
	const apart, stray = 0.25, 0.02 // shares of the values, beyond chance
	now, sample := sampleOf(then.Name, values)
	if change := then.compareBlanks(now); change != "" {
		return change
	}
	if len(sample) > 0 && len(then.Deciles) > 0 {
		below := func(value float64) float64 { return float64(sort.SearchFloat64s(sample, value)) / float64(len(sample)) }
		above := func(value float64) float64 { return 1 - below(math.Nextafter(value, math.Inf(1))) }
		least, greatest := then.Deciles[0], then.Deciles[deciles-1]
		slack := 1e-3 * (greatest - least + 1e-3*math.Abs(greatest)) // for rounding
		gap := 0.0
		for tenth, value := range then.Deciles { // at most this share lay below it, and the rest above
			margin := slack
			if blurred {
				margin += 2 * blurError(value, then.Deciles[deciles/2])
			}
			gap = max(gap, below(value-margin)-float64(tenth)/10, above(value+margin)-float64(deciles-1-tenth)/10)
		}
		if gap > apart+chance(then.others(), len(sample)) {
			return fmt.Sprintf("is far from its range in training: most values lie from %.4g to %.4g, and then lay from %.4g to %.4g%s",
				stat.Quantile(0.1, stat.Empirical, sample, nil), stat.Quantile(0.9, stat.Empirical, sample, nil),
				then.Deciles[1], then.Deciles[deciles-2], checkUnit)
		}
		if then.Zeros > 0 {
			least, greatest = min(least, 0), max(greatest, 0)
		}
		reach := 2*(greatest-least) + slack
		if blurred {
			reach += 2 * blurError(greatest, then.Deciles[deciles/2])
		}
		far := below(least-reach) + above(greatest+reach)
		outside := min(1, 2*data.FewestRows/float64(then.others()+1)) // the chance that one more value lies beyond the limits
		if far > stray+5/float64(then.others()) && atLeast(int(math.Round(far*float64(len(sample)))), len(sample), outside) < 0.01 {
			return fmt.Sprintf("has %.0f%% of its values far outside its range in training, %.4g to %.4g%s", 100*far, least, greatest, checkUnit)
		}
	}
	if change, moved := shareMoved(then.Zeros, then.Rows-then.Blanks, now.Zeros, now.Rows-now.Blanks); moved {
		return "has a share of zeros of " + change + checkUnit
	}
	return ""
}

// compareMoments tells what it can from the means and deviations, which are all that a model of format 1 has.
func compareMoments(numbers []Number, g *data.Graph) []string {
	const enough, factor = 30, 8 // values to tell a deviation, and how far it may shrink or grow
	var columns moves
	numeric := byName(g.Numbers)
	for _, number := range numbers {
		values := numeric[number.Name]
		present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		if len(present) == 0 || number.Quantiles != nil {
			continue
		}
		mean, deviation := stat.PopMeanStdDev(present, nil)
		shifted := math.Abs(mean-number.Mean) > number.Deviation*(1+4/math.Sqrt(float64(len(present))))+1e-9*math.Abs(mean)
		varies := len(present) >= enough && deviation > 1e-9*math.Abs(mean) && number.Deviation != 1 // which is given to a constant
		change, blanker := shareMoved(0, len(values), len(values)-len(present), len(values))
		switch {
		case shifted || varies && max(deviation/number.Deviation, number.Deviation/deviation) > factor:
			columns.add(number.Name, fmt.Sprintf("is far from its range in training: its mean and deviation are %.4g and %.4g, and then were %.4g and %.4g%s",
				mean, deviation, number.Mean, number.Deviation, checkUnit))
		case blanker && !number.Flagged:
			columns.add(number.Name, "has a share of blanks of "+change+"; check how it was exported")
		}
	}
	return columns.warnings("column", mostNamed)
}
