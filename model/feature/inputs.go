package feature

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Inputs are what a [Plan] reads of the nodes of a graph, or of a shard.
type Inputs struct {
	Graph  *data.Graph
	Team   *parallel.Team
	Recipe Recipe
	X      *product.Sparse // the recipe's features

	// The caller sets these, for the sources Labels and Codes.
	Classes []string
	Labels  neighbour.Labels
	Prior   []float64 // the classes' shares in training

	rawCounts *product.Sparse         // the counts without their IDF; nil if they are many
	hashed    map[string]hashedColumn // the categories of codes, by name, once they are needed
}

// NewInputs encodes a graph's nodes. The notes say what the graph lacks.
func NewInputs(g *data.Graph, r Recipe, team *parallel.Team) (in *Inputs, notes []data.Warning, err error) {
	in = &Inputs{Graph: g, Team: team, Recipe: r}
	in.X, notes, err = Matrix(g, team, r.Blocks()...)
	if err == nil && len(r.Counts) <= mostRawCounts {
		in.rawCounts, _, err = Matrix(g, team, tfidfBlock{counts: r.Counts, raw: true})
	}
	return in, notes, err
}

// ForTrees returns the recipe of the learners' inputs. It has no knots, and gains the graph's
// aggregates, and principal components through which the trees see many counts at once.
func (r Recipe) ForTrees(g *data.Graph, team *parallel.Team) (inputs Recipe, err error) {
	const components = 32
	if r.Aggregates == nil {
		r.Aggregates = currentRules.fitAggregates(g)
	}
	inputs = r.WithoutKnots().Clone()
	inputs.Components, err = inputs.fitComponents(g, data.Edges{}, components, team)
	return inputs, err
}

// copyFeatures writes some features to the first columns of dst, which must be zero.
func (in *Inputs) copyFeatures(dst product.Dense, features []int32) {
	place := slices.Repeat([]int32{-1}, in.X.Columns)
	for at, feature := range features {
		place[feature] = int32(at)
	}
	fill := func(x *product.Sparse, node int) {
		for at := x.Start[node]; at < x.Start[node+1]; at++ {
			if column := place[x.Column[at]]; column >= 0 {
				dst.Row(node)[column] = x.Value[at]
			}
		}
	}
	in.Team.Ranges(in.Graph.Nodes(), product.RowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			fill(in.X, node)
			if in.rawCounts != nil {
				fill(in.rawCounts, node)
			}
		}
	})
}
