// Package nearcopy finds the columns that say nearly the same thing. A model may give two such
// columns large weights of opposite sign, so only the sum of their terms means anything.
package nearcopy

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

const (
	leastCorrelation = 0.9 // of the ranks, in size
	mostNodes        = 2000
	mostNeighbours   = 32
	mostColumns      = 512 // the cost is quadratic; those after them are left apart
)

// Leaders compares K columns of a graph's nodes, and K more that are their means among each node's
// neighbours. For each of those 2K it returns the first that a chain of near copies joins it to.
func Leaders(g *data.Graph, columns [][]float64) []int {
	leaders := make([]int, 2*len(columns))
	for at := range leaders {
		leaders[at] = at
	}
	compared := min(len(columns), mostColumns)
	if compared == 0 {
		return leaders
	}
	var correlation mat.SymDense
	stat.CorrelationMatrix(&correlation, sampleRanks(g, columns[:compared]), nil)
	place := func(at int) int { return at/compared*len(columns) + at%compared }
	for first := range 2 * compared {
		for second := range first {
			a, b := leaders[place(first)], leaders[place(second)]
			if a != b && math.Abs(correlation.At(first, second)) >= leastCorrelation { // NaN for a constant column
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

// sampleRanks has a row for each sampled node: its rank in each column, then its neighbours' mean rank.
// The ranks are centred, and a blank has 0, as does a node without neighbours.
func sampleRanks(g *data.Graph, columns [][]float64) *mat.Dense {
	nodes := seq.Thin(seq.Shuffled(g.Nodes()), mostNodes)
	neighbours := neighboursOf(g, nodes)
	ranks := mat.NewDense(len(nodes), 2*len(columns), nil)
	for at, values := range columns {
		sorted := seq.Map(nodes, func(node int) float64 { return values[node] })
		sorted = slices.DeleteFunc(sorted, math.IsNaN)
		slices.Sort(sorted)
		rank := func(node int) float64 {
			if math.IsNaN(values[node]) {
				return 0
			}
			below, _ := slices.BinarySearch(sorted, values[node])
			above := sort.Search(len(sorted), func(i int) bool { return values[node] < sorted[i] })
			return float64(below + above - len(sorted))
		}
		for row, node := range nodes {
			total := 0.0
			for _, neighbour := range neighbours[node] {
				total += rank(neighbour)
			}
			ranks.Set(row, at, rank(node))
			ranks.Set(row, len(columns)+at, total/float64(max(1, len(neighbours[node]))))
		}
	}
	return ranks
}

// neighboursOf lists some neighbours of each of the nodes. With times, none is later than its node.
func neighboursOf(g *data.Graph, nodes []int) map[int][]int {
	neighbours, sampled := map[int][]int{}, make([]bool, g.Nodes())
	for _, node := range nodes {
		sampled[node] = true
	}
	add := func(node, neighbour int) {
		if sampled[node] && len(neighbours[node]) < mostNeighbours && (g.Times == nil || g.Times[neighbour] <= g.Times[node]) {
			neighbours[node] = append(neighbours[node], neighbour)
		}
	}
	for edge, source := range g.Edges.Source {
		add(int(source), int(g.Edges.Target[edge]))
		add(int(g.Edges.Target[edge]), int(source))
	}
	return neighbours
}
