package synth

import (
	"math"
	"math/rand/v2"

	"github.com/ballast-ml/ballast/data"
)

// Blocks returns a stochastic block model. Labels are independent, and each of
// Size*Degree/2 edges stays inside a class with probability Homophily. The few
// edges that are drawn twice are kept once.
func Blocks(options Options) (*data.Graph, error) { return generate(options, blocks) }

// Grid returns a square lattice with four neighbours to a node, whose classes
// form patches such that about Homophily of the edges stay inside one. Unless
// Size is a square, the last row is short.
func Grid(options Options) (*data.Graph, error) { return generate(options, grid) }

// Chain returns a path whose labels are a stationary Markov chain: a node has
// the class of the one before with probability p = Homophily, and otherwise any
// other class with equal probability. With k classes, its transition rows
// differ by |p - (1-p)/(k-1)| in total variation.
func Chain(options Options) (*data.Graph, error) { return generate(options, chain) }

// nextClass returns class with probability stay, and otherwise another.
func nextClass(class int32, classes int, stay float64, random *rand.Rand) int32 {
	if random.Float64() < stay {
		return class
	}
	return (class + 1 + random.Int32N(int32(classes-1))) % int32(classes)
}

func newEdges(capacity int) data.Edges {
	return data.Edges{Source: make([]int32, 0, capacity), Target: make([]int32, 0, capacity)}
}

func join(edges *data.Edges, source, target int) {
	edges.Source, edges.Target = append(edges.Source, int32(source)), append(edges.Target, int32(target))
}

func blocks(o Options, random *rand.Rand) ([]int32, data.Edges) {
	labels, members := make([]int32, o.Size), make([][]int32, o.Classes)
	for node := range labels {
		class := random.Int32N(int32(o.Classes))
		labels[node] = class
		members[class] = append(members[class], int32(node))
	}
	count := int(math.Round(float64(o.Size) * o.Degree / 2))
	edges := newEdges(count)
	for range count {
		source := random.IntN(o.Size)
		block := members[nextClass(labels[source], o.Classes, o.Homophily, random)]
		if len(block) > 0 {
			join(&edges, source, int(block[random.IntN(len(block))]))
		}
	}
	return labels, edges
}

func chain(o Options, random *rand.Rand) ([]int32, data.Edges) {
	labels, edges := make([]int32, o.Size), newEdges(o.Size-1)
	labels[0] = random.Int32N(int32(o.Classes))
	for node := 1; node < o.Size; node++ {
		labels[node] = nextClass(labels[node-1], o.Classes, o.Homophily, random)
		join(&edges, node-1, node)
	}
	return labels, edges
}

// grid finds, by bisection on a fixed pilot lattice, the stay probability that
// gives the wanted homophily, and draws a lattice with it.
func grid(o Options, random *rand.Rand) ([]int32, data.Edges) {
	low, high := 0.0, 1.0
	for range 12 {
		middle := (low + high) / 2
		labels, edges := lattice(100*100, o.Classes, middle, rand.New(rand.NewPCG(0, pilotStream)))
		same := 0
		for e, source := range edges.Source {
			if labels[source] == labels[edges.Target[e]] {
				same++
			}
		}
		if float64(same) < o.Homophily*float64(edges.Len()) {
			low = middle
		} else {
			high = middle
		}
	}
	return lattice(o.Size, o.Classes, high, random)
}

// lattice fills the rows in turn. Each node follows its left or its upper
// neighbour, chosen at random, as in a chain.
func lattice(size, classes int, stay float64, random *rand.Rand) ([]int32, data.Edges) {
	width := int(math.Ceil(math.Sqrt(float64(size))))
	labels, edges := make([]int32, size), newEdges(2*size)
	labels[0] = random.Int32N(int32(classes))
	for node := 1; node < size; node++ {
		first := edges.Len()
		if node%width > 0 {
			join(&edges, node-1, node)
		}
		if node >= width {
			join(&edges, node-width, node)
		}
		leader := edges.Source[first+random.IntN(edges.Len()-first)]
		labels[node] = nextClass(labels[leader], classes, stay, random)
	}
	return labels, edges
}
