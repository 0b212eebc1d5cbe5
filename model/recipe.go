package model

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
)

// Recipe turns a graph's columns into feature rows. Its fields hold the fitted
// constants of its [Recipe.Blocks].
type Recipe struct {
	// Counts are weighted by their IDF; each node's are then scaled to unit
	// Euclidean length. Themes are their principal components.
	Counts []Count     `json:"counts,omitempty"`
	Themes []Component `json:"themes,omitempty"`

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

	// Scores are learned from the training labels. They take the place of all other features.
	Scores *Scores `json:"-"`
}

// Blocks lists the features in their order. A block may be empty.
func (r Recipe) Blocks() []Block {
	if r.Scores != nil {
		return []Block{scoreBlock{r.Scores}}
	}
	return []Block{r.tfidf(), numberBlock{r.Numbers, r.NumberScale}, newAggregateBlock(r.Aggregates), oneHotBlock(r.Categories)}
}

func (r Recipe) tfidf() tfidfBlock { return tfidfBlock{counts: r.Counts, components: r.Themes} }

// FitRecipe fits a recipe to every node's features. It reads no label.
func FitRecipe(g *data.Graph) Recipe {
	counts, dense := currentRules.fitCounts(g)
	numbers := currentRules.fitNumbers(dense)
	r := Recipe{Counts: counts, Numbers: numbers.columns, NumberScale: numbers.scale, Categories: currentRules.fitOneHot(g)}
	// Other graphs' aggregates are left to learned scores, since the proofs of stability do not cover them.
	if len(g.Reading.Link) > 0 {
		r.Aggregates = currentRules.fitAggregates(g)
	}
	return r
}

// Size returns the number of features.
func (r Recipe) Size() (size int) {
	for _, block := range r.Blocks() {
		size += block.size()
	}
	return size
}

// Names returns a name for each feature.
func (r Recipe) Names() (names []string) {
	for _, block := range r.Blocks() {
		names = append(names, block.names()...)
	}
	return names
}

// Constants returns how many float64 values were fitted to the data.
func (r Recipe) Constants() (constants int) {
	for _, block := range r.Blocks() {
		constants += block.Account().Constants
	}
	return constants
}

// NormBound returns B >= 2, a bound on ||(x, 1)||_1 for every feature row x
// that the recipe can produce.
func (r Recipe) NormBound() float64 {
	bound := 1.0
	var later []float64 // the order of the sum decides the last bit of a trained model
	for _, block := range r.Blocks() {
		fixed, fitted := block.norms()
		bound += fixed
		later = append(later, fitted...)
	}
	for _, norm := range later {
		bound += norm
	}
	return max(2, bound)
}

// Range returns a bound on <x - x', direction> for any two feature rows that
// the recipe can produce.
func (r Recipe) Range(direction []float64) (total float64) {
	for _, block := range r.Blocks() {
		total += block.span(direction[:block.size()])
		direction = direction[block.size():]
	}
	return total
}

// Straight returns the recipe without its spline knots.
func (r Recipe) Straight() Recipe {
	r.Numbers, r.Aggregates = each(r.Numbers, Number.straight), each(r.Aggregates, Number.straight)
	return r
}

func (r Recipe) check() error {
	for _, block := range r.Blocks() {
		if err := block.check(); err != nil {
			return err
		}
	}
	return nil
}

func (r Recipe) clone() Recipe {
	r.Counts = slices.Clone(r.Counts)
	r.Themes = each(r.Themes, func(c Component) Component { return Component{slices.Clone(c.Loadings), c.Mean} })
	r.Categories = each(r.Categories, func(c Category) Category { return Category{c.Name, slices.Clone(c.Levels)} })
	r.Numbers, r.Aggregates = each(r.Numbers, Number.clone), each(r.Aggregates, Number.clone)
	return r
}

// each converts every element of a slice; nil stays nil.
func each[From, To any](values []From, convert func(From) To) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for at, value := range values {
		converted[at] = convert(value)
	}
	return converted
}
