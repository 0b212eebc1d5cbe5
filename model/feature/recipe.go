package feature

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Recipe turns a graph's columns into feature rows. Its fields hold the fitted
// constants of its [Recipe.Blocks].
type Recipe struct {
	// Counts are weighted by their IDF; each node's are then scaled to unit
	// Euclidean length. Components are the principal components of those rows.
	Counts     []Count     `json:"counts,omitempty"`
	Components []Component `json:"themes,omitempty"`

	// Numbers are standardised, clipped at 4, and multiplied by NumberScale.
	Numbers     []Number `json:"numbers,omitempty"`
	NumberScale float64  `json:"number_scale,omitempty"`

	// Categories are one-hot: 1 for a node's level and 0 for the others.
	Categories []Category `json:"categories,omitempty"`

	// Inductive is true if only the graphs with training or validation labels
	// were used to fit the recipe, and false if every node's features were.
	Inductive bool `json:"inductive,omitempty"`

	// Aggregates are those of the graph, scaled as Numbers are.
	Aggregates []Number `json:"aggregates,omitempty"`

	// Scores, unless nil, is the block of package scores. It takes the place of all other features.
	Scores Block `json:"-"`
}

// Blocks lists the features in their order. A block may be empty.
func (r Recipe) Blocks() []Block {
	if r.Scores != nil {
		return []Block{r.Scores}
	}
	return []Block{r.tfidf(), numberBlock{r.Numbers, r.NumberScale}, newAggregateBlock(r.Aggregates), oneHotBlock(r.Categories)}
}

func (r Recipe) tfidf() tfidfBlock { return tfidfBlock{counts: r.Counts, components: r.Components} }

// Fit fits a recipe to every node's features. It reads no label.
func Fit(g *data.Graph) Recipe {
	counts, dense := currentRules.fitCounts(g)
	numbers := currentRules.fitNumbers(dense)
	r := Recipe{Counts: counts, Numbers: numbers.columns, NumberScale: numbers.scale, Categories: currentRules.fitOneHot(g)}
	// Other graphs' aggregates are left to learned scores, since the proofs of stability do not cover them.
	if len(g.Reading.Link)+len(g.Reading.Tables) > 0 {
		r.Aggregates = currentRules.fitAggregates(g)
	}
	return r
}

// oncePerKey thins a column's values as [data.Graph.OncePerKey] does its nodes, so that a joined row counts once.
func oncePerKey[T any](g *data.Graph, column string, values []T) []T {
	if g.Reading.Tables == nil {
		return values
	}
	nodes := make([]int32, len(values))
	for node := range nodes {
		nodes[node] = int32(node)
	}
	return seq.Map(g.OncePerKey(column, nodes), func(node int32) T { return values[node] })
}

// Size returns the number of features.
func (r Recipe) Size() (size int) {
	for _, block := range r.Blocks() {
		size += block.Size()
	}
	return size
}

// Names returns a name for each feature.
func (r Recipe) Names() (names []string) {
	for _, block := range r.Blocks() {
		names = append(names, block.Names()...)
	}
	return names
}

// NormBound returns B >= 2, a bound on ||(x, 1)||_1 for every feature row x
// that the recipe can produce.
func (r Recipe) NormBound() float64 {
	bound := 1.0
	for _, block := range r.Blocks() {
		bound += block.NormBound()
	}
	return max(2, bound)
}

// Range returns a bound on <x - x', direction> for any two feature rows that
// the recipe can produce.
func (r Recipe) Range(direction []float64) (total float64) {
	for _, block := range r.Blocks() {
		total += block.Range(direction[:block.Size()])
		direction = direction[block.Size():]
	}
	return total
}

// WithoutKnots returns the recipe without its spline knots.
func (r Recipe) WithoutKnots() Recipe {
	r.Numbers, r.Aggregates = seq.Map(r.Numbers, Number.straight), seq.Map(r.Aggregates, Number.straight)
	return r
}

// Check reports a constant that cannot be used.
func (r Recipe) Check() error {
	for _, block := range r.Blocks() {
		if err := block.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Clone returns a deep copy. Scores are immutable, and are shared.
func (r Recipe) Clone() Recipe {
	r.Counts = slices.Clone(r.Counts)
	r.Components = seq.Map(r.Components, func(c Component) Component { return Component{slices.Clone(c.Loadings), c.Mean} })
	r.Categories = seq.Map(r.Categories, func(c Category) Category { return Category{c.Name, slices.Clone(c.Levels)} })
	r.Numbers, r.Aggregates = seq.Map(r.Numbers, Number.clone), seq.Map(r.Aggregates, Number.clone)
	return r
}

// FoldComponents moves the weights of the principal components onto the counts that they
// are made of. That changes every score by the same constant.
func (r Recipe) FoldComponents(weights []float64) { r.tfidf().foldComponents(weights) }

// Columns returns the set of the node columns and sparse features that the recipe reads.
func (r Recipe) Columns() map[string]bool {
	columns := map[string]bool{}
	for _, count := range r.Counts {
		columns[count.Name] = true
	}
	for _, number := range r.Numbers {
		columns[number.Name] = true
	}
	for _, category := range r.Categories {
		columns[category.Name] = true
	}
	return columns
}

// Origins maps the name of each number's, level's and knot's feature to the name of its column.
func (r Recipe) Origins() map[string]string {
	origins := map[string]string{}
	for _, number := range slices.Concat(r.Numbers, r.Aggregates) {
		for _, name := range (numberBlock{columns: []Number{number}}).Names() {
			origins[name] = number.Name
		}
	}
	for _, category := range r.Categories {
		for _, name := range (oneHotBlock{category}).Names() {
			origins[name] = category.Name
		}
	}
	return origins
}

// DenseMemory estimates the bytes of the features that a recipe adds to every node: components and knots.
func (r Recipe) DenseMemory(nodes int64) int64 {
	features := len(r.Components)
	for _, number := range r.Numbers {
		features += len(number.Knots)
	}
	return 8 * int64(features) * nodes
}

// NameAtHop describes a feature as it enters a linear score at a hop.
func NameAtHop(name string, hop int) string {
	switch {
	case hop > 1:
		return fmt.Sprintf("%s, %d steps away", name, hop)
	case hop == 1:
		return name + ", among neighbours"
	}
	return name
}
