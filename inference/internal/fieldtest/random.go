package fieldtest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/inference"
)

// Recipe describes random fields. Its zero value gives loopy fields of 2 to 7
// nodes and 2 to 4 states, with an asymmetric table for each edge.
type Recipe struct {
	Nodes, States int     // drawn at random if 0
	Edges         int     // twice the nodes if 0; parallel edges do occur
	Forest        bool    // no cycles; Edges is ignored
	Attractive    bool    // two states, and tables that favour agreement
	Tables        int     // how many tables the edges share; 0 for one each
	Modulus       float64 // for inference.Structure.CountingNumbers; 0 for rho = 1
	Scale         float64 // the standard deviation of the potentials; 1 if 0
	Ties          bool    // round the potentials to whole numbers
	Forbidden     float64 // the chance that a potential is -Inf
	Evidence      float64 // the chance that a node is known
}

// Random draws a field.
func Random(random *rand.Rand, recipe Recipe) inference.Field {
	var field inference.Field
	field.Nodes = cmp.Or(recipe.Nodes, 2+random.IntN(6))
	field.States = cmp.Or(recipe.States, 2+random.IntN(3))
	if recipe.Attractive {
		field.States = 2
	}
	field.Source, field.Target = recipe.edges(random, field.Nodes)
	field.Rho = inference.BetheNumbers(len(field.Source))
	if recipe.Modulus > 0 {
		field.Rho = field.CountingNumbers(nil, nil, recipe.Modulus)
	}
	tables := cmp.Or(recipe.Tables, len(field.Source))
	if tables > 1 {
		for edge := range field.Source {
			field.TableOf = append(field.TableOf, int32(edge%tables))
		}
	}
	field.Node = recipe.potentials(random, field.Nodes*field.States)
	for range tables {
		table := recipe.potentials(random, field.States*field.States)
		if recipe.Attractive && table[0]+table[3] < table[1]+table[2] {
			table = []float64{table[1], table[0], table[3], table[2]}
		}
		field.Tables = append(field.Tables, table...)
	}
	if recipe.Evidence > 0 {
		field.Evidence = slices.Repeat([]int32{inference.Free}, field.Nodes)
	}
	for node := range field.Evidence {
		if random.Float64() < recipe.Evidence {
			field.Evidence[node] = int32(random.IntN(field.States))
		}
	}
	return field
}

func (r Recipe) edges(random *rand.Rand, nodes int) (source, target []int32) {
	order := random.Perm(nodes)
	join := func(a, b int) {
		if random.IntN(2) == 0 {
			a, b = b, a
		}
		source, target = append(source, int32(order[a])), append(target, int32(order[b]))
	}
	if r.Forest || nodes < 2 {
		for node := 1; node < nodes; node++ {
			if random.IntN(8) > 0 {
				join(node, random.IntN(node))
			}
		}
		return source, target
	}
	for range cmp.Or(r.Edges, 2*nodes) {
		node := random.IntN(nodes)
		join(node, (node+1+random.IntN(nodes-1))%nodes)
	}
	return source, target
}

func (r Recipe) potentials(random *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for index := range values {
		values[index] = cmp.Or(r.Scale, 1) * random.NormFloat64()
		if r.Ties {
			values[index] = math.Round(values[index])
		}
		if random.Float64() < r.Forbidden {
			values[index] = math.Inf(-1)
		}
	}
	return values
}
