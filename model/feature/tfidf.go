package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// ManyCounts is the fewest counts that make a bag of words, which gets principal components and a linear score.
const ManyCounts = 50

// Count is a sparse feature.
type Count struct {
	Name   string  `json:"name"`
	Rarity float64 `json:"rarity"`           // the IDF: 1 + ln((1 + nodes) / (1 + nodes that have it))
	Column bool    `json:"column,omitempty"` // it comes from a numeric column of mostly zeros
}

// tfidfBlock is the TF-IDF rows, of unit length, and then their principal components.
type tfidfBlock struct {
	counts     []Count
	components []Component
	raw        bool // the counts as they are, for trees
}

// fitCounts returns the sparse features, then any bag of words among the
// numeric columns; and the numeric columns that remain.
func (r rules) fitCounts(g *data.Graph) (counts []Count, dense []data.NumberColumn) {
	idf := func(frequency int) float64 { return 1 + math.Log(float64(1+g.Nodes())/float64(1+frequency)) }
	nodes := seq.Frequencies(g.Counts.Column, len(g.Counts.Names))
	r.pruneWords(nodes, g)
	for column, name := range g.Counts.Names {
		if nodes[column] >= r.FewestRows {
			counts = append(counts, Count{name, idf(nodes[column]), false})
		}
	}
	var bag []Count
	var all []data.NumberColumn
	for _, column := range g.Numbers {
		frequency, isCount := asCount(column.Values)
		column.Values = oncePerKey(g, column.Name, column.Values)
		all = append(all, column)
		if isCount {
			bag = append(bag, Count{column.Name, idf(frequency), true})
		} else {
			dense = append(dense, column)
		}
	}
	if len(bag) < ManyCounts {
		return counts, all
	}
	return append(counts, bag...), dense
}

// pruneWords zeroes the frequencies of a text's rarest words, since each costs a weight for every class.
func (r rules) pruneWords(frequencies []int, g *data.Graph) {
	const mostWords = 20_000
	var words []int
	for column, name := range g.Counts.Names {
		if lookup.IsPartOf(g.Reading.Text, name) {
			words = append(words, column)
		}
	}
	slices.SortStableFunc(words, func(a, b int) int { return frequencies[b] - frequencies[a] })
	for rank, column := range words {
		if rank >= mostWords || frequencies[column] < r.fewestWords {
			frequencies[column] = 0
		}
	}
}

// asCount reports whether a column is never negative and mostly zero, and how
// many of its values are positive.
func asCount(values []float64) (frequency int, ok bool) {
	for _, value := range values {
		if !(value >= 0) {
			return 0, false
		}
		if value > 0 {
			frequency++
		}
	}
	return frequency, 2*frequency < len(values)
}

// Guarantees charges a bit for each column's being a count, and the number of
// components in unary.
func (b tfidfBlock) Guarantees() Guarantees {
	a := Guarantees{Name: "sparse features", LabelFree: true, Local: true}
	a.Complete = !slices.ContainsFunc(b.counts, func(c Count) bool { return !c.Column })
	a.Constants = len(b.counts) + len(b.components)*(len(b.counts)+1)
	if len(b.counts) > 0 {
		a.Bits = len(b.counts) + len(b.components) + 1
	}
	if len(b.components) > 0 {
		a.Unchecked = "the principal components must have been fitted with all of this graph's edges, as they were if the model was trained on it"
	}
	return a
}

func (b tfidfBlock) FittedOn(g *data.Graph) bool {
	same := func(own, refit Count) bool {
		return own.Name == refit.Name && own.Column == refit.Column && near(own.Rarity, refit.Rarity)
	}
	return underSomeRules(func(r rules) bool {
		counts, _ := r.fitCounts(g)
		return slices.EqualFunc(b.counts, counts, same)
	})
}

func (b tfidfBlock) Size() int { return len(b.counts) + len(b.components) }

func (b tfidfBlock) Names() []string {
	names := seq.Map(b.counts, func(c Count) string { return c.Name })
	for at := range b.components {
		names = append(names, fmt.Sprintf("principal component %d of the counts", at+1))
	}
	return names
}

func (b tfidfBlock) Check() error {
	for _, count := range b.counts {
		if !(count.Rarity > 0 && count.Rarity < 1e3) {
			return fmt.Errorf("the feature %q has the IDF %g", count.Name, count.Rarity)
		}
	}
	huge := func(loading float32) bool { return !(math.Abs(float64(loading)) < 1e3) }
	for _, c := range b.components {
		if len(c.Loadings) != len(b.counts) || len(b.counts) == 0 || slices.ContainsFunc(c.Loadings, huge) || huge(float32(c.Mean)) {
			return errors.New("a principal component needs a moderate mean, and a moderate loading for each count")
		}
	}
	return nil
}

