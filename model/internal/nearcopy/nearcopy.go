// Package nearcopy finds the columns that say nearly the same thing. A model may give two such
// columns large weights of opposite sign, so only the sum of their terms means anything.
package nearcopy

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

const (
	leastCorrelation = 0.9 // in size, of the ranks or of the values
	mostNodes        = 2000
	mostColumns      = 512 // the cost is quadratic; those after them are left apart
)

// Leaders compares K columns, and K more that are their means among each node's neighbours. For each of those 2K it
// returns the first that a chain of near copies joins it to. It reads the first of the nodes, whose order should be random.
func Leaders(g *data.Graph, columns [][]float64, nodes []int) []int {
	leaders := make([]int, 2*len(columns))
	for at := range leaders {
		leaders[at] = at
	}
	compared := min(len(columns), mostColumns)
	if compared == 0 {
		return leaders
	}
	nodes = nodes[:min(len(nodes), mostNodes)]
	neighbours := neighbour.Some(g, nodes)
	ofRanks := newCorrelations(sample(columns[:compared], nodes, neighbours, rank))
	ofValues := newCorrelations(sample(columns[:compared], nodes, neighbours, clipped))
	place := func(at int) int { return at/compared*len(columns) + at%compared }
	for first := range 2 * compared {
		for second := range first {
			a, b := leaders[place(first)], leaders[place(second)]
			if a != b && max(math.Abs(ofRanks.at(first, second)), math.Abs(ofValues.at(first, second))) >= leastCorrelation {
				replace(leaders, max(a, b), min(a, b))
			}
		}
	}
	return leaders
}

func replace(values []int, old, with int) {
	for at, value := range values {
		if value == old {
			values[at] = with
		}
	}
}

// A scale measures a value against the sorted values of its column. It is near 0 in their middle.
type scale func(sorted []float64, value float64) float64

func rank(sorted []float64, value float64) float64 {
	below, _ := slices.BinarySearch(sorted, value)
	notAbove := sort.Search(len(sorted), func(i int) bool { return sorted[i] > value })
	return float64(below + notAbove - len(sorted))
}

// clipped suits counts that are mostly near zero, whose ranks are noise. Without its limits, one row could decide a correlation.
func clipped(sorted []float64, value float64) float64 {
	outer := len(sorted) / 200
	return min(max(value, sorted[outer]), sorted[len(sorted)-1-outer]) - sorted[len(sorted)/2]
}

// sample has a row for each of the nodes: its scaled value in each column, then its neighbours' means. A blank is NaN.
func sample(columns [][]float64, nodes []int, neighbours map[int][]int, scaled scale) *mat.Dense {
	x := mat.NewDense(len(nodes), 2*len(columns), nil)
	for at, values := range columns {
		sorted := slices.DeleteFunc(seq.Map(nodes, func(node int) float64 { return values[node] }), math.IsNaN)
		slices.Sort(sorted)
		mean := func(members ...int) float64 {
			var total, count float64
			for _, node := range members {
				if !math.IsNaN(values[node]) && len(sorted) > 0 {
					total += scaled(sorted, values[node])
					count++
				}
			}
			return total / count
		}
		for row, node := range nodes {
			x.Set(row, at, mean(node))
			x.Set(row, len(columns)+at, mean(neighbours[node]...))
		}
	}
	return x
}
