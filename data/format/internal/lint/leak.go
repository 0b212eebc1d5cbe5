package lint

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// warnOfLeaks warns of each feature column that alone (almost) gives the label, or that only one class has.
// It only warns: it looks at test labels, which must not shape the model.
func warnOfLeaks(job *input.Job, g *data.Graph) {
	find := func(originals []int32) []input.Warning {
		nodes := labelledNodes(g, originals)
		warnings := findLeaks(g, nodes)
		if job.Predicting {
			return warnings
		}
		return append(warnings, findOneClass(g, nodes, warnings)...)
	}
	warnings := find(nil)
	if warnings != nil { // copies agree in class too, but are slow to find
		warnings = find(g.Copies())
	}
	job.Warnings = append(job.Warnings, warnings...)
}

// labelledNodes returns them in a random order. With the original of each node, it leaves out the copies.
func labelledNodes(g *data.Graph, originals []int32) (nodes []int) {
	for node, label := range g.Labels {
		if label != data.Unlabelled && (originals == nil || int(originals[node]) == node) {
			nodes = append(nodes, node)
		}
	}
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return nodes
}

// findLeaks is a runs test. Sorted by any column, nodes of k classes change class at
// least k - 1 times. A leak stays near that, and far below a random order.
func findLeaks(g *data.Graph, sample []int) (warnings []input.Warning) {
	sample = sample[:min(len(sample), 3000)]
	sizes := make([]float64, len(g.Classes))
	for _, node := range sample {
		sizes[g.Labels[node]]++
	}
	classes := 0.0
	byChance := float64(len(sample)) // the changes in a random order: n (1 - sum of squared shares)
	for _, size := range sizes {
		if size > 0 {
			classes++
			byChance -= size * size / float64(len(sample))
		}
	}
	if byChance < 2*classes+8 {
		return nil // too few labels to tell
	}
	values := make([]float64, len(sample))
	order := make([]int, len(sample))
	leaks := func(value func(node int) float64) bool {
		for i, node := range sample {
			values[i] = value(node)
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
		changes := 0.0
		for i := 1; i < len(order); i++ {
			if g.Labels[sample[order[i]]] != g.Labels[sample[order[i-1]]] {
				changes++
			}
		}
		return changes-(classes-1) <= 0.15*(byChance-(classes-1))
	}
	check := func(name string, value func(node int) float64) {
		if leaks(value) {
			text := fmt.Sprintf("the feature %q alone reproduces the label, or nearly; if it will not be known when predicting, use --ignore %s", name, shellescape.Quote(columnOf(g.Reading, name)))
			warnings = append(warnings, input.Warning{Code: "leak", Subject: name, Text: text})
		}
	}
	for _, c := range g.Aggregates {
		if leaks(func(node int) float64 { return c.Values[node] }) {
			text := fmt.Sprintf("the aggregate %q alone reproduces the label, or nearly; if what it is made of will not be known when predicting, leave that out", c.Name)
			warnings = append(warnings, input.Warning{Code: "leak", Subject: c.Name, Text: text})
			break // the related aggregates would leak too
		}
	}
	for _, c := range g.Numbers {
		check(c.Name, func(node int) float64 { return c.Values[node] })
	}
	for _, c := range g.Categories {
		check(c.Name, func(node int) float64 { return float64(c.Codes[node]) })
	}
	for _, column := range suspectCounts(g, sample, sizes) {
		check(g.Counts.Names[column], func(node int) float64 {
			from, to := g.Counts.Start[node], g.Counts.Start[node+1]
			if at, ok := slices.BinarySearch(g.Counts.Column[from:to], column); ok {
				return float64(g.Counts.Value[from+at])
			}
			return 0
		})
	}
	return warnings
}

// columnOf returns the column that a feature was read from.
func columnOf(r data.Reading, feature string) string {
	for _, column := range r.Text {
		if strings.HasPrefix(feature, data.PartOf(column, "")) {
			return column
		}
	}
	if spec, _ := r.Derived.Find(feature); spec.OfTable() {
		return spec.Column
	}
	return cmp.Or(r.DateOf(feature), feature)
}

// suspectCounts returns the sparse features that are worth a check. Zero can
// stand for one class only, so such a feature is present in most of the rest.
func suspectCounts(g *data.Graph, sample []int, sizes []float64) (suspects []int32) {
	if len(g.Counts.Names) == 0 {
		return nil
	}
	largest := int32(slices.Index(sizes, slices.Max(sizes)))
	inLargest, inRest := make([]float64, len(g.Counts.Names)), make([]float64, len(g.Counts.Names))
	for _, node := range sample {
		holders := inRest
		if g.Labels[node] == largest {
			holders = inLargest
		}
		for _, column := range g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]] {
			holders[column]++
		}
	}
	for column := range inRest {
		if inLargest[column] > 0.8*sizes[largest] || inRest[column] > 0.8*(float64(len(sample))-sizes[largest]) {
			suspects = append(suspects, int32(column))
		}
	}
	return suspects
}