// NormBound follows from the Cauchy-Schwarz inequality, since the counts have length 1.
func (b tfidfBlock) NormBound() float64 {
	bound := math.Sqrt(float64(len(b.counts)))
	for _, c := range b.components {
		loadings := make([]float64, len(b.counts))
		c.addTo(loadings, 1)
		bound += floats.Norm(loadings, 2) + math.Abs(c.Mean)
	}
	return bound
}

func (b tfidfBlock) Range(direction []float64) float64 {
	direction = slices.Clone(direction)
	b.foldComponents(direction)
	return 2 * floats.Norm(direction[:len(b.counts)], 2)
}

// foldComponents moves the components' weights onto the counts that they are
// made of. That changes every score by the same constant.
func (b tfidfBlock) foldComponents(weights []float64) {
	for at, c := range b.components {
		c.addTo(weights, weights[len(b.counts)+at])
		weights[len(b.counts)+at] = 0
	}
}

func (b tfidfBlock) Bind(g *data.Graph, _ *parallel.Team) (r Rows, _ []data.Warning, err error) {
	t := &tfidfRows{tfidfBlock: b, sparse: g.Counts, loadings: loadingsByCount(b.components, len(b.counts)), scores: make([]float64, len(b.components))}
	numeric := lookup.ByName(g.Numbers)
	var vocabulary []string // these come first among the counts
	for feature, count := range b.counts {
		values, found := numeric[count.Name]
		switch {
		case !count.Column:
			vocabulary = append(vocabulary, count.Name)
		case !found:
			return r, nil, missingColumn("numeric", count.Name)
		default:
			t.columns = append(t.columns, countColumn{int32(feature), values})
		}
	}
	t.featureOf = seq.Positions(g.Counts.Names, vocabulary)
	known := len(g.Counts.Column) - countUnknown(g.Counts.Column, t.featureOf)
	if len(vocabulary) > 0 && known == 0 && len(g.Reading.Text) == 0 {
		return r, nil, errors.New("the model needs sparse features, and the data has none of them: is its features table missing?")
	}
	return Rows{b.Size(), len(g.Counts.Value) + g.Nodes()*len(b.components), t.write}, nil, nil
}

// tfidfRows is a tfidfBlock with a graph's counts.
type tfidfRows struct {
	tfidfBlock
	sparse    data.Sparse
	featureOf []int32 // for each of its names, a count of the block or -1
	columns   []countColumn
	loadings  product.Dense

	features []int32 // the entries of the current row
	values   []float64
	scores   []float64 // its components
}

type countColumn struct {
	feature int32
	values  []float64
}

func (t *tfidfRows) write(x *RowWriter, node int) {
	t.features, t.values = t.features[:0], t.values[:0]
	if len(t.sparse.Start) > 0 {
		for at := t.sparse.Start[node]; at < t.sparse.Start[node+1]; at++ {
			if feature := t.featureOf[t.sparse.Column[at]]; feature >= 0 {
				t.add(feature, float64(t.sparse.Value[at]))
			}
		}
	}
	for _, column := range t.columns {
		if value := column.values[node]; value != 0 && !math.IsNaN(value) {
			t.add(column.feature, max(-math.MaxFloat32, min(math.MaxFloat32, value)))
		}
	}
	squares := 0.0
	for _, value := range t.values {
		squares += value * value
	}
	if squares > 0 && !t.raw {
		floats.Scale(1/math.Sqrt(squares), t.values)
	}
	for at, feature := range t.features {
		x.Set(feature, t.values[at])
	}
	if len(t.components) > 0 {
		t.writeComponents(x)
	}
}

func (t *tfidfRows) writeComponents(x *RowWriter) {
	scores := t.scores
	for at, c := range t.components {
		scores[at] = -c.Mean
	}
	for nth, count := range t.features {
		value := t.values[nth]
		for at, loading := range t.loadings.Row(int(count))[:len(scores)] {
			scores[at] += value * float64(loading)
		}
	}
	for at, score := range scores {
		x.Set(int32(len(t.counts)+at), score)
	}
}

func (t *tfidfRows) add(feature int32, count float64) {
	t.features = append(t.features, feature)
	if !t.raw {
		count *= t.counts[feature].Rarity
	}
	t.values = append(t.values, count)
}
