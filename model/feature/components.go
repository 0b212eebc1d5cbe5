package feature

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Component is a principal component of the TF-IDF rows after smoothing over the
// graph: the feature <Loadings, row> - Mean. Through it, a few labels teach the
// weights of many counts.
type Component struct {
	Loadings []float32 `json:"loadings"` // by count
	Mean     float64   `json:"mean"`
}

// LoadingScale times a fitted loading is a whole number.
const LoadingScale = 1e4

func (c Component) addTo(dst []float64, factor float64) {
	for count, loading := range c.Loadings {
		dst[count] += factor * float64(loading)
	}
}

// loadingsByCount returns the components' loadings with a row for each count, so that one pass projects on all.
func loadingsByCount(components []Component, counts int) product.Dense {
	loadings := product.NewDense(counts, len(components))
	for at, c := range components {
		for count, loading := range c.Loadings {
			loadings.Row(count)[at] = loading
		}
	}
	return loadings
}

// FitComponents returns the leading principal components of the graph's smoothed
// counts, or none if the recipe has few counts. It reads no label.
func (r Recipe) FitComponents(g *data.Graph, team *parallel.Team) ([]Component, error) {
	const components = 16
	return r.fitComponents(g, g.Edges, components, team)
}

// fitComponents smooths over the given edges.
func (r Recipe) fitComponents(g *data.Graph, edges data.Edges, components int, team *parallel.Team) (found []Component, err error) {
	const spare, rounds = 8, 4
	width := components + spare
	const gain = 3 // the length of the first component's loadings; the others' follow their deviations
	if len(r.Counts) < ManyCounts {
		return nil, nil
	}
	counts, _, err := Matrix(g, team, tfidfBlock{counts: r.Counts})
	if err != nil {
		return nil, err
	}
	// Subspace iteration, from a fixed random start.
	random := rand.New(rand.NewPCG(1, 1))
	basis := mat.NewDense(len(r.Counts), width, nil)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	c := newCovariance(counts, edges, width, team)
	var svd mat.SVD
	for range rounds {
		c.multiply(basis)
		if !svd.Factorize(basis, mat.SVDThinU) {
			return nil, nil
		}
		svd.UTo(basis)
	}
	variances := svd.Values(nil)
	for at := 0; at < components && variances[at] > 1e-6*variances[0]; at++ {
		component := Component{Loadings: make([]float32, len(r.Counts))}
		for count := range component.Loadings {
			loading := math.Round(LoadingScale*gain*math.Sqrt(variances[at]/variances[0])*basis.At(count, at)) / LoadingScale
			component.Loadings[count] = float32(loading)
			component.Mean += loading * c.mean[count]
		}
		found = append(found, component)
	}
	return found, nil
}

// covariance is Z'Z, where Z is S (X - mean) with its rows scaled to about unit
// length. Unscaled, the noisy rows of poorly connected nodes would dominate it.
// S smooths over the graph, by steps T = retained D^-1/2 (V + I) D^-1/2:
//
//	S = (1 - retained) (I + T + ... + T^(steps-1)) + T^steps
type covariance struct {
	counts, back, step     *product.Sparse
	mean                   []float64 // by count
	weight                 []float32 // by node: 1 / its row's squared length
	narrow                 product.Dense
	scores, spare, restart product.Dense
	team                   *parallel.Team
}

const retained, steps = 0.8, 6

func newCovariance(counts *product.Sparse, edges data.Edges, width int, team *parallel.Team) *covariance {
	nodes := len(counts.Start) - 1
	step := neighbour.Adjacency(nodes, edges, 1, func(own, other float64) float64 { return retained / math.Sqrt(own*other) })
	c := &covariance{
		counts: counts, back: counts.Transposed(), step: step, mean: make([]float64, counts.Columns), team: team,
		narrow: product.NewDense(counts.Columns, width),
		scores: product.NewDense(nodes, width), spare: product.NewDense(nodes, width), restart: product.NewDense(nodes, width),
	}
	for at, value := range counts.Value {
		c.mean[counts.Column[at]] += float64(value) / float64(nodes)
	}
	return c
}

// multiply replaces the basis by Z'Z basis. The first basis must be standard
// normal, since it also serves to estimate the rows' lengths.
func (c *covariance) multiply(basis *mat.Dense) {
	shift := make([]float64, c.narrow.Width)
	for count, mean := range c.mean {
		floats.AddScaled(shift, mean, basis.RawRowView(count))
		for at, value := range basis.RawRowView(count) {
			c.narrow.Row(count)[at] = float32(value)
		}
	}
	c.counts.Apply(c.scores, product.Dense{}, c.narrow, c.team)
	for node := range c.step.Columns {
		for at, value := range shift {
			c.scores.Row(node)[at] -= float32(value)
		}
	}
	c.smooth()
	c.weighRows()
	c.smooth()
	clear(shift)
	for node := range c.step.Columns {
		for at, value := range c.scores.Row(node) {
			shift[at] += float64(value)
		}
	}
	c.back.Apply(c.narrow, product.Dense{}, c.scores, c.team)
	basis.Apply(func(count, at int, _ float64) float64 {
		return float64(c.narrow.Row(count)[at]) - c.mean[count]*shift[at]
	}, basis)
}

func (c *covariance) weighRows() {
	const least = 1e-2 // keeps a row near the mean from counting for too much
	for node := range c.step.Columns {
		row := c.scores.Row(node)
		if len(c.weight) == node {
			squares := float32(0)
			for _, value := range row {
				squares += value * value
			}
			c.weight = append(c.weight, 1/(least+squares/float32(len(row))))
		}
		for at := range row {
			row[at] *= c.weight[node]
		}
	}
}

// smooth multiplies the scores by S, which is symmetric.
func (c *covariance) smooth() {
	for at, value := range c.scores.Values {
		c.restart.Values[at] = (1 - retained) * value
	}
	for range steps {
		c.step.Apply(c.spare, c.restart, c.scores, c.team)
		c.scores, c.spare = c.spare, c.scores
	}
}
