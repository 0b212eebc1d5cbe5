// Package graphtest has the small graphs that the tests under model share.
package graphtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Motley returns a small graph with every kind of feature and edge.
func Motley(t testing.TB, seed uint64) *data.Graph {
	const nodes = 30
	random := rand.New(rand.NewPCG(seed, 0))
	var b data.Builder
	for node := range nodes {
		counts := map[string]float64{}
		for range 6 {
			counts[fmt.Sprint("word", random.IntN(70))]++
		}
		numbers := map[string]float64{"x": random.NormFloat64(), "gappy": math.NaN()}
		if node%4 > 0 {
			numbers["gappy"] = random.ExpFloat64()
		}
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Label: fmt.Sprint("c", random.IntN(3)), Split: data.Split(node % 4),
			Counts: counts, Numbers: numbers, Categories: map[string]string{"colour": fmt.Sprint(random.IntN(3))},
		})
	}
	for edge := range 2 * nodes {
		b.AddEdge(data.Edge{
			Source: fmt.Sprint(random.IntN(nodes)), Target: fmt.Sprint(random.IntN(nodes)),
			Type: []string{"knows", "pays"}[edge%2], Directed: edge%2 == 1, Weight: 0.5 + random.Float64(),
		})
	}
	return Build(t, &b)
}

// Build returns the graph of a builder that has no mistake.
func Build(t testing.TB, b *data.Builder) *data.Graph {
	t.Helper()
	g, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// Mines returns a ring on which each node joins the next two, and counts its
// neighbours of class 1. With words, a node also has some that hint at its class.
func Mines(t testing.TB, nodes int, words bool) *data.Graph {
	random := rand.New(rand.NewPCG(1, 0))
	labels := make([]int, nodes)
	for node := range labels {
		labels[node] = random.IntN(3) / 2
	}
	var b data.Builder
	for node, label := range labels {
		near := 0
		for _, step := range []int{1, 2} {
			near += labels[(node+step)%nodes] + labels[(node+nodes-step)%nodes]
			b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint((node + step) % nodes), Type: fmt.Sprint(step), Directed: step == 2, Weight: 1 + random.Float64()})
		}
		counts := map[string]float64{}
		for words && len(counts) < 5 {
			counts[fmt.Sprint("word", 10*label+random.IntN(60))]++
		}
		b.AddNode(data.Node{
			ID: fmt.Sprint(node), Label: fmt.Sprint(label), Split: []data.Split{data.Train, data.Train, data.Validation, data.Test}[random.IntN(4)],
			Numbers: map[string]float64{"near": float64(near), "noise": random.NormFloat64()}, Counts: counts,
		})
	}
	return Build(t, &b)
}

// Flipped returns a graph of two classes with some labels changed.
func Flipped(g *data.Graph, flips func(node int) bool) *data.Graph {
	other := *g
	other.Labels = slices.Clone(g.Labels)
	for node := range other.Labels {
		if flips(node) {
			other.Labels[node] = 1 - other.Labels[node]
		}
	}
	return &other
}

// Dense returns a dense copy of a matrix.
func Dense(sparse *product.Sparse) *mat.Dense {
	x := mat.NewDense(len(sparse.Start)-1, sparse.Columns, nil)
	for row := range len(sparse.Start) - 1 {
		for at := sparse.Start[row]; at < sparse.Start[row+1]; at++ {
			x.Set(row, int(sparse.Column[at]), float64(sparse.Value[at]))
		}
	}
	return x
}

// Orders returns a table whose class is drawn once for each pair of a shop and an item, so
// that neither says much alone. With rare, it also has a column of mostly rare customers.
func Orders(t testing.TB, rare bool) *data.Graph {
	const levels = 17
	random := rand.New(rand.NewPCG(3, 0))
	classOf := random.Perm(levels * levels)
	var b data.Builder
	for node := range 3500 {
		pair := random.IntN(levels * levels)
		categories := map[string]string{"shop": fmt.Sprint("shop", pair/levels), "item": fmt.Sprint("item", pair%levels)}
		if rare {
			categories["customer"] = fmt.Sprint("customer", random.IntN(1500))
		}
		split := data.Train
		if node%7 == 0 {
			split = data.Test
		}
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(classOf[pair] % 2), Split: split, Categories: categories})
	}
	return Build(t, &b)
}
