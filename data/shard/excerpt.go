package shard

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Uniform returns a number in [0, 1) that looks random, and depends only on its arguments.
func Uniform(seed uint64, words ...string) float64 {
	text := binary.LittleEndian.AppendUint64(make([]byte, 0, 64), seed)
	for _, word := range words {
		text = append(append(text, word...), 0)
	}
	sum := sha256.Sum256(text)
	return float64(binary.LittleEndian.Uint64(sum[:])>>11) / (1 << 53)
}

// Pick returns the values at some places.
func Pick[T any](values []T, places []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for at, place := range places {
		picked[at] = values[place]
	}
	return picked
}

// Excerpt returns some nodes of a graph, without edges, for [Join].
func Excerpt(g *data.Graph, nodes []int32) *data.Graph {
	part := &data.Graph{IDs: Pick(g.IDs, nodes), Classes: g.Classes, Labels: Pick(g.Labels, nodes), Splits: Pick(g.Splits, nodes)}
	for _, column := range g.Numbers {
		part.Numbers = append(part.Numbers, data.NumberColumn{Name: column.Name, Values: Pick(column.Values, nodes)})
	}
	for _, column := range g.Aggregates {
		part.Aggregates = append(part.Aggregates, data.NumberColumn{Name: column.Name, Values: Pick(column.Values, nodes)})
	}
	for _, column := range g.Categories {
		kept := data.CategoryColumn{Name: column.Name, Codes: Pick(column.Codes, nodes)}
		kept.Levels = used(column.Levels, kept.Codes)
		part.Categories = append(part.Categories, kept)
	}
	counts := &part.Counts
	counts.Start = []int{0}
	for _, node := range nodes {
		if g.Counts.Start != nil {
			from, to := g.Counts.Start[node], g.Counts.Start[node+1]
			counts.Column = append(counts.Column, g.Counts.Column[from:to]...)
			counts.Value = append(counts.Value, g.Counts.Value[from:to]...)
		}
		counts.Start = append(counts.Start, len(counts.Value))
	}
	counts.Names = used(g.Counts.Names, counts.Column)
	return part
}

// used returns the names that some code refers to, and renumbers the codes.
func used(names []string, codes []int32) []string {
	var kept index
	for at, code := range codes {
		codes[at] = kept.recode(names, code)
	}
	return kept.names
}

// index numbers names in the order that they come.
type index struct {
	names []string
	codes map[string]int32
}

// recode returns this index's code for one of other names. A negative code stays.
func (x *index) recode(names []string, code int32) int32 {
	if code < 0 {
		return code
	}
	if x.codes == nil {
		x.codes = map[string]int32{}
	}
	name := names[code]
	if _, found := x.codes[name]; !found {
		x.codes[name] = int32(len(x.names))
		x.names = append(x.names, name)
	}
	return x.codes[name]
}

// Join puts excerpts, which must have splits, one after another. It matches their columns
// by name. The caller adds any edges, and then calls [data.Graph.Canonicalise].
func Join(parts []*data.Graph) *data.Graph {
	g := &data.Graph{Counts: data.Sparse{Start: []int{0}}}
	total := 0
	for _, part := range parts {
		total += part.Nodes()
	}
	var classes, counts index
	levels := map[string]*index{}
	for _, part := range parts {
		first := g.Nodes()
		g.IDs, g.Splits = append(g.IDs, part.IDs...), append(g.Splits, part.Splits...)
		for _, label := range part.Labels {
			g.Labels = append(g.Labels, classes.recode(part.Classes, label))
		}
		g.Numbers = joinNumbers(g.Numbers, part.Numbers, first, total)
		g.Aggregates = joinNumbers(g.Aggregates, part.Aggregates, first, total)
		for _, column := range part.Categories {
			if levels[column.Name] == nil {
				levels[column.Name] = &index{}
				g.Categories = append(g.Categories, data.CategoryColumn{Name: column.Name, Codes: slices.Repeat([]int32{-1}, total)})
			}
			joined := &g.Categories[slices.IndexFunc(g.Categories, func(c data.CategoryColumn) bool { return c.Name == column.Name })]
			for node, code := range column.Codes {
				joined.Codes[first+node] = levels[column.Name].recode(column.Levels, code)
			}
			joined.Levels = levels[column.Name].names
		}
		for node := range part.Nodes() {
			g.Counts.Start = append(g.Counts.Start, len(g.Counts.Value)+part.Counts.Start[node+1])
		}
		for _, column := range part.Counts.Column {
			g.Counts.Column = append(g.Counts.Column, counts.recode(part.Counts.Names, column))
		}
		g.Counts.Value = append(g.Counts.Value, part.Counts.Value...)
	}
	g.Classes, g.Counts.Names = classes.names, counts.names
	if g.Counts.Names == nil {
		g.Counts = data.Sparse{}
	}
	return g
}

func joinNumbers(joined, columns []data.NumberColumn, first, total int) []data.NumberColumn {
	for _, column := range columns {
		at := slices.IndexFunc(joined, func(c data.NumberColumn) bool { return c.Name == column.Name })
		if at < 0 {
			at = len(joined)
			joined = append(joined, data.NumberColumn{Name: column.Name, Values: slices.Repeat([]float64{math.NaN()}, total)})
		}
		copy(joined[at].Values[first:], column.Values)
	}
	return joined
}
