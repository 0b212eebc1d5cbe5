package drift

// Levels, sparse features and edge types that the data has and a model lacks.

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// rareShare is the share of the training data's rows, entries or edges whose names were too rare to keep.
// It is 0 of 0 if none was.
type rareShare struct{ Rare, Of int }

// rareShares say how much of later data can be expected to have names that the model lacks.
type rareShares struct {
	Levels        map[string]rareShare // by column
	Counts, Edges rareShare
}

// rareShareOf takes how often each name occurs. A name that just enough rows have counts as rare, since
// it would be without any one of them: that makes the share a leave-one-out estimate for a new row.
func rareShareOf(frequencies []int) (share rareShare) {
	dropped := false
	for _, frequency := range frequencies {
		dropped = dropped || 0 < frequency && frequency < data.FewestRows
		share.Of += frequency
		if frequency <= data.FewestRows {
			share.Rare += frequency
		}
	}
	if !dropped {
		return rareShare{}
	}
	return share
}

// exceededBy reports whether so many unknown names are more than the share explains.
func (s rareShare) exceededBy(unknown, of int) bool {
	if unknown == 0 || s.Rare == 0 {
		return unknown > 0
	}
	pooled := float64(s.Rare+unknown) / float64(s.Of+of)
	excess := float64(unknown)/float64(of) - float64(s.Rare)/float64(s.Of)
	return excess > 2*math.Sqrt(pooled*(1-pooled))*chance(s.Of, of) && unknown >= data.FewestRows
}

func (s rareShares) usable() bool {
	all := []rareShare{s.Counts, s.Edges}
	for _, share := range s.Levels {
		all = append(all, share)
	}
	return !slices.ContainsFunc(all, func(share rareShare) bool { return share.Rare < 0 || share.Rare > share.Of })
}

func levelFrequencies(column data.CategoryColumn, nodes []int32) []int {
	return seq.Frequencies(seq.Map(nodes, func(node int32) int32 { return column.Codes[node] }), len(column.Levels))
}

func countFrequencies(g *data.Graph, nodes []int32) []int {
	counts := make([]int, len(g.Counts.Names))
	for _, node := range nodes {
		if hasCounts(g, node) {
			for _, column := range g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]] {
				counts[column]++
			}
		}
	}
	return counts
}

// sparseFrequencies gives 0 for the words of a text, since any text has new ones.
func sparseFrequencies(g *data.Graph, nodes []int32) []int {
	counts := countFrequencies(g, nodes)
	for column, name := range g.Counts.Names {
		if lookup.IsPartOf(g.Reading.Text, name) {
			counts[column] = 0
		}
	}
	return counts
}

func newRareShares(g *data.Graph, nodes []int32) rareShares {
	s := rareShares{Levels: map[string]rareShare{}, Counts: rareShareOf(sparseFrequencies(g, nodes))}
	if !slices.Equal(g.EdgeTypes, g.CommonEdgeTypes()) {
		s.Edges = rareShareOf(lookup.TypeFrequencies(g))
	}
	for _, column := range g.Categories {
		share := rareShareOf(levelFrequencies(column, g.OncePerKey(column.Name, nodes)))
		if share.Rare > 0 {
			s.Levels[column.Name] = share
		}
	}
	return s
}

// rare returns the shares of training. A model without a profile kept every name.
func (p *Profile) rare() rareShares {
	if p == nil {
		return rareShares{}
	}
	return p.Rare
}

// ExceedsRareEdges reports whether so many edges of unknown types are more than the rare types of training explain.
func (p *Profile) ExceedsRareEdges(unknown, edges int) bool {
	return p.rare().Edges.exceededBy(unknown, edges)
}

// unknownNames is the names of one kind that a model lacks.
type unknownNames struct {
	names        int
	commonest    string
	rows, ofRows int // that have one of them, and that have any name
}

// unknownOf takes the data's names, how often each occurs, and their positions in the model.
func unknownOf(names []string, frequencies []int, positions []int32) (u unknownNames) {
	most := 0
	for at, frequency := range frequencies {
		u.ofRows += frequency
		if positions[at] >= 0 || frequency == 0 {
			continue
		}
		u.names++
		u.rows += frequency
		if frequency > most {
			most, u.commonest = frequency, names[at]
		}
	}
	return u
}

func (u unknownNames) describe(noun string) string {
	if u.names == 1 {
		return fmt.Sprintf("1 %s (%.80q)", noun, u.commonest)
	}
	return fmt.Sprintf("%s (such as %.80q)", english.Plural(u.names, noun, ""), u.commonest)
}

// newNames warns of the names that the model lacks, unless they are as few as the rare ones of training.
func (c Check) newNames(nodes []int32) (warnings []data.Warning) {
	g, recipe, rare := c.Graph, c.Recipe, c.Profile.rare()
	vocabulary := seq.Map(recipe.Counts, func(f feature.Count) string { return f.Name })
	u := unknownOf(g.Counts.Names, sparseFrequencies(g, nodes), seq.Positions(g.Counts.Names, vocabulary))
	if rare.Counts.exceededBy(u.rows, u.ofRows) {
		warnings = append(warnings, warning("new-counts", "", "the data has %s new to the model, in %s, which add nothing",
			u.describe("sparse feature"), english.Plural(u.rows, "entry", "entries")))
	}
	for _, column := range g.Categories {
		at := slices.IndexFunc(recipe.Categories, func(f feature.Category) bool { return f.Name == column.Name })
		if at < 0 {
			continue
		}
		u := unknownOf(column.Levels, levelFrequencies(column, g.OncePerKey(column.Name, nodes)), seq.Positions(column.Levels, recipe.Categories[at].Levels))
		if rare.Levels[column.Name].exceededBy(u.rows, u.ofRows) {
			warnings = append(warnings, warning("new-levels", column.Name, "the column %q has %s new to the model, in %s, which get nothing from it",
				column.Name, u.describe("value"), english.Plural(u.rows, "row", "")))
		}
	}
	return warnings
}

// newWords warns if hardly any word of the nodes' text is in the model.
func (c Check) newWords(nodes []int32) []data.Warning {
	g, recipe := c.Graph, c.Recipe
	if len(g.Reading.Text) == 0 || len(recipe.Counts) == 0 {
		return nil
	}
	vocabulary := seq.Map(recipe.Counts, func(f feature.Count) string { return f.Name })
	u := unknownOf(g.Counts.Names, countFrequencies(g, nodes), seq.Positions(g.Counts.Names, vocabulary))
	const enough = 100 // entries, to tell another language from a few rare words
	if u.ofRows < enough || 20*(u.ofRows-u.rows) >= u.ofRows {
		return nil
	}
	return []data.Warning{warning("new-words", "", "over 95%% of the words are new to the model, and add nothing; check that the text is of the same kind as in training")}
}

func (c Check) newEdgeTypes() (warnings []data.Warning) {
	g, rare := c.Graph, c.Profile.rare()
	dropped := 0
	for kind, edges := range lookup.TypeFrequencies(g) {
		if !slices.Contains(c.EdgeTypes, g.EdgeTypes[kind]) {
			dropped += edges
		}
	}
	if rare.Edges.exceededBy(dropped, g.Edges.Len()) {
		warnings = append(warnings, warning("new-edge-types", "", "%d edges have a type that is new to the model, and add nothing", dropped))
	}
	return warnings
}
